"""`daybreak schedule`: hands `[schedule]` to the machine's own scheduler."""

import shutil
import sys
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Protocol

import typer

from agents.runner.catalog import load_settings
from agents.runner.console import complain, new_app
from agents.runner.schedule import ledger
from agents.runner.schedule.plan import MORNING, Plan, read_plan
from agents.runner.slots import describe, slots_after, wall_clock
from daybreak import heartbeat, kept_reader
from daybreak.schedulers import cron, launchd, obstacles, systemd, windows
from daybreak.schedulers.command import TICK_MINUTES, Job, job_name, reader_job, reader_job_name, tick_job
from daybreak.setup.home_files import set_setting
from memory import slots
from memory.errors import DaybreakError, UsageError
from memory.home import home
from tools.env import env_path
from tools.settings import Settings, settings_path

DEFAULT_MORNING = "0 8 * * *"
_KEEP_READER_QUESTION = "Keep the reader running too, so that your page has its buttons?"


class System(StrEnum):
    cron = "cron"
    systemd = "systemd"
    launchd = "launchd"
    windows = "windows"


class Scheduler(Protocol):
    """The functions that each scheduler's module has."""

    def install(self, job: Job) -> None:
        """Add the job, or replace the one of its name."""

    def installed(self, job_name: str) -> str:
        """The text of what is installed under that name, or an empty string."""

    def remove(self, job_name: str) -> None:
        """Take the named job out of the scheduler."""


SCHEDULERS: dict[System, Scheduler] = {
    System.cron: cron,
    System.systemd: systemd,
    System.launchd: launchd,
    System.windows: windows,
}
SystemOption = Annotated[
    System | None, typer.Option(help="The scheduler. Default: the one in use, else the system's usual one.")
]

app = new_app(
    add_completion=False,
    no_args_is_help=True,
    help="Run the [schedule] of daybreak.toml through this machine's scheduler.\n\n\b\nExamples:\n"
    "  daybreak schedule install\n  daybreak schedule install --system systemd\n  daybreak schedule show",
)


@app.command()
def install(
    system: SystemOption = None,
    reader: Annotated[
        bool | None, typer.Option(help="Keep the reader running too, or stop that. Default: ask at a terminal.")
    ] = None,
) -> None:
    """Install or update the schedule. Lines that are not Daybreak's stay as they are."""
    in_use, settings = _systems_with_job(job_name()), load_settings()
    system = system or next(iter(in_use), _usual_system())
    is_new = not settings.schedule
    if is_new:
        settings = settings.model_copy(update={"schedule": {MORNING: DEFAULT_MORNING}})
    plan = read_plan(settings)
    _raise_faults(plan)
    SCHEDULERS[system].install(tick_job(plan.entries))
    heartbeat.note_scheduled_home()
    for other in in_use:
        if other is not system:
            SCHEDULERS[other].remove(job_name())
            print(f"Removed from {other}.")
    if is_new:
        set_setting("schedule", MORNING, DEFAULT_MORNING)
    ledger.watch(plan, datetime.now(settings.zone))
    print(f"Installed with {system}. Every {TICK_MINUTES} minutes, catch-up runs whatever was missed.")
    _print_next_runs(plan, settings)
    print(f"Change the times under [schedule] in {settings_path()}.")
    if reader is None:
        reader = bool(kept_reader.port()) or (
            not in_use and sys.stdin.isatty() and typer.confirm(_KEEP_READER_QUESTION, default=True)
        )
    _keep_reader(system if reader else None)
    _warn_of_obstacles(system, settings)


