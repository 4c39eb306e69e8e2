"""Lists the days that have an edition, and the reports that can be searched."""

import json
from collections.abc import Collection
from datetime import date

from memory.database import connection


def days() -> dict[date, list[str]]:
    """Each day that has an edition, newest first, with the agents that wrote a file for it."""
    rows = connection().execute(
        "SELECT day, agent FROM interactions WHERE file IS NOT NULL AND day IS NOT NULL"
        " GROUP BY day, agent ORDER BY day DESC, agent"
    )
    found: dict[date, list[str]] = {}
    for day, agent in rows:
        found.setdefault(date.fromisoformat(day), []).append(agent)
    return found


def has_edition(day: date) -> bool:
    """Whether any run wrote a file for that day."""
    rows = connection().execute("SELECT 1 FROM interactions WHERE day = ? AND file NOT NULL", [day.isoformat()])
    return rows.fetchone() is not None


def last_day(today: date, agents: Collection[str]) -> date | None:
    """The day of the last file that these agents wrote, or None. Today comes first, and a rehearsal's day last."""
    for condition in ("day = :today", "day NOT NULL AND NOT rehearsal", "day NOT NULL"):
        rows = connection().execute(
            f"SELECT day FROM interactions WHERE {condition} AND file NOT NULL"
            " AND +agent IN (SELECT value FROM json_each(:agents)) ORDER BY id DESC LIMIT 1",
            {"today": today.isoformat(), "agents": json.dumps(list(agents))},
        )
        for (day,) in rows:
            return date.fromisoformat(day)
    return None


def reports() -> list[tuple[str, int]]:
    """The day and id of every run that came to a report, newest first."""
    rows = connection().execute("SELECT day, id FROM interactions WHERE day NOT NULL ORDER BY day DESC, id DESC")
    return [(day, run) for day, run in rows]


def document(run: int) -> str:
    """The run's report as an HTML fragment. Empty if there is none."""
    row = connection().execute("SELECT document FROM interactions WHERE id = ?", [run]).fetchone()
    return (row and row[0]) or ""
