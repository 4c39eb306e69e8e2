"""The catch-up tick as a launchd agent of the user, on macOS."""

import os
import plistlib
from collections.abc import Mapping
from pathlib import Path

from daybreak.schedulers.command import TICK_MINUTES, call, catch_up_command, job_name
from memory.errors import DaybreakError
from tools.files import write_atomic


def install(schedule: Mapping[str, str]) -> None:
    remove()
    _path().parent.mkdir(parents=True, exist_ok=True)
    write_atomic(_path(), property_list())
    try:
        call("launchctl", "bootstrap", f"gui/{os.getuid()}", str(_path()))
    except DaybreakError:
        _path().unlink()
        raise


def installed() -> str:
    return _path().read_text(encoding="utf-8") if _path().exists() else ""


def remove() -> None:
    call("launchctl", "bootout", f"gui/{os.getuid()}/{job_name()}", check=False)
    _path().unlink(missing_ok=True)


def property_list() -> str:
    job = {
        "Label": job_name(),
        "ProgramArguments": catch_up_command(),
        # Unlike StartInterval, calendar times fire on waking.
        "StartCalendarInterval": [{"Minute": minute} for minute in range(0, 60, TICK_MINUTES)],
        "RunAtLoad": True,
    }
    return plistlib.dumps(job).decode()


def _path() -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{job_name()}.plist"
