"""Stops a run that overstays, whatever it is stuck in."""

import faulthandler
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from agents.runner.logbook import log_file
from memory.errors import DaybreakError

# The model gives up at the deadline itself. This leaves code the time to write the report without it.
GRACE_SECONDS = 30.0
# Of the deadline, how long the report that is read first waits for other agents, and then for the model.
LEADS_PATIENCE = 0.1
PATIENCE_WITH_THE_AWAITED = 1 / 3  # for an agent that `is_awaited`
LEAST_MODEL_SECONDS = 300.0


def leads_model_seconds(allowed: float) -> float:
    return max(allowed * LEADS_PATIENCE, min(allowed, LEAST_MODEL_SECONDS))


class _Overdue(BaseException):
    """Not an Exception, so that an agent's own error handling cannot swallow it."""


@contextmanager
def deadline(agent: str, seconds: float) -> Iterator[None]:
    # Only the main thread gets signals, and a server must outlive its jobs. Their requests have limits of their own.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    try:
        with _last_resort(seconds + 2 * GRACE_SECONDS), _alarm(seconds + GRACE_SECONDS):
            yield
    except _Overdue:
        raise DaybreakError(
            f"The {agent} run was stopped at its deadline of {seconds / 60:g} minutes. "
            "If it needs longer, raise deadline_minutes in daybreak.toml."
        ) from None


@contextmanager
def _alarm(seconds: float) -> Iterator[None]:
    def ring(*_: object) -> None:
        raise _Overdue

    with ExitStack() as undo:
        if sys.platform != "win32":
            undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, ring))
            undo.callback(signal.setitimer, signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_REAL, seconds)
        yield


@contextmanager
def _last_resort(seconds: float) -> Iterator[None]:
    """Ends the process even inside C code, and logs where it was stuck."""
    with ExitStack() as undo:
        with suppress(OSError, DaybreakError):
            faulthandler.dump_traceback_later(seconds, exit=True, file=undo.enter_context(log_file()))
            undo.callback(faulthandler.cancel_dump_traceback_later)
        yield
