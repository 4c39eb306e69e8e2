"""The day that a note's name or heading gives."""

import re
from calendar import day_abbr, day_name
from contextlib import suppress
from datetime import date
from pathlib import PurePath

from tools.dates import TYPED_DATE, WEEKDAYS, DateError, DateOrder, parse_date
from tools.text import fold

_IN_DIGITS = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_. /]?)([01]\d)\2([0-3]\d)(?:T?\d{4}(?:\d\d)?)?(?!\d)")
_TYPED = re.compile(rf"(?<!\w){TYPED_DATE}")
_YEARLESS = re.compile(r"(?<!\w)(?=(\d\d?(?:st|nd|rd|th|\.)? [^\W\d_]{3,10}|[^\W\d_]{3,10} \d\d?(?:st|nd|rd|th)?)\b)")
_CLOCK = re.compile(r"\d\d?:\d\d(?:[-–]\d\d?:\d\d)?")
_WEEKDAYS_WRITTEN = {name.lower() for name in (*day_name, *day_abbr)}
_AROUND = " ,.:;-–—_|·<>[]()"


def split_day(text: str, order: DateOrder | None, written: date | None = None) -> tuple[str, date | None]:
    """The text without its date, and that date. One without a year is taken only if it is near `written`."""
    if not re.search(r"\d", text):
        return text, None
    for match in _IN_DIGITS.finditer(text):
        with suppress(ValueError):
            return _without(text, *match.span()), date(int(match[1]), int(match[3]), int(match[4]))
    spans = [match.span() for match in _TYPED.finditer(text)]
    spans += [match.span(1) for match in _YEARLESS.finditer(text)] if written else []
    for start, end in spans:
        with suppress(DateError):
            return _without(text, start, end), parse_date(text[start:end], order, near=written)
    return text, None


def day_of_daily_note(path: PurePath, order: DateOrder | None) -> date | None:
    """For a file whose name is a day and nothing else, also one spread over folders as 2027/03/17."""
    name = "-".join([*path.parts[-3:-1], path.stem]) if len(path.stem) <= 2 else path.stem
    rest, day = split_day(name, order)
    return None if rest or re.search(r"\d{9}", name) else day


def _without(text: str, start: int, end: int) -> str:
    """A weekday and a time beside the date go with it."""
    before, after = text[:start].strip(_AROUND), _CLOCK.sub("", text[end:]).strip(_AROUND)
    before, after = ("" if fold(side) in WEEKDAYS else side for side in (before, after))
    head, _, last = before.rpartition(" ")
    return f"{head.strip(_AROUND) if last.lower() in _WEEKDAYS_WRITTEN else before} {after}".strip()
