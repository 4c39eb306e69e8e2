"""The user's events and tasks, as both the look and the agenda need them."""

from tools.personal.calendars.event import Event
from tools.personal.tasks.task import Task


def described(entry: Event | Task) -> str:
    details = (entry.location, *entry.people) if isinstance(entry, Event) else (entry.project,)
    return ", ".join(filter(None, (entry.title, *details)))