def _warn_of_obstacles(system: System, settings: Settings) -> None:
    """Say what may keep that scheduler's runs from working as they do in this terminal."""
    if system is System.systemd:
        print("To have it run while you are logged out: loginctl enable-linger")
    if unseen := obstacles.settings_only_in_this_shell():
        complain(f"Warning: scheduled runs will not see this shell's {', '.join(unseen)}. Set them in {env_path()}.")
    if sys.platform == "darwin" and (guarded := obstacles.paths_that_macos_guards(settings)):
        program = "/usr/sbin/cron" if system is System.cron else Path(sys.executable).resolve()
        complain(
            f"Warning: macOS keeps scheduled runs from reading {', '.join(map(str, guarded))}. Move them, or give "
            f"{program} Full Disk Access under System Settings > Privacy & Security."
        )
    if system is System.launchd and (hosts := obstacles.hosts_on_the_local_network(settings)):
        complain(
            f"Warning: from macOS 15, scheduled runs may be kept from reaching {', '.join(hosts)}, even though this "
            "terminal can. Allow Python under System Settings > Privacy & Security > Local Network, and look at "
            "`daybreak status` after the first run."
        )


@app.command()
def show(system: SystemOption = None) -> None:
    """Show the times, and what is installed."""
    system, settings = system or next(iter(_systems_with_job(job_name())), _usual_system()), load_settings()
    plan = read_plan(settings)
    _print_next_runs(plan, settings)
    if installed := SCHEDULERS[system].installed(job_name()):
        print(f"Installed with {system}:\n{installed}{SCHEDULERS[system].installed(reader_job_name())}".rstrip())
    else:
        print(f"Nothing is installed with {system}. `daybreak schedule install` does that.")
    _raise_faults(plan)


@app.command()
def remove(system: SystemOption = None) -> None:
    """Take Daybreak out of the scheduler. Settings and files stay."""
    for chosen in [system] if system else _systems_with_job(job_name()) or [_usual_system()]:
        if SCHEDULERS[chosen].installed(job_name()):
            SCHEDULERS[chosen].remove(job_name())
            _keep_reader(None)
            slots.unwatch(slots.watches())
            print(f"Removed from {chosen}.")
        else:
            print(f"Nothing is installed with {chosen}.")


def follow_move(old_home: Path) -> None:
    """Point what was installed for the home's old path at its new one. If that fails, the next command tries again."""
    try:
        for system in _systems_with_job(job_name(old_home)):
            SCHEDULERS[system].install(tick_job(read_plan(load_settings()).entries))
            if SCHEDULERS[system].installed(reader_job_name(old_home)):
                SCHEDULERS[system].install(reader_job())
                SCHEDULERS[system].remove(reader_job_name(old_home))
            SCHEDULERS[system].remove(job_name(old_home))
            complain(f"Note: the home has moved from {old_home}. Its schedule in {system} now runs it at {home()}.")
        heartbeat.note_scheduled_home()
    except DaybreakError as error:
        complain(f"Warning: the schedule still looks for the home at {old_home}. {error}")


def _keep_reader(system: System | None) -> None:
    """Have that scheduler keep the reader running, and no other. With None, none does."""
    for other in _systems_with_job(reader_job_name()):
        if other is not system:
            SCHEDULERS[other].remove(reader_job_name())
    if not system:
        kept_reader.stop_keeping()
        return
    link = kept_reader.start_keeping()
    SCHEDULERS[system].install(reader_job())
    print(f"The reader starts within {TICK_MINUTES} minutes. Bookmark its link, and keep it to yourself: {link}")


def _systems_with_job(job: str) -> list[System]:
    """The schedulers of this machine in which the named job is installed."""
    found = []
    for system, scheduler in SCHEDULERS.items():
        with suppress(DaybreakError):  # This machine lacks that scheduler.
            if scheduler.installed(job):
                found.append(system)
    return found


def _usual_system() -> System:
    """The scheduler to use by default on this machine."""
    if native := {"win32": System.windows, "darwin": System.launchd}.get(sys.platform):
        return native
    return System.systemd if shutil.which("systemctl") and not shutil.which("crontab") else System.cron


def _raise_faults(plan: Plan) -> None:
    """Raise UsageError if [schedule] has wrong entries."""
    if plan.faults:
        raise UsageError(f"{settings_path()}: {' '.join(plan.faults)}")


def _print_next_runs(plan: Plan, settings: Settings) -> None:
    clock = wall_clock(datetime.now(settings.zone))
    for name, expression in plan.entries.items():
        upcoming = describe(next(slots_after([expression], clock)), clock)
        print(f"  {name:<10} {expression:<16} next {upcoming} ({settings.zone})")
