"""The days that have an edition."""

from datetime import date

from memory.database import connection


def days() -> dict[date, list[str]]:
    """Newest first, each with the agents that wrote a file for it."""
    rows = connection().execute(
        "SELECT day, agent FROM interactions WHERE file IS NOT NULL AND day IS NOT NULL"
        " GROUP BY day, agent ORDER BY day DESC, agent"
    )
    found: dict[date, list[str]] = {}
    for day, agent in rows:
        found.setdefault(date.fromisoformat(day), []).append(agent)
    return found
