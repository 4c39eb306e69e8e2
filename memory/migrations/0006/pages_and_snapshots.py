"""Brings what 0.1.0 recorded of the day's page, the feed and the briefing's sources into today's form.

SQL alone can't do it, since the new form depends on files. The hashes are spelt out here, as they were in format 6.
"""

import hashlib
import json
import os
import sqlite3
import tomllib
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import Any

from memory.home import home


def migrate(db: sqlite3.Connection) -> None:
    settings: dict[str, Any] = {}
    with suppress(OSError, ValueError):  # Whatever reads the settings next names their fault.
        settings = tomllib.loads((home() / "daybreak.toml").read_bytes().decode("utf-8-sig", errors="replace"))
    _fingerprint_pages(db, _in_home(settings.get("output", "output")))
    calendars = table.get("calendars", []) if isinstance(table := settings.get("briefing"), dict) else []
    calendars = calendars if isinstance(calendars, list) else [calendars]
    logged = "SELECT input FROM interactions WHERE agent = 'briefing' AND json_valid(input)"
    typed = db.execute(f"SELECT DISTINCT value FROM ({logged}), json_each(input, '$.calendars')").fetchall()
    _rename_snapshots(db, [*map(_in_home, calendars), *(_in_home(row[0]) for row in typed), *home().glob("*.ics")])


def _fingerprint_pages(db: sqlite3.Connection, output: Path) -> None:
    """Record the content of the page and the feed, which had "always replaced" in place of a fingerprint."""
    unsealed = "agent = 'edition' AND fingerprint = 'always replaced'"
    for (path,) in db.execute(f"SELECT path FROM outputs WHERE {unsealed}").fetchall():
        for file in (Path(path), output / PureWindowsPath(path).name):  # The home may have moved since.
            with suppress(OSError, ValueError):
                text = file.read_text("utf-8")
                if "<title>Daybreak" in text and "<!-- Daybreak " not in text:
                    fingerprint = _sha256("\n".join(map(str.rstrip, text.strip().splitlines())))
                    db.execute("INSERT OR IGNORE INTO outputs VALUES (?, ?, 'edition')", [path, fingerprint])
    db.execute(f"DELETE FROM outputs WHERE {unsealed}")


def _rename_snapshots(db: sqlite3.Connection, calendars: list[Path]) -> None:
    """Name the snapshots of sources in the home by their paths from it, as the briefing does: symlinks unresolved."""
    shorter = {
        f"calendar {_sha256(path)[:16]}": f"calendar {_sha256(path.relative_to(home()))[:16]}"
        for path in calendars
        if path.is_relative_to(home())
    }
    for (data,) in db.execute("SELECT data FROM agent_state WHERE agent = 'briefing' AND json_valid(data)").fetchall():
        old, in_home = json.loads(data), f"tasks {home()}{os.sep}"
        snapshots = {shorter.get(key, key).replace(in_home, "tasks ", 1): days for key, days in old.items()}
        db.execute("UPDATE agent_state SET data = ? WHERE agent = 'briefing'", [json.dumps(snapshots)])


def _in_home(setting: object) -> Path:
    """The path that a setting names: `~` is the user's folder, and a relative path starts from the home."""
    return home() / os.path.expanduser(str(setting))  # noqa: PTH111 (never raises)


def _sha256(value: object) -> str:
    return hashlib.sha256(str(value).encode(errors="replace")).hexdigest()
