"""Tasks and calendar as a tool. The model names a time and a subject; code finds the entries and states them."""

from datetime import date, datetime, time, timedelta
from typing import Literal

from rapidfuzz import fuzz, process

from agents.ask.entries import described
from agents.ask.kinds import usual_terms
from agents.ask.look import look
from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.toolbox import agenda_wording as wording
from agents.ask.toolbox.days import ANY_TIME, HOURS, REACH, Span, When, span_of
from tools.evidence.terms import terms
from tools.personal.calendars.event import Event
from tools.personal.day import events_between, open_tasks
from tools.personal.tasks.task import Task
from tools.settings import PersonalSources

NEARLY = 85  # rapidfuzz's likeness, for a word with a typo
SOON = timedelta(days=6)


def get_agenda(
    session: Session,
    show: Literal["calendar", "tasks", "both", "free time"] = "both",
    words: str = "",
    when: When = ANY_TIME,
) -> ToolResult:
    """the user's calendar or to-do list: what is on, when, where or with whom

    "words": copy the words of the request that name a day or period, or "" if there are none. "when": those words in
    plain English, such as today, friday evening, next week or 3 may; without them, "any time".
    """
    run, today = session.run, session.run.today
    span = None if when == ANY_TIME else span_of(when, today)
    if show == "free time":
        return wording.free_time(run, span or Span(today, today), *_events(session, span or Span(today, today)))
    tasks = sorted(open_tasks(run) if show != "calendar" else [], key=lambda task: (task.due or date.max, task.rank))
    tasks = [task for task in tasks if not span or _falls_in(task, span, today)]
    events, is_whole = _events(session, span or Span(today - REACH, today + REACH)) if show != "tasks" else ([], True)
    timing = (f"{when} {words}" if len(words.split()) < 3 else when) if span else ""
    subject = set(terms(session.question)) - usual_terms(get_agenda.__name__) - set(terms(timing))
    is_one_day = span and span.first == span.last
    if not is_one_day and (named := _about({*map(described, events), *map(described, tasks)}, subject)):
        if _is_for_a_file(session, subject - set(terms(" ".join(named)))):
            return ToolResult(None)
        return wording.entries(
            [one for one in events if described(one) in named],
            [one for one in tasks if described(one) in named],
            today,
            is_timed=bool(span),
        )
    if subject and not span and show != "tasks":
        return ToolResult(None, brief="Not found in your tasks or calendar.")
    shown = span or Span(today, today + SOON)
    events = [event for event in events if span or (event.end > run.now and event.start.date() <= shown.last)]
    parts = [wording.calendar(run, shown, events, is_whole)] if show != "tasks" else []
    parts += (
        [wording.tasks(run, span, [task for task in tasks if span or task.can_start(today)])]
        if show != "calendar"
        else []
    )
    return wording.joined(parts)


def _is_for_a_file(session: Session, unmatched: set[str]) -> bool:
    """ "Which seat have I got to London?" names an event, and asks what only the ticket says."""
    return bool(unmatched) and any(unmatched.intersection(passage.terms) for passage in look(session).passages[:1])


def _events(session: Session, span: Span) -> tuple[list[Event], bool]:
    run = session.run
    places = run.settings.of(PersonalSources).calendars
    files = [str(run.settings.path(place)) for place in places if "://" not in place]
    if skips_web := session.offline and len(files) < len(places):
        run.hint("Calendars on the web are not fetched with --documents.")
        if not files:
            return [], False
    events, is_whole = events_between(run, span.first, span.last, files if skips_web else None)
    if span.part:
        start, end = (
            datetime.combine(span.first, time(), run.now.tzinfo) + timedelta(hours=at) for at in HOURS[span.part]
        )
        events = [event for event in events if event.start < end and (event.end > start or event.start >= start)]
    return events, is_whole and not skips_web


def _falls_in(task: Task, span: Span, today: date) -> bool:
    """What is overdue, or was planned for an earlier day, is still to do today."""
    days = [day for day in (task.due, task.scheduled) if day] + [today] * (task.noted == today)
    return task.can_start(span.last) and any(
        span.first <= max(day, today) <= span.last or span.first <= day <= span.last for day in days
    )


def _about(entries: set[str], subject: set[str]) -> set[str]:
    """Those with most of its words, and a third of them at least."""
    own = {text: set(terms(text)) for text in entries}
    known = sorted(set[str]().union(*own.values()))
    wanted = {
        (process.extractOne(term, known, scorer=fuzz.ratio, score_cutoff=NEARLY) or [term])[0] for term in subject
    }
    most = max((len(wanted & found) for found in own.values()), default=0)
    return {text for text, found in own.items() if 3 * most >= len(wanted) > 0 and len(wanted & found) == most}
