"""Tasks and calendar as a tool. The model names a time, and code lists the entries."""

from datetime import date, datetime, time, timedelta
from typing import Literal

from agents.ask.holdings import day_text, event_text, task_text
from agents.ask.session import Session, ToolResult, joined_to_fit
from agents.briefing.agenda import free_stretches
from tools.days import ANY_TIME, HOURS, Span, When, span_of
from tools.evidence.passages import ANSWER_WORDS, word_count
from tools.personal.calendars.event import Event
from tools.personal.day import events_between, read_tasks
from tools.personal.tasks.task import Task
from tools.report.blocks import Block, Bullets, Heading
from tools.run import Run
from tools.settings import PersonalSources
from tools.text import plural

SOON = timedelta(days=6)
MOST_LISTED_ENTRIES = 40
MOST_DAYS_OF_FREE_TIME = 14
WAKING_HOURS = (8, 18)

Listing = tuple[str, dict[str, str]]
"""A heading, and each entry in full and in short."""


def get_agenda(
    session: Session, show: Literal["calendar", "tasks", "both", "free time"] = "both", when: When = ANY_TIME
) -> ToolResult:
    """a list of all that is on or due on some days, or their free time

    "when": the days, such as today, friday evening, next week or 3 may. Overdue tasks count as today's. "any time"
    gives the coming week's events and all open tasks.
    """
    span = None if when == ANY_TIME else span_of(when, session.run.today)
    listings = [] if show == "tasks" else [_calendar_listing(session, span, free=show == "free time")]
    listings += [_task_listing(session.run, span)] if show in ("tasks", "both") else []
    said: list[str] = []
    blocks: list[Block] = []
    for heading, entries in listings:
        lines, used = list(entries), word_count(" ".join([*said, heading]))
        named = lines if used + word_count(" ".join(lines)) <= ANSWER_WORDS else list(entries.values())
        said.append(f"{heading}: {joined_to_fit(named, '; ', used)}." if lines else f"{heading}.")
        more = [f"and {len(lines) - MOST_LISTED_ENTRIES:,} more"] if lines[MOST_LISTED_ENTRIES:] else []
        blocks += [Heading(heading), Bullets(lines[:MOST_LISTED_ENTRIES] + more)] if lines else []
    empty = " ".join(f"{heading}." for heading, entries in listings if not entries)
    return ToolResult(" ".join(said), blocks=blocks, brief=empty)


def _calendar_listing(session: Session, span: Span | None, *, free: bool) -> Listing:
    """The events of those days or, if `free`, their free time. Without a span, the coming events or today's time."""
    run, today = session.run, session.run.today
    days = span or Span(today, today if free else today + SOON)
    places = run.settings.of(PersonalSources).calendars
    files = [str(run.settings.path(place)) for place in places if "://" not in place]
    if not places or (session.offline and len(files) < len(places)):
        return "Calendars on the web are not fetched with --documents" if places else "No calendar is set up", {}
    events, is_whole = events_between(run, days.first, days.last)
    if not is_whole and (free or not events):
        return "Your calendar could not be read in full", {}
    if free:
        day_count = min((days.last - days.first).days + 1, MOST_DAYS_OF_FREE_TIME)
        dates = [days.first + timedelta(at) for at in range(day_count)]
        return "Your free time", {(line := _free_time_text(run, day, days.part, events)): line for day in dates}
    if days.part:
        start, end = (_hour_of_day(run, days.first, hour) for hour in HOURS[days.part])
        events = [event for event in events if event.start < end and (event.end > start or event.start >= start)]
    events = [event for event in events if span or event.end > run.now]
    entries = {}
    for event in events:
        day = f"{day_text(event.start.date(), today)}, " if days.first < days.last else ""
        short = [day[:3], "" if event.all_day else f"{event.start:%H:%M}", event.title]
        entries[day + event_text(event)] = " ".join(filter(None, short))
    return f"{plural(len(events), 'event') if events else 'Your calendar is empty'} {_span_text(days, today)}", entries


def _free_time_text(run: Run, day: date, part: str, events: list[Event]) -> str:
    opens, closes = HOURS[part] if part else WAKING_HOURS
    start, end = _hour_of_day(run, day, max(opens, WAKING_HOURS[0])), _hour_of_day(run, day, min(closes, 23))
    events = [event for event in events if event.touches(day)]
    busy = [event for event in events if event.busy and not event.all_day]
    whole = [f"{start:%H:%M}–{end:%H:%M}"]
    gaps = [f"{gap.start}–{gap.end}" for gap in free_stretches(busy, start, end)] if busy else whole
    all_day = "".join(f" (all day: {event.title})" for event in events if event.all_day)
    taken = ", ".join(f"{event.start:%H:%M} {event.title}" for event in busy if event.start < end and event.end > start)
    return f"{day_text(day, run.today)}, {', '.join(gaps) or 'none'}{f' (busy: {taken})' if taken else ''}{all_day}"


def _task_listing(run: Run, span: Span | None) -> Listing:
    lists, today = read_tasks(run), run.today
    tasks = [task for source in lists for task in source.tasks if not task.closed]
    tasks = [task for task in tasks if (_falls_in(task, span, today) if span else task.can_start(today))]
    # The latest to fall due are likelier to matter than those that have lain for years.
    tasks.sort(
        key=lambda task: (not task.due, (task.due or today) > today, abs((task.due or today) - today), task.rank)
    )
    if not tasks and any(source.problems for source in lists):
        return "Your tasks could not be read in full", {}
    late = sum((task.due or today) < today for task in tasks)
    count = plural(len(tasks), "open task") if tasks else "No open task"
    heading = f"{count} {_span_text(span, today)}" if span else count
    entries = {task_text(task, today): task.title for task in tasks}
    return heading + (f", {late:,} overdue" if late else "") if lists else "No task list is set up", entries


def _falls_in(task: Task, span: Span, today: date) -> bool:
    """Whether the task belongs to those days. What is overdue, or was planned for an earlier day, is today's."""
    days = [day for day in (task.due, task.scheduled, today if task.noted == today else None) if day]
    is_within = any(span.first <= max(day, today) <= span.last or span.first <= day <= span.last for day in days)
    return is_within and task.can_start(span.last)


def _hour_of_day(run: Run, day: date, hour: int) -> datetime:
    return datetime.combine(day, time(), run.now.tzinfo) + timedelta(hours=hour)


def _span_text(span: Span, today: date) -> str:
    if span.first < span.last:
        return f"from {day_text(span.first, today)} to {day_text(span.last, today)}"
    day = "today" if span.first == today else f"on {day_text(span.first, today)}"
    return f"{day}, in the {span.part}" if span.part else day
