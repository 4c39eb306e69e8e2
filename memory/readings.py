"""What the files in the user's folders of tasks and notes held when they were last read."""

import os
from collections.abc import Iterable

from memory.database import connection, transaction, write

Stored = tuple[str, str]  # a stamp that changes with the file, and the reading as JSON


def under(folder: str) -> dict[str, Stored]:
    """The stored reading of each file under the folder, by its path."""
    # Paths are bytes, since a name need not be valid Unicode.
    prefix = os.fsencode(os.path.join(folder, ""))  # noqa: PTH118 (keeps the final separator)
    rows = connection().execute("SELECT * FROM readings WHERE path BETWEEN ? AND ?", [prefix, prefix + b"\xff\xff"])
    return {os.fsdecode(path): (stamp, reading) for path, stamp, reading in rows.fetchall()}


def update(fresh: dict[str, Stored], gone: Iterable[str]) -> None:
    with transaction() as db:
        db.executemany("DELETE FROM readings WHERE path = ?", [[os.fsencode(path)] for path in gone])
        rows = [[os.fsencode(path), *stored] for path, stored in fresh.items()]
        db.executemany("INSERT OR REPLACE INTO readings VALUES (?, ?, ?)", rows)


def clear() -> None:
    write("DELETE FROM readings")
