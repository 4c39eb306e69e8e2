"""Reads days that count from another day, such as "next friday" or "the 24th", in requests, mail and task lists.

A form is the plain English spelling of a day or a span that `SPAN` matches. The model writes days as forms.
"""

import calendar
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice, pairwise
from typing import Annotated

from dateutil.relativedelta import relativedelta
from pydantic import Field

from memory.errors import DaybreakError
from tools.dates import MONTHS as MONTHS
from tools.dates import TYPED_DATE, WEEKDAYS, YEARLESS_DATE, DateError, DateOrder, parse_date
from tools.day_lists import listed_days
from tools.text import fold

WEEK = timedelta(days=7)
WEEKDAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
HOURS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24)}
ANY_TIME = "any time"
LONGEST_FORM_WORDS = 6

YEAR = "(19[5-9]|20[0-4])[0-9]"
MONTH = f"({'|'.join(MONTHS)})( [0-9]{{4}})?"
DAY = (
    f"(today|tomorrow|yesterday|(next |last )?({'|'.join(WEEKDAY_NAMES)})"
    f"|in [0-9]{{1,3}} (days|weeks|months)|[0-9]{{1,2}} {MONTH})"
)
PERIOD = "(this|next|last) (week|weekend|month|year)"
_PART = f"({'|'.join(HOURS)})"
SPAN = f"{DAY}( {_PART}| to {DAY})?|this {_PART}|{PERIOD}|(next|last) [0-9]{{1,3}} days|{MONTH}|{YEAR}"
_MONTH_FIRST = re.compile(rf"\b({'|'.join(MONTHS)}) (\d{{1,2}})\b")
_WEEKDAY_OF_A_DATE = re.compile(rf"^(?:{'|'.join(WEEKDAY_NAMES)}) (?=\d)")
_IN_FULL = {name[:end]: name for name in (*WEEKDAY_NAMES, *MONTHS) for end in (3, 4, 5, None)}
_IN_FULL |= {"weds": "wednesday", "night": "evening", "tonight": "this evening"}
_FIRST_WORD = re.compile(rf"(?i)\b(?:\d\w*|{'|'.join(_IN_FULL)}|today|tomorrow|yesterday|this|next|last|in(?= \d+ ))\b")
_BEFORE_A_DAY = ("on", "by", "for", "the")
_WORD = re.compile(r"\w+")
_ORDINAL = re.compile(r"\b(\d{1,2})(?:st|nd|rd|th)\b( of\b)?")
_DAYS_AHEAD = {"today": 0, "tod": 0, "tonight": 0, "heute": 0, "aujourd'hui": 0, "hoy": 0, "oggi": 0, "vandaag": 0}
_DAYS_AHEAD |= {"tomorrow": 1, "tom": 1, "morgen": 1, "demain": 1, "manana": 1, "domani": 1, "yesterday": -1}
# In a lookahead, since "due 22" looks like a date too, and must not use up the 22 of "due 22 March".
_DATE_IN_PROSE = re.compile(rf"(?<![\w/.:-])(?=({TYPED_DATE}|(?!24/7)\d\d?/\d\d?(?![\w/])|{YEARLESS_DATE}))")
_HYPHEN_BETWEEN_DATES = re.compile(rf"\b({YEARLESS_DATE})-(?={YEARLESS_DATE})")
_LONE_WEEKDAY = re.compile(
    r"(?<!next )(?<!last )\b(?:[a-z]{6,}|tues|weds|thurs?|fri)\b(?! week| next| last|,? \(?(?:the )?[\d_])"
)
When = Annotated[str, Field(json_schema_extra={"pattern": f"^({ANY_TIME}|{SPAN})$"})]


@dataclass(frozen=True)
class Span:
    """The days from `first` to `last`, both included."""

    first: date
    last: date
    part: str = ""  # of the day: a key of `HOURS`


def relative_day(words: str, today: date) -> date | None:
    """The day that lower-case words such as "tomorrow", "last friday" or "in 3 weeks" mean, or None for other words.

    "friday" is the first Friday from today on, and "next friday" that of the next week.
    """
    if words in _DAYS_AHEAD:
        return today + timedelta(_DAYS_AHEAD[words])
    which, _, name = words.rpartition(" ")
    if name in WEEKDAYS and which in ("", "next", "last"):
        gap = WEEKDAYS[name] - today.weekday()
        return today + timedelta({"": gap % 7, "next": gap + 7, "last": gap % 7 - 7}[which])
    if match := re.fullmatch(r"(?:in |\+)(\d{1,3}) (day|week|month|year)s?", words):
        return today + interval(int(match[1]), match[2])
    if match := re.fullmatch(r"(\d{1,3}) (day|week|month|year)s? ago", words):
        return today - interval(int(match[1]), match[2])
    return None


