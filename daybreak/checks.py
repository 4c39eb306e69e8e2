"""Checks of the user's sources, for `start` and `doctor`. Each reads one source and says what it holds."""

from collections.abc import Callable
from datetime import datetime, timedelta

from agents.briefing.weather import todays_weather
from agents.digest.declaration import DigestSettings
from agents.digest.feeds import locate, read_feeds
from memory.errors import DaybreakError
from memory.home import home
from tools.model.client import Model
from tools.personal.day import events_between, open_tasks
from tools.personal.documents.access import AllowedFiles
from tools.personal.documents.reading import SUFFIXES
from tools.personal.mail.accounts import read_mailbox
from tools.run import Run
from tools.settings import PersonalSources, Settings
from tools.text import plural

# Returns what it found, or None if there is nothing to check. A fault is raised, or left in the run's warnings.
Check = Callable[[Run], str | None]


def run_check(check: Check, run: Run) -> str | None:
    """What the check found, or None if it met a fault, which is then among the run's warnings."""
    try:
        found = check(run)
    except DaybreakError as error:
        run.warn(str(error))
        return None
    return None if run.warnings else found


def plain_run(settings: Settings) -> Run:
    """A run without a model and a log row, for a command that is no agent."""
    return Run("", 0, settings, datetime.now(settings.zone), Model("", settings, private=True, off=True))


def describe_tasks(run: Run) -> str:
    return plural(len(open_tasks(run)), "open task")


def describe_calendars(run: Run) -> str | None:
    if not run.settings.of(PersonalSources).calendars:
        return None
    return f"{plural(len(events_between(run, run.today, run.today + timedelta(6))[0]), 'event')} in the coming week"


def describe_feeds(run: Run) -> str | None:
    feeds = [locate(feed, home()) for feed in run.settings.of(DigestSettings).feeds]
    return plural(len(read_feeds(run, feeds)), "item") if feeds else None


def describe_mail(run: Run) -> str:
    return f"{plural(len(read_mailbox(run, fresh_for=timedelta(minutes=1)).messages), 'message')} of the last 30 days"


def describe_folders(run: Run, folders: list[str]) -> str:
    return plural(len(AllowedFiles(list(map(run.settings.path, folders))).files(SUFFIXES)), "file") + " to read"


def describe_weather(run: Run) -> str | None:
    return f"{weather.place}: {weather.outlook}" if (weather := todays_weather(run)) else None
