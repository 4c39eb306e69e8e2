"""Tells a network that is not up yet from one dead source, by what a run's own requests met."""

import errno
import socket
import sys
from typing import Literal

_signs: set[Literal["a server answered", "the system is offline"]] = set()
_unreachable_urls: set[str] = set()


def start_counting() -> None:
    _signs.clear()
    _unreachable_urls.clear()


def reached() -> None:
    _signs.add("a server answered")


def unreachable(url: str, error: BaseException) -> None:
    _unreachable_urls.add(url)
    if _says_machine_is_offline(error):
        _signs.add("the system is offline")


def was_down() -> bool:
    """Whether the network seems down: nothing answered, and several addresses failed or the system said so."""
    return "a server answered" not in _signs and ("the system is offline" in _signs or len(_unreachable_urls) > 1)


def _says_machine_is_offline(error: BaseException | None) -> bool:
    while error is not None:
        if isinstance(error, socket.gaierror):
            # Offline, macOS and Windows give the same error as for a name that does not exist.
            return error.errno == socket.EAI_AGAIN or sys.platform in ("darwin", "win32")
        if isinstance(error, OSError) and error.errno in (errno.ENETUNREACH, errno.ENETDOWN):
            return True
        error = error.__cause__ or error.__context__
    return False
