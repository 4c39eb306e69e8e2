"""`daybreak schedule`: hands `[schedule]` to the machine's own scheduler."""

import os
import shutil
import sys
from collections.abc import Mapping
from datetime import datetime
from enum import StrEnum
from typing import Annotated, Protocol

import typer

from agents.runner.catalog import load_settings
from agents.runner.console import complain, new_app
from agents.runner.schedule import ledger
from agents.runner.schedule.plan import MORNING, Plan, read_plan
from agents.runner.slots import describe, slots_after, wall_clock
from daybreak.schedulers import cron, launchd, systemd, windows
from daybreak.schedulers.command import TICK_MINUTES
from daybreak.setup.home_files import set_setting
from memory import slots
from memory.errors import UsageError
from tools.env import env_file, env_path
from tools.settings import Settings, settings_path

DEFAULT_MORNING = "0 8 * * *"
_ENV_PREFIXES = ("LLM_", "OLLAMA_", "OPENAI_", "ANTHROPIC_", "VOYAGE_", "SEARXNG_", "TAVILY_", "REDDIT_", "NOTIFY_")


class System(StrEnum):
    cron = "cron"
    systemd = "systemd"
    launchd = "launchd"
    windows = "windows"


class Scheduler(Protocol):
    def install(self, schedule: Mapping[str, str]) -> None: ...
    def installed(self) -> str: ...
    def remove(self) -> None: ...


SCHEDULERS: dict[System, Scheduler] = {
    System.cron: cron,
    System.systemd: systemd,
    System.launchd: launchd,
    System.windows: windows,
}
SystemOption = Annotated[
    System | None, typer.Option(help="The scheduler. Default: cron where there is one, else the system's own.")
]

app = new_app(
    add_completion=False,
    no_args_is_help=True,
    help="Run the [schedule] of daybreak.toml through this machine's scheduler.\n\n\b\nExamples:\n"
    "  daybreak schedule install\n  daybreak schedule install --system systemd\n  daybreak schedule show",
)


@app.command()
def install(system: SystemOption = None) -> None:
    """Install or update the schedule. Lines that are not Daybreak's stay as they are."""
    system, settings = system or _usual_system(), load_settings()
    is_new = not settings.schedule
    if is_new:
        settings = settings.model_copy(update={"schedule": {MORNING: DEFAULT_MORNING}})
    plan = read_plan(settings)
    if plan.faults:
        raise UsageError(f"{settings_path()}: {' '.join(plan.faults)}")
    SCHEDULERS[system].install(plan.entries)
    if is_new:
        set_setting("schedule", MORNING, DEFAULT_MORNING)
    ledger.watch(plan, datetime.now(settings.zone))
    print(f"Installed with {system}. Every {TICK_MINUTES} minutes, catch-up runs whatever was missed.")
    _print_entries(plan, settings)
    print(f"Change the times under [schedule] in {settings_path()}.")
    if system is System.systemd:
        print("To have it run while you are logged out: loginctl enable-linger")
    if unseen := _only_in_this_shell():
        complain(f"Warning: scheduled runs will not see this shell's {', '.join(unseen)}. Set them in {env_path()}.")


@app.command()
def show(system: SystemOption = None) -> None:
    """Show the times, and what is installed."""
    system, settings = system or _usual_system(), load_settings()
    plan = read_plan(settings)
    _print_entries(plan, settings)
    if installed := SCHEDULERS[system].installed():
        print(f"Installed with {system}:\n{installed.rstrip()}")
    else:
        print(f"Nothing is installed with {system}. `daybreak schedule install` does that.")
    if plan.faults:
        raise UsageError(f"{settings_path()}: {' '.join(plan.faults)}")


@app.command()
def remove(system: SystemOption = None) -> None:
    """Take Daybreak out of the scheduler. Settings and files stay."""
    system = system or _usual_system()
    if not SCHEDULERS[system].installed():
        print(f"Nothing is installed with {system}. --system names another scheduler.")
        return
    SCHEDULERS[system].remove()
    slots.unwatch(slots.watches())
    print(f"Removed from {system}.")


def _usual_system() -> System:
    if sys.platform == "win32":
        return System.windows
    return System.systemd if shutil.which("systemctl") and not shutil.which("crontab") else System.cron


def _print_entries(plan: Plan, settings: Settings) -> None:
    clock = wall_clock(datetime.now(settings.zone))
    for name, expression in plan.entries.items():
        upcoming = describe(next(slots_after([expression], clock)), clock)
        print(f"  {name:<10} {expression:<16} next {upcoming} ({settings.zone})")


def _only_in_this_shell() -> list[str]:
    saved = env_file()
    ours = (name for name in os.environ if name.startswith(_ENV_PREFIXES) or name == "LOCAL_ONLY")
    return sorted(name for name in ours if os.environ[name] != saved.get(name, ""))
