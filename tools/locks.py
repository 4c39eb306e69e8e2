"""Locks that die with their process."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from memory.errors import DaybreakError
from memory.home import home_folder


class _Busy(Exception):
    pass


def agent_lock(agent: str) -> str:
    return f"agent-{agent}"


@contextmanager
def held(name: str, seconds: float, busy: Exception) -> Iterator[None]:
    """Hold the named lock. Waits that long for it, then raises `busy`."""
    from filelock import FileLock, Timeout  # Slow to import, and a tick with nothing due takes no lock.

    path = home_folder("locks") / f"{name}.lock"
    lock = FileLock(path, mode=0o600)
    try:
        lock.acquire(timeout=max(seconds, 0))
    except Timeout:
        raise busy from None
    except OSError as error:
        raise DaybreakError(f"Can't write {path}: {error.strerror}. Check the disk and the permissions.") from error
    try:
        yield
    finally:
        lock.release()


@contextmanager
def held_if_free(name: str, seconds: float = 0) -> Iterator[bool]:
    """Gives whether the lock could be had within that time."""
    with ExitStack() as stack:
        try:
            stack.enter_context(held(name, seconds, _Busy()))
            free = True
        except _Busy:
            free = False
        yield free
