"""Days that a task gives in words: a repeat such as "every other Friday", or "pay the camp by 14 May" in its title."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import replace
from datetime import date, timedelta
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from memory.errors import DaybreakError
from tools.dates import WEEKDAYS, DateError, parse_date, settle_order
from tools.days import MONTHS, Span, forms_in, interval, relative_day, span_of
from tools.judge.verdicts import SURE_CHANCE, chances
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.notes.dated import split_day
from tools.personal.tasks.task import Reader, Task, TaskFile
from tools.text import fold

_TIME = re.compile(
    r"(?:\b(?:at|um|om|alle|a las|as|a) |@ ?)?\b\d{1,2}(?::\d\d ?(?:[ap]m)?| ?[ap]m)\b|\bat (?:\d{1,2}|noon)\b"
)
_EVERY = re.compile(
    r"(?:every|each|ev|after|jede[nrs]?|alle|chaque|tou(?:te)?s les|cada|ogni"
    r"|elke|iedere?|tod[oa]s?(?: [oa]s)?|varje|hver)!? (.+)"
)
_ADVERBS = {"daily": "day", "everyday": "day", "taglich": "day", "weekly": "week", "monthly": "month", "yearly": "year"}
_EVERY_DAY = {"day", "1 day", "morning", "afternoon", "evening", "night", "hour"}
_EVERY_DAY |= {"tag", "dag", "jour", "jours", "dia", "dias", "giorno"}
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th|er|ste|de|e|o)\b")
_WEEKDAY_GROUPS = dict.fromkeys(("weekday", "workday", "werktag", "werkdag"), range(5)) | {"weekend": range(5, 7)}
_NTH_WEEK = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}

LONGEST_TITLE_CHARACTERS = 300
MOST_NEW_VERDICTS = 20  # in one run, at about 90 tokens each
JUDGED_WITHIN_DAYS = 90
ROLES = {"deadline": "when it is or was to be done", "subject": "part of what it is about", "other": ""}

_IN_DIGITS = re.compile(r"(?<![\w/.-])(?:\d{4}-\d\d-\d\d|\d\d?([/.])\d\d?\1(?:\d{4}|\d\d)|\d\d?/\d\d?)(?![\w/-]|\.\d)")
_ORDINAL_ALONE = re.compile(r"\d+\w\w")
_BEFORE_A_START = re.compile(r"\bnot (?:before|until|till?)(?: the)? $", re.IGNORECASE)
_BEFORE_A_DEADLINE = re.compile(
    r"\b(?:by|before|due|deadline)(?: on)?:?(?: (?:mon|tue|wed|thu|fri|sat|sun)\w*[.,]?)?(?: the)? $", re.IGNORECASE
)

Role = Literal["deadline", "start", ""]


class UnknownRepeatError(Exception):
    """The export does not show on which days a task repeats."""


def todoist_day(phrase: str, file: TaskFile) -> date | str | None:
    """The day that a Todoist date means: None for no day, or the phrase itself if it should be a plain date."""
    text = " ".join(_TIME.sub(" ", fold(phrase[:200])).split())
    if not text:
        return file.saved_on if phrase.strip() else None
    if text in _ADVERBS:
        text = f"every {_ADVERBS[text]}"
    if match := _EVERY.fullmatch(text):
        return _next_repeat(match[1], file)
    return relative_day(text, file.saved_on) or phrase  # It counts from the day of the export.


def undated_repeat(phrase: str, file: TaskFile) -> date | None:
    """Today's date if a rule such as "every Monday" falls on today, for a task with no date; else None."""
    text = fold(phrase[:200]).removesuffix(" when done")
    rule = match[1] if (match := _EVERY.fullmatch(text)) else _ADVERBS.get(text, text.removesuffix("s"))
    matches = _day_test(rule, file) if rule else None
    return file.today() if matches and matches(file.today()) else None


def _next_repeat(text: str, file: TaskFile) -> date | None:
    """The first day from today on which a rule such as "other week from 3 May" falls; None once it has ended.

    Todoist's export leaves out which repeat was last done, so a repeating task is due on its next one.
    """
    today = file.today()
    rule, *limits = re.split(r" (starting(?: on)?|from|ab|until|ending|bis) ", text)
    sides = ["end" if word in ("until", "ending", "bis") else "start" for word in limits[::2]]
    bounds = dict(zip(sides, limits[1::2], strict=True))
    try:
        days = {side: parse_date(day, file.order, near=today) for side, day in bounds.items()}
    except DateError:
        raise UnknownRepeatError from None
    start, end = days.get("start"), days.get("end")
    if end and end < today:
        return None
    if matches := _day_test(rule, file):
        first = max(today, start or today)
        day = next(filter(matches, (first + timedelta(ahead) for ahead in range(367))), None)
    elif start and (match := re.fullmatch(r"(?:([1-9]\d{0,2}|other) )?(day|week|month|year)s?", rule)):
        step = interval(2 if match[1] == "other" else int(match[1] or 1), match[2])
        day = next(repeat for times in count() if (repeat := start + step * times) >= today)
    else:
        raise UnknownRepeatError
    return day if day and day <= (end or day) else None


