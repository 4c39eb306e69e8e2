"""Installs a job as a systemd user timer."""

from pathlib import Path

from daybreak.schedulers.command import TICK_MINUTES, Job, run_program
from memory.errors import DaybreakError
from tools.env import env
from tools.files import write_atomic


def install(job: Job) -> None:
    """Write the job's service and timer, and start the timer. If that fails, both are removed again."""
    _systemctl("show-environment")  # Fails, before anything is written, where no user manager runs.
    for path, text in units(job).items():
        write_atomic(path, text)
    try:
        _systemctl("daemon-reload")
        _systemctl("enable", "--now", f"{job.name}.timer")
    except DaybreakError:
        remove(job.name)
        raise


def installed(job_name: str) -> str:
    """The paths and texts of the named job's unit files, or an empty string."""
    return "\n".join(f"# {path}\n{path.read_text(encoding='utf-8')}" for path in _unit_paths(job_name) if path.exists())


def remove(job_name: str) -> None:
    """Stop the named job's timer, and delete its unit files."""
    _systemctl("disable", "--now", f"{job_name}.timer", check=False)
    for path in _unit_paths(job_name):
        path.unlink(missing_ok=True)
    _systemctl("daemon-reload", check=False)


def _systemctl(*arguments: str, check: bool = True) -> None:
    run_program("systemctl", "--user", *arguments, check=check)


def _unit_paths(job_name: str) -> list[Path]:
    folder = Path(env("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    return [folder / f"{job_name}.service", folder / f"{job_name}.timer"]


def units(job: Job) -> dict[Path, str]:
    """The texts of the job's service and timer, by the paths that they belong at."""
    service = (
        f"[Unit]\nDescription=Daybreak: {job.purpose}\n\n"
        "[Service]\nType=oneshot\n"
        f"ExecStart=:{' '.join(map(_quote_for_systemd, job.command))}\n"  # The colon keeps $ from being expanded.
        "SuccessExitStatus=3\n"
    )
    timer = (
        f"[Unit]\nDescription=Daybreak: {job.purpose}, every {TICK_MINUTES} minutes\n\n"
        f"[Timer]\nOnCalendar=*:0/{TICK_MINUTES}\nAccuracySec=1s\nPersistent=true\n\n"
        "[Install]\nWantedBy=timers.target\n"
    )
    return dict(zip(_unit_paths(job.name), (service, timer), strict=True))


def _quote_for_systemd(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
