"""The log: one row a run."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from memory.database import connection, decoding, packed, transaction, unpacked
from memory.errors import UsageError
from memory.secrets import redact, without_secrets

# "degraded" is written with warnings; "noted" came from `log_interaction` or from a user's older script.
Status = Literal["running", "complete", "degraded", "failed", "interrupted", "noted"]


@dataclass(frozen=True)
class Interaction:
    id: int
    agent: str
    timestamp: str
    input: str
    output: str
    approved: int
    status: Status
    day: str | None
    rehearsal: bool
    seconds: float
    file: str | None
    warnings: list[str]
    data: dict[str, Any]
    """The run's `--json` object."""
    document: str
    """The report as an HTML fragment."""

    @property
    def started(self) -> datetime | None:
        """None where an older script wrote its time in a form of its own."""
        try:
            return datetime.fromisoformat(self.timestamp).astimezone(UTC)
        except ValueError:
            return None


@decoding()
def from_row(row: sqlite3.Row) -> Interaction:
    return Interaction(
        id=row["id"],
        agent=str(row["agent"] or ""),
        timestamp=str(row["timestamp"] or ""),
        input=str(row["input"] or ""),
        output=str(row["output"] or ""),
        approved=row["approved"] or 0,
        status=row["status"],
        day=row["day"],
        rehearsal=bool(row["rehearsal"]),
        seconds=row["seconds"],
        file=row["file"],
        warnings=json.loads(row["warnings"]),
        data=json.loads(unpacked(row["data"]) or "{}"),
        document=row["document"] or "",
    )


def log_interaction(agent: str, input: object, output: object, approved: int = 0) -> int:
    """Add a row to the log, and return its id."""
    with transaction() as db:
        cursor = db.execute(
            "INSERT INTO interactions (agent, timestamp, input, output, approved) VALUES (?, ?, ?, ?, ?)",
            [agent, datetime.now(UTC).isoformat(timespec="seconds"), _logged(input), _logged(output), int(approved)],
        )
    return cursor.lastrowid or 0


def begin(agent: str, options: object, *, rehearsal: bool) -> int:
    """Open a run's row. The caller holds the agent's lock, so an earlier run that never ended was killed."""
    with transaction() as db:
        db.execute("UPDATE interactions SET status = 'interrupted' WHERE agent = ? AND status = 'running'", [agent])
        run = log_interaction(agent, options, "")
        db.execute("UPDATE interactions SET status = 'running', rehearsal = ? WHERE id = ?", [rehearsal, run])
    return run


def finish(
    run: int,
    status: Status,
    output: str,
    *,
    seconds: float,
    day: date | None = None,
    file: Path | None = None,
    warnings: Sequence[str] = (),
    data: dict[str, Any] | None = None,
    document: str = "",
) -> None:
    with transaction() as db:
        db.execute(
            "UPDATE interactions SET status = ?, output = ?, seconds = ?, day = ?, file = ?, warnings = ?, data = ?,"
            " document = ? WHERE id = ?",
            [
                status,
                _stored(redact(output) if status in ("failed", "interrupted") else output),
                seconds,
                day and day.isoformat(),
                file and str(file),
                _logged(list(warnings)),
                packed(_stored(data or {})),
                _stored(document),
                run,
            ],
        )


def _logged(value: object) -> str:
    return without_secrets(_stored(value))


def _stored(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # Arguments that were not UTF-8 arrive as lone surrogates, which SQLite refuses.
    return text.encode(errors="replace").decode()


def get(run: int) -> Interaction:
    row = connection().execute("SELECT * FROM interactions WHERE id = CAST(? AS INTEGER)", [str(run)]).fetchone()
    if row is None:
        raise UsageError(f"There is no run {run}. `daybreak history` lists the runs.")
    return from_row(row)


def recent(agent: str | None = None, *, search: str = "", limit: int = 20) -> list[Interaction]:
    """Newest first. Each word of `search` must occur in the run's input or output, in any letter case."""
    db, wanted = connection(), search.casefold().split()
    db.create_function(
        "mentions", 2, lambda *texts: all(word in f"{texts[0]} {texts[1]}".casefold() for word in wanted)
    )
    rows = db.execute(
        "SELECT * FROM interactions WHERE (:agent IS NULL OR agent = :agent)"
        " AND (:search = '' OR mentions(input, output)) ORDER BY id DESC LIMIT :limit",
        {"agent": agent, "search": search, "limit": limit},
    )
    return [from_row(row) for row in rows]


def latest_written(agent: str) -> Interaction | None:
    """The agent's last real run that came to a report."""
    rows = connection().execute(
        "SELECT * FROM interactions WHERE agent = ? AND status IN ('complete', 'degraded') AND NOT rehearsal"
        " ORDER BY id DESC LIMIT 1",
        [agent],
    )
    return next(map(from_row, rows), None)


def written_on(day: date) -> list[Interaction]:
    """The runs that came to a report for that day, oldest first, rehearsals included."""
    rows = connection().execute(
        "SELECT * FROM interactions WHERE day = ? AND status IN ('complete', 'degraded') ORDER BY id", [day.isoformat()]
    )
    return [from_row(row) for row in rows]


def trusted_time(now: datetime) -> datetime:
    """What to count ages from before deleting: the last run of over a day ago, since `now` may be a clock's error."""
    rows = connection().execute(
        "SELECT timestamp FROM interactions WHERE status != 'noted' AND julianday(timestamp) < julianday(?)"
        " ORDER BY id DESC LIMIT 1",
        [(now - timedelta(days=1)).isoformat()],
    )
    return next((datetime.fromisoformat(row[0]) for row in rows), now)


def agents() -> set[str]:
    return {row[0] for row in connection().execute("SELECT DISTINCT agent FROM interactions WHERE agent NOT NULL")}


def set_approved(run: int, value: int) -> None:
    with transaction() as db:
        db.execute("UPDATE interactions SET approved = ? WHERE id = ?", [value, get(run).id])


def older(agent: str | None, before: datetime | None) -> list[Interaction]:
    """The runs of that agent from before that time. None stands for any."""
    rows = connection().execute(
        "SELECT * FROM interactions WHERE (:agent IS NULL OR agent = :agent)"
        " AND (:before IS NULL OR julianday(timestamp) < julianday(:before)) ORDER BY id",
        {"agent": agent, "before": before and before.isoformat()},
    )
    return [from_row(row) for row in rows]


def forget(runs: Sequence[Interaction]) -> None:
    with transaction() as db:
        db.executemany("DELETE FROM interactions WHERE id = ?", [[run.id] for run in runs])


def rewrite(run: int, output: str, data: dict[str, Any], document: str) -> None:
    """Replace a run's report, and drop its prompts and replies, which may hold what the report no longer does."""
    with transaction() as db:
        values = [_stored(output), packed(_stored(data)), _stored(document), run]
        db.execute("UPDATE interactions SET output = ?, data = ?, document = ? WHERE id = ?", values)
        db.execute("DELETE FROM model_calls WHERE run = ?", [run])
