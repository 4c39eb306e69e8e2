"""Named locks between the processes of one home. A lock ends with its process."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from memory.errors import DaybreakError
from memory.home import home_folder


def agent_lock(agent: str) -> str:
    return f"agent-{agent}"


@contextmanager
def held(name: str, seconds: float, busy: Exception) -> Iterator[None]:
    """Hold the named lock for the block. Waits that long for it, then raises `busy`."""
    with held_if_free(name, seconds) as free:
        if not free:
            raise busy
        yield


@contextmanager
def held_if_free(name: str, seconds: float = 0) -> Iterator[bool]:
    """Hold the named lock for the block if it can be had within that time, and give whether it could."""
    from filelock import FileLock, Timeout  # Slow to import, and a tick with nothing due takes no lock.

    path = home_folder("locks") / f"{name}.lock"
    lock = FileLock(path, mode=0o600)
    try:
        with suppress(Timeout):
            lock.acquire(timeout=max(seconds, 0))
    except OSError as error:
        raise DaybreakError(f"Can't write {path}: {error.strerror}. Check the disk and the permissions.") from error
    try:
        yield lock.is_locked
    finally:
        lock.release()
