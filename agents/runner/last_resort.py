"""Prints, logs, shows and sends a crash that no run has recorded. It needs no library, as one may be the cause."""

import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from html import escape
from typing import NoReturn

from agents import BUILT_IN
from agents.runner.libraries import OUTDATED, OUTDATED_IN_A_PUSH, as_library_fault
from agents.runner.logbook import log
from agents.runner.page.sealed_files import add_notice
from memory import database, incidents, interactions
from memory.errors import DaybreakError
from memory.home import home_folder
from memory.secrets import redact
from tools.progress import at_terminal

RECORDED_NOTE = "This run is logged as failed."  # on an exception that the runner has dealt with
ROUTINE_COMMANDS = {"catch-up", "morning", "run", *BUILT_IN} - {"ask", "research"}
QUIET_SECONDS = 23 * 3600  # A daily line tells each time, and a tick once a day.


def as_known_fault(error: BaseException, command: str) -> DaybreakError | None:
    """The error as a message with advice, if its cause is too little memory or a library. Otherwise None."""
    if isinstance(error, MemoryError) or str(error) == "can't start new thread":
        return DaybreakError("There was too little memory. Close other programs, or raise a limit such as `ulimit -v`.")
    return as_library_fault(error, command)


def was_recorded(error: Exception) -> bool:
    return RECORDED_NOTE in getattr(error, "__notes__", ())


def end_with(error: Exception, args: list[str]) -> NoReturn:
    """Print the error and exit with 1. If `args` are a routine command that nobody watches, also log and send it."""
    is_routine = bool(ROUTINE_COMMANDS.intersection(args[:1]))
    command = " ".join(args[: 2 if args[0] == "run" else 1]) if is_routine else "status"
    fault = as_known_fault(error, command)
    cause = redact(str(fault) if fault else f"{error!r}. logs/daybreak.log has the details.")
    details = redact("".join(traceback.format_exception(error)))
    is_news = True
    if is_routine and not at_terminal() and not was_recorded(error):
        is_news = _once_a_day(command, "logged", partial(_record_crash, command, cause, details))
        with suppress(Exception):
            _deliver_crash_once_a_day(command, cause)
    if is_news or command != "catch-up":  # Cron mails whatever a tick prints.
        print(f"Error: {fault}" if fault else details, file=sys.stderr)
    sys.exit(1)


def _once_a_day(command: str, way: str, tell: Callable[[], None]) -> bool:
    """Call `tell`, unless that has worked for this command and way within a day. Returns whether it was due."""
    with suppress(OSError, DaybreakError):
        note = home_folder("logs") / f"failed-{command.replace(' ', '-')}-{way}"
        if note.exists() and 0 <= time.time() - note.stat().st_mtime < QUIET_SECONDS:
            return False
        tell()
        note.touch(mode=0o600)
    return True


def _record_crash(command: str, cause: str, details: str) -> None:
    """Put the crash into the log file, the database and the top of the day's page, as far as each works."""
    log(f"{command} failed: {cause}\n{details}")
    agent = command.split()[-1]
    with suppress(Exception):
        incidents.note(agent, "failed", datetime.now(), cause, interactions.log_failure(agent, {}, cause))
    with suppress(Exception):
        add_notice(cause)
    database.close()


def _deliver_crash_once_a_day(command: str, cause: str) -> None:
    from agents.runner.delivery.targets import targets

    # The cause may be private, so a push does not quote it.
    push = f"{command} failed. {OUTDATED_IN_A_PUSH if cause.startswith(OUTDATED) else 'logs/daybreak.log says why.'}"
    for target in targets():
        body = f"<p>{escape(cause)}</p>" if target.is_mail else push
        _once_a_day(command, target.key, partial(target.send, f"Daybreak {datetime.now():%F}: {command} failed", body))
