"""The last good copy of each fetched URL."""

import hashlib
import json
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from memory.database import connection, decoding, transaction

KEEP = timedelta(days=14)
MAX_BYTES = 60_000_000
SALT_BYTES = 16


@dataclass(frozen=True)
class Copy:
    moved_to: str  # empty unless the URL redirected
    headers: dict[str, str]
    body: bytes
    checked_at: datetime


@decoding()
def load(key: str, password: str = "") -> Copy | None:
    row = connection().execute("SELECT * FROM http_cache WHERE key = ?", [key]).fetchone()
    if row is None:
        return None
    packed, headers, checked_at = row["body"], json.loads(row["headers"]), datetime.fromisoformat(row["checked_at"])
    if not password:
        with suppress(zlib.error):
            return Copy(row["moved_to"], headers, zlib.decompress(packed), checked_at)
        return None  # It is locked.
    with suppress(zlib.error):
        return Copy(
            "", headers, zlib.decompress(_masked(packed[SALT_BYTES:], packed[:SALT_BYTES], password)), checked_at
        )
    copy = Copy("", headers, zlib.decompress(packed), checked_at)  # An earlier release kept it in the clear.
    save(key, copy, password)
    return copy


def save(key: str, copy: Copy, password: str = "") -> None:
    """With a password, the body can't be read back without it."""
    packed = zlib.compress(copy.body, 1)
    if password:
        salt = os.urandom(SALT_BYTES)
        packed = salt + _masked(packed, salt, password)
    with transaction() as db:
        db.execute(
            "INSERT OR REPLACE INTO http_cache VALUES (?, ?, ?, ?, ?, ?)",
            [key, copy.moved_to, json.dumps(copy.headers), _stamp(copy.checked_at), len(packed), packed],
        )


def confirm(key: str, now: datetime) -> None:
    """Note that the server still has the same content."""
    with transaction() as db:
        db.execute("UPDATE http_cache SET checked_at = ? WHERE key = ?", [_stamp(now), key])


def prune(now: datetime) -> None:
    """Drop copies that nothing has asked for lately, then the oldest ones past the size limit."""
    with transaction() as db:
        db.execute(
            """DELETE FROM http_cache WHERE rowid IN (
                SELECT id FROM (
                    SELECT rowid AS id, checked_at, SUM(size) OVER (ORDER BY checked_at DESC, rowid DESC) AS total
                    FROM http_cache
                ) WHERE checked_at < ? OR total > ?
            )""",
            [_stamp(now - KEEP), MAX_BYTES],
        )


def forget(before: datetime | None) -> None:
    with transaction() as db:
        db.execute("DELETE FROM http_cache WHERE ?1 IS NULL OR checked_at < ?1", [before and _stamp(before)])


def _masked(data: bytes, salt: bytes, password: str) -> bytes:
    """XOR with a SHAKE-256 key stream, which undoes itself. The standard library has no cipher."""
    stream = hashlib.shake_256(salt + password.encode(errors="replace")).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))


def _stamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="seconds")