def _day_test(rule: str, file: TaskFile) -> Callable[[date], bool] | None:
    """A function that says whether a rule falls on a day. None for "3 weeks", which depends on when it began."""
    listed = _ORDINAL.sub("", re.sub(r"^(week|month|year) on (the )?| of the month$", "", rule))
    parts = re.split(r" ?, ?| and | und | et | y | en | e ", listed)
    first, _, rest = rule.partition(" ")
    if rule in _EVERY_DAY:
        return lambda day: True
    if rule in _WEEKDAY_GROUPS:
        return lambda day: day.weekday() in _WEEKDAY_GROUPS[rule]
    if all(part in WEEKDAYS for part in parts):
        return lambda day: day.weekday() in {WEEKDAYS[part] for part in parts}
    if all(re.fullmatch(r"\d{1,2}\.?", part) for part in parts):
        numbers = {int(re.sub(r"\D", "", part)) for part in parts}
        return lambda day: day.day in {min(number, _days_in_month(day)) for number in numbers}
    if parts in (["last day"], ["last"]):
        return lambda day: day.day == _days_in_month(day)
    if rest in WEEKDAYS and first == "last":
        return lambda day: day.weekday() == WEEKDAYS[rest] and day.day + 7 > _days_in_month(day)
    if rest in WEEKDAYS and first in _NTH_WEEK:
        return lambda day: day.weekday() == WEEKDAYS[rest] and (day.day + 6) // 7 == _NTH_WEEK[first]
    try:
        yearly = [parse_date(f"{part} 2000", file.order) for part in parts]
    except DateError:
        return None
    return lambda day: day.replace(year=2000) in yearly


def _days_in_month(day: date) -> int:
    return monthrange(day.year, day.month)[1]


class NamedDay(NamedTuple):
    words: str
    span: Span
    role: Role  # empty unless the words around it leave no doubt


def with_order_of_titles(reader: Reader, tasks: list[Task]) -> Reader:
    """The reader, with the order of day and month that the whole dates in the titles show, if they show one."""
    titles = "\n".join(task.title[:LONGEST_TITLE_CHARACTERS] for task in tasks if "/" in task.title)
    dates = [match[0] for match in _IN_DIGITS.finditer(titles) if match[1]]
    return replace(reader, date_order=settle_order(dates, reader.date_order))


def with_stated_days(task: Task, reader: Reader, notes: list[str]) -> Task:
    """The task with the days that its title states after "by" or "not before". An ambiguous one goes to `notes`."""
    try:
        for day in list(_days_in_title(task, reader)):
            if day.role == "deadline" and not task.due:
                task = replace(task, due=day.span.last, is_due_by_title=True)
            elif day.role == "start" and not task.starts:
                task = replace(task, starts=day.span.first)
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
        question = f"To-do item: {task.title}\n\nWhat is “{day.words}” here?"
        try:
            if task not in judged and chances(model, question, ROLES)["deadline"] >= SURE_CHANCE:
                judged[task] = replace(task, due=day.span.last, is_due_by_title=True)
        except ModelError:  # The run's warning tells of it.
            break
    return judged, 0


def _days_in_title(task: Task, reader: Reader) -> Iterator[NamedDay]:
    """The days that an open task's title names, unless its list gives it a date."""
    title = task.title[:LONGEST_TITLE_CHARACTERS]
    if task.closed or task.due or task.scheduled or task.starts or task.repeats:
        return
    if not (forms_in(title, reader.today) or _IN_DIGITS.search(title)):
        return
    saved = reader.today  # A date without a year counts from today, unless nobody has saved its list for a year.
    with suppress(OSError, ValueError):
        if task.file and (saved - (modified := date.fromtimestamp(Path(task.file).stat().st_mtime))).days > 365:
            saved = modified
    written = task.noted or split_day(Path(task.file).stem, reader.date_order, saved)[1]
    near = written or saved
    for match in _IN_DIGITS.finditer(title):
        role = _role_of_day_after(title[: match.start()])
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
        role = _role_of_day_after(before)
        if form in MONTHS and role == "deadline":  # "the book by April Smith"
            role = ""
        elif form in ("today", "tomorrow") and not any(map(str.isalnum, after)):
            role = role or "deadline"
        with suppress(DaybreakError):  # as "31 June"
            yield NamedDay(words, span_of(form, near, ahead=role == "start" and form in MONTHS), role)


def _role_of_day_after(before: str) -> Role:
    return "start" if _BEFORE_A_START.search(before) else "deadline" if _BEFORE_A_DEADLINE.search(before) else ""
