"""Stops a run that passes its deadline, whatever it is stuck in."""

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
# Shares of the deadline: how long the leading agent waits for other agents, and then for the model.
LEADS_PATIENCE = 0.1
PATIENCE_WITH_THE_AWAITED = 1 / 3  # for an agent that `is_awaited`
LEAST_MODEL_SECONDS = 300.0


def model_seconds_of_leading_agent(deadline_seconds: float) -> float:
    """How long the agent whose report is read first may wait for the model."""
    return max(deadline_seconds * LEADS_PATIENCE, min(deadline_seconds, LEAST_MODEL_SECONDS))


class _Overdue(BaseException):
    """Raised into a run at its deadline. It is no Exception, so an agent's error handling can't swallow it."""


@contextmanager
def deadline(agent: str, seconds: float) -> Iterator[None]:
    """Stop the block with a DaybreakError once it has taken `seconds` and a grace period. Main thread only."""
    # Only the main thread gets signals, and a server must outlive its jobs. Their requests have limits of their own.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    try:
        with _exit_after(seconds + 2 * GRACE_SECONDS), _raise_after(seconds + GRACE_SECONDS):
            yield
    except _Overdue:
        raise DaybreakError(
            f"The {agent} run was stopped at its deadline of {seconds / 60:g} minutes. "
            "If it needs longer, raise deadline_minutes in daybreak.toml."
        ) from None


@contextmanager
def _raise_after(seconds: float) -> Iterator[None]:
    """Raise `_Overdue` inside the block after that many seconds. Windows has no signal for this."""

    def raise_overdue(*_: object) -> None:
        raise _Overdue

    with ExitStack() as undo:
        if sys.platform != "win32":
            undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, raise_overdue))
            undo.callback(signal.setitimer, signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_REAL, seconds)
        yield


@contextmanager
def _exit_after(seconds: float) -> Iterator[None]:
    """End the process if the block takes that many seconds, even inside C code, and log where it was stuck."""
    with ExitStack() as undo:
        with suppress(OSError, DaybreakError):
            faulthandler.dump_traceback_later(seconds, exit=True, file=undo.enter_context(log_file()))
            undo.callback(faulthandler.cancel_dump_traceback_later)
        yield
