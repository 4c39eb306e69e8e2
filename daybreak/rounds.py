"""Runs several agents in a row, for `start`, `morning` and `catch-up`."""

import traceback
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import groupby

from agents.runner.agent import show, show_earlier
from agents.runner.catalog import declaration, load_settings
from agents.runner.console import complain
from agents.runner.execution import DEGRADED, Outcome
from agents.runner.loader import load_agent
from agents.runner.logbook import log
from agents.runner.schedule.ledger import SlotFilled, Trigger
from daybreak.punctual import EarlyRun
from memory.errors import DaybreakError
from memory.secrets import redact
from tools import progress


@dataclass
class Round:
    """Runs agents in a row and collects their outcomes. One agent's failure does not stop the others."""

    outcomes: dict[str, Outcome] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    statuses: list[int] = field(default_factory=list)

    def run(
        self, agents: list[str], trigger: Trigger, day: date | None = None, *, no_model: bool, quiet: bool = False
    ) -> None:
        """Run the agents in order. If the last is the briefing and the others are slow, it is also written early."""
        if agents[1:] and declaration(agents[-1]).leads and not (day or no_model):
            *others, lead = agents
            happened = False
            for is_awaited, group in groupby(others, lambda agent: declaration(agent).is_awaited):
                early = EarlyRun(lead, trigger, load_settings().deadline_minutes, is_patient=is_awaited)
                with nullcontext() if happened else early:
                    self._run_each(list(group), trigger, day, no_model, quiet)
                happened |= early.happened
            # Its slot is filled then, but its file still lacks what the others found.
            agents, trigger = [lead], replace(trigger, by="request") if happened else trigger
        self._run_each(agents, trigger, day, no_model, quiet)

    def _run_each(self, agents: list[str], trigger: Trigger, day: date | None, no_model: bool, quiet: bool) -> None:
        """Run each agent, and record its outcome or its failure."""
        for agent in agents:
            progress.say(f"Running {agent}")
            try:
                outcome = load_agent(agent).run(day, no_model, trigger=trigger)
            except SlotFilled as filled:
                if trigger.by == "line":
                    self.statuses.append(show_earlier(filled.run))
            except DaybreakError as error:
                self._record_failure(agent, str(error), error.status)
            except (Exception, SystemExit) as error:
                log(f"{agent} crashed: {traceback.format_exc()}")
                self._record_failure(agent, f"{error!r}. logs/daybreak.log has the details.", 1)
            else:
                self.outcomes[agent] = outcome
                self.statuses.append(outcome.status)
                if not quiet:
                    _print_outcome(agent, outcome)

    @property
    def status(self) -> int:
        """The exit status: 0 if all went well, 3 if a report was written despite faults, else the lowest failure's."""
        if any(status in (0, DEGRADED) for status in self.statuses):
            return DEGRADED if any(self.statuses) else 0
        return min(self.statuses, default=0)

    def as_json(self) -> dict[str, object]:
        """The briefing's own keys, with every agent's warnings, and every agent's report under `reports`."""
        reports = {agent: outcome.data for agent, outcome in self.outcomes.items()}
        warnings = [f"{agent} failed: {cause}" for agent, cause in self.failures.items()]
        warnings += [warning for outcome in self.outcomes.values() for warning in outcome.warnings]
        lead = next((data for agent, data in reports.items() if declaration(agent).leads), {"file": None})
        return lead | {"warnings": list(dict.fromkeys(warnings)), "reports": reports}

    def _record_failure(self, agent: str, cause: str, status: int) -> None:
        self.failures[agent] = redact(cause)
        self.statuses.append(status)
        complain(f"Error: {agent} failed: {cause}")


def _print_outcome(agent: str, outcome: Outcome) -> None:
    """Print the briefing or a report that has no file whole, and of any other its path and warnings."""
    if declaration(agent).leads or outcome.file is None:
        show(outcome)
        return
    print(outcome.file)
    for warning in outcome.warnings:
        complain(f"Warning: {warning}")
