"""`daybreak schedule`: hands `[schedule]` to the machine's own scheduler."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from enum import StrEnum
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Protocol
from urllib.parse import urlsplit

import typer

from agents.runner.catalog import load_settings
from agents.runner.console import complain, new_app
from agents.runner.schedule import ledger
from agents.runner.schedule.plan import MORNING, Plan, read_plan
from agents.runner.slots import describe, slots_after, wall_clock
from daybreak import heartbeat, kept_reader
from daybreak.schedulers import cron, launchd, systemd, windows
from daybreak.schedulers.command import TICK_MINUTES, Job, job_name, reader_job, reader_job_name, tick_job
from daybreak.setup.home_files import set_setting
from memory import slots
from memory.errors import DaybreakError, UsageError
from memory.home import home
from tools.env import env, env_file, env_path, is_loopback
from tools.settings import Settings, settings_path

DEFAULT_MORNING = "0 8 * * *"
_KEEP_READER = "Keep the reader running too, so that your page has its buttons?"
_GUARDED_ON_MACOS = (
    "Documents",
    "Desktop",
    "Downloads",
    "Library/Mobile Documents",
    "Library/CloudStorage",
    "Library/Mail",
    "/Volumes",
)
_ENV_PREFIXES = (
    "LLM_",
    "OLLAMA_",
    "OPENAI_",
    "ANTHROPIC_",
    "VOYAGE_",
    "SEARXNG_",
    "TAVILY_",
    "REDDIT_",
    "NOTIFY_",
    "IMAP_",
    "CALDAV_",
    "TODOIST_",
    "DAYBREAK_CACHE",
    "LOCAL_ONLY",
    "CONTACT",
    "WEB_BACKENDS",
)
_LOCAL_NAME = re.compile(r"[^.]+|.*\.(?:local|lan|home|internal|home\.arpa|fritz\.box)")
_SERVER_SETTING = re.compile(r"(?:OLLAMA|OPENAI|ANTHROPIC|VOYAGE|SEARXNG|NOTIFY)_(?:BASE_URL|URLS?|HOST)")
_SERVER_SCHEMES = ("", "http", "https", "imap", "imaps", "caldav", "caldavs", "webcal")


class System(StrEnum):
    cron = "cron"
    systemd = "systemd"
    launchd = "launchd"
    windows = "windows"


class Scheduler(Protocol):
    def install(self, job: Job) -> None: ...
    def installed(self, job: str) -> str: ...
    def remove(self, job: str) -> None: ...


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
    in_use, settings = _in_use(job_name()), load_settings()
    system = system or next(iter(in_use), _usual_system())
    is_new = not settings.schedule
    if is_new:
        settings = settings.model_copy(update={"schedule": {MORNING: DEFAULT_MORNING}})
    plan = read_plan(settings)
    if plan.faults:
        raise UsageError(f"{settings_path()}: {' '.join(plan.faults)}")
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
    _print_entries(plan, settings)
    print(f"Change the times under [schedule] in {settings_path()}.")
    if reader is None:
        reader = bool(kept_reader.port()) or (
            not in_use and sys.stdin.isatty() and typer.confirm(_KEEP_READER, default=True)
        )
    _keep_reader(system if reader else None)
    if system is System.systemd:
        print("To have it run while you are logged out: loginctl enable-linger")
    if unseen := _only_in_this_shell():
        complain(f"Warning: scheduled runs will not see this shell's {', '.join(unseen)}. Set them in {env_path()}.")
    if sys.platform == "darwin" and (guarded := _in_guarded_folders(settings)):
        program = "/usr/sbin/cron" if system is System.cron else Path(sys.executable).resolve()
        complain(
            f"Warning: macOS keeps scheduled runs from reading {', '.join(map(str, guarded))}. Move them, or give "
            f"{program} Full Disk Access under System Settings > Privacy & Security."
        )
    if system is System.launchd and (hosts := _on_the_local_network(settings)):
        complain(
            f"Warning: from macOS 15, scheduled runs may be kept from reaching {', '.join(hosts)}, even though this "
            "terminal can. Allow Python under System Settings > Privacy & Security > Local Network, and look at "
            "`daybreak status` after the first run."
        )


@app.command()
def show(system: SystemOption = None) -> None:
    """Show the times, and what is installed."""
    system, settings = system or next(iter(_in_use(job_name())), _usual_system()), load_settings()
    plan = read_plan(settings)
    _print_entries(plan, settings)
    if installed := SCHEDULERS[system].installed(job_name()):
        print(f"Installed with {system}:\n{installed}{SCHEDULERS[system].installed(reader_job_name())}".rstrip())
    else:
        print(f"Nothing is installed with {system}. `daybreak schedule install` does that.")
    if plan.faults:
        raise UsageError(f"{settings_path()}: {' '.join(plan.faults)}")


@app.command()
def remove(system: SystemOption = None) -> None:
    """Take Daybreak out of the scheduler. Settings and files stay."""
    for one in [system] if system else _in_use(job_name()) or [_usual_system()]:
        if SCHEDULERS[one].installed(job_name()):
            SCHEDULERS[one].remove(job_name())
            _keep_reader(None)
            slots.unwatch(slots.watches())
            print(f"Removed from {one}.")
        else:
            print(f"Nothing is installed with {one}.")


def follow_move(old_home: Path) -> None:
    """Point what was installed for the home's old path at its new one. If that fails, the next command tries again."""
    try:
        for system in _in_use(job_name(old_home)):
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
    """Have that scheduler keep the reader running, and no other."""
    for other in _in_use(reader_job_name()):
        if other is not system:
            SCHEDULERS[other].remove(reader_job_name())
    if not system:
        kept_reader.stop_keeping()
        return
    link = kept_reader.keep()
    SCHEDULERS[system].install(reader_job())
    print(f"The reader starts within {TICK_MINUTES} minutes. Bookmark its link, and keep it to yourself: {link}")


