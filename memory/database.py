"""Opens agent.db, one connection a thread, and brings its schema up to date."""

import math
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memory.errors import DaybreakError
from memory.home import database_path, ensure_folder, home, home_folder

APPLICATION_ID = int.from_bytes(b"DayB")
BUSY_SECONDS = 20
CHECKPOINT_SECONDS = 2
MOST_UNPACKED_CHARACTERS = 8_000
# One folder a version, one file a topic: SQL, or Python with a `migrate(db)`. A released folder never changes.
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
_last_found_locked: dict[Path, float] = {}


def _with_explained_errors(method: Callable[..., Any]) -> Any:
    def explained(*args: Any) -> Any:
        try:
            return method(*args)
        except sqlite3.Error as error:
            raise _explanation(error) from error.__cause__

    return explained


class _ExplainingCursor(sqlite3.Cursor):
    """A cursor that explains errors at every row, since damage shows only when its page is read."""

    execute = _with_explained_errors(sqlite3.Cursor.execute)
    fetchone = _with_explained_errors(sqlite3.Cursor.fetchone)
    fetchmany = _with_explained_errors(sqlite3.Cursor.fetchmany)
    fetchall = _with_explained_errors(sqlite3.Cursor.fetchall)
    __next__ = _with_explained_errors(sqlite3.Cursor.__next__)


class _ExplainingConnection(sqlite3.Connection):
    def execute(self, sql: str, parameters: Any = (), /) -> sqlite3.Cursor:
        cursor: sqlite3.Cursor = self.cursor(_ExplainingCursor)
        return cursor.execute(sql, parameters)


def connection() -> sqlite3.Connection:
    """This thread's connection, for reading. Writes go through `transaction`."""
    path = database_path()
    if getattr(_local, "path", None) != path:
        close()
        with _explaining_errors():
            _local.db = _open(path)
        _local.path = path
    db: sqlite3.Connection = _local.db
    return db


def checkpoint() -> None:
    """Make agent.db whole without its -wal file. SQLite would at the last close, but a server's connection stays."""
    if getattr(_local, "path", None):
        with suppress(sqlite3.Error, DaybreakError):  # The changes are safe where they are.
            _set_lock_wait(_local.db, CHECKPOINT_SECONDS)
            try:
                _local.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            finally:
                _set_lock_wait(_local.db, _lock_wait_seconds())


def close() -> None:
    if getattr(_local, "path", None):
        checkpoint()
        _local.db.close()
        _local.path = None


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    """Give the connection for writes that all happen or none. Inside another transaction, it joins that one."""
    db = connection()
    if db.in_transaction:
        yield db
        return
    with _explaining_errors(), db:
        _set_lock_wait(db, _lock_wait_seconds())
        db.execute("BEGIN IMMEDIATE")
        yield db


def write(sql: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
    with transaction() as db:
        return db.execute(sql, values)


def check() -> None:
    """Raise DaybreakError if SQLite finds the database damaged."""
    with _explaining_errors():
        if connection().execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise _damage_error()


@contextmanager
def decoding() -> Iterator[None]:
    """Report a stored value that the block can't decode as damage to the database, which has no checksums."""
    try:
        yield
    except (ValueError, TypeError, zlib.error) as error:
        raise _damage_error() from error


def packed(text: str) -> str | bytes:
    """The text as it is stored: compressed if it is long. A query reads it through `unpacked(column)`."""
    return zlib.compress(text.encode()) if len(text) > MOST_UNPACKED_CHARACTERS else text


def unpacked(value: str | bytes | None) -> str | None:
    return zlib.decompress(value).decode() if isinstance(value, bytes) else value


def compact() -> None:
    """Shrink the database's file, and leave no deleted text behind in the write-ahead log."""
    with _explaining_errors():
        connection().executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")


@contextmanager
def _explaining_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        raise _explanation(error) from error.__cause__
    except UnicodeDecodeError as error:  # SQLite's message quoted a damaged schema.
        raise _damage_error() from error


def _explanation(error: sqlite3.Error) -> Exception:
    """A DaybreakError with advice for an error that the user can mend, and else the error itself."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code == sqlite3.SQLITE_BUSY:
        _last_found_locked[database_path()] = time.monotonic()
    if str(error).startswith(("Could not decode to UTF-8", "malformed JSON")):
        return _damage_error()
    return DaybreakError(f"Can't use {database_path()}: {error}. {_ADVICE[code]}") if code in _ADVICE else error


def _damage_error() -> DaybreakError:
    return DaybreakError(f"Can't trust {database_path()}. {_ADVICE[sqlite3.SQLITE_CORRUPT]}")


def _lock_wait_seconds() -> float:
    """How long to wait for a locked database: not at all if a wait has just been in vain."""
    return 0 if time.monotonic() - _last_found_locked.get(database_path(), -math.inf) < BUSY_SECONDS else BUSY_SECONDS


def _set_lock_wait(db: sqlite3.Connection, seconds: float) -> None:
    db.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")


def _open(path: Path) -> sqlite3.Connection:
    ensure_folder(home())
    # Opening an existing file here would drop the POSIX locks that this process's other connections hold on it.
    if not path.exists():
        try:
            path.touch(mode=0o600)
        except OSError as error:
            raise DaybreakError(f"Can't make {path}: {error.strerror}. Check the disk and the permissions.") from error
    db = sqlite3.connect(path, timeout=_lock_wait_seconds(), isolation_level=None, factory=_ExplainingConnection)
    db.row_factory = sqlite3.Row
    db.create_function("unpacked", 1, unpacked, deterministic=True)
    versions = sorted(MIGRATIONS.iterdir())
    if _checked_version(db, len(versions)) < len(versions):
        _migrate(db, versions)
    db.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
    return db


def _checked_version(db: sqlite3.Connection, newest: int) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > newest:
        raise DaybreakError(
            f"{database_path()} was written by a newer Daybreak (format {version}; this one knows {newest}). "
            "Upgrade Daybreak. The file is untouched."
        )
    return version


def _migrate(db: sqlite3.Connection, versions: list[Path]) -> None:
    """Apply each version's folder that the database lacks, in one transaction a folder."""
    import runpy

    from filelock import FileLock

    # SQLite's own waiting does not cover the switch to WAL.
    with FileLock(home_folder("locks") / "migration.lock", mode=0o600):
        db.execute("PRAGMA journal_mode = WAL")
        for done in range(_checked_version(db, len(versions)), len(versions)):
            script = "\n".join(file.read_text("utf-8") for file in sorted(versions[done].glob("*.sql")))
            with db:
                db.executescript(f"BEGIN IMMEDIATE; {script}\nPRAGMA application_id = {APPLICATION_ID}")
                for step in sorted(versions[done].glob("*.py")):
                    runpy.run_path(str(step))["migrate"](db)
                db.execute(f"PRAGMA user_version = {done + 1}")


def utc_text(moment: datetime) -> str:
    """The time as it is stored: in UTC and to the second, so that SQL can compare it as text."""
    return moment.astimezone(UTC).isoformat(timespec="seconds")
