"""What the user said of stories, and which ticks have been counted."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import Literal, NamedTuple

from memory.database import connection, transaction

Kind = Literal["more", "less", "follow"]


class Rating(NamedTuple):
    """The user's "more", "less" or "follow" on a story. `subject` is its plain link, or else its key."""

    subject: str
    kind: Kind
    title: str
    url: str
    gist: str
    day: date


def load() -> list[Rating]:
    """Every stored rating, oldest first."""
    rows = connection().execute("SELECT subject, kind, title, url, gist, day FROM ratings ORDER BY rowid")
    return [Rating(row[0], row[1], row[2], row[3], row[4], date.fromisoformat(row[5])) for row in rows]


def replace_all(ratings: Iterable[Rating]) -> None:
    with transaction() as db:
        db.execute("DELETE FROM ratings")
        db.executemany(
            "INSERT INTO ratings VALUES (?, ?, ?, ?, ?, ?)",
            [(*rating[:-1], rating.day.isoformat()) for rating in ratings],
        )


def applied_ticks() -> dict[str, set[str]]:
    """The boxes that were ticked when each file was last read."""
    ticks = defaultdict(set)
    for file, box in connection().execute("SELECT file, box FROM applied_ticks"):
        ticks[file].add(box)
    return dict(ticks)


def set_applied_ticks(file: str, boxes: Iterable[str]) -> None:
    with transaction() as db:
        db.execute("DELETE FROM applied_ticks WHERE file = ?", [file])
        db.executemany("INSERT INTO applied_ticks VALUES (?, ?)", [(file, box) for box in boxes])
