"""Takes the tokens of a calendar's address out of its cached copy, where format 3 left them.

A copy is kept under a hash of its address, so only the settings tell the tokens. A calendar that they don't name loses
its links instead, until its server next answers.
"""

import hashlib
import re
import sqlite3
import zlib
from contextlib import suppress

from memory.home import home
from memory.secrets import tokens_in


def migrate(db: sqlite3.Connection) -> None:
    tokens_by_key = {}
    with suppress(OSError):
        settings = (home() / "daybreak.toml").read_text("utf-8", errors="replace")
        for url in re.findall(r"""(?i)(?:https?|webcals?)://[^\s"']+""", settings):
            url = re.sub(r"^(\w+://[^/:@]+)@(?![^/]*@)", r"\1:@", re.sub(r"(?i)^webcals?://", "https://", url))
            tokens_by_key[hashlib.sha256(f"named {url}".encode()).hexdigest()] = tokens_in(url)
    for key, packed in db.execute("SELECT key, body FROM http_cache").fetchall():
        with suppress(zlib.error):
            if re.match(rb"(?i)\W*BEGIN:VCALENDAR", zlib.decompressobj().decompress(packed, 100)):
                _clean(db, key, zlib.decompress(packed), tokens_by_key.get(key))


def _clean(db: sqlite3.Connection, key: str, calendar: bytes, tokens: set[str] | None) -> None:
    patterns = [r"""(?i:https?|webcals?)://[^\s"<>\\]+"""] if tokens is None else map(re.escape, tokens)
    cleaned = unfolded = re.sub(rb"\r?\n[ \t]", b"", calendar)
    for pattern in sorted(patterns, key=len, reverse=True):
        cleaned = re.sub(pattern.encode(), b"...", cleaned)
    if cleaned != unfolded:  # Without its validators, it is fetched whole once more.
        body, headers = zlib.compress(cleaned), '{"Content-Type": "text/calendar"}'
        db.execute(
            "UPDATE http_cache SET body = ?, size = ?, headers = ? WHERE key = ?", [body, len(body), headers, key]
        )
