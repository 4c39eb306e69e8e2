"""Stores copies of recent mail and of older mail that is still open.

An account and a folder are named by hashes. A message's "place" is its UID or file name in its folder. A message is
"held", however old it is, while it waits for a reply or names a deadline.
"""

import json
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from memory.database import connection, decoding, transaction, utc_text, write
from memory.message import Mail, mail_from_json

KEEP = timedelta(days=30)  # how long a message's text is kept
LOOK_BACK = timedelta(days=90)  # how long its headers are
SPARE = timedelta(days=2)  # Servers count whole days, in zones of their own.

_BY_NO_MODEL, _BY_THE_MODEL = 0, 3  # in `judged_with`
_IS_PRESENT = "place NOT LIKE '/%'"
_IS_HELD = "id IN (SELECT id FROM mail_held)"
_KEEPS_TEXT = "judged_with IS NULL AND role NOT IN ('trash', 'drafts')"
_HAS_TEXT = f"NOT needs_fetch AND {_KEEPS_TEXT}"
_IN_LIST = "IN (SELECT value FROM json_each(?))"
_HEADERS_ONLY = (
    "json_set(json_remove(data, '$.items'), '$.text', '', '$.forwarded', '', '$.problem', '',"
    " '$.attachments', json('[]'), '$.archived', json('true'))"
)


class NewCopy(NamedTuple):
    mail: Mail
    role: str
    saved: datetime
    lacks_text: bool  # whether it was too old for more than its headers to be read


class StoredCopy(NamedTuple):
    mail: Mail
    role: str
    account: str
    is_present: bool  # or it has left its folder


class LastReading(NamedTuple):
    at: datetime  # when the account was last read whole
    is_current: bool  # whether no attempt has failed since


def last_reading(account: str) -> LastReading | None:
    row = connection().execute("SELECT read_at, is_current FROM mail_accounts WHERE account = ?", [account]).fetchone()
    return row and LastReading(datetime.fromisoformat(row[0]), bool(row[1]))


def begin_reading(account: str) -> None:
    """Mark the account's copy as out of date, until `finish_reading` is called."""
    write("UPDATE mail_accounts SET is_current = 0 WHERE account = ?", [account])


def finish_reading(account: str) -> None:
    write("INSERT OR REPLACE INTO mail_accounts VALUES (?, ?, 1)", [account, utc_text(datetime.now(UTC))])


def folders(account: str) -> dict[str, str]:
    """The account's folders, each with the stamp that its file had when it was last read whole."""
    return dict(connection().execute("SELECT folder, stamp FROM mail_folders WHERE account = ?", [account]).fetchall())


def places(folder: str) -> set[str]:
    """The places of the stored messages that are still in the folder."""
    rows = connection().execute(f"SELECT place FROM mail WHERE folder = ? AND {_IS_PRESENT}", [folder])
    return {row[0] for row in rows}


def places_to_refetch(folder: str, since: datetime, recent: datetime) -> set[str]:
    """The places of the folder's messages that lack their text, and are held or were sent after `since`."""
    # Retired text is wanted again only of mail sent after `recent`, which happens in a rehearsal of a past day.
    is_wanted = f"needs_fetch AND (sent >= ? OR {_IS_HELD}) OR judged_with IS NOT NULL AND sent >= ?"
    query = f"SELECT place FROM mail WHERE folder = ? AND ({is_wanted})"
    return {row[0] for row in connection().execute(query, [folder, utc_text(since), utc_text(recent)])}


def add(account: str, folder: str, found: Mapping[str, NewCopy]) -> None:
    """Store a folder's new messages by their places, and mark the folder as not yet read whole."""
    rows = []
    for place, (mail, role, saved, lacks_text) in found.items():
        data = json.dumps(vars(mail), default=str)
        rows.append([folder, place, account, role, mail.id, utc_text(mail.sent), utc_text(saved), lacks_text, data])
    with transaction() as db:
        db.execute("INSERT OR REPLACE INTO mail_folders VALUES (?, ?, '')", [folder, account])
        was_answered = "EXISTS (SELECT 1 FROM mail WHERE folder = ?1 AND place = ?2 AND answered)"
        query = f"INSERT OR REPLACE INTO mail VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, {was_answered}, ?8, NULL, ?9)"
        db.executemany(query, rows)


def flag_answered(folder: str, answered: Iterable[str]) -> None:
    with transaction() as db:
        flagged = [[folder, place] for place in answered]
        db.executemany("UPDATE mail SET answered = 1 WHERE folder = ? AND place = ? AND NOT answered", flagged)


def settle(account: str, folder: str, stamp: str, present: Collection[str]) -> None:
    """Record the folder as read whole. Messages not at the `present` places have left, and keep only headers."""
    with transaction() as db:
        # A deleted reply was still an answer.
        update = f"UPDATE OR REPLACE mail SET place = '/' || place, data = {_HEADERS_ONLY}"
        left = [[folder, place] for place in places(folder) - set(present)]
        db.executemany(f"{update} WHERE folder = ? AND place = ?", left)
        db.execute("INSERT OR REPLACE INTO mail_folders VALUES (?, ?, ?)", [folder, account, stamp])


def keep_folders(account: str, present: Collection[str]) -> None:
    """Forget the account's folders that are not `present`, and record their messages as having left."""
    with transaction() as db:
        for folder in folders(account).keys() - set(present):
            settle(account, folder, "", ())
            db.execute("DELETE FROM mail_folders WHERE folder = ?", [folder])


