"""Reads lists and ranges of days that name their month once, such as "24th-25th May" or "May 3, 10 and 17"."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from tools.dates import MONTH_NAMES, MONTHS

WEEK_DAYS, HALF_A_MONTH_DAYS = 7, 15
_NUMBER = r"\d\d?(?:st|nd|rd|th)?\.?"
_DAY = re.compile(r"(?ai)\b(?P<day>\d\d?)(?P<ordinal>st|nd|rd|th)?\b")
_RANGE_WORDS = "to|until|till|through|bis"
_JOINT = rf"(?:,? (?:and|or|und|{_RANGE_WORDS}) | ?[,&/–-] ?)(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?:the )?"
_MONTH_NUMBERS = {name: number for number, names in enumerate(MONTH_NAMES, 1) for name in names.split()}
_MONTH_NUMBERS |= {name[:3]: number for number, name in enumerate(MONTHS, 1)} | {"sept": 9, "märz": 3}


class ListedDay(NamedTuple):
    start: int  # of its words in the text
    end: int
    spelling: str  # such as "24 may" or "24 may 2027"
    ends_a_range: bool  # that the day before it in the text begins


@cache
def _listing() -> re.Pattern[str]:
    month, year = rf"(?:{'|'.join(_MONTH_NUMBERS)})\b", r",? ?(?:19|20)\d\d\b"
    its_month = rf"(?: of)? {month}|(?<=\d\.)(?:0?[1-9]|1[0-2])\."
    day_first = rf"(?:{_NUMBER}{_JOINT}){{0,9}}(?P<day_first>{_NUMBER}(?:{its_month})(?:{year})?)"
    # Not a time, an amount, or a date with a month of its own.
    further = rf"{_JOINT}\d\d?(?:st|nd|rd|th)?(?![\w%]|[:./]\d| ?[ap]\.?m\b|\.?(?: of)? {month})"
    month_first = rf"(?P<month_first>{month}\.? \d\d?(?:st|nd|rd|th)?\b)"
    return re.compile(rf"(?ai)(?<![\w/.:$£€#-])(?:{day_first}|{month_first})(?:{further}){{0,9}}(?:{year})?")


def listed_days(text: str) -> list[ListedDay]:
    """The days of each list or range in the text, in their order there. A date that stands alone is not among them."""
    return [day for listing in _listing().finditer(text) for day in _days_of(listing)]


def _days_of(listing: re.Match[str]) -> list[ListedDay]:
    """The days of one listing. Empty unless a number beside its date is a day."""
    text, (start, end) = listing.string, listing.span(listing.lastgroup or 0)
    dated, *_ = _DAY.finditer(text, start, end)
    name, *_ = re.findall(r"[a-zä]{3,}|(?<=\d\.)\d+", text[start:end].lower())
    year = re.search(r"\d{4}", listing[0])
    month = date(int(year[0]) if year else 2000, _MONTH_NUMBERS.get(name) or int(name), 1)
    before = list(_DAY.finditer(text, listing.start(), start))[::-1]
    after = list(_DAY.finditer(text, end, listing.end()))
    after = [number for number in after if number["ordinal"] or listing["month_first"]]  # unlike "24 May, 9-5"
    is_announced = bool(re.search(r"(?i)\b(?:from|between|vom) $", text[max(listing.start() - 9, 0) : listing.start()]))
    found = [(start, end, dated["day"], month)]
    for way, numbers in ((-1, before), (1, after)):
        found += _further_days([dated, *numbers], way, month, is_sure=is_announced or len(numbers) > 1)
    days: list[ListedDay] = []
    for first, last, day, month in sorted(found) if found[1:] else ():
        spelling = f"{int(day)} {MONTHS[month.month - 1]} {month.year if year else ''}".strip()
        ends_a_range = bool(days and re.search(rf"(?i)[–-]|\b(?:{_RANGE_WORDS})\b", text[days[-1].end : first]))
        days.append(ListedDay(first, last, spelling, ends_a_range))
    return days


def _further_days(
    numbers: list[re.Match[str]], way: int, month: date, *, is_sure: bool
) -> Iterator[tuple[int, int, str, date]]:
    """The place, number and month of each day that follows the first of `numbers`: leftwards if `way` is -1."""
    for inner, outer in pairwise(numbers):
        days_apart = way * (int(outer["day"]) - int(inner["day"]))
        # "30th to 2 June" spans two months, and "moved from the 25th to 22 May" does not.
        if days_apart < -HALF_A_MONTH_DAYS:
            month, days_apart = month + relativedelta(months=way), days_apart + 31
        joint = inner.string[min(inner.end(), outer.end()) : max(inner.start(), outer.start())]
        # A bare number may be a week's, or count people: "week 2 - 25 May", "May 24, 30 people".
        is_tight = is_sure or re.search(r"(?i)\b(?:and|or|und)\b|&|^\.?[–-]$", joint)
        is_day = outer["ordinal"] or (days_apart > 0 and (is_tight or (days_apart <= WEEK_DAYS and "," not in joint)))
        if not is_day or not 0 < int(outer["day"]) <= 31:
            return
        yield *outer.span(), outer["day"], month
