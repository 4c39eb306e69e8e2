"""Reading and writing files, with faults that name their cause."""

import os
import stat
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from memory.errors import DaybreakError
from memory.home import ensure_folder


def typed_path(text: str) -> Path:
    """A typed path with `~` expanded. Unlike `Path.expanduser`, this takes a name such as `~draft.md` as it is."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def read_limited(path: Path, max_bytes: int) -> bytes:
    """A file's bytes. Raises DaybreakError if it is missing, unreadable, no ordinary file or over `max_bytes`."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise DaybreakError(f"{path} is not a file. Name a file instead.")
        if status.st_size > max_bytes:
            raise DaybreakError(f"{path} is larger than the limit of {max_bytes / 1e6:g} MB. Split or shorten it.")
        return path.read_bytes()
    except FileNotFoundError:
        raise DaybreakError(f"{path} does not exist. Check the path.") from None
    except OSError as error:
        raise DaybreakError(f"Can't read {path}: {error.strerror}. Check the path and its permissions.") from error


def write_atomic(path: Path, content: str | bytes) -> None:
    """Write a file that only its owner can read, so that it holds the old content or the new, never a part."""
    path = path.resolve()  # A link stays a link.
    folder = ensure_folder(path.parent)
    try:
        handle, temporary = tempfile.mkstemp(dir=folder, prefix=".daybreak-", suffix=".tmp")
        try:
            with os.fdopen(handle, "wb") as file:
                file.write(content.encode(errors="replace") if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            # Windows refuses while a virus scanner, an indexer or a sync program has either file open.
            for pause in (0.1, 0.3, 1, 3) if sys.platform == "win32" else ():
                with suppress(PermissionError):
                    Path(temporary).replace(path)
                    return
                time.sleep(pause)
            Path(temporary).replace(path)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise DaybreakError(f"Can't write {path}: {error.strerror}. Check the disk and the permissions.") from error
