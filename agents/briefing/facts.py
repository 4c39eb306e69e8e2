"""The state of the day, computed from the tasks and calendars that were read."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from agents.briefing.agenda import clock, free_stretches, listed_events
from agents.briefing.report import ListedEvent, ListedTask, Stretch, Upcoming
from tools.personal.calendars.event import merged
from tools.personal.day import CalendarSource
from tools.personal.tasks.files import TaskSource
from tools.personal.tasks.task import Task
from tools.settings import PersonalSources, Settings

_WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Facts:
    today: date
    open: int
    overdue: list[ListedTask]
    due_today: list[ListedTask]
    top: ListedTask | None
    events: list[ListedEvent]
    free: list[Stretch]
    coming_week: list[Upcoming]
    unreadable: list[str]
    has_tasks: bool  # some list could be read
    tasks_are_whole: bool  # and every task in every list
    has_calendar: bool
    calendar_is_whole: bool


def compute_facts(lists: list[TaskSource], calendars: list[CalendarSource], today: date, settings: Settings) -> Facts:
    # The most important first, and among equals the one due first.
    tasks = sorted(
        (task for source in lists for task in source.tasks if not task.closed),
        key=lambda task: (task.rank, task.due or date.max),
    )
    events = merged(calendar.events for calendar in calendars)
    todays = [event for event in events if event.touches(today)]
    own = settings.of(PersonalSources)
    hours = (datetime.combine(today, at, settings.zone) for at in (own.day_start, own.day_end))
    week = [Upcoming(day=t.due, title=t.title, start=None) for t in tasks if t.due and today < t.due <= today + _WEEK]
    week += [
        Upcoming(day=event.start.date(), title=event.title, start=clock(event))
        for event in events
        if today < event.start.date() <= today + _WEEK
    ]
    task_problems = [problem for source in lists for problem in source.problems]
    calendar_problems = [problem for calendar in calendars for problem in calendar.problems]
    return Facts(
        today=today,
        open=len(tasks),
        overdue=[_listed(task, today) for task in tasks if task.due and task.due < today],
        due_today=[_listed(task, today) for task in tasks if task.due == today],
        top=_listed(tasks[0], today) if tasks else None,
        events=listed_events(todays, today),
        free=free_stretches(todays, *hours) if not calendar_problems else [],
        coming_week=sorted(week, key=lambda item: item.day),
        unreadable=list(map(str, task_problems + calendar_problems)),
        has_tasks=any(source.tasks or (source.files_read and not source.problems) for source in lists),
        tasks_are_whole=not task_problems,
        has_calendar=bool(calendars),
        calendar_is_whole=not calendar_problems,
    )


def _listed(task: Task, today: date) -> ListedTask:
    late = max((today - task.due).days, 0) if task.due else 0
    return ListedTask(title=task.title, due=task.due, priority=task.priority, days_late=late)
