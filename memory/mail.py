"""Recent mail, the older mail that is still open, and what the user ticked."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from memory.database import connection, decoding, transaction
from memory.message import Mail, mail_from_json

KEEP = timedelta(days=30)  # a message's text
LOOK_BACK = timedelta(days=90)  # its headers
SPARE = timedelta(days=2)  # Servers count whole days, in zones of their own.

_BY_THE_MODEL = 3  # in `judged_with`
_IS_PRESENT = "place NOT LIKE '/%'"
_IS_HELD = "id IN (SELECT id FROM mail_held)"
_HAS_TEXT = "NOT needs_fetch AND judged_with IS NULL AND role NOT IN ('trash', 'drafts')"
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_HEADERS_ALONE = (
    "json_set(json_remove(data, '$.items'), '$.text', '', '$.forwarded', '', '$.problem', '',"
    " '$.attachments', json('[]'), '$.archived', json('true'))"
)


class Fetch(NamedTuple):
    """A message as it was just read from a folder."""

    mail: Mail
    role: str
    saved: datetime
    lacks_text: bool
    """Whether it was too old for more than its headers to be read."""


class Copy(NamedTuple):
    """A message in one of the folders that hold or held it."""

    mail: Mail
    role: str
    account: str
    is_present: bool


class Reading(NamedTuple):
    """The last time that an account was read whole."""

    at: datetime
    is_current: bool
    """Whether no attempt has failed since."""


def last_reading(account: str) -> Reading | None:
    row = connection().execute("SELECT read_at, is_current FROM mail_accounts WHERE account = ?", [account]).fetchone()
    return row and Reading(datetime.fromisoformat(row[0]), bool(row[1]))


def begin_reading(account: str) -> None:
    with transaction() as db:
        db.execute("UPDATE mail_accounts SET is_current = 0 WHERE account = ?", [account])


def finish_reading(account: str) -> None:
    with transaction() as db:
        db.execute("INSERT OR REPLACE INTO mail_accounts VALUES (?, ?, 1)", [account, _stamp(datetime.now(UTC))])


def folders(account: str) -> dict[str, str]:
    """The stamp of each of the account's folders."""
    return dict(connection().execute("SELECT folder, stamp FROM mail_folders WHERE account = ?", [account]).fetchall())


def places(folder: str) -> set[str]:
    return {
        row[0] for row in connection().execute(f"SELECT place FROM mail WHERE folder = ? AND {_IS_PRESENT}", [folder])
    }


def places_to_refetch(folder: str, since: datetime, recent: datetime) -> set[str]:
    """The places whose text is wanted and missing. A `recent` one lacks it only in a rehearsal of a past day."""
    rows = connection().execute(
        "SELECT place FROM mail WHERE folder = ?"
        f" AND (needs_fetch AND (sent >= ? OR {_IS_HELD}) OR judged_with IS NOT NULL AND sent >= ?)",
        [folder, _stamp(since), _stamp(recent)],
    )
    return {row[0] for row in rows}


def add(account: str, folder: str, found: Mapping[str, Fetch]) -> None:
    rows = [
        [folder, place, account, role, mail.id, _stamp(mail.sent), _stamp(saved), lacks_text, _as_json(mail)]
        for place, (mail, role, saved, lacks_text) in found.items()
    ]
    with transaction() as db:
        db.execute("INSERT OR REPLACE INTO mail_folders VALUES (?, ?, '')", [folder, account])
        db.executemany(
            "INSERT OR REPLACE INTO mail VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7,"
            " EXISTS (SELECT 1 FROM mail WHERE folder = ?1 AND place = ?2 AND answered), ?8, NULL, ?9)",
            rows,
        )


def flag_answered(folder: str, answered: Iterable[str]) -> None:
    with transaction() as db:
        flagged = [[folder, place] for place in answered]
        db.executemany("UPDATE mail SET answered = 1 WHERE folder = ? AND place = ? AND NOT answered", flagged)


def settle(account: str, folder: str, stamp: str, present: Collection[str]) -> None:
    """Record the folder as read whole. What has left it keeps its headers: a deleted reply still answered."""
    with transaction() as db:
        db.executemany(
            f"UPDATE OR REPLACE mail SET place = '/' || place, data = {_HEADERS_ALONE} WHERE folder = ? AND place = ?",
            [[folder, place] for place in places(folder) - set(present)],
        )
        db.execute("INSERT OR REPLACE INTO mail_folders VALUES (?, ?, ?)", [folder, account, stamp])


def keep_folders(account: str, present: Collection[str]) -> None:
    """Forget the account's other folders, and record their messages as having left."""
    with transaction() as db:
        for folder in folders(account).keys() - set(present):
            settle(account, folder, "", ())
            db.execute("DELETE FROM mail_folders WHERE folder = ?", [folder])


