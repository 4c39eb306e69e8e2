"""Installs a job as a launchd agent of the user, on macOS."""

import os
import plistlib
import time
from pathlib import Path

from daybreak.schedulers.command import TICK_MINUTES, Job, failure_of, run_program
from tools.files import write_atomic

# `bootout` returns before the job is gone, and until then `bootstrap` fails.
_PAUSE_SECONDS = (0.5, 1, 2, 4)


def install(job: Job) -> None:
    """Write the job's property list, and have launchd load it."""
    path = _plist_path(job.name)
    is_update = path.exists()
    _unload(job.name)
    write_atomic(path, property_list(job))
    for pause in (0, *(_PAUSE_SECONDS if is_update else ())):
        time.sleep(pause)
        loaded = run_program("launchctl", "bootstrap", f"gui/{os.getuid()}", str(path), check=False)
        if not loaded.returncode:
            return
    if not is_update:  # An updated job stays, for launchd to load at the next login.
        path.unlink()
    raise failure_of(loaded)


def installed(job_name: str) -> str:
    """The named job's property list, or an empty string."""
    return _plist_path(job_name).read_text(encoding="utf-8") if _plist_path(job_name).exists() else ""


def remove(job_name: str) -> None:
    """Unload the named job, and delete its property list."""
    _unload(job_name)
    _plist_path(job_name).unlink(missing_ok=True)


def _unload(job_name: str) -> None:
    run_program("launchctl", "bootout", f"gui/{os.getuid()}/{job_name}", check=False)


def property_list(job: Job) -> str:
    """The XML that has launchd start the job at login and every few minutes."""
    fields = {
        "Label": job.name,
        "ProgramArguments": job.command,
        # Unlike StartInterval, calendar times fire on waking.
        "StartCalendarInterval": [{"Minute": minute} for minute in range(0, 60, TICK_MINUTES)],
        "RunAtLoad": True,
        "ProcessType": "Interactive",  # Or macOS throttles the job, and the Ollama that it starts.
    }
    return plistlib.dumps(fields).decode()


def _plist_path(job_name: str) -> Path:
    return Path.home() / "Library" / "LaunchAgents" / f"{job_name}.plist"
