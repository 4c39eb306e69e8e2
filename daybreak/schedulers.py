"""The jobs that Daybreak needs started, and their installing in cron, systemd, launchd or Windows."""

import hashlib
import os
import plistlib
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Literal, Protocol

from memory.errors import DaybreakError
from memory.home import home
from tools.env import env
from tools.files import write_atomic

TICK_MINUTES = 5
LONGEST_CRON_LINE_BYTES = 990  # Debian's cron refuses more.

_CRON_VALUE = r"(?:\d+|[A-Za-z]{3})"
_CRON_TERM = rf"(?:(?:\*|{_CRON_VALUE}-{_CRON_VALUE})(?:/\d+)?|{_CRON_VALUE})"
_PLAIN_CRON_FIELD = re.compile(rf"{_CRON_TERM}(?:,{_CRON_TERM})*", re.ASCII)
# `bootout` returns before the job is gone, and until then `bootstrap` fails.
_LAUNCHD_PAUSE_SECONDS = (0.5, 1, 2, 4)
_HEADER_OFFSET_AT, _SUBSYSTEM_AT, _CONSOLE_SUBSYSTEM = 0x3C, 92, b"\3\0"
_START_HIDDEN = (
    "import subprocess as s, sys; "
    "sys.exit(s.run(sys.argv[1:], input=b'', capture_output=True, creationflags=s.CREATE_NO_WINDOW).returncode)"
)
_WINDOWS_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>Daybreak: {purpose}</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT{minutes}M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions>
    <Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
"""


@dataclass(frozen=True)
class Job:
    """A command that is started every few minutes, unless it is still running."""

    name: str
    command: list[str]
    purpose: str
    at_times: Mapping[str, str] = field(default_factory=dict)  # the entries of [schedule], which cron starts on time


def tick_job(schedule: Mapping[str, str]) -> Job:
    return Job(job_name(), catch_up_command(), "run the agents that are due", schedule)


def reader_job() -> Job:
    return Job(reader_job_name(), _python_command("daybreak.kept_reader", str(home())), "keep the reader running")


def catch_up_command(*names: str) -> list[str]:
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
        advice = "Install it, or choose another scheduler with --system cron|systemd|launchd|windows."
        raise DaybreakError(f"This machine has no `{command[0]}` program. {advice}") from None
    except subprocess.TimeoutExpired:
        raise DaybreakError(f"`{' '.join(command)}` did not answer within two minutes.") from None
    if check and done.returncode:
        raise failure_of(done)
    return done


def failure_of(done: subprocess.CompletedProcess[bytes]) -> DaybreakError:
    said = " ".join((done.stderr or done.stdout).decode(errors="replace").split())
    return DaybreakError(f"`{' '.join(done.args)}` failed: {said or f'exit status {done.returncode}'}")


class Scheduler(Protocol):
    def install(self, job: Job) -> None:
        """Add the job, or replace the one of its name."""

    def installed(self, job_name: str) -> str:
        """The text of what is installed under that name, or an empty string."""

    def remove(self, job_name: str) -> None:
        """Take the named job out of the scheduler."""


class Cron:
    """Daybreak's lines in the user's crontab. It is handled as bytes, so that every other line stays as it was."""

    def install(self, job: Job) -> None:
        run_program("crontab", "-", stdin=self.with_our_lines(self._read_crontab(), self.our_lines(job), job.name))

    def installed(self, job_name: str) -> str:
        lines = self._lines_with_ends(self._read_crontab())
        return os.fsdecode(b"".join(line for line in lines if self._is_line_of_job(line, job_name)))

    def remove(self, job_name: str) -> None:
        run_program("crontab", "-", stdin=self.with_our_lines(self._read_crontab(), [], job_name))

    def our_lines(self, job: Job) -> list[str]:
        """A line for each entry of [schedule] that cron can spell, and one for every few minutes."""
        fixed = [
            self._crontab_line(expression, catch_up_command(name), job.name)
            for name, expression in job.at_times.items()
            if all(_PLAIN_CRON_FIELD.fullmatch(field) for field in expression.split())
        ]
        return [*fixed, self._crontab_line(f"*/{TICK_MINUTES} * * * *", job.command, job.name)]

    def with_our_lines(self, crontab: bytes, lines: list[str], job_name: str) -> bytes:
        """The crontab with `lines` in place of the named job's earlier ones, or else at its end."""
        old = self._lines_with_ends(crontab)
        place = next((number for number, line in enumerate(old) if self._is_line_of_job(line, job_name)), len(old))
        before = b"".join(old[:place])
        if lines and before and not before.endswith(b"\n"):
            before += b"\n"
        after = b"".join(line for line in old[place:] if not self._is_line_of_job(line, job_name))
        return before + b"".join(os.fsencode(line) + b"\n" for line in lines) + after

    def _crontab_line(self, expression: str, command: list[str], job_name: str) -> str:
        line = f"{expression} {' '.join(map(self._quoted, command))} >/dev/null # {job_name}"
        if len(os.fsencode(line)) > LONGEST_CRON_LINE_BYTES:
            raise DaybreakError("The paths of Python and the home are too long for a crontab line. Move one of them.")
        return line

    def _quoted(self, word: str) -> str:
        # Cron reads the line before the shell does. A bare % ends the command, and crons differ on a backslash before
        # another or before %, so an empty pair of quotes follows each.
        return shlex.quote(word).replace("\\", "\\''").replace("%", "\\%")

    def _lines_with_ends(self, crontab: bytes) -> list[bytes]:
        return re.findall(rb"[^\n]*\n|[^\n]+", crontab)

    def _is_line_of_job(self, line: bytes, job_name: str) -> bool:
        return line.rstrip().endswith(f" # {job_name}".encode())

    def _read_crontab(self) -> bytes:
        listed = run_program("crontab", "-l", check=False)
        # Taking any other failure for an empty crontab would wipe the user's lines.
        if listed.returncode and not re.search(rb"no crontab for|No such file", listed.stderr):
            raise failure_of(listed)
        return listed.stdout


