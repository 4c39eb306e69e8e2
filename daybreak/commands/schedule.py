"""`daybreak schedule` hands `[schedule]` to the machine's scheduler, and `daybreak status` shows how that goes."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import typer

from agents.runner import catalog, libraries
from agents.runner.console import complain, new_app, print_json
from agents.runner.schedule import ledger
from agents.runner.schedule.incidents import overview, sentences, standing_faults
from agents.runner.schedule.ledger import MORNING, Plan, describe, read_plan, slots_after, wall_clock
from daybreak import heartbeat, kept_reader
from daybreak.schedulers import SCHEDULERS, TICK_MINUTES, System, job_name, reader_job, reader_job_name, tick_job
from memory import incidents, slots
from memory.errors import DaybreakError, UsageError
from memory.home import home
from tools.env import env, env_file, env_path, is_loopback
from tools.report.blocks import Block, Bullets, Heading, Paragraph, Table
from tools.report.text import render
from tools.settings import Settings, settings_path

DEFAULT_MORNING = "0 8 * * *"
_KEEP_READER_QUESTION = "Keep the reader running too, so that your page has its buttons?"
_GUARDED_ON_MACOS = ["Documents", "Desktop", "Downloads", "/Volumes"]
_GUARDED_ON_MACOS += ["Library/Mobile Documents", "Library/CloudStorage", "Library/Mail"]
_OUR_VARIABLE = re.compile(
    "(?:LLM|OLLAMA|OPENAI|ANTHROPIC|VOYAGE|SEARXNG|TAVILY|REDDIT|NOTIFY|IMAP|CALDAV|TODOIST)_"
    "|DAYBREAK_CACHE|LOCAL_ONLY|CONTACT|WEB_BACKENDS"
)
_LOCAL_NAME = re.compile(r"[^.]+|.*\.(?:local|lan|home|internal|home\.arpa|fritz\.box)")
_SERVER_SETTING = re.compile(r"(?:OLLAMA|OPENAI|ANTHROPIC|VOYAGE|SEARXNG|NOTIFY)_(?:BASE_URL|URLS?|HOST)")
_SERVER_SCHEMES = ("", "http", "https", "imap", "imaps", "caldav", "caldavs", "webcal")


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
    in_use, settings = _systems_with_job(job_name()), catalog.load_settings()
    system = system or next(iter(in_use), _usual_system())
    is_new = not settings.schedule
    if is_new:
        settings = settings.model_copy(update={"schedule": {MORNING: DEFAULT_MORNING}})
    plan = read_plan(settings)
    _raise_faults(plan)
    SCHEDULERS[system].install(tick_job(plan.entries))
    heartbeat.note_scheduled_home()
    for other in in_use:
        if other != system:
            SCHEDULERS[other].remove(job_name())
            print(f"Removed from {other}.")
    if is_new:
        from daybreak.setup.home_files import set_setting  # `status` needs no writer of TOML.

        set_setting("schedule", MORNING, DEFAULT_MORNING)
    ledger.watch(plan, datetime.now(settings.zone))
    print(f"Installed with {system}. Every {TICK_MINUTES} minutes, catch-up runs whatever was missed.")
    _print_next_runs(plan, settings)
    print(f"Change the times under [schedule] in {settings_path()}.")
    if reader is None:
        may_ask = not in_use and sys.stdin.isatty()
        reader = bool(kept_reader.port()) or (may_ask and typer.confirm(_KEEP_READER_QUESTION, default=True))
    _keep_reader(system if reader else None)
    _warn_of_obstacles(system, settings)


def _warn_of_obstacles(system: System, settings: Settings) -> None:
    if system == "systemd":
        print("To have it run while you are logged out: loginctl enable-linger")
    saved, ours = env_file(), filter(_OUR_VARIABLE.match, os.environ)
    if unseen := sorted(name for name in ours if os.environ[name] != saved.get(name, "")):
        complain(f"Warning: scheduled runs will not see this shell's {', '.join(unseen)}. Set them in {env_path()}.")
    if sys.platform == "darwin" and (guarded := _paths_that_macos_guards(settings)):
        program = "/usr/sbin/cron" if system == "cron" else Path(sys.executable).resolve()
        complain(
            f"Warning: macOS keeps scheduled runs from reading {', '.join(map(str, guarded))}. Move them, or give "
            f"{program} Full Disk Access under System Settings > Privacy & Security."
        )
    if system == "launchd" and (hosts := _hosts_on_the_local_network(settings)):
        complain(
            f"Warning: from macOS 15, scheduled runs may be kept from reaching {', '.join(hosts)}, even though this "
            "terminal can. Allow Python under System Settings > Privacy & Security > Local Network, and look at "
            "`daybreak status` after the first run."
        )


@app.command()
def show(system: SystemOption = None) -> None:
    """Show the times, and what is installed."""
    system, settings = system or next(iter(_systems_with_job(job_name())), _usual_system()), catalog.load_settings()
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
            SCHEDULERS[system].install(tick_job(read_plan(catalog.load_settings()).entries))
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
        if other != system:
            SCHEDULERS[other].remove(reader_job_name())
    if not system:
        kept_reader.stop_keeping()
        return
    link = kept_reader.start_keeping()
    SCHEDULERS[system].install(reader_job())
    print(f"The reader starts within {TICK_MINUTES} minutes. Bookmark its link, and keep it to yourself: {link}")


def _systems_with_job(job: str) -> list[System]:
    found = []
    for system, scheduler in SCHEDULERS.items():
        with suppress(DaybreakError):  # This machine lacks that scheduler.
            if scheduler.installed(job):
                found.append(system)
    return found


def _usual_system() -> System:
    native: dict[str, System] = {"win32": "windows", "darwin": "launchd"}
    return native.get(sys.platform, "systemd" if shutil.which("systemctl") and not shutil.which("crontab") else "cron")


def _raise_faults(plan: Plan) -> None:
    if plan.faults:
        raise UsageError(f"{settings_path()}: {' '.join(plan.faults)}")


def _print_next_runs(plan: Plan, settings: Settings) -> None:
    clock = wall_clock(datetime.now(settings.zone))
    for name, expression in plan.entries.items():
        upcoming = describe(next(slots_after([expression], clock)), clock)
        print(f"  {name:<10} {expression:<16} next {upcoming} ({settings.zone})")


def _paths_that_macos_guards(settings: Settings) -> list[Path]:
    needed = [Path(__file__).parents[2], Path(sys.prefix), *map(settings.path, _strings_in(settings.model_dump()))]
    guarded = [(Path.home() / folder).resolve() for folder in _GUARDED_ON_MACOS]
    real = {path.resolve() for path in [*needed, home(), settings.output_dir] if os.path.exists(path)}  # noqa: PTH110
    found = {path for path in real if any(map(path.is_relative_to, guarded))}
    return sorted(path for path in found if found.isdisjoint(path.parents))


def _hosts_on_the_local_network(settings: Settings) -> list[str]:
    servers = [env(name) for name in {*env_file(), *os.environ} if _SERVER_SETTING.fullmatch(name)]
    addresses = [part if "://" in part else f"//{part}" for text in servers for part in re.split(r"[\s,]+", text)]
    addresses += [text for text in _strings_in(settings.model_dump()) if "://" in text]
    return sorted(
        {host for address in addresses if not is_loopback(address) and (host := _host_if_on_home_network(address))}
    )


def _host_if_on_home_network(address: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(address)
        host = parts.hostname or ""
        if re.fullmatch(r"[\d.]+|.*:.*", host):
            return host if ip_address(host).is_private and not ip_address(host).is_unspecified else ""
        # A bare word in a push service's address is a token or a topic.
        return host if _LOCAL_NAME.fullmatch(host) and ("." in host or parts.scheme in _SERVER_SCHEMES) else ""
    return ""


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(inner)


def status(as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False) -> None:
    """Show each agent's last and next run, what failed, and whether the scheduler is ticking.

    \b
    Example:
      daybreak status
    """
    settings = catalog.load_settings()
    now = datetime.now(settings.zone)
    rows = overview(settings, now)
    current = [f"{row.agent}: {row.problem}" for row in rows if row.problem] + standing_faults(settings)
    if (outdated := libraries.advice("catch-up")) and libraries.OUTDATED not in " ".join(current):
        current.append(outdated)
    # The last run's own incident is said above.
    shown = {run.id for run in incidents.last_runs().values() if run.agent in {row.agent for row in rows}}
    others = [found for found in incidents.untold() if found.run not in shown or found.kind == "undelivered"]
    earlier = sentences(others, now)
    scheduler = _describe_scheduler(settings, now)
    if as_json:
        print_json({"agents": [asdict(row) for row in rows], "problems": current + earlier, "scheduler": scheduler})
        return
    table = Table(["AGENT", "LAST RUN", "RESULT", "NEXT RUN"], [[r.agent, r.last, r.result, r.next] for r in rows])
    blocks: list[Block] = [table if rows else Paragraph("No daily agent has run yet. Try `daybreak morning`.")]
    for heading, lines in [("What went wrong", current), ("Since the last briefing", earlier)]:
        blocks += [Heading(heading), Bullets(lines)] if lines else []
    print(render([*blocks, Paragraph(scheduler)]), end="")


def _describe_scheduler(settings: Settings, now: datetime) -> str:
    beat = heartbeat.last_beat()
    if beat is None or not settings.schedule:
        return "No catch-up has run on a schedule yet. `daybreak schedule install` sets that up."
    said = f"Times are in {settings.zone}. Catch-up last looked "
    said += describe(wall_clock(beat.astimezone(settings.zone)), wall_clock(now))
    if now - beat > 3 * timedelta(minutes=TICK_MINUTES):
        advice = "Unless the machine just woke, the scheduler is not running it: see `daybreak schedule show`."
        return f"{said}, and should every {TICK_MINUTES} minutes. {advice}"
    return f"{said}."
