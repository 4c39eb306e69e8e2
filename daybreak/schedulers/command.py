"""The jobs that a system scheduler starts, and the running of that scheduler's own programs."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from memory.errors import DaybreakError
from memory.home import home

TICK_MINUTES = 5


@dataclass(frozen=True)
class Job:
    """A command that is started every few minutes, unless it is still running."""

    name: str
    command: list[str]
    purpose: str
    at_times: Mapping[str, str] = field(default_factory=dict)
    """The entries of [schedule], which cron also starts at their very minute."""


def tick_job(schedule: Mapping[str, str]) -> Job:
    """The job that runs `catch-up` for this home. `schedule` has the cron expressions of [schedule]."""
    return Job(job_name(), catch_up_command(), "run the agents that are due", schedule)


def reader_job() -> Job:
    """The job that keeps this home's reader running."""
    return Job(reader_job_name(), _python_command("daybreak.kept_reader", str(home())), "keep the reader running")


def catch_up_command(*names: str) -> list[str]:
    """The command line that runs `catch-up` in this home, for the named entries or for all."""
    return _python_command("daybreak", "catch-up", *names, "--home", str(home()))


def _python_command(*arguments: str) -> list[str]:
    """The command line that runs a module with this Python. A control character in it raises DaybreakError."""
    # -P keeps the working directory off the import path: a folder ~/tools must not stand in for ours.
    command = [sys.executable, "-P", "-m", *arguments]
    for part in command:
        if not part.isprintable():
            raise DaybreakError(f"A scheduler cannot be given the path {part!r}. Rename it without control characters.")
    return command


def job_name(of_home: Path | None = None) -> str:
    """The name of a home's job. It has a hash of the path, so that two homes of one user keep apart."""
    return f"daybreak-{hashlib.sha256(os.fsencode(of_home or home())).hexdigest()[:8]}"


def reader_job_name(of_home: Path | None = None) -> str:
    return f"{job_name(of_home)}-reader"


def run_program(*command: str, stdin: bytes = b"", check: bool = True) -> subprocess.CompletedProcess[bytes]:
    """Run one of the scheduler's own programs. With `check`, its failure raises DaybreakError."""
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
        raise failure_of(done)
    return done


def failure_of(done: subprocess.CompletedProcess[bytes]) -> DaybreakError:
    """The error for a program that failed, with what it printed."""
    said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
    return DaybreakError(f"`{' '.join(done.args)}` failed: {said or f'exit status {done.returncode}'}")
