"""Opens agent.db, one connection a thread, and brings its schema up to date."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memory.errors import DaybreakError
from memory.home import database_path, ensure_home, home_folder

APPLICATION_ID = int.from_bytes(b"DayB")
BUSY_SECONDS = 60
# One folder a version, one file a topic. A released folder never changes.
MIGRATIONS = Path(__file__).parent / "migrations"

_ADVICE = {
    sqlite3.SQLITE_FULL: "The disk is full: free some space.",
    sqlite3.SQLITE_IOERR: "The disk may be full or failing: check it.",
    sqlite3.SQLITE_READONLY: "It is read-only: check the permissions of the file and its folder.",
    sqlite3.SQLITE_CANTOPEN: "Its folder may be read-only or full: check it.",
    sqlite3.SQLITE_BUSY: "Another program keeps it locked: close that program.",
    sqlite3.SQLITE_CORRUPT: "It is damaged: restore a backup, or move it away to start afresh.",
    sqlite3.SQLITE_NOTADB: "Restore a backup, or move it away to start afresh.",
}
_local = threading.local()


def connection() -> sqlite3.Connection:
    """This thread's connection, for reading. Writes go through `transaction`."""
    path = database_path()
    if getattr(_local, "path", None) != path:
        close()
        with _explained():
            _local.db = _open(path)
        _local.path = path
    db: sqlite3.Connection = _local.db
    return db


def close() -> None:
    if getattr(_local, "path", None):
        _local.db.close()
        _local.path = None


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """All or nothing. Inside another transaction, it is part of that one."""
    db = connection()
    if db.in_transaction:
        yield db
        return
    with _explained(), db:
        db.execute("BEGIN IMMEDIATE")
        yield db


def check() -> None:
    """Raise if the file is damaged."""
    with _explained():
        verdict = connection().execute("PRAGMA quick_check(1)").fetchone()[0]
    if verdict != "ok":
        raise DaybreakError(f"Can't trust {database_path()}. {_ADVICE[sqlite3.SQLITE_CORRUPT]}")


def compact() -> None:
    """Give free space back, and leave no removed text behind in the write-ahead log."""
    with _explained():
        connection().executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
        if advice is None:
            raise
        raise DaybreakError(f"Can't use {database_path()}: {error}. {advice}") from error


def _open(path: Path) -> sqlite3.Connection:
    ensure_home()
    # Opening an existing file here would drop the POSIX locks that this process's other connections hold on it.
    if not path.exists():
        try:
            path.touch(mode=0o600)
        except OSError as error:
            raise DaybreakError(f"Can't make {path}: {error.strerror}. Check the disk and the permissions.") from error
    db = sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)
    db.row_factory = sqlite3.Row
    versions = sorted(MIGRATIONS.iterdir())
    if _version(db, len(versions)) < len(versions):
        _migrate(db, versions)
    db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
    return db


def _version(db: sqlite3.Connection, newest: int) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > newest:
        raise DaybreakError(
            f"{database_path()} was written by a newer Daybreak (format {version}; this one knows {newest}). "
            "Upgrade Daybreak. The file is untouched."
        )
    return version


def _migrate(db: sqlite3.Connection, versions: list[Path]) -> None:
    from filelock import FileLock

    # SQLite's own waiting does not cover the switch to WAL.
    with FileLock(home_folder("locks") / "migration.lock", mode=0o600):
        db.execute("PRAGMA journal_mode = WAL")
        for done in range(_version(db, len(versions)), len(versions)):
            script = "\n".join(file.read_text("utf-8") for file in sorted(versions[done].glob("*.sql")))
            with db:
                db.executescript(
                    f"BEGIN IMMEDIATE; {script}\n"
                    f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {done + 1}; COMMIT"
                )