class Systemd:
    """A service and a timer of the user. If the timer does not start, both are removed again."""

    def install(self, job: Job) -> None:
        self._systemctl("show-environment")  # Fails, before anything is written, where no user manager runs.
        for path, text in self.units(job).items():
            write_atomic(path, text)
        try:
            self._systemctl("daemon-reload")
            self._systemctl("enable", "--now", f"{job.name}.timer")
        except DaybreakError:
            self.remove(job.name)
            raise

    def installed(self, job_name: str) -> str:
        paths = filter(Path.exists, self._unit_paths(job_name))
        return "\n".join(f"# {path}\n{path.read_text(encoding='utf-8')}" for path in paths)

    def remove(self, job_name: str) -> None:
        self._systemctl("disable", "--now", f"{job_name}.timer", check=False)
        for path in self._unit_paths(job_name):
            path.unlink(missing_ok=True)
        self._systemctl("daemon-reload", check=False)

    def _systemctl(self, *arguments: str, check: bool = True) -> None:
        run_program("systemctl", "--user", *arguments, check=check)

    def _unit_paths(self, job_name: str) -> list[Path]:
        folder = Path(env("XDG_CONFIG_HOME") or Path.home() / ".config") / "systemd" / "user"
        return [folder / f"{job_name}.service", folder / f"{job_name}.timer"]

    def units(self, job: Job) -> dict[Path, str]:
        service = (
            f"[Unit]\nDescription=Daybreak: {job.purpose}\n\n"
            "[Service]\nType=oneshot\n"
            f"ExecStart=:{' '.join(map(self._quoted, job.command))}\n"  # The colon keeps $ from being expanded.
            "SuccessExitStatus=3\n"
        )
        timer = (
            f"[Unit]\nDescription=Daybreak: {job.purpose}, every {TICK_MINUTES} minutes\n\n"
            f"[Timer]\nOnCalendar=*:0/{TICK_MINUTES}\nAccuracySec=1s\nPersistent=true\n\n"
            "[Install]\nWantedBy=timers.target\n"
        )
        return dict(zip(self._unit_paths(job.name), (service, timer), strict=True))

    def _quoted(self, word: str) -> str:
        return '"' + word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


