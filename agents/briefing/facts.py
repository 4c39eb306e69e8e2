"""The state of the day, computed from the tasks and calendars that were read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from agents.briefing.agenda import (
    Gap,
    after_notices,
    as_stretch,
    clashes,
    clock,
    free_stretches,
    gaps,
    next_five_minutes,
    with_repeat_intervals,
)
from agents.briefing.parts import LeftOut, Notice, Stretch, Upcoming
from agents.briefing.todays_tasks import TodaysTasks
from memory.secrets import redact
from tools.days import WEEK
from tools.personal.calendars.event import Event, merged
from tools.personal.day import CalendarSource
from tools.personal.tasks.files import TaskSource
from tools.settings import PersonalSources, Settings
from tools.text import printable


@dataclass(frozen=True)
class Facts:
    today: date
    tasks: TodaysTasks
    events: list[Event]  # today's, without the declined
    notices: Sequence[Notice]
    actual_events: list[Event]  # today's, after the moves and cancellations in the notices
    tomorrow: list[Event]  # likewise
    declined: list[Event]
    later_events: list[Event]
    free: list[Stretch]
    remaining_from: datetime  # the start of what is still to come of the day
    is_over: bool  # the working day
    gaps: list[Gap]  # of the working day from then on, however short; none unless it `knows_free_time`
    knows_free_time: bool  # every calendar was read, and no event of today is moved to an unknown time
    coming_week: list[Upcoming]
    left_out: list[LeftOut]
    unreadable: list[str]
    has_tasks: bool  # some list could be read
    tasks_are_whole: bool  # and every task in every list
    has_calendar: bool
    calendar_is_whole: bool

    @property
    def meetings_ahead(self) -> list[Event]:
        """The user's own timed events that are still to come today, without the daily ones."""
        ahead = [event for event in self.actual_events if event.start >= self.remaining_from]
        return [event for event in ahead if not (event.all_day or event.is_daily or event.calendar)]

    @property
    def free_minutes(self) -> int:
        return sum(as_stretch(gap).minutes for gap in self.gaps)


def compute_facts(
    lists: list[TaskSource],
    calendars: list[CalendarSource],
    today: date,
    settings: Settings,
    now: datetime | None = None,
    notices: Sequence[Notice] = (),
) -> Facts:
    """Today's tasks, events, free time and coming week, from what was read. Without `now`, all the day is ahead."""
    tasks = TodaysTasks((task for source in lists for task in source.tasks), today)
    everything = merged(calendar.events for calendar in calendars)
    events = with_repeat_intervals([event for event in everything if not event.declined])
    todays = [event for event in events if event.touches(today)]
    later = [event for event in events if event.start.date() > today]
    hours = settings.of(PersonalSources)
    start, end = (datetime.combine(today, at, settings.zone) for at in (hours.day_start, hours.day_end))
    begins = next_five_minutes(now) if now else datetime.combine(today, time.min, settings.zone)
    task_problems = [problem for source in lists for problem in source.problems]
    calendar_problems = [problem for calendar in calendars for problem in calendar.problems]
    left_out = sum((source.left_out for source in lists), Counter[str]())
    actual = after_notices(todays, notices)
    moves = [notice for notice in notices if notice.day == today and notice.change == "moved"]
    knows_free_time = not calendar_problems and all(move.new_start for move in moves)
    tomorrow = after_notices([event for event in later if event.start.date() == today + timedelta(1)], notices)
    return Facts(
        today=today,
        tasks=tasks,
        events=todays,
        notices=notices,
        actual_events=actual,
        tomorrow=tomorrow,
        knows_free_time=knows_free_time,
        declined=[event for event in everything if event.declined and event.touches(today)],
        later_events=later,
        free=free_stretches(actual, start, end) if knows_free_time else [],
        remaining_from=begins,
        is_over=begins >= end,
        gaps=gaps(actual, max(start, begins), end) if knows_free_time else [],
        coming_week=_coming_week(tasks, later, clashes(tomorrow), today),
        left_out=[LeftOut(folder=printable(name), tasks=count) for name, count in left_out.most_common()],
        unreadable=[redact(str(problem)) for problem in task_problems + calendar_problems],
        has_tasks=any(
            source.tasks or ((source.files_read or source.left_out) and not source.problems) for source in lists
        ),
        tasks_are_whole=not task_problems,
        has_calendar=bool(calendars),
        calendar_is_whole=not calendar_problems,
    )


def _coming_week(
    tasks: TodaysTasks, events: list[Event], clashing: dict[Event, list[str]], today: date
) -> list[Upcoming]:
    """The next seven days' events and due tasks by day, and within a day the unusual ones first."""
    due = (task for task in tasks.startable if task.due and today < task.due <= today + WEEK)
    week = [Upcoming(day=task.due, title=task.title, start=None, key=task.done_key) for task in due]
    week += [
        Upcoming(
            day=event.start.date(),
            title=event.title,
            start=clock(event),
            routine=event.is_weekly and not (event.moved or clashing.get(event)),
            remark="clashes" if clashing.get(event) else "not answered yet" if event.unanswered else "",
        )
        for event in events
        if event.start.date() <= today + WEEK
    ]
    return sorted(week, key=lambda item: (item.day, item.routine, item.start is None))
