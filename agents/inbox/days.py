"""The days that a sentence of mail names, read by code."""

import re
from contextlib import suppress
from datetime import date, timedelta

from tools.dates import TYPED_DATE, WEEKDAYS, DateError, DateOrder, parse_date
from tools.text import fold

_DAY, _MONTH = r"\d{1,2}(?:st|nd|rd|th|er|\.)?", r"[^\W\d_]{3,10}\.?"
_SLASHED = r"(?!24/7)\d{1,2}/\d{1,2}(?![\w/])"
# In a lookahead, since "due 22" looks like a date too, and must not use up the 22 of "due 22 March".
_WRITTEN = re.compile(
    rf"(?<![\w/.:-])(?=({TYPED_DATE}|{_SLASHED}|{_DAY} (?:of |de )?{_MONTH}|{_MONTH} {_DAY}(?![\d:])))"
)
_ORDINAL = re.compile(r"\b(\d{1,2})(?:st|nd|rd|th)\b(?! of)")
_WEEKDAY = re.compile(r"(?<!next )(?<!last )\b(?:[a-z]{6,}|tues|weds|thurs?|fri)\b(?! week| next| last)")
_NEAR = {"today": 0, "tonight": 0, "tomorrow": 1}


def days_in(sentence: str, written: date, order: DateOrder | None) -> list[date]:
    """The days that it names unambiguously. A weekday or "the 24th" is the next such day from `written`."""
    if days := written_days(sentence, written, order):
        return days
    text = fold(sentence)
    if numbers := _ORDINAL.findall(text):
        ahead = [written + timedelta(count) for count in range(62)]
        return [day for number in numbers for day in [day for day in ahead if day.day == int(number)][:1]]
    counts = [(WEEKDAYS[word] - written.weekday()) % 7 for word in _WEEKDAY.findall(text) if word in WEEKDAYS]
    counts = list(filter(None, counts))  # On a Friday, "Friday" may be this one or the next.
    counts = counts or [count for word, count in _NEAR.items() if re.search(rf"\b{word}\b", text)]
    return [written + timedelta(count) for count in counts]


def written_days(sentence: str, written: date, order: DateOrder | None) -> list[date]:
    """The days that it names by their date."""
    days, end = [], 0
    for match in _WRITTEN.finditer(fold(sentence)):
        if match.start() >= end and (day := _written_day(match[1], written, order)):
            days.append(day)
            end = match.end(1)
    return days


def working_days(first: date, last: date) -> int:
    """The number of weekdays after `first`, up to and including `last`."""
    return sum((first + timedelta(count + 1)).weekday() < 5 for count in range((last - first).days))


def _written_day(text: str, written: date, order: DateOrder | None) -> date | None:
    with suppress(DateError):
        return parse_date(text, order, near=written)
    return None
