"""Events and tasks in words."""

from datetime import date

from agents.briefing.agenda import clock
from tools.personal.calendars.event import Event
from tools.personal.tasks.task import Task
from tools.report.wording import lateness
from tools.text import shorten

MOST_PEOPLE = 8


def event_text(event: Event) -> str:
    """The event's hours, title, place and people."""
    hours = clock(event) + ("" if event.all_day or event.end == event.start else f"–{event.end:%H:%M}")
    last_day = event.last_day
    until = f", until {day_text(last_day, event.start.date())}" if last_day > event.start.date() else ""
    people = [name for name in event.people if name not in event.absent]
    more = f" and {len(people) - MOST_PEOPLE:,} more" if people[MOST_PEOPLE:] else ""
    company = f", with {', '.join(people[:MOST_PEOPLE])}{more}" if people else ""
    place = f" ({shorten(event.location, 80)})" if event.location else ""
    return f"{hours} {event.title}{until}{place}{company}"


def task_text(task: Task, today: date) -> str:
    """The task's title, with its due day, list and priority in brackets."""
    notes = [task.project, f"priority {task.priority}" if task.priority else ""]
    if task.due:
        late = f", {lateness((today - task.due).days)}" if task.due < today else ""
        notes.insert(0, f"due {day_text(task.due, today)}{late}")
    return f"{task.title} ({', '.join(filter(None, notes))})" if any(notes) else task.title


def day_text(day: date, today: date) -> str:
    """The date as its weekday, day and month, with the year if that is not this one."""
    return f"{day:%A} {day.day} {day:%B}" + (f" {day.year}" if day.year != today.year else "")