class Launchd:
    """A launchd agent of the user, on macOS."""

    def install(self, job: Job) -> None:
        path = self._plist_path(job.name)
        is_update = path.exists()
        self._unload(job.name)
        write_atomic(path, self.property_list(job))
        for pause in (0, *(_LAUNCHD_PAUSE_SECONDS if is_update else ())):
            time.sleep(pause)
            loaded = run_program("launchctl", "bootstrap", f"gui/{os.getuid()}", str(path), check=False)
            if not loaded.returncode:
                return
        if not is_update:  # An updated job stays, for launchd to load at the next login.
            path.unlink()
        raise failure_of(loaded)

    def installed(self, job_name: str) -> str:
        return self._plist_path(job_name).read_text(encoding="utf-8") if self._plist_path(job_name).exists() else ""

    def remove(self, job_name: str) -> None:
        self._unload(job_name)
        self._plist_path(job_name).unlink(missing_ok=True)

    def _unload(self, job_name: str) -> None:
        run_program("launchctl", "bootout", f"gui/{os.getuid()}/{job_name}", check=False)

    def property_list(self, job: Job) -> str:
        fields = {
            "Label": job.name,
            "ProgramArguments": job.command,
            # Unlike StartInterval, calendar times fire on waking.
            "StartCalendarInterval": [{"Minute": minute} for minute in range(0, 60, TICK_MINUTES)],
            "RunAtLoad": True,
            "ProcessType": "Interactive",  # Or macOS throttles the job, and the Ollama that it starts.
        }
        return plistlib.dumps(fields).decode()

    def _plist_path(self, job_name: str) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{job_name}.plist"


class Windows:
    """A task in the Task Scheduler. Only its XML form can allow a start on battery."""

    def install(self, job: Job) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "task.xml")
            path.write_text(self.task_xml(job), encoding="utf-16")
            run_program("schtasks", "/Create", "/F", "/TN", job.name, "/XML", str(path))

    def installed(self, job_name: str) -> str:
        listed = run_program("schtasks", "/Query", "/TN", job_name, "/FO", "LIST", check=False)
        return "" if listed.returncode else listed.stdout.decode(errors="replace")

    def remove(self, job_name: str) -> None:
        run_program("schtasks", "/Delete", "/F", "/TN", job_name)

    def _opens_a_console(self, program: Path) -> bool:
        """Whether a Windows program opens a console window, by the subsystem that its PE header names."""
        with suppress(OSError):
            content = program.read_bytes()
            header = int.from_bytes(content[_HEADER_OFFSET_AT:][:4], "little")
            return content[header + _SUBSYSTEM_AT :][:2] == _CONSOLE_SUBSYSTEM
        return False

    def task_xml(self, job: Job) -> str:
        """The XML of a task that starts the job every few minutes, with no window."""
        python, *arguments = job.command
        without_console = Path(python).with_name("pythonw.exe")
        if self._opens_a_console(without_console):  # As the one that uv 0.11 and 0.12 put into an environment does.
            without_console = Path(sys.base_prefix, "pythonw.exe")
            arguments = ["-I", "-c", _START_HIDDEN, python, *arguments]
        program = escape(str(without_console), quote=False)
        options = escape(subprocess.list2cmdline(arguments), quote=False)
        return _WINDOWS_TASK.format(purpose=job.purpose, minutes=TICK_MINUTES, program=program, arguments=options)


System = Literal["cron", "systemd", "launchd", "windows"]
SCHEDULERS: dict[System, Scheduler] = {"cron": Cron(), "systemd": Systemd(), "launchd": Launchd(), "windows": Windows()}
