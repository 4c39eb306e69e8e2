"""A job as a systemd user timer."""

from pathlib import Path

from daybreak.schedulers.command import TICK_MINUTES, Job, call
from memory.errors import DaybreakError
from tools.env import env
from tools.files import write_atomic


def install(job: Job) -> None:
    call("systemctl", "--user", "show-environment")  # Fails, before anything is written, where no user manager runs.
    for path, text in units(job).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomic(path, text)
    try:
        call("systemctl", "--user", "daemon-reload")
        call("systemctl", "--user", "enable", "--now", f"{job.name}.timer")
    except DaybreakError:
        remove(job.name)
        raise


def installed(job: str) -> str:
    return "\n".join(f"# {path}\n{path.read_text(encoding='utf-8')}" for path in _paths(job) if path.exists())


def remove(job: str) -> None:
    call("systemctl", "--user", "disable", "--now", f"{job}.timer", check=False)
    for path in _paths(job):
        path.unlink(missing_ok=True)
    call("systemctl", "--user", "daemon-reload", check=False)


def _paths(job: str) -> list[Path]:
    folder = Path(env("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
    return [folder / f"{job}.service", folder / f"{job}.timer"]


def units(job: Job) -> dict[Path, str]:
    service = (
        f"[Unit]\nDescription=Daybreak: {job.purpose}\n\n"
        "[Service]\nType=oneshot\n"
        f"ExecStart=:{' '.join(map(_quote, job.command))}\n"  # The colon keeps $ from being expanded.
        "SuccessExitStatus=3\n"
    )
    timer = (
        f"[Unit]\nDescription=Daybreak: {job.purpose}, every {TICK_MINUTES} minutes\n\n"
        f"[Timer]\nOnCalendar=*:0/{TICK_MINUTES}\nAccuracySec=1s\nPersistent=true\n\n"
        "[Install]\nWantedBy=timers.target\n"
    )
    return dict(zip(_paths(job.name), (service, timer), strict=True))


def _quote(word: str) -> str:
    return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'
