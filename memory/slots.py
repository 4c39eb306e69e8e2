"""Stores what became of each scheduled slot, and since when each agent is expected to run."""

import sqlite3
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from memory.database import connection, transaction, write

State = Literal["running", "done", "failed", "missed"]


@dataclass(frozen=True)
class Slot:
    agent: str
    time: datetime
    state: State
    attempts: int = 0
    retry: bool = False  # whether it deserves another try, as when the network or the model was not up yet
    late: bool = False
    caught_up: bool = False  # whether `catch-up` started its run
    run: int | None = None


@dataclass(frozen=True)
class Watch:
    """The cron times at which an agent is expected, and since when. No earlier slot counts as missed."""

    times: str
    since: datetime


def save(slot: Slot) -> None:
    values = [slot.agent, slot.time.isoformat(), slot.state, slot.attempts, slot.retry, slot.late, slot.caught_up]
    write("INSERT OR REPLACE INTO slots VALUES (?, ?, ?, ?, ?, ?, ?, ?)", [*values, slot.run])


def latest(agent: str, until: datetime) -> Slot | None:
    """The agent's last recorded slot at or before that time. A run that lies in the future had a wrong clock."""
    rows = connection().execute(
        "SELECT * FROM slots WHERE agent = ? AND slot <= ? AND NOT EXISTS (SELECT 1 FROM interactions"
        " WHERE id = run AND julianday(timestamp) > julianday('now', '+5 minutes')) ORDER BY slot DESC LIMIT 1",
        [agent, until.isoformat()],
    )
    return next(map(_from_row, rows), None)


def take_back_misses(agent: str, since: datetime) -> None:
    """Delete the records and incidents that call the agent's slots from that time on missed."""
    key = [agent, since.isoformat()]
    if connection().execute("SELECT 1 FROM slots WHERE agent = ? AND slot >= ? AND state = 'missed'", key).fetchone():
        with transaction() as db:
            db.execute("DELETE FROM slots WHERE agent = ? AND slot >= ? AND state = 'missed'", key)
            db.execute("DELETE FROM troubles WHERE agent = ? AND at >= ? AND kind = 'missed'", key)


def of_run(run: int) -> Slot | None:
    return next(map(_from_row, connection().execute("SELECT * FROM slots WHERE run = ?", [run])), None)


def _from_row(row: sqlite3.Row) -> Slot:
    flags = {name: bool(row[name]) for name in ("retry", "late", "caught_up")}
    time = datetime.fromisoformat(row["slot"])
    return Slot(row["agent"], time, row["state"], row["attempts"], run=row["run"], **flags)


def watches() -> dict[str, Watch]:
    rows = connection().execute("SELECT * FROM watches")
    return {row["agent"]: Watch(row["times"], datetime.fromisoformat(row["since"])) for row in rows}


def watch(agent: str, watch: Watch) -> None:
    write("INSERT OR REPLACE INTO watches VALUES (?, ?, ?)", [agent, watch.times, watch.since.isoformat()])


def unwatch(agents: Collection[str]) -> None:
    with transaction() as db:
        db.executemany("DELETE FROM watches WHERE agent = ?", [[agent] for agent in agents])
