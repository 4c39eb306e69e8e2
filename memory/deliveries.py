"""Stores the outbox: one message for each agent and slot, and a receipt for each address that took it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from memory.database import connection, transaction


@dataclass(frozen=True)
class Delivery:
    """A message in the outbox: the run that it carries, its tries so far, and its last error."""

    id: int
    run: int
    queued: datetime
    attempts: int
    tried: datetime | None
    error: str


def queue(agent: str, slot: datetime, run: int, now: datetime, *, failure: bool, replacing: bool = True) -> None:
    """Put the run's report, or its failure, into the outbox, unless that slot's message has gone out.

    With `replacing`, it takes the place of a message of that slot that still waits.
    """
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
    return [
        Delivery(
            row["id"],
            row["run"],
            datetime.fromisoformat(row["queued"]),
            row["attempts"],
            row["tried"] and datetime.fromisoformat(row["tried"]),
            row["error"],
        )
        for row in connection().execute("SELECT * FROM messages WHERE waiting ORDER BY id")
    ]


def has_receipt(message: Delivery, target: str) -> bool:
    """Whether the address with that key has taken the message."""
    query = "SELECT 1 FROM receipts WHERE message = ? AND target = ?"
    return connection().execute(query, [message.id, target]).fetchone() is not None


def add_receipts(messages: Iterable[Delivery], target: str) -> None:
    """Record that the address with that key has taken these messages."""
    with transaction() as db:
        db.executemany(
            "INSERT OR IGNORE INTO receipts SELECT id, ? FROM messages WHERE id = ?",
            [[target, message.id] for message in messages],
        )


def postpone(message: Delivery, now: datetime, error: str) -> None:
    """Record a failed try of the message, which goes on waiting."""
    with transaction() as db:
        db.execute(
            "UPDATE messages SET attempts = attempts + 1, tried = ?, error = ? WHERE id = ?",
            [now.isoformat(), error, message.id],
        )


def close(message: Delivery) -> None:
    """Stop the message from waiting. Its row stays, so that its slot is not sent again."""
    with transaction() as db:
        db.execute("UPDATE messages SET waiting = 0 WHERE id = ?", [message.id])
        db.execute("DELETE FROM receipts WHERE message = ?", [message.id])
