"""Stores which runs failed or were missed, until a briefing has told the user."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Literal

from memory.database import connection, transaction, write
from memory.interactions import Interaction, select
from memory.secrets import redact

Kind = Literal["missed", "failed", "degraded", "undelivered"]


@dataclass(frozen=True)
class Incident:
    id: int
    agent: str
    kind: Kind
    at: datetime  # a reading of the local clock
    cause: str
    run: int | None


def note(agent: str, kind: Kind, at: datetime, cause: str = "", run: int | None = None) -> None:
    """Store an incident for the next briefing to tell, under the reading of the clock that `at` has."""
    values = [agent, kind, at.replace(tzinfo=None).isoformat(), redact(cause).encode(errors="replace").decode(), run]
    write("INSERT INTO troubles (agent, kind, at, cause, run) VALUES (?, ?, ?, ?, ?)", values)


def untold(or_told_on: date | None = None) -> list[Incident]:
    """The incidents that no briefing has told, and those told on the given day, oldest first."""
    rows = connection().execute(
        "SELECT * FROM troubles WHERE told_by IS NULL OR told_by IN (SELECT id FROM interactions WHERE day = ?)"
        " ORDER BY at, id",
        [or_told_on and or_told_on.isoformat()],
    )
    return [
        Incident(row["id"], row["agent"], row["kind"], datetime.fromisoformat(row["at"]), row["cause"], row["run"])
        for row in rows
    ]


def told_agents() -> set[str]:
    """The agents whose incidents the last briefing told."""
    return {row[0] for row in connection().execute("SELECT agent FROM troubles WHERE told_by IS NOT NULL")}


def mark_told(told: Iterable[Incident], run: int) -> None:
    """Record that the briefing `run` told these incidents, and delete those that earlier ones told."""
    with transaction() as db:
        db.executemany("UPDATE troubles SET told_by = ? WHERE id = ?", [[run, incident.id] for incident in told])
        # What was told is kept only for a rerun of the briefing that told it.
        db.execute("DELETE FROM troubles WHERE told_by != ?", [run])


def supersede(run: int) -> None:
    """Delete the incidents of a run that is being retried, and count those that it told as untold again."""
    with transaction() as db:
        db.execute("DELETE FROM troubles WHERE run = ?", [run])
        db.execute("UPDATE troubles SET told_by = NULL WHERE told_by = ?", [run])


def unfinished_runs() -> list[Interaction]:
    """The runs that have begun and not ended: they are still going, or were killed."""
    return select("status = 'running'")


def last_runs() -> dict[str, Interaction]:
    """Each agent's last real run, however it ended."""
    runs = select(
        "id IN (SELECT (SELECT id FROM interactions WHERE agent = named.agent AND status != 'noted' AND NOT rehearsal"
        " ORDER BY id DESC LIMIT 1) FROM (SELECT DISTINCT agent FROM interactions) AS named)"
    )
    return {run.agent: run for run in runs}
