"""Events and tasks as the assistant states them: in an answer as much as fits, and all of them below it."""

from datetime import date, datetime, time, timedelta
from itertools import groupby

from agents.ask.result import ToolResult, fitting
from agents.ask.toolbox.days import HOURS, Span
from agents.briefing.agenda import clock, free_stretches
from tools.evidence.passages import ANSWER_WORDS, word_count
from tools.personal.calendars.event import Event
from tools.personal.tasks.task import Task
from tools.report.blocks import Block, Bullets, Heading
from tools.report.wording import lateness, quoted
from tools.run import Run
from tools.settings import PersonalSources
from tools.text import plural, shorten

MOST_LISTED = 40
MOST_PEOPLE = 8
FEW = 5
DAYS_OF_FREE_TIME = 14
WAKING_HOURS = (8, 18)


def entries(events: list[Event], found: list[Task], today: date, *, is_timed: bool) -> ToolResult:
    """Those on one subject. Where no time was asked for: the next ones, and the last that has been."""
    before = [] if is_timed else [event for event in events if event.last_day < today]
    lines = [f"{_day(event.start.date(), today)}, {_event(event)}" for event in events]
    past, coming = [f"Last: {line}" for line in lines[: len(before)][-1:]], lines[len(before) :]
    listed = [_task(task, today) for task in found]
    told = [*coming[:1], *past, *coming[1:3], *(f"Task: {line}" for line in listed[:3])]
    answer = fitting([f"{line}." for line in told], " ").partition(". and ")[0].removesuffix(".") + "."
    if len(lines) + len(listed) == 1:
        return ToolResult(answer)
    blocks = [
        *_list("Coming", coming if is_timed else coming[:FEW]),
        *_list("Before", lines[: len(before)][::-1][:FEW]),
        *_list("Tasks", listed),
    ]
    return ToolResult(answer, blocks=blocks, brief=f"{told[0]}.")


def calendar(run: Run, span: Span, events: list[Event], is_whole: bool) -> ToolResult:
    if not run.settings.of(PersonalSources).calendars:
        return ToolResult(None, brief="No calendar is set up.")
    when = _span(span, run.today)
    if not events:
        return ToolResult(f"Your calendar is empty {when}." if is_whole else "Your calendar could not be read in full.")
    brief = f"{plural(len(events), 'event')} {when}"
    days = [(day, list(own)) for day, own in groupby(events, lambda event: max(event.start.date(), span.first))]
    blocks = [block for day, own in days[:MOST_LISTED] for block in _list(_day(day, run.today), list(map(_event, own)))]
    named = list(map(_event, events))
    if word_count(" ".join([brief, *named])) > ANSWER_WORDS or len(days) > 1:
        named = [f"{event.start:%a} " * (len(days) > 1) + f"{clock(event)} {event.title}" for event in events]
    return ToolResult(f"{brief}: {fitting(named, '; ', word_count(brief))}.", blocks=blocks, brief=f"{brief}.")


def tasks(run: Run, span: Span | None, found: list[Task]) -> ToolResult:
    today, settings = run.today, run.settings
    if not settings.of(PersonalSources).tasks and not settings.path("tasks.json").exists():
        return ToolResult(None, brief="No task list is set up.")
    if not found:
        return ToolResult(f"No task is due {_span(span, today)}." if span else "No open tasks were found.")
    # The latest to fall due are likelier to matter than those that have lain for years.
    overdue = [task for task in reversed(found) if task.due and task.due < today]
    others = [task for task in found if not task.due or task.due >= today]
    groups = (
        {f"To do {_span(span, today)}": others, "Overdue": overdue} if span else {"Overdue": overdue, "Open": others}
    )
    brief = plural(len(found), "open task") + (f", {len(overdue):,} overdue." if overdue else ".")
    named = [
        f"{title}: {fitting([quoted(task.title) for task in group], ', ', ANSWER_WORDS * 2 // 3)}."
        for title, group in groups.items()
        if group
    ]
    blocks = [
        block for title, group in groups.items() for block in _list(title, [_task(task, today) for task in group])
    ]
    return ToolResult(" ".join([brief, *named]), blocks=blocks, brief=brief)


