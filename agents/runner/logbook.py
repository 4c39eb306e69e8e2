"""logs/daybreak.log: a line for each thing that happened while nobody watched, also when the database is out of use."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TextIO

from memory.errors import DaybreakError
from memory.home import home_folder
from memory.secrets import redact
from tools.text import printable

LARGEST_LOG = 1_000_000
OLD_LOGS = 3


def log(text: str) -> None:
    """Never fails: whatever stops the log is named by the work that it stops too."""
    entry = printable(redact(text)).rstrip().replace("\n", "\n    ")
    with suppress(OSError, DaybreakError), log_file() as file:
        file.write(f"{datetime.now().astimezone().isoformat(timespec='seconds')} {entry}\n")


@contextmanager
def log_file() -> Iterator[TextIO]:
    path = home_folder("logs") / "daybreak.log"
    rotate(path)
    with open(path, "a", encoding="utf-8", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        yield file


def rotate(path: Path) -> None:
    """Move a log that has grown too large to NAME.1, and the older ones along."""
    # Another process may be rotating too; the worst outcome is that an old log goes early.
    with suppress(OSError):
        if path.stat().st_size > LARGEST_LOG:
            names = [path, *(path.with_name(f"{path.name}.{age}") for age in range(1, OLD_LOGS + 1))]
            for age in reversed(range(OLD_LOGS)):
                if names[age].exists():
                    names[age].replace(names[age + 1])
