"""Stores the log of runs, with one row for each."""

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
_HAS_REPORT = "status IN ('complete', 'degraded')"


@dataclass(frozen=True)
class Interaction:
    """One run as the log has it: its options in `input`, and its report or its error in `output`."""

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
        """When the run began, in UTC. None where a user's older script wrote the time in a form of its own."""
        try:
            return datetime.fromisoformat(self.timestamp).astimezone(UTC)
        except ValueError:
            return None


@decoding()
def _from_row(row: sqlite3.Row) -> Interaction:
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


def select(condition: str, values: Sequence[object] | dict[str, object] = ()) -> list[Interaction]:
    """The runs that meet an SQL condition, which may end in ORDER BY and LIMIT. For use inside `memory` only."""
    return list(map(_from_row, connection().execute(f"SELECT * FROM interactions WHERE {condition}", values)))


def log_interaction(agent: str, input: object, output: object, approved: int = 0) -> int:
    """Add a row to the log, and return its id."""
    with transaction() as db:
        cursor = db.execute(
            "INSERT INTO interactions (agent, timestamp, input, output, approved) VALUES (?, ?, ?, ?, ?)",
            [
                agent,
                datetime.now(UTC).isoformat(timespec="seconds"),
                _storable_without_secrets(input),
                _storable_without_secrets(output),
                int(approved),
            ],
        )
    return cursor.lastrowid or 0


def log_failure(agent: str, options: object, cause: str) -> int:
    """Add a row for a run that failed before it could begin, and return its id."""
    finish(run := log_interaction(agent, options, ""), "failed", cause, seconds=0)
    return run


def begin(agent: str, options: object, *, rehearsal: bool) -> int:
    """Add a row for a run that is starting, and return its id."""
    with transaction() as db:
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
    """Record how the run ended, with its report or else its error as `output`."""
    with transaction() as db:
        db.execute(
            "UPDATE interactions SET status = ?, output = ?, seconds = ?, day = ?, file = ?, warnings = ?, data = ?,"
            " document = ? WHERE id = ?",
            [
                status,
                _storable(redact(output) if status in ("failed", "interrupted") else output),
                seconds,
                day and day.isoformat(),
                file and str(file),
                _storable_without_secrets(list(warnings)),
                packed(_storable(data or {})),
                _storable(document),
                run,
            ],
        )


def _storable_without_secrets(value: object) -> str:
    return without_secrets(_storable(value))


def _storable(value: object) -> str:
    """The value as text that SQLite takes: a string as it is, and anything else as JSON."""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    # Arguments that were not UTF-8 arrive as lone surrogates, which SQLite refuses.
    return text.encode(errors="replace").decode()


def get(run: int) -> Interaction:
    """The run with that id. Raises UsageError if there is none."""
    if not (found := select("id = CAST(? AS INTEGER)", [str(run)])):
        raise UsageError(f"There is no run {run}. `daybreak history` lists the runs.")
    return found[0]


def recent(agent: str | None = None, *, search: str = "", limit: int = 20) -> list[Interaction]:
    """The latest runs, newest first, whose input or output has each word of `search` in any letter case."""
    wanted = search.casefold().split()
    connection().create_function(
        "mentions", 2, lambda *texts: all(word in f"{texts[0]} {texts[1]}".casefold() for word in wanted)
    )
    return select(
        "(:agent IS NULL OR agent = :agent) AND (:search = '' OR mentions(input, output))"
        " ORDER BY id DESC LIMIT :limit",
        {"agent": agent, "search": search, "limit": limit},
    )


def latest_written(agent: str) -> Interaction | None:
    """The agent's last real run that came to a report."""
    runs = select(f"agent = ? AND {_HAS_REPORT} AND NOT rehearsal ORDER BY id DESC LIMIT 1", [agent])
    return runs[0] if runs else None


def written_on(day: date) -> list[Interaction]:
    """The runs that came to a report for that day, oldest first, rehearsals included."""
    return select(f"day = ? AND {_HAS_REPORT} ORDER BY id", [day.isoformat()])


def trusted_time(now: datetime) -> datetime:
    """The time to count ages from before deleting: that of the last run over a day before `now`, else `now`.

    `now` itself may be a clock's error, which must not make everything look old.
    """
    rows = connection().execute(
        "SELECT timestamp FROM interactions WHERE status != 'noted' AND julianday(timestamp) < julianday(?)"
        " ORDER BY id DESC LIMIT 1",
        [(now - timedelta(days=1)).isoformat()],
    )
    return next((datetime.fromisoformat(row[0]) for row in rows), now)


def agents() -> set[str]:
    """The names of all agents that have a row in the log."""
    return {row[0] for row in connection().execute("SELECT DISTINCT agent FROM interactions WHERE agent NOT NULL")}


def set_approved(run: int, value: int) -> None:
    """Record the user's verdict on a run: 1 for good, -1 for bad, 0 for none."""
    with transaction() as db:
        db.execute("UPDATE interactions SET approved = ? WHERE id = ?", [value, get(run).id])


def older(agent: str | None, before: datetime | None) -> list[Interaction]:
    """The runs of that agent from before that time, oldest first. None stands for any agent, or any time."""
    return select(
        "(:agent IS NULL OR agent = :agent) AND (:before IS NULL OR julianday(timestamp) < julianday(:before))"
        " ORDER BY id",
        {"agent": agent, "before": before and before.isoformat()},
    )


def forget(runs: Sequence[Interaction]) -> None:
    """Delete these runs from the log, with their model calls."""
    with transaction() as db:
        db.executemany("DELETE FROM interactions WHERE id = ?", [[run.id] for run in runs])


def rewrite(run: int, output: str, data: dict[str, Any], document: str) -> None:
    """Replace a run's report, and drop its prompts and replies, which may hold what the report no longer does."""
    with transaction() as db:
        values = [_storable(output), packed(_storable(data)), _storable(document), run]
        db.execute("UPDATE interactions SET output = ?, data = ?, document = ? WHERE id = ?", values)
        db.execute("DELETE FROM model_calls WHERE run = ?", [run])