@decoding()
def copies(accounts: Collection[str], since: datetime, *, with_held: bool = False) -> list[Copy]:
    """The accounts' copies of messages since that time, oldest first."""
    rows = connection().execute(
        f"SELECT data, answered, role, account, {_IS_PRESENT} FROM mail"
        f" WHERE account {_IN_LIST} AND (sent >= ? OR ? AND {_IS_HELD}) ORDER BY sent, place",
        [json.dumps(list(accounts)), _stamp(since), with_held],
    )
    return [
        Copy(mail_from_json(data, bool(answered)), role, account, bool(is_present))
        for data, answered, role, account, is_present in rows
    ]


@decoding()
def whole_copy(account: str, message_id: str) -> Mail | None:
    query = f"SELECT data FROM mail WHERE id = ? AND account = ? AND {_IS_PRESENT} AND {_HAS_TEXT}"
    row = connection().execute(f"{query} ORDER BY role != 'sent'", [message_id, account]).fetchone()
    return row and mail_from_json(row[0], answered=False)


def held() -> dict[str, datetime]:
    """The id of each open message, and when a run last found it so."""
    rows = connection().execute("SELECT id, confirmed FROM mail_held")
    return {message_id: datetime.fromisoformat(confirmed) for message_id, confirmed in rows}


def oldest_mislaid(account: str) -> datetime | None:
    """The time of the oldest held message that has left every folder in which it was known."""
    query = f"SELECT sent FROM mail WHERE account = ? AND {_IS_HELD} GROUP BY id HAVING NOT max({_IS_PRESENT})"
    return min((datetime.fromisoformat(row[0]) for row in connection().execute(query, [account])), default=None)


def hold(still_open: Iterable[str], settled: Iterable[str], now: datetime) -> None:
    with transaction() as db:
        db.execute(f"DELETE FROM mail_held WHERE id {_IN_LIST}", [json.dumps(list(settled))])
        db.executemany("INSERT OR REPLACE INTO mail_held VALUES (?, ?)", [[key, _stamp(now)] for key in still_open])


def retire(accounts: Collection[str], before: datetime, *, was_judged: bool) -> None:
    """Drop the text of older mail that is not held."""
    with transaction() as db:
        db.execute(
            f"UPDATE mail SET data = {_HEADERS_ALONE}, judged_with = ?"
            f" WHERE account {_IN_LIST} AND sent < ? AND {_HAS_TEXT} AND NOT {_IS_HELD}",
            [_BY_THE_MODEL * was_judged, json.dumps(list(accounts)), _stamp(before)],
        )


def reopen(*, judged_too: bool = False) -> None:
    """Have the older mail that no model has judged fetched again."""
    query = "UPDATE mail SET needs_fetch = 1, judged_with = NULL WHERE judged_with < ?"
    with transaction() as db:
        if db.execute(query, [_BY_THE_MODEL + judged_too]).rowcount:
            db.execute("UPDATE mail_folders SET stamp = ''")


def prune(now: datetime) -> None:
    """Drop old text and older headers. A held message keeps its text only while runs go on finding it open."""
    limits = {"text": _stamp(now - KEEP - SPARE), "headers": _stamp(now - LOOK_BACK - SPARE)}
    is_stale = "sent < :text AND id NOT IN (SELECT id FROM mail_held WHERE confirmed >= :text)"
    with transaction() as db:
        # One that a move has given a new time stays known, or each run would fetch it again.
        is_gone = f"sent < :headers AND (saved < :headers OR NOT {_IS_PRESENT}) AND NOT {_IS_HELD}"
        db.execute(f"DELETE FROM mail WHERE {is_gone}", limits)
        db.execute(
            f"UPDATE mail SET data = {_HEADERS_ALONE}, needs_fetch = 1 WHERE {is_stale} AND data != {_HEADERS_ALONE}"
            " AND judged_with IS NULL AND role NOT IN ('trash', 'drafts')",
            limits,
        )
        db.execute("UPDATE mail_folders SET stamp = ''")


def forget(before: datetime | None) -> None:
    with transaction() as db:
        limit = before and _stamp(before)
        db.execute("DELETE FROM mail WHERE ?1 IS NULL OR sent < ?1", [limit])
        db.execute("DELETE FROM mail_held WHERE id NOT IN (SELECT id FROM mail)")
        db.execute("UPDATE mail_folders SET stamp = ''" if before else "DELETE FROM mail_folders")
        db.execute("UPDATE mail_accounts SET is_current = 0" if before else "DELETE FROM mail_accounts")


def _as_json(mail: Mail) -> str:
    return json.dumps(asdict(mail), default=str)


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")
