"""A job as a launchd agent of the user, on macOS."""

import os
import plistlib
import time
from pathlib import Path

from daybreak.schedulers.command import TICK_MINUTES, Job, call, refusal
from tools.files import write_atomic

# `bootout` returns before the job is gone, and until then `bootstrap` fails.
_PAUSES = (0.5, 1, 2, 4)


def install(job: Job) -> None:
    path = _path(job.name)
    is_update = path.exists()
    _unload(job.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomic(path, property_list(job))
    for pause in (0, *(_PAUSES if is_update else ())):
        time.sleep(pause)
        loaded = call("launchctl", "bootstrap", f"gui/{os.getuid()}", str(path), check=False)
        if not loaded.returncode:
            return
    if not is_update:  # An updated job stays, for launchd to load at the next login.
        path.unlink()
    raise refusal(loaded)


def installed(job: str) -> str:
    return _path(job).read_text(encoding="utf-8") if _path(job).exists() else ""


def remove(job: str) -> None:
    _unload(job)
    _path(job).unlink(missing_ok=True)


def _unload(job: str) -> None:
    call("launchctl", "bootout", f"gui/{os.getuid()}/{job}", check=False)


def property_list(job: Job) -> str:
    fields = {
        "Label": job.name,
        "ProgramArguments": job.command,
        # Unlike StartInterval, calendar times fire on waking.
        "StartCalendarInterval": [{"Minute": minute} for minute in range(0, 60, TICK_MINUTES)],
        "RunAtLoad": True,
        "ProcessType": "Interactive",  # Or macOS throttles the job, and the Ollama that it starts.
    }
    return plistlib.dumps(fields).decode()


def _path(job: str) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{job}.plist"
