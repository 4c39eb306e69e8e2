"""Earlier drafts, and what was last read from their files."""

import json
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from memory.database import connection, transaction


@dataclass(frozen=True)
class StoredDraft:
    run: int
    day: date
    topic: str
    title: str
    notes: list[Path]  # The files that it was written from, if any.
    has_text: bool
    complete: bool
    rehearsal: bool
    file: Path | None  # None once a later run has written to the same file.
    approved: int
    ticked: int
    edited: str


def written() -> list[StoredDraft]:
    """Every run of the drafter that had a topic, newest first."""
    rows = connection().execute(
        "SELECT id, day, status, rehearsal, file, approved, ticked, edited,"
        " json_extract(unpacked(data), '$.topic') AS topic, json_extract(unpacked(data), '$.title') AS title,"
        " json_extract(unpacked(data), '$.text') != '' AS has_text, json_extract(unpacked(data), '$.notes') AS notes,"
        " id = max(id) OVER (PARTITION BY file) AS owns_file"
        " FROM interactions LEFT JOIN draft_reviews ON run = id"
        " WHERE agent = 'draft' AND status IN ('complete', 'degraded') ORDER BY id DESC"
    )
    return [
        StoredDraft(
            run=row["id"],
            day=date.fromisoformat(row["day"]),
            topic=row["topic"],
            title=row["title"],
            notes=list(map(Path, json.loads(row["notes"] or "[]"))),
            has_text=bool(row["has_text"]),
            complete=row["status"] == "complete",
            rehearsal=bool(row["rehearsal"]),
            file=Path(row["file"]) if row["owns_file"] else None,
            approved=row["approved"] or 0,
            ticked=row["ticked"] or 0,
            edited=row["edited"] or "",
        )
        for row in rows
        if row["topic"]
    ]


def record_review(draft: StoredDraft, verdict: int, ticked: int, edited: str) -> None:
    """Save the draft's boxes, edited text and verdict. A verdict given by command since `draft` was read stays."""
    with transaction() as db:
        db.execute("INSERT OR REPLACE INTO draft_reviews VALUES (?, ?, ?)", [draft.run, ticked, edited])
        query = "UPDATE interactions SET approved = ? WHERE id = ? AND approved = ?"
        db.execute(query, [verdict, draft.run, draft.approved])


def rejected_topics() -> list[str]:
    """The topics of rejected drafts that have left the log."""
    return [row[0] for row in connection().execute("SELECT topic FROM rejected_topics")]


def set_rejected_topics(topics: set[str]) -> None:
    with transaction() as db:
        db.execute("DELETE FROM rejected_topics")
        db.executemany("INSERT INTO rejected_topics VALUES (?)", [[topic] for topic in topics])