def interval(count: int, unit: str) -> relativedelta:
    """The length of `count` times a "day", "week", "month" or "year"."""
    days, months = {"day": (1, 0), "week": (7, 0), "month": (0, 1), "year": (0, 12)}[unit]
    return relativedelta(days=count * days, months=count * months)


def working_days(first: date, last: date) -> int:
    """The number of weekdays after `first`, up to and including `last`."""
    return sum((first + timedelta(count + 1)).weekday() < 5 for count in range((last - first).days))


def dates_in(sentence: str, written: date, order: DateOrder | None) -> dict[str, date]:
    """The dates in a sentence, such as "22 March", by their words. One without a year must be near `written`."""
    return _dates_and_rest(sentence, written, order)[0]


def _dates_and_rest(sentence: str, written: date, order: DateOrder | None) -> tuple[dict[str, date], str]:
    """The dates by their words, and the folded sentence with those words blanked."""
    days, text = {}, _HYPHEN_BETWEEN_DATES.sub(r"\1–", fold(sentence))

    def blanked(start: int, end: int) -> str:
        return text[:start] + "_" * (end - start) + text[end:]

    for listed in listed_days(text):
        with suppress(DateError):
            days[text[listed.start : listed.end]] = parse_date(listed.spelling, near=written)
        text = blanked(listed.start, listed.end)
    for match in _DATE_IN_PROSE.finditer(text):
        if text.startswith(match[1], match.start()):
            with suppress(DateError):
                days[match[1]], text = parse_date(match[1], order, near=written), blanked(*match.span(1))
    return days, text


def days_in(sentence: str, written: date, order: DateOrder | None) -> dict[str, date]:
    """The dates and relative days in a sentence that can mean only one day, by their words.

    A weekday or "the 24th" is the next one from `written`, but "May 24th and 25th" are of one month, and
    "Tuesday 10th" is the nearest 10th that is a Tuesday.
    "Next Friday" is left out, and so is "Friday" on a Friday.
    """
    days, text = _dates_and_rest(sentence, written, order)
    named = {match[0]: _day_of_ordinal(match, written) for match in _ORDINAL.finditer(text) if not match[2]}
    weekdays = [word for word in _LONE_WEEKDAY.findall(text) if WEEKDAYS.get(word) not in (None, written.weekday())]
    near = [word for word in ("today", "tonight", "tomorrow") if re.search(rf"\b{word}\b", text)]
    named |= {word: relative_day(word, written) for word in weekdays + near}
    return days | {words: day for words, day in named.items() if day}


def span_of(when: str, today: date, *, ahead: bool = False) -> Span:
    """The days that a form such as "next week" or "5 march" means. Raises DaybreakError if it is no form.

    A day or month without a year is the nearest, or the next one if it must lie `ahead`.
    """
    when = " ".join(when.lower().split())
    if match := re.fullmatch(r"(next|last) (\d{1,3}) days", when):
        length = timedelta(int(match[2]))
        return Span(today, today + length) if match[1] == "next" else Span(today - length, today)
    if match := re.fullmatch(PERIOD, when):
        return _period(match[2], {"last": -1, "this": 0, "next": 1}[match[1]], today)
    if re.fullmatch(YEAR, when):
        return _period("year", int(when) - today.year, today)
    if re.fullmatch(MONTH, when):
        first = _single_day(f"28 {when}", today, ahead=ahead).replace(day=1)
        return Span(first, first + relativedelta(day=31))
    start, _, end = when.partition(" to ")
    if end:
        first, last = _single_day(start, today), _single_day(end, today)
        last = _single_day(end, first) if end in WEEKDAY_NAMES else last
        return Span(min(first, last), max(first, last))
    part = next((name for name in HOURS if when.endswith(f" {name}")), "")
    day = today if when == f"this {part}" else _single_day(when.removesuffix(part).strip(), today, ahead=ahead)
    return Span(day, day, part)


