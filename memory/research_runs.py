"""What each stage of a research run produced: for `history`, and to resume a run that was cut short."""

import zlib
from datetime import UTC, datetime, timedelta

from memory.database import connection, decoding, write

RESUMABLE = timedelta(hours=12)
MAX_BYTES = 40_000_000


def save(run: int, request: str, stage: str, state: str) -> None:
    row = [run, stage, request, datetime.now(UTC).isoformat(), zlib.compress(state.encode(), 1)]
    write("INSERT OR REPLACE INTO research_stages VALUES (?, ?, ?, ?, ?)", row)


@decoding()
def stages(run: int) -> dict[str, str]:
    """The JSON of each finished stage, in order."""
    rows = connection().execute("SELECT stage, state FROM research_stages WHERE run = ? ORDER BY rowid", [run])
    return {row["stage"]: zlib.decompress(row["state"]).decode() for row in rows}


def unfinished(request: str) -> int | None:
    """The last run of the same request, if it was recent and wrote no report."""
    query = """SELECT run, status, saved_at FROM research_stages JOIN interactions ON id = run
        WHERE request = ? ORDER BY run DESC, saved_at LIMIT 1"""
    row = connection().execute(query, [request]).fetchone()
    if row is None or row["status"] in ("complete", "degraded"):
        return None
    return row["run"] if datetime.now(UTC) - datetime.fromisoformat(row["saved_at"]) < RESUMABLE else None


def prune(now: datetime) -> None:
    """Drop the oldest stages past the size limit. The reports themselves stay in the log."""
    totals = "SELECT run, saved_at, SUM(LENGTH(state)) OVER (ORDER BY run DESC) AS total FROM research_stages"
    query = f"DELETE FROM research_stages WHERE run IN (SELECT run FROM ({totals}) WHERE total > ? AND saved_at < ?)"
    write(query, [MAX_BYTES, (now.astimezone(UTC) - RESUMABLE).isoformat()])
