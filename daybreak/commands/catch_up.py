"""`daybreak catch-up`: the tick that runs what is due, and sends what waits."""

import os
from contextlib import suppress
from datetime import date, datetime
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from agents.runner import after_run, catalog
from agents.runner.delivery import outbox
from agents.runner.schedule import ledger
from agents.runner.schedule.incidents import note_killed_runs, record_bad_settings
from agents.runner.schedule.ledger import ROUND_LOCK, Plan, Trigger, agents_of, read_plan
from daybreak import heartbeat
from memory import database, load_memory, save_memory
from memory.errors import DaybreakError, UsageError
from tools import locks, progress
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
            advice = "If you moved it, set DAYBREAK_HOME and run `daybreak schedule install`."
            raise UsageError(f"There is no home at {home}. {advice}")
        os.environ["DAYBREAK_HOME"] = str(home)
        if not heartbeat.moved_from():
            heartbeat.note_scheduled_home()
    heartbeat.beat()
    trigger = Trigger("catch-up", batch=True)
    settings_seen = heartbeat.settings_fingerprint()
    try:
        settings = catalog.load_settings()
    except DaybreakError as error:
        if _is_first_telling_today("logged", error):
            record_bad_settings("catch-up", {}, error)
        _exit_with_error(error, is_tick=entry is None)
    plan, now = read_plan(settings), datetime.now(settings.zone)
    ledger.watch(plan, now, look_back=True)
    note_killed_runs(settings.zone)
    if ledger.record_misses(plan, now):
        progress.say("A run was missed and has expired. `daybreak status` says which.")
        after_run.refresh_page(settings)
    status = 0
    if _due_agents(plan, entry, settings) or outbox.has_work():
        # The tick comes again soon. A fixed-time line comes once, so it waits for its turn.
        with locks.held_if_free(ROUND_LOCK, settings.deadline_minutes * 60 if entry else 0) as free:
            if free:
                if agents := _due_agents(plan, entry, settings):
                    from daybreak.commands.morning import Round

                    status = Round().run(agents, trigger, no_model=no_model)
                after_run.deliver(settings)
    if plan.faults:
        _exit_with_error(UsageError(" ".join(plan.faults)), is_tick=entry is None)
    if entry and entry not in plan.entries:
        advice = "If you removed it, run `daybreak schedule install` again."
        raise UsageError(f"[schedule] has no entry {entry!r}. {advice}")
    if not ledger.due(plan, now):
        heartbeat.rest_until(ledger.next_due(plan, now), settings_seen)
    raise typer.Exit(status)


def _exit_with_error(error: DaybreakError, *, is_tick: bool) -> NoReturn:
    """End the command with the error. A tick prints it once a day, since cron mails whatever it prints."""
    if is_tick and not progress.at_terminal() and not _is_first_telling_today("printed", error):
        raise typer.Exit(error.status)
    raise error


def _is_first_telling_today(how: str, error: DaybreakError) -> bool:
    """Whether the error has not yet been "logged" or "printed" (`how`) today. From now on it has."""
    told = sha256_of(f"{date.today()} {error}")
    with suppress(DaybreakError), database.transaction():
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
