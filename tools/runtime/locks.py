"""Locks that die with their process."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from memory.errors import DaybreakError
from memory.home import home_folder


@contextmanager
def held(name: str, seconds: float, busy: Exception) -> Iterator[None]:
    """Hold the named lock. Waits that long for it, then raises `busy`."""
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
