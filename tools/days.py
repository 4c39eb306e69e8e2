"""The few forms in which days are named, such as "next friday", and the days that each form means."""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from typing import Annotated

from dateutil.relativedelta import relativedelta
from pydantic import Field

from memory.errors import DaybreakError
from tools.dates import MONTH_NAMES, DateError, parse_date

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MONTHS = tuple(names.split()[0] for names in MONTH_NAMES)
HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24)}
ANY_TIME = "any time"
LONGEST_FORM_WORDS = 6

YEAR = "(19[5-9]|20[0-4])[0-9]"
MONTH = f"({'|'.join(MONTHS)})( [0-9]{{4}})?"
DAY = (
    f"(today|tomorrow|yesterday|(next |last )?({'|'.join(WEEKDAYS)})"
    f"|in [0-9]{{1,3}} (days|weeks|months)|[0-9]{{1,2}} {MONTH})"
)
PERIOD = "(this|next|last) (week|weekend|month|year)"
_PART = f"({'|'.join(HOURS)})"
SPAN = f"{DAY}( {_PART}| to {DAY})?|this {_PART}|{PERIOD}|(next|last) [0-9]{{1,3}} days|{MONTH}|{YEAR}"
_MONTH_FIRST = re.compile(rf"\b({'|'.join(MONTHS)}) (\d{{1,2}})\b")
_WEEKDAY_OF_A_DATE = re.compile(rf"^(?:{'|'.join(WEEKDAYS)}) (?=\d)")
_IN_FULL = {name[:end]: name for name in (*WEEKDAYS, *MONTHS) for end in (3, 4, 5, None)}
_IN_FULL |= {"weds": "wednesday", "night": "evening", "tonight": "this evening"}
_FIRST_WORD = re.compile(
    rf"\b(?:\d\w*|{'|'.join(_IN_FULL)}|today|tomorrow|yesterday|this|next|last|in(?= \d+ ))\b", re.IGNORECASE
)
_BEFORE_A_DAY = ("on", "by", "for", "the")
_WORD = re.compile(r"\w+")
_ORDINAL = re.compile(r"\b(\d{1,2})(?:st|nd|rd|th)\b(?: of\b)?")
When = Annotated[str, Field(json_schema_extra={"pattern": f"^({ANY_TIME}|{SPAN})$"})]


@dataclass(frozen=True)
class Span:
    first: date
    last: date
    part: str = ""
    """Of the day."""


def span_of(when: str, today: date, *, ahead: bool = False) -> Span:
    """A day or month without a year is the nearest, or the next one if it must lie `ahead`."""
    when = " ".join(when.lower().split())
    if match := re.fullmatch(r"(next|last) (\d{1,3}) days", when):
        length = timedelta(int(match[2]))
        return Span(today, today + length) if match[1] == "next" else Span(today - length, today)
    if match := re.fullmatch(PERIOD, when):
        return _period(match[2], {"last": -1, "this": 0, "next": 1}[match[1]], today)
    if re.fullmatch(YEAR, when):
        return _period("year", int(when) - today.year, today)
    if re.fullmatch(MONTH, when):
        first = _day_of(f"28 {when}", today, ahead=ahead).replace(day=1)
        return Span(first, first + relativedelta(day=31))
    start, _, end = when.partition(" to ")
    if end:
        first, last = _day_of(start, today), _day_of(end, today)
        last = _day_of(end, first) if end in WEEKDAYS else last
        return Span(min(first, last), max(first, last))
    part = next((name for name in HOURS if when.endswith(f" {name}")), "")
    day = today if when == f"this {part}" else _day_of(when.removesuffix(part).strip(), today, ahead=ahead)
    return Span(day, day, part)


def form_of(words: str, today: date) -> str:
    """The form that these words spell, such as "20 march" for "by March 20th". Empty if they say more, or less."""
    spelt = [_IN_FULL.get(word, word) for word in _WORD.findall(_ORDINAL.sub(r"\1", words.lower()))]
    text = _MONTH_FIRST.sub(r"\2 \1", " ".join(word for word in spelt if word not in _BEFORE_A_DAY))
    text = _WEEKDAY_OF_A_DATE.sub("", text)
    if _ORDINAL.search(words) and text.isdecimal() and 0 < int(text) <= 31:
        day = next(day for ahead in range(63) if (day := today + timedelta(ahead)).day == int(text))
        return f"{day.day} {MONTHS[day.month - 1]} {day.year}"
    return next(
        (form for form in (text, text.removeprefix("in "), text.removeprefix("this ")) if re.fullmatch(SPAN, form)), ""
    )


def forms_in(text: str, today: date) -> dict[str, str]:
    """The form of each run of words that can name days. The model says whether it does: "may" need not."""
    found: dict[str, str] = {}
    end = 0
    for first in _FIRST_WORD.finditer(text):
        following = islice(_WORD.finditer(text, first.start()), LONGEST_FORM_WORDS if first.start() >= end else 0)
        runs = [text[first.start() : word.end()] for word in following]
        if forms := [(run, form) for run in runs if (form := form_of(run, today))]:
            run, form = next(pair for pair in forms if pair[1] == forms[-1][1])
            found[run], end = form, first.start() + len(run)
    return found


def _day_of(when: str, today: date, *, ahead: bool = False) -> date:
    if when in (near := ("yesterday", "today", "tomorrow")):
        return today + timedelta(near.index(when) - 1)
    which, _, name = when.rpartition(" ")
    if name in WEEKDAYS and which in ("", "next", "last"):
        gap = WEEKDAYS.index(name) - today.weekday()
        return today + timedelta({"": gap % 7, "next": gap + 7, "last": gap % 7 - 7}[which])
    if match := re.fullmatch(r"in (\d{1,3}) (days|weeks|months)", when):
        count = int(match[1])
        return today + (
            relativedelta(months=count) if match[2] == "months" else timedelta(count * 7 ** (match[2] == "weeks"))
        )
    days = []
    for year in ["", *(f" {today.year + step}" for step in (-1, 0, 1))]:
        with suppress(DateError):
            days.append(parse_date(when + year))
    if not days:
        raise DaybreakError(f"“{when}” is not a day. Name one as today, a weekday, or a day and a month.")
    return min(days, key=lambda day: (ahead and day < today, abs(day - today)))


def _period(kind: str, step: int, today: date) -> Span:
    if kind == "year":
        return Span(date(today.year + step, 1, 1), date(today.year + step, 12, 31))
    if kind == "month":
        return Span(today + relativedelta(months=step, day=1), today + relativedelta(months=step, day=31))
    monday = today + timedelta(7 * step - today.weekday())
    return Span(monday + timedelta(calendar.SATURDAY * (kind == "weekend")), monday + timedelta(calendar.SUNDAY))