def free_time(run: Run, span: Span, events: list[Event], is_whole: bool) -> ToolResult:
    if not is_whole or not run.settings.of(PersonalSources).calendars:
        return calendar(run, span, [], is_whole)
    opens, closes = HOURS[span.part] if span.part else WAKING_HOURS
    lines = []
    for ahead in range(min((span.last - span.first).days + 1, DAYS_OF_FREE_TIME)):
        day = span.first + timedelta(ahead)
        start, end = (
            datetime.combine(day, time(hour), run.now.tzinfo) for hour in (max(opens, WAKING_HOURS[0]), min(closes, 23))
        )
        own = [event for event in events if event.touches(day)]
        busy = [event for event in own if event.busy and not event.all_day]
        gaps = (
            [f"{gap.start}–{gap.end}" for gap in free_stretches(busy, start, end)]
            if busy
            else [f"{start:%H:%M}–{end:%H:%M}"]
        )
        whole_day = "".join(f" (all day: {event.title})" for event in own if event.all_day)
        lines.append(f"{_day(day, run.today)}: {'free ' + ', '.join(gaps) if gaps else 'no free stretch'}{whole_day}.")
    if len(lines) == 1:
        return ToolResult(lines[0], blocks=_list("Calendar", list(map(_event, events))))
    return ToolResult(fitting(lines, " "), blocks=[Bullets(lines)], brief=f"Your free time {_span(span, run.today)}:")


def joined(parts: list[ToolResult]) -> ToolResult:
    """The calendar's part and the tasks'. One that is not set up is left out beside one that is."""
    parts = [part for part in parts if part.answer] or parts
    briefs = [part.brief or part.answer or "" for part in parts]
    answer = " ".join(part.answer or "" for part in parts)
    for shorter in (" ".join([parts[0].answer or "", *briefs[1:]]), parts[0].answer or ""):
        answer = shorter if word_count(answer) > ANSWER_WORDS else answer
    blocks = [block for part in parts for block in part.blocks]
    return ToolResult(
        answer.strip() or None, blocks=blocks, brief=" ".join(briefs) if blocks or not answer.strip() else None
    )


def _event(event: Event) -> str:
    hours = clock(event) + ("" if event.all_day or event.end == event.start else f"–{event.end:%H:%M}")
    until = f", until {event.last_day:%A} {event.last_day.day} {event.last_day:%B}" * (
        event.last_day > event.start.date()
    )
    people = [name for name in event.people if name not in event.absent]
    more = f" and {len(people) - MOST_PEOPLE:,} more" if people[MOST_PEOPLE:] else ""
    company = f", with {', '.join(people[:MOST_PEOPLE])}{more}" if people else ""
    place = f" ({shorten(event.location, 80)})" if event.location else ""
    return f"{hours} {event.title}{until}{place}{company}"


def _task(task: Task, today: date) -> str:
    notes = [task.project, f"priority {task.priority}" if task.priority else ""]
    if task.due:
        notes.insert(0, f"due {_day(task.due, today)}" + f", {lateness((today - task.due).days)}" * (task.due < today))
    return f"{task.title} ({', '.join(filter(None, notes))})" if any(notes) else task.title


def _day(day: date, today: date) -> str:
    return f"{day:%A} {day.day} {day:%B}" + f" {day.year}" * (day.year != today.year)


def _span(span: Span, today: date) -> str:
    if span.first < span.last:
        return f"from {_day(span.first, today)} to {_day(span.last, today)}"
    return ("today" if span.first == today else f"on {_day(span.first, today)}") + f", in the {span.part}" * bool(
        span.part
    )


def _list(title: str, lines: list[str]) -> list[Block]:
    more = [f"and {len(lines) - MOST_LISTED:,} more"] if lines[MOST_LISTED:] else []
    return [Heading(title), Bullets(lines[:MOST_LISTED] + more)] if lines else []
