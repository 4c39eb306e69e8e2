"""Tasks and calendar as a tool."""

import re
from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any, Literal

from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.toolbox import lookup
from agents.briefing.agenda import clock
from tools.evidence.terms import terms
from tools.personal.calendars.event import Event, merged
from tools.personal.day import open_tasks, read_calendars
from tools.personal.tasks.task import Task
from tools.report.blocks import Block, Bullets, Heading
from tools.report.wording import lateness, long_date, quoted
from tools.settings import PersonalSources
from tools.text import plural, words

MOST_LISTED = 15
MOST_NAMED = 3
DAYS_SEARCHED = 90
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TASKS = re.compile(
    r"(?i)\b(?:tasks?|to-? ?dos?|overdue|due|deadlines?|priorit\w+|urgent|get done|work on|on my plate)\b"
)
_EVENTS = re.compile(r"(?i)\b(?:calendar|meetings?|appointments?|events?|schedule[d]?|agenda|busy|free|diary)\b")
_SOON = re.compile(r"(?i)\b(?:today|tonight|tomorrow|overdue|this (?:morning|afternoon|evening|week)|my day)\b")
_OWN = re.compile(r"(?i)\b(?:(?<!War )I|my|we|our|any|anything|list|show|open)\b")
_WHEN = re.compile(r"(?i)(?:when|what time|which day|what day)\b")
_PLAN_WORDS = re.compile(r"(?i)\b(?:time|day|first|next|last|starts?|ends?|begins?|need|got)\b")
_TO_DO = re.compile(
    r"(?i)\b(?:I (?:need|have|got) to do|should I do|(?:do I have|have I got|am I doing) (?:on )?to|my day)"
)


def get_agenda(
    session: Session, part: Literal["tasks", "calendar", "both"] = "both", days_ahead: int = 0, title: str = ""
) -> ToolResult:
    """List the user's tasks, deadlines, meetings and calendar for today or some days ahead, or find one by title."""
    if terms(title):
        return _by_title(session, set(terms(title)))
    day = session.run.today + timedelta(min(max(days_ahead, 0), 366))
    when = "today" if day == session.run.today else f"on {day:%A} {day.day} {day:%B}"
    parts = [_tasks(session, day, when)] if part != "calendar" else []
    parts += [_calendar(session, day, when)] if part != "tasks" else []
    return ToolResult(
        " ".join(one.answer or "" for one in parts),
        blocks=[block for one in parts for block in one.blocks],
        numbers=[number for one in parts for number in one.numbers],
        brief=" ".join(one.brief or one.answer or "" for one in parts),
    )


def _by_title(session: Session, wanted: set[str]) -> ToolResult:
    today = session.run.today
    events = _events(session, today, today + timedelta(DAYS_SEARCHED))[0]
    found = [
        f"{quoted(event.title)} is on {long_date(event.start.date())}, {clock(event)}."
        for event in events
        if wanted <= set(terms(event.title))
    ][:1]
    found += [
        f"{quoted(task.title)} " + (f"is due on {long_date(task.due)}." if task.due else "has no due date.")
        for task in open_tasks(session.run)
        if wanted <= set(terms(task.title))
    ][:MOST_NAMED]
    return ToolResult(" ".join(found)) if found else ToolResult(None, brief="Not found in your tasks or calendar.")


def _tasks(session: Session, day: date, when: str) -> ToolResult:
    today, settings = session.run.today, session.run.settings
    if not settings.of(PersonalSources).tasks and not settings.path("tasks.json").exists():
        return ToolResult("No task list is set up.")
    tasks = sorted(open_tasks(session.run), key=lambda task: (task.due or date.max, task.rank))
    if not tasks:
        return ToolResult("No open tasks were found.", numbers=["0"])
    overdue = [task for task in tasks if task.due and task.due < today]
    due = [task for task in tasks if task.due == day]
    others = [task for task in tasks if not task.due or (task.due >= today and task.due != day)]
    groups = {"Overdue": overdue, f"Due {when}": due, "Also open": others}
    blocks = [
        block for title, group in groups.items() for block in _list(title, [_task_line(task, today) for task in group])
    ]
    brief = f"You have {plural(len(tasks), 'open task')}: {len(overdue):,} overdue and {len(due):,} due {when}."
    named = [f"{title}: {_some([quoted(task.title) for task in group])}." for title, group in groups.items() if group]
    answer = " ".join([brief, *named[: 2 if overdue and due else 1]])
    return ToolResult(answer, blocks=blocks, numbers=[str(len(tasks))], brief=brief)


