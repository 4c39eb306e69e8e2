"""Dates that Todoist and Obsidian keep as they were typed: "tomorrow", "every other Friday", "every 1st"."""

import re
from calendar import monthrange
from collections.abc import Callable
from datetime import date, timedelta

from tools.dates import WEEKDAYS, DateError, parse_date
from tools.days import interval, relative_day
from tools.personal.tasks.task import TaskFile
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
    bounds = {word in ("until", "ending", "bis"): day for word, day in zip(limits[::2], limits[1::2], strict=True)}
    try:
        start, end = (
            parse_date(bounds[is_end], file.order, near=today) if is_end in bounds else None for is_end in (False, True)
        )
    except DateError:
        raise UnknownRepeatError from None
    if end and end < today:
        return None
    if matches := _day_test(rule, file):
        first = max(today, start or today)
        day = next(filter(matches, (first + timedelta(ahead) for ahead in range(367))), None)
    elif start and (match := re.fullmatch(r"(?:([1-9]\d{0,2}|other) )?(day|week|month|year)s?", rule)):
        step = interval(2 if match[1] == "other" else int(match[1] or 1), match[2])
        day = next(
            repeat for times in range(abs((today - start).days) + 1) if (repeat := start + step * times) >= today
        )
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