def form_of(words: str, today: date, *, ahead: bool = False) -> str:
    """The form that these words spell, such as "20 march" for "by March 20th". Empty if they say more, or less.

    "Tues 5th" may lie in the past, unless `ahead` is set.
    """
    if len(listed := listed_days(words)) == 2 and listed[1].ends_a_range:
        before, after = words[: listed[0].start], words[listed[1].end :]
        words = f"{before}{listed[0].spelling} to {listed[1].spelling}{re.sub('^,? ?[0-9]{4}', '', after)}"
    spelt = [_IN_FULL.get(word, word) for word in _WORD.findall(_ORDINAL.sub(r"\1", words.lower()))]
    text = _MONTH_FIRST.sub(r"\2 \1", " ".join(word for word in spelt if word not in _BEFORE_A_DAY))
    text = _WEEKDAY_OF_A_DATE.sub("", text)
    ordinal = _ORDINAL.search(words.lower())
    if ordinal and text.isdecimal() and (day := _day_of_ordinal(ordinal, today, ahead=ahead)):
        return f"{day.day} {MONTHS[day.month - 1]} {day.year}"
    spellings = (text, text.removeprefix("in "), text.removeprefix("this "))
    return next((form for form in spellings if re.fullmatch(SPAN, form)), "")


def forms_in(text: str, today: date) -> dict[str, str]:
    """The form of each run of words that can name days, by those words. "May" can, and need not."""
    found: dict[str, str] = {}
    end, listed = 0, listed_days(text)
    spelt = {day.start: (day.end, day.spelling) for day in listed}
    for opening, closing in pairwise(listed):
        if closing.ends_a_range:
            spelt[opening.start] = closing.end, f"{opening.spelling} to {closing.spelling}"
    for first in _FIRST_WORD.finditer(text):
        if first.start() >= end and first.start() in spelt:
            end, form = spelt[first.start()]
            found[text[first.start() : end]] = form
        following = islice(_WORD.finditer(text, first.start()), LONGEST_FORM_WORDS if first.start() >= end else 0)
        runs = [text[first.start() : word.end()] for word in following]
        # The weekday of "Mon 24th-25th May" is no day of its own.
        is_before_a_list = first.end() + 1 in spelt and _IN_FULL.get(first[0].lower()) in WEEKDAY_NAMES
        if not is_before_a_list and (forms := [(run, form) for run in runs if (form := form_of(run, today))]):
            run, form = next(pair for pair in forms if pair[1] == forms[-1][1])
            found[run], end = form, first.start() + len(run)
    return found


def _day_of_ordinal(ordinal: re.Match[str], today: date, *, ahead: bool = False) -> date | None:
    """The day that "the 5th" means, which is the next, or "Tues 5th", which is the nearest that is a Tuesday."""
    number = int(ordinal[1])
    before = _WORD.findall(ordinal.string[max(ordinal.start() - 20, 0) : ordinal.start()].removesuffix("the "))
    if not before or (name := _IN_FULL.get(before[-1])) not in WEEKDAY_NAMES:
        return _next_numbered(number, today)
    days = (today + timedelta(gap) for gap in sorted(range(0 if ahead else -62, 35), key=abs))
    return next((day for day in days if day.day == number and WEEKDAY_NAMES[day.weekday()] == name), None)


def _next_numbered(number: int, today: date) -> date | None:
    """The first day from today on that has this number in its month, or None if no month has it."""
    return next((day for ahead in range(62) if (day := today + timedelta(ahead)).day == number), None)


def _single_day(when: str, today: date, *, ahead: bool = False) -> date:
    if re.fullmatch(DAY, when) and (relative := relative_day(when, today)):
        return relative
    days = []
    for year in ["", *(f" {today.year + step}" for step in (-1, 0, 1))]:
        with suppress(DateError):
            days.append(parse_date(when + year))
    if not days:
        raise DaybreakError(f"“{when}” is not a day. Name one as today, a weekday, or a day and a month.")
    return min(days, key=lambda day: (ahead and day < today, abs(day - today)))


def _period(kind: str, step: int, today: date) -> Span:
    """The week, weekend, month or year that is `step` of them after the present one."""
    if kind == "year":
        return Span(date(today.year + step, 1, 1), date(today.year + step, 12, 31))
    if kind == "month":
        return Span(today + relativedelta(months=step, day=1), today + relativedelta(months=step, day=31))
    monday = today + timedelta(7 * step - today.weekday())
    first = monday + timedelta(calendar.SATURDAY) if kind == "weekend" else monday
    return Span(first, monday + timedelta(calendar.SUNDAY))
