"""The tick's note to itself, in logs/last-catch-up.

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

_SCHEDULED_AT = "logs/scheduled-home"


def beat() -> None:
    with suppress(OSError, DaybreakError):  # The run that follows names a full or read-only disk.
        (home_folder("logs") / _path().name).touch(mode=0o600)


def last_beat() -> datetime | None:
    return datetime.fromtimestamp(_path().stat().st_mtime, UTC) if _path().exists() else None


def note_scheduled_home() -> None:
    """A scheduler's job names the home's path. The home keeps that path too, to notice that it has moved."""
    with suppress(OSError, DaybreakError):
        home_folder("logs")
        (home() / _SCHEDULED_AT).write_bytes(os.fsencode(home()))


def moved_from() -> Path | None:
    """Where a scheduler looks for this home in vain. A copy's original is still there, and keeps its job."""
    with suppress(OSError):
        old = Path(os.fsdecode((home() / _SCHEDULED_AT).read_bytes()))
        return None if (old / _SCHEDULED_AT).exists() else old
    return None


def settings_fingerprint() -> str:
    """Changes with the settings, the user's own agents, the machine's zone and the installed libraries."""
    settings = home() / "daybreak.toml"
    with suppress(OSError):
        content = settings.read_bytes() if settings.is_file() else None
        facts = content, sorted(home().glob("agents/*.py")), os.environ.get("TZ"), time.localtime().tm_gmtoff
        return str(zlib.crc32(repr((facts, last_install())).encode()))
    return "unreadable"


def rest(until: float, fingerprint: str) -> None:
    with suppress(OSError):
        _path().write_text(f"{time.time()} {until} {fingerprint} {_last_run()}\n")


def is_resting() -> bool:
    with suppress(OSError, ValueError, DaybreakError):
        since, until, *seen = _path().read_text().split()
        unchanged = seen == [settings_fingerprint(), _last_run()]
        unsettled = deliveries.waiting() or incidents.unfinished_runs()
        return unchanged and float(since) <= time.time() < float(until) and not unsettled
    return False


def _last_run() -> str:
    return next((f"{run.id}:{run.status}" for run in interactions.recent(limit=1)), "none")


def _path() -> Path:
    return home() / "logs" / "last-catch-up"
