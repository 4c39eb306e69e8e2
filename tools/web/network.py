"""Tells a network that is not up yet from one dead source, by what a run's own requests met."""

import errno
import socket
import sys
from dataclasses import dataclass, field


@dataclass
class _Tally:
    reached: bool = False
    offline: bool = False
    unreachable: set[str] = field(default_factory=set)


_tally = _Tally()


def start_counting() -> None:
    """Forget what earlier requests met, at the start of a run."""
    global _tally
    _tally = _Tally()


def reached() -> None:
    """Note that some server answered, whatever it said."""
    _tally.reached = True


def unreachable(url: str, error: BaseException) -> None:
    """Note that a request to the URL got no answer."""
    _tally.unreachable.add(url)
    _tally.offline |= _says_machine_is_offline(error)


def was_down() -> bool:
    """Whether the network seems down: nothing answered, and several addresses failed or the system said so."""
    return not _tally.reached and (_tally.offline or len(_tally.unreachable) > 1)


def _says_machine_is_offline(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, socket.gaierror):
            # Offline, macOS and Windows give the same error as for a name that does not exist.
            return error.errno == socket.EAI_AGAIN or sys.platform in ("darwin", "win32")
        if isinstance(error, OSError) and error.errno in (errno.ENETUNREACH, errno.ENETDOWN):
            return True
        error = error.__cause__ or error.__context__
    return False
