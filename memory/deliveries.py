"""The outbox: one message an agent and slot, and a receipt for each address that took it."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from memory.database import connection, transaction


@dataclass(frozen=True)
class Delivery:
    id: int
    run: int
    queued: datetime
    attempts: int
    tried: datetime | None
    error: str


def queue(agent: str, slot: datetime, run: int, now: datetime, *, failure: bool, replacing: bool = True) -> None:
    """One message a slot. A later run can take the place of one that still waits, but not of one that went out."""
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
    query = "SELECT 1 FROM receipts WHERE message = ? AND target = ?"
    return connection().execute(query, [message.id, target]).fetchone() is not None


def add_receipts(messages: Iterable[Delivery], target: str) -> None:
    with transaction() as db:
        db.executemany(
            "INSERT OR IGNORE INTO receipts SELECT id, ? FROM messages WHERE id = ?",
            [[target, message.id] for message in messages],
        )


def postpone(message: Delivery, now: datetime, error: str) -> None:
    with transaction() as db:
        db.execute(
            "UPDATE messages SET attempts = attempts + 1, tried = ?, error = ? WHERE id = ?",
            [now.isoformat(), error, message.id],
        )


def close(message: Delivery) -> None:
    with transaction() as db:
        db.execute("UPDATE messages SET waiting = 0 WHERE id = ?", [message.id])
        db.execute("DELETE FROM receipts WHERE message = ?", [message.id])
