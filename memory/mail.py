"""Recent mail, what the models made of it, and what the user ticked."""

import json
from collections.abc import Collection, Mapping
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from memory.database import connection, decoding, transaction
from memory.message import Mail, mail_from_json

KEEP = timedelta(days=30)


class Folder(NamedTuple):
    stamp: str
    read_at: datetime


def folders(account: str) -> dict[str, Folder]:
    rows = connection().execute("SELECT folder, stamp, read_at FROM mail_folders WHERE account = ?", [account])
    return {folder: Folder(stamp, datetime.fromisoformat(read_at)) for folder, stamp, read_at in rows}


def places(folder: str) -> set[str]:
    rows = connection().execute("SELECT place FROM mail WHERE folder = ? AND place NOT LIKE '/%'", [folder])
    return {row[0] for row in rows}


def add(account: str, folder: str, found: Mapping[str, Mail]) -> None:
    rows = [
        [folder, place, _stamp(mail.sent), mail.answered, json.dumps(asdict(mail), default=str)]
        for place, mail in found.items()
    ]
    with transaction() as db:
        db.execute("INSERT OR IGNORE INTO mail_folders VALUES (?, ?, '', ?)", [folder, account, _now()])
        db.executemany("INSERT OR REPLACE INTO mail VALUES (?, ?, ?, ?, ?)", rows)


def settle(account: str, folder: str, stamp: str, present: Collection[str], answered: Collection[str] = ()) -> None:
    """The folder was read whole. Of what has left it only the headers stay: a deleted reply still answered."""
    with transaction() as db:
        gone = places(folder) - set(present)
        db.executemany(
            "UPDATE OR REPLACE mail SET place = '/' || place,"
            " data = json_set(data, '$.text', '', '$.archived', json('true')) WHERE folder = ? AND place = ?",
            [[folder, place] for place in gone],
        )
        flagged = [[folder, place] for place in answered]
        db.executemany("UPDATE mail SET answered = 1 WHERE folder = ? AND place = ?", flagged)
        db.execute("INSERT OR REPLACE INTO mail_folders VALUES (?, ?, ?, ?)", [folder, account, stamp, _now()])


def keep_folders(account: str, present: Collection[str]) -> None:
    with transaction() as db:
        for folder in folders(account).keys() - set(present):
            db.execute("DELETE FROM mail WHERE folder = ?", [folder])
            db.execute("DELETE FROM mail_folders WHERE folder = ?", [folder])


@decoding()
def between(accounts: Collection[str], first: datetime, last: datetime) -> list[Mail]:
    """Oldest first."""
    rows = connection().execute(
        "SELECT answered, data FROM mail JOIN mail_folders USING (folder)"
        " WHERE account IN (SELECT value FROM json_each(?)) AND sent BETWEEN ? AND ? ORDER BY sent, place",
        [json.dumps(list(accounts)), _stamp(first), _stamp(last)],
    )
    return [mail_from_json(data, bool(answered)) for answered, data in rows]


def verdicts() -> dict[str, str]:
    return dict(connection().execute("SELECT key, verdict FROM mail_verdicts").fetchall())


def save_verdict(key: str, sent: datetime, verdict: str) -> None:
    with transaction() as db:
        db.execute("INSERT OR REPLACE INTO mail_verdicts VALUES (?, ?, ?)", [key, _stamp(sent), verdict])


def marks() -> set[str]:
    return {row[0] for row in connection().execute("SELECT key FROM mail_marks WHERE holds")}


def note_boxes(file: str, boxes: Mapping[str, bool]) -> None:
    """A tick counts once, so that one which was taken back elsewhere does not return."""
    with transaction() as db:
        for key, ticked in boxes.items():
            if ticked:
                db.execute("INSERT OR IGNORE INTO mail_marks VALUES (?, ?, 1)", [key, file])
            else:
                db.execute("DELETE FROM mail_marks WHERE key = ? AND file = ?", [key, file])


def set_mark(key: str, *, holds: bool) -> None:
    with transaction() as db:
        db.execute("INSERT OR IGNORE INTO mail_marks VALUES (?, '', 1)", [key])
        db.execute("UPDATE mail_marks SET holds = ? WHERE key = ?", [holds, key])


def drop_marks() -> None:
    with transaction() as db:
        db.execute("UPDATE mail_marks SET holds = 0")


def prune(now: datetime) -> None:
    """With two days to spare, since servers count whole days in zones of their own."""
    forget(now - KEEP - timedelta(days=2))


def forget(before: datetime | None) -> None:
    with transaction() as db:
        limit = before and _stamp(before)
        db.execute("DELETE FROM mail WHERE ?1 IS NULL OR sent < ?1", [limit])
        db.execute("DELETE FROM mail_verdicts WHERE ?1 IS NULL OR sent < ?1", [limit])
        db.execute("UPDATE mail_folders SET stamp = ''" if before else "DELETE FROM mail_folders")


def _now() -> str:
    return _stamp(datetime.now(UTC))


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")
