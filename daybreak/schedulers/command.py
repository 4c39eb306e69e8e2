"""The command that a system scheduler starts, and how Daybreak talks to that scheduler."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from memory.errors import DaybreakError
from memory.home import home

TICK_MINUTES = 5


def catch_up_command(*names: str) -> list[str]:
    # -P keeps the working directory off the import path: a folder ~/tools must not stand in for ours.
    command = [sys.executable, "-P", "-m", "daybreak", "catch-up", *names, "--home", str(home())]
    for part in command:
        if not part.isprintable():
            raise DaybreakError(f"A scheduler cannot be given the path {part!r}. Rename it without control characters.")
    return command


def job_name(of_home: Path | None = None) -> str:
    """Names a home's job, so that two homes of one user keep out of each other's way."""
    return f"daybreak-{hashlib.sha256(os.fsencode(of_home or home())).hexdigest()[:8]}"


def call(*command: str, stdin: bytes = b"", check: bool = True) -> subprocess.CompletedProcess[bytes]:
    """Run one of the scheduler's own programs."""
    try:
        done = subprocess.run(command, input=stdin, capture_output=True, timeout=120, env=os.environ | {"LC_ALL": "C"})
    except FileNotFoundError:
        raise DaybreakError(
            f"This machine has no `{command[0]}` program. Install it, or choose another scheduler with "
            "--system cron|systemd|launchd|windows."
        ) from None
    except subprocess.TimeoutExpired:
        raise DaybreakError(f"`{' '.join(command)}` did not answer within two minutes.") from None
    if check and done.returncode:
        raise refusal(done)
    return done


def refusal(done: subprocess.CompletedProcess[bytes]) -> DaybreakError:
    said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
    return DaybreakError(f"`{' '.join(done.args)}` failed: {said or f'exit status {done.returncode}'}")
