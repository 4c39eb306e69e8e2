"""Keeps logs/last-catch-up. Its age shows that a scheduler runs, and its content lets most ticks end at once."""

import os
import time
import zlib
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from memory import deliveries, incidents, interactions
from memory.errors import DaybreakError
from memory.home import home, home_folder, last_install

_HEARTBEAT_FILE, _SCHEDULED_HOME_FILE = "logs/last-catch-up", "logs/scheduled-home"


def beat() -> None:
    with suppress(OSError, DaybreakError):  # The run that follows names a full or read-only disk.
        home_folder("logs")
        (home() / _HEARTBEAT_FILE).touch(mode=0o600)


def last_beat() -> datetime | None:
    path = home() / _HEARTBEAT_FILE
    return datetime.fromtimestamp(path.stat().st_mtime, UTC) if path.exists() else None


def note_scheduled_home() -> None:
    """Record the home's path as the scheduler's job has it, so that a move of the home can be noticed."""
    with suppress(OSError, DaybreakError):
        home_folder("logs")
        (home() / _SCHEDULED_HOME_FILE).write_bytes(os.fsencode(home()))


def moved_from() -> Path | None:
    """The home's old path if it has moved since it was scheduled. A copy has not: its original keeps the job."""
    with suppress(OSError):
        old = Path(os.fsdecode((home() / _SCHEDULED_HOME_FILE).read_bytes()))
        return None if (old / _SCHEDULED_HOME_FILE).exists() else old
    return None


def settings_fingerprint() -> str:
    """A checksum of the settings, the names of the user's agents, the machine's zone and the last install."""
    settings = home() / "daybreak.toml"
    with suppress(OSError):
        content = settings.read_bytes() if settings.is_file() else None
        facts = content, sorted(home().glob("agents/*.py")), os.environ.get("TZ"), time.localtime().tm_gmtoff
        return str(zlib.crc32(repr((facts, last_install())).encode()))
    return "unreadable"


def rest_until(until: float, fingerprint: str) -> None:
    """Record that nothing is due until that Unix time, as long as the settings keep this fingerprint."""
    with suppress(OSError):
        (home() / _HEARTBEAT_FILE).write_text(f"{time.time()} {until} {fingerprint} {_last_run_and_status()}\n")


def is_resting() -> bool:
    """Whether `catch-up` can end at once: nothing is due yet, nothing has changed, and nothing waits."""
    with suppress(OSError, ValueError, DaybreakError):
        since, until, *seen = (home() / _HEARTBEAT_FILE).read_text().split()
        unchanged = seen == [settings_fingerprint(), _last_run_and_status()]
        unsettled = deliveries.waiting() or incidents.unfinished_runs()
        return unchanged and float(since) <= time.time() < float(until) and not unsettled
    return False


def _last_run_and_status() -> str:
    return next((f"{run.id}:{run.status}" for run in interactions.recent(limit=1)), "none")
