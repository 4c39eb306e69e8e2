"""The last good copy of each fetched URL."""

import json
import zlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from memory.database import connection, decoding, utc_text, write

KEEP_UNUSED_FOR = timedelta(days=14)
MAX_BYTES = 60_000_000


@dataclass(frozen=True)
class Copy:
    moved_to: str  # empty unless the URL redirected
    headers: dict[str, str]
    body: bytes
    checked_at: datetime


@decoding()
def load(key: str) -> Copy | None:
    if row := connection().execute("SELECT * FROM http_cache WHERE key = ?", [key]).fetchone():
        headers, checked_at = json.loads(row["headers"]), datetime.fromisoformat(row["checked_at"])
        with suppress(zlib.error):  # A damaged copy is fetched again.
            return Copy(row["moved_to"], headers, zlib.decompress(row["body"]), checked_at)
    return None


def save(key: str, copy: Copy) -> None:
    packed = zlib.compress(copy.body, 1)
    values = [key, copy.moved_to, json.dumps(copy.headers), utc_text(copy.checked_at), len(packed), packed]
    write("INSERT OR REPLACE INTO http_cache VALUES (?, ?, ?, ?, ?, ?)", values)


def drop(key: str) -> None:
    write("DELETE FROM http_cache WHERE key = ?", [key])


def confirm(key: str, now: datetime) -> None:
    """Note that the server still has the same content."""
    write("UPDATE http_cache SET checked_at = ? WHERE key = ?", [utc_text(now), key])


def prune(now: datetime) -> None:
    """Drop copies that nothing has asked for lately, then the oldest ones past the size limit."""
    write(
        """DELETE FROM http_cache WHERE rowid IN (
            SELECT id FROM (
                SELECT rowid AS id, checked_at, SUM(size) OVER (ORDER BY checked_at DESC, rowid DESC) AS total
                FROM http_cache
            ) WHERE checked_at < ? OR total > ?
        )""",
        [utc_text(now - KEEP_UNUSED_FOR), MAX_BYTES],
    )


def forget(before: datetime | None) -> None:
    """Remove the copies that were last checked before that time, or all of them for None."""
    write("DELETE FROM http_cache WHERE ?1 IS NULL OR checked_at < ?1", [before and utc_text(before)])
