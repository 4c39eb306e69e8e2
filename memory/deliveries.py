"""Stores the outbox: one message for each agent and slot, and a receipt for each address that took it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from memory.database import connection, transaction, write


@dataclass(frozen=True)
class Delivery:
    id: int
    run: int
    queued: datetime
    attempts: int
    tried: datetime | None
    error: str


def queue(agent: str, slot: datetime, run: int, now: datetime, *, failure: bool, replacing: bool = True) -> None:
    """Queue a run's report or failure, unless its slot's message is out. `replacing` displaces one that waits."""
    key = [agent, slot.isoformat()]
    with transaction() as db:
        # One that was queued in the future had a wrong clock, and does not stand for this slot.
        db.execute(
            "DELETE FROM messages WHERE agent = ? AND slot = ? AND julianday(queued) > julianday(?, '+5 minutes')",
            [*key, now.isoformat()],
        )
        if not failure:
            db.execute("DELETE FROM messages WHERE agent = ? AND slot = ? AND failure AND waiting", key)
        db.execute(
            "INSERT INTO messages (agent, slot, failure, run, queued) VALUES (?, ?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE SET run = excluded.run, attempts = 0 WHERE waiting AND ?",
            [*key, failure, run, now.isoformat(), replacing],
        )


def waiting() -> list[Delivery]:
    """The messages that have not yet reached every address, oldest first."""
    query = "SELECT id, run, queued, attempts, tried, error FROM messages WHERE waiting ORDER BY id"
    return [
        Delivery(number, run, datetime.fromisoformat(queued), attempts, tried and datetime.fromisoformat(tried), error)
        for number, run, queued, attempts, tried, error in connection().execute(query)
    ]


def has_receipt(message: Delivery, target: str) -> bool:
    query = "SELECT 1 FROM receipts WHERE message = ? AND target = ?"
    return connection().execute(query, [message.id, target]).fetchone() is not None


def add_receipts(messages: Iterable[Delivery], target: str) -> None:
    rows = [[target, message.id] for message in messages]
    with transaction() as db:
        db.executemany("INSERT OR IGNORE INTO receipts SELECT id, ? FROM messages WHERE id = ?", rows)


def postpone(message: Delivery, now: datetime, error: str) -> None:
    values = [now.isoformat(), error, message.id]
    write("UPDATE messages SET attempts = attempts + 1, tried = ?, error = ? WHERE id = ?", values)


def close(message: Delivery) -> None:
    """Stop the message from waiting. Its row stays, so that its slot is not sent again."""
    with transaction() as db:
        db.execute("UPDATE messages SET waiting = 0 WHERE id = ?", [message.id])
        db.execute("DELETE FROM receipts WHERE message = ?", [message.id])
