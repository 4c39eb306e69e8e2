"""`daybreak catch-up`: the tick that runs what is due, and sends what waits."""

import os
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from agents.runner.after_run import deliver, refresh_page
from agents.runner.catalog import load_settings
from agents.runner.delivery import outbox
from agents.runner.schedule import ledger
from agents.runner.schedule.incidents import note_killed_runs
from agents.runner.schedule.ledger import ROUND_LOCK, Trigger
from agents.runner.schedule.plan import Plan, agents_of, read_plan
from agents.runner.schedule.scheduled_run import record_bad_settings
from daybreak import heartbeat
from memory import load_memory, save_memory
from memory.database import transaction
from memory.errors import DaybreakError, UsageError
from tools import progress
from tools.locks import held_if_free
from tools.settings import Settings
from tools.text import sha256_of

TOLD_FAULTS_KEY = ".catch-up"  # No agent can have this name.


def catch_up(
    entry: Annotated[
        str | None, typer.Argument(help="A [schedule] entry to run now, unless its latest slot has run.")
    ] = None,
    home: Annotated[Path | None, typer.Option(help="The home, for schedulers that pass no DAYBREAK_HOME.")] = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Make no call of any kind to a model.")] = False,
) -> None:
    """Run whatever [schedule] says is due and has not run, and send what waits for delivery.

    A missed slot runs once and is marked late; a stale one expires with a note. With nothing due it prints nothing.

    \b
    Examples:
      daybreak catch-up
      daybreak catch-up morning
    """
    if home:
        if not home.expanduser().is_dir():
            raise UsageError(
                f"There is no home at {home}. If you moved it, set DAYBREAK_HOME and run `daybreak schedule install`."
            )
        os.environ["DAYBREAK_HOME"] = str(home)
        if not heartbeat.moved_from():
            heartbeat.note_scheduled_home()
    heartbeat.beat()
    trigger = Trigger("catch-up", batch=True)
    settings_seen = heartbeat.settings_fingerprint()
    try:
        settings = load_settings()
    except DaybreakError as error:
        if _is_first_telling_today("logged", error):
            record_bad_settings("catch-up", {}, error)
        _exit_with_error(error, is_tick=entry is None)
    plan, now = read_plan(settings), datetime.now(settings.zone)
    ledger.watch(plan, now, look_back=True)
    note_killed_runs(settings.zone)
    if ledger.record_misses(plan, now):
        progress.say("A run was missed and has expired. `daybreak status` says which.")
        refresh_page(settings)
    status = 0
    if _due_agents(plan, entry, settings) or outbox.has_work():
        # The tick comes again soon. A fixed-time line comes once, so it waits for its turn.
        with held_if_free(ROUND_LOCK, settings.deadline_minutes * 60 if entry else 0) as free:
            if free:
                status = _run_agents(_due_agents(plan, entry, settings), trigger, no_model)
                deliver(settings)
    if plan.faults:
        _exit_with_error(UsageError(" ".join(plan.faults)), is_tick=entry is None)
    if entry and entry not in plan.entries:
        raise UsageError(
            f"[schedule] has no entry {entry!r}. If you removed it, run `daybreak schedule install` again."
        )
    if not ledger.due(plan, now):
        heartbeat.rest_until(ledger.next_due(plan, now), settings_seen)
    raise typer.Exit(status)


def _exit_with_error(error: DaybreakError, *, is_tick: bool) -> NoReturn:
    """End the command with the error. A scheduler's tick prints it once a day, and after that only exits.

    Cron mails whatever a tick prints, every few minutes.
    """
    if is_tick and not progress.at_terminal() and not _is_first_telling_today("printed", error):
        raise typer.Exit(error.status)
    raise error


def _is_first_telling_today(how: str, error: DaybreakError) -> bool:
    """Whether the error has not yet been "logged" or "printed" (`how`) today. From now on it has."""
    told = sha256_of(f"{date.today()} {error}")
    with suppress(DaybreakError), transaction():
        before = load_memory(TOLD_FAULTS_KEY)
        save_memory(TOLD_FAULTS_KEY, before | {how: told})
        return before.get(how) != told
    return True


def _due_agents(plan: Plan, entry: str | None, settings: Settings) -> list[str]:
    """The agents to run now, in running order: those that are due, and those of `entry` that never ran."""
    now = datetime.now(settings.zone)
    due = ledger.due(plan, now)
    # Cron fires by the machine's clock. Where the settings name another zone, that moment means nothing.
    if entry in plan.entries and now.utcoffset() == now.astimezone().utcoffset():
        due += [agent for agent in agents_of(entry, settings) if ledger.never_ran(plan, agent, now)]
    return [agent for agent in plan.times if agent in due]


def _run_agents(agents: list[str], trigger: Trigger, no_model: bool) -> int:
    """Run the agents in a row, and return the exit status."""
    if not agents:
        return 0
    from daybreak.rounds import Round

    done = Round()
    done.run(agents, trigger, no_model=no_model)
    return done.status
