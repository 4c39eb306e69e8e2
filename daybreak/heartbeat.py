"""Keeps logs/last-catch-up, which records when `catch-up` last ran and until when nothing can be due.

Its age is the one sign that a scheduler really runs. Its content says until when nothing can be due, which lets most
ticks end before they have imported what it takes to read options and settings.
"""

import os
import time
import zlib
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from memory import deliveries, incidents, interactions
from memory.errors import DaybreakError
from memory.home import home, home_folder, last_install

_SCHEDULED_HOME_FILE = "logs/scheduled-home"


def beat() -> None:
    """Record that `catch-up` has run now."""
    with suppress(OSError, DaybreakError):  # The run that follows names a full or read-only disk.
        (home_folder("logs") / _heartbeat_path().name).touch(mode=0o600)


def last_beat() -> datetime | None:
    """When `catch-up` last ran, or None if it never has."""
    return datetime.fromtimestamp(_heartbeat_path().stat().st_mtime, UTC) if _heartbeat_path().exists() else None


def note_scheduled_home() -> None:
    """Record the home's path as the scheduler's job has it, so that a move of the home can be noticed."""
    with suppress(OSError, DaybreakError):
        home_folder("logs")
        (home() / _SCHEDULED_HOME_FILE).write_bytes(os.fsencode(home()))


def moved_from() -> Path | None:
    """The home's old path if it has moved since it was scheduled, else None.

    A copy has not moved: its original is still there, and keeps its job.
    """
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
        _heartbeat_path().write_text(f"{time.time()} {until} {fingerprint} {_last_run_and_status()}\n")


def is_resting() -> bool:
    """Whether `catch-up` can end at once: nothing is due yet, nothing has changed, and nothing waits."""
    with suppress(OSError, ValueError, DaybreakError):
        since, until, *seen = _heartbeat_path().read_text().split()
        unchanged = seen == [settings_fingerprint(), _last_run_and_status()]
        unsettled = deliveries.waiting() or incidents.unfinished_runs()
        return unchanged and float(since) <= time.time() < float(until) and not unsettled
    return False


def _last_run_and_status() -> str:
    return next((f"{run.id}:{run.status}" for run in interactions.recent(limit=1)), "none")


def _heartbeat_path() -> Path:
    return home() / "logs" / "last-catch-up"
