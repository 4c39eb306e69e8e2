"""The days that a sentence of mail names, read by code."""

import re
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

from tools.dates import TYPED_DATE, WEEKDAYS, DateError, DateOrder, parse_date
from tools.text import fold

_DAY, _MONTH = r"\d{1,2}(?:st|nd|rd|th|er|\.)?", r"[^\W\d_]{3,10}\.?"
_SLASHED = r"(?!24/7)\d{1,2}/\d{1,2}(?![\w/])"
# In a lookahead, since "due 22" looks like a date too, and must not use up the 22 of "due 22 March".
_WRITTEN = re.compile(
    rf"(?<![\w/.:-])(?=({TYPED_DATE}|{_SLASHED}|{_DAY} (?:of |de )?{_MONTH}|{_MONTH} {_DAY}(?![\d:])))"
)
_ORDINAL = re.compile(r"\b(\d{1,2})(?:st|nd|rd|th)\b(?! of)")
_WEEKDAY = re.compile(
    r"(?<!next )(?<!last )\b(?:[a-z]{6,}|tues|weds|thurs?|fri)\b(?! week| next| last|,? \(?(?:the )?[\d_])"
)
_NEAR = {"today": 0, "tonight": 0, "tomorrow": 1}


def days_in(sentence: str, written: date, order: DateOrder | None) -> dict[str, date]:
    """The days that it names unambiguously, by their words. A weekday or "the 24th" is the next one from `written`."""
    days, text = written_days(sentence, written, order), fold(sentence)
    for words in days:
        text = text.replace(words, "_")
    by_number, by_weekday = _days_after(written)
    days |= {match[0]: by_number[int(match[1])] for match in _ORDINAL.finditer(text) if int(match[1]) in by_number}
    days |= {word: by_weekday[WEEKDAYS[word]] for word in _WEEKDAY.findall(text) if WEEKDAYS.get(word) in by_weekday}
    return days | {word: written + timedelta(count) for word, count in _NEAR.items() if re.search(rf"\b{word}\b", text)}


def written_days(sentence: str, written: date, order: DateOrder | None) -> dict[str, date]:
    """The days that it names by their date, by their words."""
    days, end = {}, 0
    for match in _WRITTEN.finditer(fold(sentence)):
        if match.start() >= end and (day := _written_day(match[1], written, order)):
            days[match[1]], end = day, match.end(1)
    return days


def working_days(first: date, last: date) -> int:
    """The number of weekdays after `first`, up to and including `last`."""
    return sum((first + timedelta(count + 1)).weekday() < 5 for count in range((last - first).days))


@lru_cache(maxsize=128)
def _days_after(written: date) -> tuple[dict[int, date], dict[int, date]]:
    """The next day with each number of the month, and the next with each weekday."""
    ahead = [written + timedelta(count) for count in range(62)]
    # On a Friday, "Friday" may be this one or the next.
    return {day.day: day for day in reversed(ahead)}, {day.weekday(): day for day in ahead[1:7]}


def _written_day(text: str, written: date, order: DateOrder | None) -> date | None:
    with suppress(DateError):
        return parse_date(text, order, near=written)
    return None
