"""Which files Daybreak wrote, and with what content."""

from pathlib import Path

from memory.database import connection, transaction


def record(path: Path, fingerprint: str, agent: str) -> None:
    with transaction() as db:
        db.execute("INSERT OR IGNORE INTO outputs VALUES (?, ?, ?)", [str(path), fingerprint, agent])


def fingerprints(path: Path) -> set[str]:
    return {row[0] for row in connection().execute("SELECT fingerprint FROM outputs WHERE path = ?", [str(path)])}


def paths(agent: str) -> list[Path]:
    """Oldest first."""
    rows = connection().execute("SELECT path FROM outputs WHERE agent = ? GROUP BY path ORDER BY max(rowid)", [agent])
    return [Path(row[0]) for row in rows]
