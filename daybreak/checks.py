"""Reads each of the user's sources, and says what it holds. A fault is raised, or left in the run's warnings."""

from datetime import datetime, timedelta

from agents.briefing.weather import todays_weather
from agents.digest.declaration import DigestSettings
from agents.digest.feeds import locate, read_feeds
from memory.home import home
from tools.model.client import Model
from tools.personal.day import events_between, open_tasks
from tools.personal.documents.access import AllowedFiles
from tools.personal.documents.reading import SUFFIXES
from tools.personal.mail.accounts import read_mailbox
from tools.run import Run
from tools.settings import PersonalSources, Settings
from tools.text import plural


def plain_run(settings: Settings) -> Run:
    """A run without a model and a log row, for a command that is no agent."""
    return Run("", 0, settings, datetime.now(settings.zone), Model("", settings, private=True, off=True))


def tasks_found(run: Run) -> str:
    return plural(len(open_tasks(run)), "open task")


def events_found(run: Run) -> str | None:
    if not run.settings.of(PersonalSources).calendars:
        return None
    return f"{plural(len(events_between(run, run.today, run.today + timedelta(6))[0]), 'event')} in the coming week"


def items_found(run: Run) -> str | None:
    feeds = [locate(feed, home()) for feed in run.settings.of(DigestSettings).feeds]
    return plural(len(read_feeds(run, feeds)), "item") if feeds else None


def messages_found(run: Run) -> str:
    return f"{plural(len(read_mailbox(run, fresh_for=timedelta(minutes=1)).messages), 'message')} of the last 30 days"


def files_found(run: Run, folders: list[str]) -> str:
    return plural(len(AllowedFiles(list(map(run.settings.path, folders))).files(SUFFIXES)), "file") + " to read"


def weather_found(run: Run) -> str | None:
    return f"{weather.place}: {weather.outlook}" if (weather := todays_weather(run)) else None
