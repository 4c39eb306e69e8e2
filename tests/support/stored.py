"""What a home holds, for tests that something is kept nowhere."""

import zlib
from contextlib import suppress

from memory import database


def everything_kept(home):
    """The text of every file and every cell of the database, packed or not."""
    db = database.connection()
    tables = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    kept = [cell for table in tables for row in db.execute(f"SELECT * FROM {table}") for cell in row]
    for cell in list(kept):
        with suppress(TypeError, zlib.error):
            kept.append(zlib.decompress(cell))
    files = (file for file in home.rglob("*") if file.is_file() and file.name != "daybreak.toml")
    return str(kept + [file.read_bytes() for file in files])
