"""Reads Apple Mail's index of messages, the Envelope Index."""

import json
import sqlite3
from collections.abc import Collection
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from memory.errors import DaybreakError

_LABELS = """SELECT message_id, url FROM labels JOIN mailboxes ON mailboxes.ROWID = mailbox_id
    WHERE message_id IN (SELECT value FROM json_each(?))"""
_MESSAGES = "SELECT ROWID AS number, * FROM messages WHERE ROWID IN (SELECT value FROM json_each(?))"


class IndexEntry(NamedTuple):
    labels: list[str]  # the addresses of mailboxes, such as imap://ACCOUNT/INBOX
    flags: int
    deleted: bool


def read_index_entries(index: Path, file_numbers: Collection[int]) -> dict[int, IndexEntry]:
    # Where Mail has left no log beside it, even a read-only connection would make one.
    mode = "mode=ro" if index.with_name(f"{index.name}-wal").exists() else "immutable=1"
    wanted = [json.dumps(list(file_numbers))]
    try:
        with closing(sqlite3.connect(f"{index.as_uri()}?{mode}", uri=True)) as db:
            db.row_factory = sqlite3.Row
            found = {
                row["number"]: IndexEntry([], row.get("flags") or 0, bool(row.get("deleted")))
                for row in map(dict, db.execute(_MESSAGES, wanted))  # The columns differ between versions.
            }
            for number, url in db.execute(_LABELS, wanted):
                found.setdefault(number, IndexEntry([], 0, False)).labels.append(url)
            return found
    except sqlite3.Error as error:
        raise DaybreakError(str(error)) from None