def _in_use(job: str) -> list[System]:
    found = []
    for system, scheduler in SCHEDULERS.items():
        with suppress(DaybreakError):  # This machine lacks that scheduler.
            found += [system] if scheduler.installed(job) else []
    return found


def _usual_system() -> System:
    if own := {"win32": System.windows, "darwin": System.launchd}.get(sys.platform):
        return own
    return System.systemd if shutil.which("systemctl") and not shutil.which("crontab") else System.cron


def _in_guarded_folders(settings: Settings) -> list[Path]:
    """Of the program, the home, and whatever a setting names."""
    needed = [Path(__file__).parents[2], Path(sys.prefix), *map(settings.path, _texts(settings.model_dump()))]
    guarded = [(Path.home() / folder).resolve() for folder in _GUARDED_ON_MACOS]
    real = {path.resolve() for path in [*needed, home(), settings.output_dir] if os.path.exists(path)}  # noqa: PTH110
    found = {path for path in real if any(map(path.is_relative_to, guarded))}
    return sorted(path for path in found if found.isdisjoint(path.parents))


def _on_the_local_network(settings: Settings) -> list[str]:
    """The hosts, of those that a setting or .env names, whose address or name is one of a home network."""
    servers = [env(name) for name in {*env_file(), *os.environ} if _SERVER_SETTING.fullmatch(name)]
    addresses = [part if "://" in part else f"//{part}" for text in servers for part in re.split(r"[\s,]+", text)]
    addresses += [text for text in _texts(settings.model_dump()) if "://" in text]
    return sorted({host for address in addresses if not is_loopback(address) and (host := _local_host(address))})


def _local_host(address: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(address)
        host = parts.hostname or ""
        if re.fullmatch(r"[\d.]+|.*:.*", host):
            return host if ip_address(host).is_private and not ip_address(host).is_unspecified else ""
        # A bare word in a push service's address is a token or a topic.
        return host if _LOCAL_NAME.fullmatch(host) and ("." in host or parts.scheme in _SERVER_SCHEMES) else ""
    return ""


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)


def _print_entries(plan: Plan, settings: Settings) -> None:
    clock = wall_clock(datetime.now(settings.zone))
    for name, expression in plan.entries.items():
        upcoming = describe(next(slots_after([expression], clock)), clock)
        print(f"  {name:<10} {expression:<16} next {upcoming} ({settings.zone})")


def _only_in_this_shell() -> list[str]:
    saved = env_file()
    ours = (name for name in os.environ if name.startswith(_ENV_PREFIXES))
    return sorted(name for name in ours if os.environ[name] != saved.get(name, ""))
