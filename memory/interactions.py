"""Stores the log of runs, with one row for each, and lists the editions and reports in it."""

import json
import sqlite3
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from memory.database import connection, decoding, packed, transaction, unpacked, write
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
    data: dict[str, Any]  # the run's `--json` object
    document: str  # the report as an HTML fragment

    @property
    def started(self) -> datetime | None:
        """When the run began, in UTC. None where a user's older script wrote the time in a form of its own."""
        try:
            return datetime.fromisoformat(self.timestamp).astimezone(UTC)
        except ValueError:
            return None


@decoding()
def _from_row(row: sqlite3.Row) -> Interaction:
    values = {field.name: row[field.name] for field in fields(Interaction)}
    # A user's older script may have left NULL or a number in a column of text.
    values |= {name: str(row[name] or "") for name in ("agent", "timestamp", "input", "output", "document")}
    values |= {"approved": row["approved"] or 0, "rehearsal": bool(row["rehearsal"])}
    values |= {"warnings": json.loads(row["warnings"]), "data": json.loads(unpacked(row["data"]) or "{}")}
    return Interaction(**values)


def select(condition: str, values: Sequence[object] = ()) -> list[Interaction]:
    """The runs that meet an SQL condition, which may end in ORDER BY and LIMIT. For use inside `memory` only."""
    return list(map(_from_row, connection().execute(f"SELECT * FROM interactions WHERE {condition}", values)))


def log_interaction(agent: str, input: object, output: object, approved: int = 0) -> int:
    """Add a row to the log, and return its id."""
    now, texts = datetime.now(UTC).isoformat(timespec="seconds"), map(_storable_without_secrets, [input, output])
    insert = "INSERT INTO interactions (agent, timestamp, input, output, approved) VALUES (?, ?, ?, ?, ?)"
    return write(insert, [agent, now, *texts, int(approved)]).lastrowid or 0


def log_failure(agent: str, options: object, cause: str) -> int:
    """Add a row for a run that failed before it could begin, and return its id."""
    finish(run := log_interaction(agent, options, ""), "failed", cause, seconds=0)
    return run


def begin(agent: str, options: object, *, rehearsal: bool) -> int:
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
    output = redact(output) if status in ("failed", "interrupted") else output
    with transaction() as db:
        _store_report(run, output, data or {}, document)
        db.execute(
            "UPDATE interactions SET status = ?, seconds = ?, day = ?, file = ?, warnings = ? WHERE id = ?",
            [status, seconds, day and str(day), file and str(file), _storable_without_secrets(list(warnings)), run],
        )


def _store_report(run: int, output: str, data: dict[str, Any], document: str) -> None:
    values = [_storable(output), packed(_storable(data)), _storable(document), run]
    write("UPDATE interactions SET output = ?, data = ?, document = ? WHERE id = ?", values)


def _storable_without_secrets(value: object) -> str:
    return without_secrets(_storable(value))


def _storable(value: object) -> str:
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
    condition = "(?1 IS NULL OR agent = ?1) AND (?2 = '' OR mentions(input, output)) ORDER BY id DESC LIMIT ?3"
    return select(condition, [agent, search, limit])


def latest_written(agent: str) -> Interaction | None:
    """The agent's last real run that came to a report."""
    runs = select(f"agent = ? AND {_HAS_REPORT} AND NOT rehearsal ORDER BY id DESC LIMIT 1", [agent])
    return runs[0] if runs else None


def written_on(day: date) -> list[Interaction]:
    """The runs that came to a report for that day, oldest first, rehearsals included."""
    return select(f"day = ? AND {_HAS_REPORT} ORDER BY id", [day.isoformat()])


def trusted_time(now: datetime) -> datetime:
    """The time to count ages from before deleting: the last run's over a day before `now`, as a clock may err."""
    rows = connection().execute(
        "SELECT timestamp FROM interactions WHERE status != 'noted' AND julianday(timestamp) < julianday(?)"
        " ORDER BY id DESC LIMIT 1",
        [(now - timedelta(days=1)).isoformat()],
    )
    return next((datetime.fromisoformat(row[0]) for row in rows), now)


def agents() -> set[str]:
    return {row[0] for row in connection().execute("SELECT DISTINCT agent FROM interactions WHERE agent NOT NULL")}


def set_approved(run: int, value: int) -> None:
    """Record the user's verdict on a run: 1 for good, -1 for bad, 0 for none."""
    write("UPDATE interactions SET approved = ? WHERE id = ?", [value, get(run).id])


def older(agent: str | None, before: datetime | None) -> list[Interaction]:
    """The runs of that agent from before that time, oldest first. None stands for any agent, or any time."""
    condition = "(?1 IS NULL OR agent = ?1) AND (?2 IS NULL OR julianday(timestamp) < julianday(?2)) ORDER BY id"
    return select(condition, [agent, before and before.isoformat()])


def forget(runs: Sequence[Interaction]) -> None:
    """Delete these runs from the log, with their model calls."""
    with transaction() as db:
        db.executemany("DELETE FROM interactions WHERE id = ?", [[run.id] for run in runs])


def rewrite(run: int, output: str, data: dict[str, Any], document: str) -> None:
    """Replace a run's report, and drop its prompts and replies, which may hold what the report no longer does."""
    with transaction() as db:
        _store_report(run, output, data, document)
        db.execute("DELETE FROM model_calls WHERE run = ?", [run])


def edition_days() -> dict[date, list[str]]:
    """Each day that has an edition, newest first, with the agents that wrote a file for it."""
    query = "SELECT DISTINCT day, agent FROM interactions WHERE file NOT NULL AND day NOT NULL ORDER BY day DESC, agent"
    found: dict[date, list[str]] = {}
    for day, agent in connection().execute(query):
        found.setdefault(date.fromisoformat(day), []).append(agent)
    return found


def has_edition(day: date) -> bool:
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


def report_days_and_ids() -> list[tuple[str, int]]:
    """The day and id of every run that came to a report, newest first."""
    rows = connection().execute("SELECT day, id FROM interactions WHERE day NOT NULL ORDER BY day DESC, id DESC")
    return [(day, run) for day, run in rows]


def document_of(run: int) -> str:
    row = connection().execute("SELECT document FROM interactions WHERE id = ?", [run]).fetchone()
    return (row and row[0]) or ""
