"""Records which files Daybreak wrote, and the fingerprints of their content."""

import os
from functools import lru_cache
from pathlib import Path, PureWindowsPath

from memory.database import connection, transaction, write
from memory.state import load_memory, save_memory

# In place of an agent's name: the day's page and the feed, and a file that goes with a report.
EDITION, ATTACHMENT = "edition", "attachment"
_FOLDER_MEMORY = ".output"  # No agent can have this name.
# A server lists a year's files for every page, and parsing their paths took longer than the query.
_parsed_path = lru_cache(maxsize=8192)(Path)


def record(path: Path, fingerprint: str, agent: str) -> None:
    write("INSERT OR IGNORE INTO outputs VALUES (?, ?, ?)", [str(path), fingerprint, agent])


def keep_only(path: Path, fingerprint: str) -> None:
    write("DELETE FROM outputs WHERE path = ? AND fingerprint != ?", [str(path), fingerprint])


def fingerprints(path: Path) -> set[str]:
    return {row[0] for row in connection().execute("SELECT fingerprint FROM outputs WHERE path = ?", [str(path)])}


def is_recorded(fingerprint: str) -> bool:
    """Whether a report with this text was written, under any name."""
    return bool(connection().execute("SELECT 1 FROM outputs WHERE fingerprint = ?", [fingerprint]).fetchone())


def paths(agent: str) -> list[Path]:
    """The paths of the files that the agent wrote, oldest first, whether or not they still exist."""
    rows = connection().execute("SELECT path FROM outputs WHERE agent = ? GROUP BY path ORDER BY max(rowid)", [agent])
    return [_parsed_path(row[0]) for row in rows.fetchall()]


def follow(folder: Path) -> None:
    """Point the stored paths at this output folder, for the files that are in it, if the folder has changed."""
    place = {"folder": str(folder), "real": str(folder.resolve())}
    if load_memory(_FOLDER_MEMORY) == place:
        return
    with transaction() as db:
        for table, column in (("outputs", "path"), ("interactions", "file")):
            for (old,) in db.execute(f"SELECT DISTINCT {column} FROM {table} WHERE {column} NOT NULL").fetchall():
                new = folder / _file_name(old)
                stored = str(new.resolve() if table == "outputs" else new)
                if stored != old and os.path.exists(new):  # noqa: PTH110 (never raises)
                    db.execute(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {column} = ?", [stored, old])
        save_memory(_FOLDER_MEMORY, place)


def with_attachments(reports: list[Path]) -> list[Path]:
    """The paths of these reports, followed by those of the charts and copies that go with them."""
    days = {_agent_and_day(path.name) for path in reports}
    return [*reports, *(path for path in paths(ATTACHMENT) if _agent_and_day(path.name) in days)]


def forget_unlogged() -> None:
    """Delete the records of files whose runs have left the log: a name can hold a question. The files then stay."""
    with transaction() as db:
        logged = {_file_name(row[0]) for row in db.execute("SELECT file FROM interactions WHERE file NOT NULL")}
        days = set(map(_agent_and_day, logged))
        for path, agent in db.execute("SELECT path, agent FROM outputs WHERE agent != ?", [EDITION]).fetchall():
            if not (_agent_and_day(_file_name(path)) in days if agent == ATTACHMENT else _file_name(path) in logged):
                db.execute("DELETE FROM outputs WHERE path = ?", [path])


def _file_name(path: str) -> str:
    return PureWindowsPath(path).name  # It takes either slash, and a home may come from another system.


def _agent_and_day(name: str) -> tuple[str, ...]:
    """The first two parts of a file name such as market_20260301_spy.svg."""
    return tuple(Path(name).stem.split("_")[:2])