@decoding()
def copies(accounts: Collection[str], since: datetime, *, with_held: bool = False) -> list[StoredCopy]:
    """The accounts' stored copies of messages sent since that time, and `with_held` of held ones, oldest first."""
    is_wanted = f"account {_IN_LIST} AND (sent >= ? OR ? AND {_IS_HELD})"
    query = f"SELECT data, answered, role, account, {_IS_PRESENT} FROM mail WHERE {is_wanted} ORDER BY sent, place"
    rows = connection().execute(query, [json.dumps(list(accounts)), utc_text(since), with_held])
    return [
        StoredCopy(mail_from_json(data, bool(answered)), role, account, bool(is_present))
        for data, answered, role, account, is_present in rows
    ]


@decoding()
def whole_copy(account: str, message_id: str) -> Mail | None:
    """The account's stored message with that id, if a copy of it has its text. A sent copy is preferred."""
    query = f"SELECT data FROM mail WHERE id = ? AND account = ? AND {_IS_PRESENT} AND {_HAS_TEXT}"
    row = connection().execute(f"{query} ORDER BY role != 'sent'", [message_id, account]).fetchone()
    return row and mail_from_json(row[0], answered=False)


def usual_sender() -> list[str]:
    """The address that most of the stored sent mail is from: a list of one, or empty without such mail."""
    sender = "json_extract(data, '$.sender[1]')"
    query = f"SELECT {sender} FROM mail WHERE role = 'sent' GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"
    return [address for (address,) in connection().execute(query) if address]


def held() -> dict[str, datetime]:
    """The id of each held message, and when a run last found it open."""
    rows = connection().execute("SELECT id, confirmed FROM mail_held")
    return {message_id: datetime.fromisoformat(confirmed) for message_id, confirmed in rows}


def oldest_mislaid(account: str) -> datetime | None:
    """When the oldest held message was sent that has left every folder in which it was known."""
    query = f"SELECT sent FROM mail WHERE account = ? AND {_IS_HELD} GROUP BY id HAVING NOT max({_IS_PRESENT})"
    return min((datetime.fromisoformat(row[0]) for row in connection().execute(query, [account])), default=None)


def hold(still_open: Iterable[str], settled: Iterable[str], now: datetime) -> None:
    """Hold the messages whose ids are `still_open`, and release those that are `settled`."""
    with transaction() as db:
        db.execute(f"DELETE FROM mail_held WHERE id {_IN_LIST}", [json.dumps(list(settled))])
        db.executemany("INSERT OR REPLACE INTO mail_held VALUES (?, ?)", [[key, utc_text(now)] for key in still_open])


def retire(accounts: Collection[str], before: datetime, *, was_judged: bool) -> None:
    """Drop the text of mail sent before that time, unless it is held, and note whether a model has judged it."""
    with transaction() as db:
        is_due = f"account {_IN_LIST} AND sent < ? AND {_HAS_TEXT} AND NOT {_IS_HELD}"
        values = [_BY_THE_MODEL if was_judged else _BY_NO_MODEL, json.dumps(list(accounts)), utc_text(before)]
        db.execute(f"UPDATE mail SET data = {_HEADERS_ONLY}, judged_with = ? WHERE {is_due}", values)


def reopen(*, judged_too: bool = False) -> None:
    """Mark retired mail to be fetched again: the mail that no model has judged, or all if `judged_too`."""
    query = "UPDATE mail SET needs_fetch = 1, judged_with = NULL WHERE judged_with < ? OR ? AND judged_with NOT NULL"
    with transaction() as db:
        if db.execute(query, [_BY_THE_MODEL, judged_too]).rowcount:
            db.execute("UPDATE mail_folders SET stamp = ''")


def prune(now: datetime) -> None:
    """Drop old text and older headers. A held message keeps its text only while runs go on finding it open."""
    limits = {"text": utc_text(now - KEEP - SPARE), "headers": utc_text(now - LOOK_BACK - SPARE)}
    is_stale = "sent < :text AND id NOT IN (SELECT id FROM mail_held WHERE confirmed >= :text)"
    with transaction() as db:
        # One that a move has given a new time stays known, or each run would fetch it again.
        is_gone = f"sent < :headers AND (saved < :headers OR NOT {_IS_PRESENT}) AND NOT {_IS_HELD}"
        db.execute(f"DELETE FROM mail WHERE {is_gone}", limits)
        loses_text = f"{is_stale} AND data != {_HEADERS_ONLY} AND {_KEEPS_TEXT}"
        db.execute(f"UPDATE mail SET data = {_HEADERS_ONLY}, needs_fetch = 1 WHERE {loses_text}", limits)
        db.execute("UPDATE mail_folders SET stamp = ''")


def forget(before: datetime | None) -> None:
    """Delete the stored mail that was sent before that time, or all of it for None."""
    with transaction() as db:
        limit = before and utc_text(before)
        db.execute("DELETE FROM mail WHERE ?1 IS NULL OR sent < ?1", [limit])
        db.execute("DELETE FROM mail_held WHERE id NOT IN (SELECT id FROM mail)")
        db.execute("UPDATE mail_folders SET stamp = ''" if before else "DELETE FROM mail_folders")
        db.execute("UPDATE mail_accounts SET is_current = 0" if before else "DELETE FROM mail_accounts")
