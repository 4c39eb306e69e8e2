"""Days that stand in a task's own words, as in "pay the camp by Fri 14 May". The title stays whole."""

import re
from collections.abc import Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Literal

from memory.errors import DaybreakError
from tools.dates import DateError, parse_date, settle_order
from tools.days import MONTHS, Span, forms_in, span_of
from tools.judge.verdicts import chances, is_so
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.notes.days import split_day
from tools.personal.tasks.task import Reader, Task

LONGEST_TITLE_CHARACTERS = 300
MOST_NEW_VERDICTS = 20  # in one run, at about 90 tokens each
JUDGED_WITHIN_DAYS = 90
ROLES = {"deadline": "when it is or was to be done", "subject": "part of what it is about", "other": ""}
COMING_DEADLINE_CHANCE = 0.7
MISSED_DEADLINE_CHANCE = 0.88  # A small model leans to it even for "the letter of 3 May".

_IN_DIGITS = re.compile(r"(?<![\w/.-])(?:\d{4}-\d\d-\d\d|\d\d?([/.])\d\d?\1(?:\d{4}|\d\d)|\d\d?/\d\d?)(?![\w/-]|\.\d)")
_ORDINAL_ALONE = re.compile(r"\d+\w\w")
_BEFORE_A_START = re.compile(r"\bnot (?:before|until|till?)(?: the)? $", re.IGNORECASE)
_BEFORE_A_DEADLINE = re.compile(
    r"\b(?:by|before|due|deadline)(?: on)?:?(?: (?:mon|tue|wed|thu|fri|sat|sun)\w*[.,]?)?(?: the)? $", re.IGNORECASE
)

Role = Literal["deadline", "start", ""]


@dataclass(frozen=True)
class NamedDay:
    words: str
    span: Span
    role: Role  # empty unless the words around it leave no doubt


def with_order_of_titles(reader: Reader, tasks: list[Task]) -> Reader:
    """The reader, with the order of day and month that the whole dates in the titles show, if they show one."""
    titles = "\n".join(task.title[:LONGEST_TITLE_CHARACTERS] for task in tasks if "/" in task.title)
    dates = [match[0] for match in _IN_DIGITS.finditer(titles) if match[1]]
    return replace(reader, date_order=settle_order(dates, reader.date_order))


def with_stated_days(task: Task, reader: Reader, notes: list[str]) -> Task:
    """The task with a due or start date that its title states outright, as after "by" or "not before".

    A date that reads two ways is named in `notes`.
    """
    try:
        for day in list(_days_in_title(task, reader)):
            task = _with_day_in_role(task, day.span, day.role)
    except DateError as error:
        notes.append(f"“{task.title[:60]}” has no due date: {error}")
    return task


def judged_deadlines(tasks: list[Task], reader: Reader, model: Model) -> tuple[dict[Task, Task], int]:
    """A dated copy of each task whose deadline the model finds in its title, and the number of days not yet read."""
    named = []
    for task in tasks:
        with suppress(DateError):
            named += [(task, day) for day in _days_in_title(task, reader)]
    named = [(task, day) for task, day in named if abs(day.span.first - reader.today).days <= JUDGED_WITHIN_DAYS]
    named.sort(key=lambda pair: abs(pair[1].span.first - reader.today))
    judged: dict[Task, Task] = {}
    most_calls = model.usage.calls + MOST_NEW_VERDICTS
    for at, (task, day) in enumerate(named):
        if model.usage.calls >= most_calls:
            return judged, len(named) - at
        try:
            if task not in judged and _is_its_deadline(day, task, reader.today, model):
                judged[task] = replace(task, due=day.span.last, is_due_by_title=True)
        except ModelError:  # The run's warning tells of it.
            break
    return judged, 0


def _is_its_deadline(day: NamedDay, task: Task, today: date, model: Model) -> bool:
    """Whether the model takes the day for the task's deadline. A small model needs both questions to see it."""
    shown = f"To-do item: {task.title}\n\n"
    least = MISSED_DEADLINE_CHANCE if day.span.last < today else COMING_DEADLINE_CHANCE
    is_due = chances(model, f"{shown}What is “{day.words}” here?", ROLES)["deadline"] >= least
    return is_due or is_so(model, f"{shown}Is “{day.words}” the time when this is to be done?")


def _with_day_in_role(task: Task, span: Span, role: Role) -> Task:
    """The task with the span's end as its due date, or its beginning as its start, unless it has one."""
    if role == "deadline" and not task.due:
        return replace(task, due=span.last, is_due_by_title=True)
    return replace(task, starts=span.first) if role == "start" and not task.starts else task


def _days_in_title(task: Task, reader: Reader) -> Iterator[NamedDay]:
    """The days that an open task's title names, unless its list gives it a date."""
    title = task.title[:LONGEST_TITLE_CHARACTERS]
    if task.closed or task.due or task.scheduled or task.starts or task.repeats:
        return
    if not (forms_in(title, reader.today) or _IN_DIGITS.search(title)):
        return
    saved = _reference_day(task, reader.today)
    written = task.noted or split_day(Path(task.file).stem, reader.date_order, saved)[1]
    near = written or saved
    for match in _IN_DIGITS.finditer(title):
        role = _role_after(title[: match.start()])
        with nullcontext() if role else suppress(DateError):  # Elsewhere, 1/2 is more often a half.
            day = parse_date(match[0], reader.date_order, near=near)
            yield NamedDay(match[0], Span(day, day), role)
    rest = _IN_DIGITS.sub(lambda match: "_" * len(match[0]), title)
    for words, form in forms_in(rest, near).items():
        before, _, after = rest.partition(words)
        has_a_month = any(month in form for month in MONTHS) and not _ORDINAL_ALONE.fullmatch(words)
        # "Friday" is no particular day in a list without a date, and "the 2025 return" names no day at all.
        if form.isdecimal() or not (has_a_month or written):
            continue
        role = _role_after(before)
        if form in MONTHS and role == "deadline":  # "the book by April Smith"
            role = ""
        elif form in ("today", "tomorrow") and not any(map(str.isalnum, after)):
            role = role or "deadline"
        with suppress(DaybreakError):  # as "31 June"
            yield NamedDay(words, span_of(form, near, ahead=role == "start" and form in MONTHS), role)


def _role_after(before: str) -> Role:
    """Whether a day that follows these words is a "start" or a "deadline"; empty if they don't say."""
    return "start" if _BEFORE_A_START.search(before) else "deadline" if _BEFORE_A_DEADLINE.search(before) else ""


def _reference_day(task: Task, today: date) -> date:
    """The day to count a date without a year from: today, unless nobody has saved its list for a year."""
    with suppress(OSError, ValueError):
        saved = date.fromtimestamp(Path(task.file).stat().st_mtime) if task.file else today
        return saved if (today - saved).days > 365 else today
    return today
