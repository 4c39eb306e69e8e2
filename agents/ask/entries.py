"""The user's events and tasks, as both the look and the agenda need them."""

from dataclasses import replace
from datetime import date, datetime

from tools.personal.calendars.event import Event, merged
from tools.personal.day import read_calendars
from tools.personal.tasks.task import Task
from tools.run import Run


def events_between(run: Run, first: date, last: date, places: list[str] | None = None) -> tuple[list[Event], bool]:
    """Those that the user has not declined, and whether every calendar was read."""
    sources = read_calendars(replace(run, now=datetime.combine(first, run.now.timetz())), last, places)
    events = [event for event in merged(source.events for source in sources) if not event.declined]
    return events, all(source.is_current for source in sources)


def described(entry: Event | Task) -> str:
    details = (entry.location, *entry.people) if isinstance(entry, Event) else (entry.project,)
    return ", ".join(filter(None, (entry.title, *details)))
