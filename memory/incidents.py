"""What failed or was missed, kept until a briefing has said so."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from memory.database import connection, transaction
from memory.interactions import Interaction, from_row
from memory.secrets import redact

Kind = Literal["missed", "failed", "degraded", "undelivered"]


@dataclass(frozen=True)
class Incident:
    id: int
    agent: str
    kind: Kind
    at: datetime
    """A reading of the local clock."""
    cause: str
    run: int | None


def note(agent: str, kind: Kind, at: datetime, cause: str = "", run: int | None = None) -> None:
    with transaction() as db:
        db.execute(
            "INSERT INTO troubles (agent, kind, at, cause, run) VALUES (?, ?, ?, ?, ?)",
            [agent, kind, at.isoformat(), redact(cause).encode(errors="replace").decode(), run],
        )


def untold(or_told_on: date | None = None) -> list[Incident]:
    rows = connection().execute(
        "SELECT * FROM troubles WHERE told_by IS NULL OR told_by IN (SELECT id FROM interactions WHERE day = ?)"
        " ORDER BY at, id",
        [or_told_on and or_told_on.isoformat()],
    )
    return [
        Incident(r["id"], r["agent"], r["kind"], datetime.fromisoformat(r["at"]), r["cause"], r["run"]) for r in rows
    ]


def told_agents() -> set[str]:
    """Those that the last briefing had something to say about."""
    return {row[0] for row in connection().execute("SELECT agent FROM troubles WHERE told_by IS NOT NULL")}


def mark_told(told: Iterable[Incident], run: int) -> None:
    with transaction() as db:
        db.executemany("UPDATE troubles SET told_by = ? WHERE id = ?", [[run, incident.id] for incident in told])
        # What was told is kept only for a rerun of the briefing that told it.
        db.execute("DELETE FROM troubles WHERE told_by != ?", [run])


def supersede(run: int) -> None:
    """A retry takes the run's place: what went wrong in it no longer counts, and what it told is told again."""
    with transaction() as db:
        db.execute("DELETE FROM troubles WHERE run = ?", [run])
        db.execute("UPDATE troubles SET told_by = NULL WHERE told_by = ?", [run])


def unfinished_runs() -> list[Interaction]:
    return [from_row(row) for row in connection().execute("SELECT * FROM interactions WHERE status = 'running'")]


def last_runs() -> dict[str, Interaction]:
    """Each agent's last real run, however it ended."""
    rows = connection().execute(
        "SELECT * FROM interactions WHERE id IN (SELECT ("
        " SELECT id FROM interactions WHERE agent = named.agent AND status != 'noted' AND NOT rehearsal"
        " ORDER BY id DESC LIMIT 1) FROM (SELECT DISTINCT agent FROM interactions) AS named)"
    )
    return {row["agent"]: from_row(row) for row in rows}
