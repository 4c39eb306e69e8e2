"""Installs a job in the Windows Task Scheduler. Only its XML form can allow a start on battery."""

import subprocess
import sys
import tempfile
from contextlib import suppress
from html import escape
from pathlib import Path

from daybreak.schedulers.command import TICK_MINUTES, Job, run_program

_HEADER_OFFSET_AT, _SUBSYSTEM_AT, _CONSOLE_SUBSYSTEM = 0x3C, 92, b"\3\0"
_START_HIDDEN = (
    "import subprocess as s, sys; "
    "sys.exit(s.run(sys.argv[1:], input=b'', capture_output=True, creationflags=s.CREATE_NO_WINDOW).returncode)"
)
_TASK = """\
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


def install(job: Job) -> None:
    """Create the job's task, or replace the one of its name."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "task.xml")
        path.write_text(task_xml(job), encoding="utf-16")
        run_program("schtasks", "/Create", "/F", "/TN", job.name, "/XML", str(path))


def installed(job_name: str) -> str:
    """The Task Scheduler's description of the named task, or an empty string."""
    listed = run_program("schtasks", "/Query", "/TN", job_name, "/FO", "LIST", check=False)
    return "" if listed.returncode else listed.stdout.decode(errors="replace")


def remove(job_name: str) -> None:
    """Delete the named task."""
    run_program("schtasks", "/Delete", "/F", "/TN", job_name)


def _opens_a_console(program: Path) -> bool:
    """Whether a Windows program opens a console window, by the subsystem that its PE header names."""
    with suppress(OSError):
        content = program.read_bytes()
        header = int.from_bytes(content[_HEADER_OFFSET_AT:][:4], "little")
        return content[header + _SUBSYSTEM_AT :][:2] == _CONSOLE_SUBSYSTEM
    return False


def task_xml(job: Job) -> str:
    """The XML of a task that starts the job every few minutes, with no window."""
    python, *arguments = job.command
    without_console = Path(python).with_name("pythonw.exe")
    if _opens_a_console(without_console):  # As the one that uv 0.11 and 0.12 put into an environment does.
        without_console = Path(sys.base_prefix, "pythonw.exe")
        arguments = ["-I", "-c", _START_HIDDEN, python, *arguments]
    return _TASK.format(
        purpose=job.purpose,
        minutes=TICK_MINUTES,
        program=escape(str(without_console), quote=False),
        arguments=escape(subprocess.list2cmdline(arguments), quote=False),
    )
