"""The commands that run agents: `morning`, and `new` and `run` for the user's own. `Round` runs several in a row."""

import re
import subprocess
import sys
import threading
import traceback
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

import typer

from agents.runner import after_run, catalog, console, loader, logbook
from agents.runner.agent import DateOption, JsonOption, NoModelOption, parse_day, show, show_earlier
from agents.runner.execution import DEGRADED, LEADS_WAIT_SHARE, LEADS_WAIT_SHARE_FOR_THE_AWAITED, Outcome
from agents.runner.schedule.incidents import load_settings_or_record_failure
from agents.runner.schedule.ledger import MORNING, ROUND_LOCK, SlotFilled, Trigger, morning_agents
from daybreak.cli import COMMANDS
from memory import outputs
from memory.errors import DaybreakError, UsageError
from memory.home import home
from memory.secrets import redact
from tools import files, progress
from tools.locks import held

TEMPLATE = Path(__file__).parents[1] / "setup" / "agent.py.txt"


def morning(day: DateOption = None, no_model: NoModelOption = False, as_json: JsonOption = False) -> None:
    """Run the configured agents, then the briefing.

    The inbox runs if it has mail accounts, the digest if it has feeds or topics, the market report if it has tickers,
    and the drafter if it has notes or topics and no time of its own under [schedule]. One agent's failure does not stop
    the others.

    \b
    Examples:
      daybreak morning
      daybreak morning --no-model --json
    """
    trigger = Trigger("request" if as_json or progress.at_terminal() else "line", batch=True)
    rehearsed = parse_day(day)
    settings = load_settings_or_record_failure(MORNING, {})
    done = Round()
    patience = len(catalog.daily_agents()) * settings.deadline_minutes * 60
    with held(ROUND_LOCK, patience, DaybreakError("Another morning or catch-up is still going. Try again later.")):
        status = done.run(morning_agents(settings), trigger, rehearsed, no_model=no_model, quiet=as_json)
        after_run.deliver(settings)
    if as_json:
        console.print_json(done.as_json())
    raise typer.Exit(status)


@dataclass
class Round:
    """Runs agents in a row and collects their outcomes. One agent's failure does not stop the others."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    statuses: list[int] = field(default_factory=list)

    def run(
        self, agents: list[str], trigger: Trigger, day: date | None = None, *, no_model: bool, quiet: bool = False
    ) -> int:
        """Run the agents in order, and the briefing also early if those before it are slow. Returns the exit status.

        That is 0 if all went well so far, 3 if a report was written despite faults, and else the lowest failure's.
        """
        if agents[1:] and catalog.declaration(agents[-1]).leads and not (day or no_model):
            *others, lead = agents
            happened = False
            for is_awaited, group in groupby(others, lambda agent: catalog.declaration(agent).is_awaited):
                early = EarlyRun(lead, trigger, catalog.load_settings().deadline_minutes, is_patient=is_awaited)
                with nullcontext() if happened else early:
                    for agent in group:
                        self._run_agent(agent, trigger, day, no_model, quiet)
                happened |= early.happened
            # Its slot is filled then, but its file still lacks what the others found.
            agents, trigger = [lead], replace(trigger, by="request") if happened else trigger
        for agent in agents:
            self._run_agent(agent, trigger, day, no_model, quiet)
        if any(status in (0, DEGRADED) for status in self.statuses):
            return DEGRADED if any(self.statuses) else 0
        return min(self.statuses, default=0)

    def _run_agent(self, agent: str, trigger: Trigger, day: date | None, no_model: bool, quiet: bool) -> None:
        progress.say(f"Running {agent}")
        try:
            outcome = self.outcomes[agent] = loader.load_agent(agent).run(day, no_model, trigger=trigger)
        except SlotFilled as filled:
            if trigger.by == "line":
                self.statuses.append(show_earlier(filled.run))
        except DaybreakError as error:
            self._record_failure(agent, str(error), error.status)
        except (Exception, SystemExit) as error:
            logbook.log(f"{agent} crashed: {traceback.format_exc()}")
            self._record_failure(agent, f"{error!r}. logs/daybreak.log has the details.", 1)
        else:
            self.statuses.append(outcome.status)
            if not quiet:
                show(outcome, whole=catalog.declaration(agent).leads)

    def as_json(self) -> dict[str, object]:
        """The briefing's own keys, with every agent's warnings, and every agent's report under `reports`."""
        reports = {agent: outcome.data for agent, outcome in self.outcomes.items()}
        warnings = [f"{agent} failed: {cause}" for agent, cause in self.failures.items()]
        warnings += [warning for outcome in self.outcomes.values() for warning in outcome.warnings]
        lead = next((data for agent, data in reports.items() if catalog.declaration(agent).leads), {"file": None})
        return lead | {"warnings": list(dict.fromkeys(warnings)), "reports": reports}

    def _record_failure(self, agent: str, cause: str, status: int) -> None:
        self.failures[agent] = redact(cause)
        self.statuses.append(status)
        console.complain(f"Error: {agent} failed: {cause}")


class EarlyRun:
    """Runs an agent if the `with` block takes too long. Leaving the block waits for that run."""

    def __init__(self, agent: str, trigger: Trigger, deadline_minutes: float, *, is_patient: bool) -> None:
        self.happened = False
        # A child, since a run's model, deadline and count of network faults belong to its process.
        self._command = [sys.executable, "-P", "-m", __name__, agent, trigger.by, trigger.at.isoformat()]
        share = LEADS_WAIT_SHARE_FOR_THE_AWAITED if is_patient else LEADS_WAIT_SHARE
        self._timer = threading.Timer(deadline_minutes * 60 * share, self._run)

    def __enter__(self) -> None:
        self._timer.start()

    def __exit__(self, *error: object) -> None:
        self._timer.cancel()
        self._timer.join()

    def _run(self) -> None:
        # Its faults are in the log, and the round's own run of the agent shows them.
        self.happened = not subprocess.run(self._command, stdin=subprocess.DEVNULL, capture_output=True).returncode


def new(name: Annotated[str, typer.Argument(help="Letters, digits, - and _.")]) -> None:
    """Write a short working agent into the home, for you to change.

    \b
    Example:
      daybreak new journal && daybreak run journal
    """
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", name):
        raise UsageError(f"{name!r} can't name an agent. Use up to 40 letters, digits, - and _, a letter first.")
    if name.lower() in (*COMMANDS, "report", outputs.EDITION, outputs.ATTACHMENT):
        raise UsageError(f"Daybreak uses the name {name!r} itself. Choose another.")
    script = home() / "agents" / f"{name}.py"
    if script.exists():
        raise UsageError(f"{script} exists already. Edit it, or choose another name.")
    files.write_atomic(script, TEMPLATE.read_text("utf-8").replace("NAME", name))
    print(f"{script}\nRun it with `daybreak run {name}`.")


def run(
    name: Annotated[str, typer.Argument(help="The script's name in the home's agents folder.")],
    day: DateOption = None,
    no_model: NoModelOption = False,
    as_json: JsonOption = False,
) -> None:
    """Run an agent of your own, with the same lock, log and dated file as the built-in ones.

    \b
    Example:
      daybreak run journal
    """
    if catalog.declaration(name).on_request:
        raise UsageError(f"{name} needs a question. Run `daybreak {name} QUESTION`.")
    loader.load_agent(name).run_as_command(day, no_model, as_json)


if __name__ == "__main__":  # as the child of `EarlyRun`
    asked_by: Any = sys.argv[2]
    loader.load_agent(sys.argv[1]).run(trigger=Trigger(asked_by, datetime.fromisoformat(sys.argv[3])))