def _task_line(task: Task, today: date) -> str:
    notes = [f"priority {task.priority}"] if task.priority else []
    if task.due and task.due != today:
        notes.insert(0, lateness((today - task.due).days) if task.due < today else f"due {task.due}")
    return f"{task.title} ({', '.join(notes)})" if notes else task.title


def _calendar(session: Session, day: date, when: str) -> ToolResult:
    if not session.run.settings.of(PersonalSources).calendars:
        return ToolResult("No calendar is set up.")
    events, complete = _events(session, day, day)
    if not events:
        return ToolResult(f"Your calendar is empty {when}." if complete else "Your calendar could not be read in full.")
    lines = [f"{clock(event)} {event.title}" + (f" ({event.location})" if event.location else "") for event in events]
    brief = f"Your calendar has {plural(len(events), 'event')} {when}"
    named = _some([f"{clock(event)} {quoted(event.title)}" for event in events])
    return ToolResult(
        f"{brief}: {named}.", blocks=_list("Calendar", lines), numbers=[str(len(events))], brief=f"{brief}."
    )


def _events(session: Session, first: date, last: date) -> tuple[list[Event], bool]:
    """The events of those days, and whether every calendar was read."""
    run = replace(session.run, now=datetime.combine(first, session.run.now.timetz()))
    places = run.settings.of(PersonalSources).calendars
    files = [str(run.settings.path(place)) for place in places if "://" not in place]
    skips_web = session.offline and len(files) < len(places)
    if skips_web:
        run.hint("Calendars on the web are not fetched with --documents.")
    sources = [] if skips_web and not files else read_calendars(run, last, files if skips_web else None)
    return merged(source.events for source in sources), not skips_web and all(one.is_current for one in sources)


def _some(items: list[str]) -> str:
    return ", ".join(items[:MOST_NAMED]) + (f" and {len(items) - MOST_NAMED:,} more" if items[MOST_NAMED:] else "")


def _list(title: str, lines: list[str]) -> list[Block]:
    more = [f"and {len(lines) - MOST_LISTED:,} more"] if lines[MOST_LISTED:] else []
    return [Heading(title), Bullets(lines[:MOST_LISTED] + more)] if lines else []


def applies(session: Session) -> bool:
    task = session.task
    if _WHEN.match(task) and _title_asked_for(task):
        return bool(_OWN.search(task) or _TASKS.search(task)) and not lookup.is_spelt_out(session)
    is_own = _OWN.search(task) or _SOON.search(task) or not terms(_EVENTS.sub("", _TASKS.sub("", task)))
    is_plan = _SOON.search(task) and re.search(r"(?i)\b(?:I|my|plan\w*|what.?s on|happening)\b", task)
    return bool(((_TASKS.search(task) or _EVENTS.search(task)) and is_own) or _TO_DO.search(task) or is_plan)


def narrow(session: Session) -> dict[str, Any]:
    task = session.task.lower()
    tasks, events = bool(_TASKS.search(task)), bool(_EVENTS.search(task))
    part = "both" if tasks == events or "agenda" in task else "tasks" if tasks else "calendar"
    named = [(at - session.run.today.weekday()) % 7 for at, weekday in enumerate(WEEKDAYS) if weekday in task]
    ahead = ("tomorrow" in task) + ("after tomorrow" in task) or next(iter(named), 0)
    return {"part": part, "days_ahead": ahead, "title": _title_asked_for(task)}


def _title_asked_for(task: str) -> str:
    """ "When is my dentist appointment?" asks for one entry, "When is my first meeting?" for the day."""
    if not _WHEN.match(task):
        return ""
    rest = _PLAN_WORDS.sub("", _SOON.sub("", _EVENTS.sub("", _TASKS.sub("", task))))
    return " ".join(word for word in words(rest) if terms(word) and word not in WEEKDAYS)
