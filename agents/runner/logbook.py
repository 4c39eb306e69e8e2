"""Writes logs/daybreak.log, which says what happened while nobody watched, even if the database is out of use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TextIO

from memory.errors import DaybreakError
from memory.home import home_folder
from memory.secrets import redact
from tools.text import printable

MOST_LOG_BYTES = 1_000_000
OLD_LOGS_KEPT = 3


def log(text: str) -> None:
    """Add a dated entry to the log file, without secrets. It never raises, as other work will name the same fault."""
    entry = printable(redact(text)).rstrip().replace("\n", "\n    ")
    with suppress(OSError, DaybreakError), log_file() as file:
        file.write(f"{datetime.now().astimezone().isoformat(timespec='seconds')} {entry}\n")


@contextmanager
def log_file() -> Iterator[TextIO]:
    """Open the log file for appending, readable by its owner alone. One that has grown too large is moved away."""
    path = home_folder("logs") / "daybreak.log"
    with suppress(OSError):  # Another process may be rotating too; at worst, an old log goes early.
        if path.stat().st_size > MOST_LOG_BYTES:
            from logging.handlers import RotatingFileHandler

            RotatingFileHandler(path, backupCount=OLD_LOGS_KEPT, delay=True).doRollover()
    with open(path, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        yield file
