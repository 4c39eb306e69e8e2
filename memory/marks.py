"""What the user has marked as done, put off or muted. A key has its kind and a hash, and none of the item's words."""

import json
from collections.abc import Collection, Mapping
from datetime import date
from typing import Literal

from memory.database import connection, transaction

State = Literal["", "done", "not today"]


def later_key(done_key: str, day: date) -> str:
    """The key that puts an item off for that day."""
    return f"later:{done_key.partition(':')[2]}:{day}"


def state_of(done_key: str, marks: Collection[str], day: date) -> State:
    """Whether the marks say that an item is "done", or put off on that day ("not today"); else empty."""
    return "done" if done_key in marks else "not today" if later_key(done_key, day) in marks else ""


def holding() -> set[str]:
    """The keys of all marks that are in force."""
    return {row[0] for row in connection().execute("SELECT key FROM marks WHERE holds")}


def note_boxes(file: str, boxes: Mapping[str, bool]) -> None:
    """Record a file's boxes. A tick counts once, so that one which was taken back elsewhere does not return."""
    with transaction() as db:
        for key, ticked in boxes.items():
            if ticked:
                db.execute("INSERT OR IGNORE INTO marks VALUES (?, ?, 1)", [key, file])
            else:
                db.execute("DELETE FROM marks WHERE key = ? AND file = ?", [key, file])


def set_mark(key: str, *, holds: bool) -> None:
    with transaction() as db:
        db.execute("INSERT OR IGNORE INTO marks VALUES (?, '', 1)", [key])
        db.execute("UPDATE marks SET holds = ? WHERE key = ?", [holds, key])


def drop(kind: str, keep: Collection[str] = ()) -> None:
    """Take back the marks of that kind. Those from a file's boxes keep their rows, so that they do not return."""
    chosen = "key LIKE ? || ':%' AND key NOT IN (SELECT value FROM json_each(?))"
    with transaction() as db:
        db.execute(f"UPDATE marks SET holds = 0 WHERE {chosen}", [kind, json.dumps(list(keep))])
        db.execute("DELETE FROM marks WHERE NOT holds AND file = ''")
