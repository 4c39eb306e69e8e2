"""Dates as people and their programs spell them. One that could be two days is refused, never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, timedelta, tzinfo
from typing import Literal

from memory.errors import DaybreakError
from tools.text import fold

DateOrder = Literal["dmy", "mdy"]

# English, German, French, Spanish, Italian, Portuguese, Dutch, Swedish, Danish and Polish, without accents.
MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari stycznia",
    "february februar fevrier febrero febbraio fevereiro februari lutego",
    "march marz maerz mrz mars marzo marco maart mrt marts marca",
    "april avril abril aprile kwietnia",
    "may mai mayo maggio maio mei maj maja",
    "june juni juin junio giugno junho czerwca",
    "july juli juillet julio luglio julho lipca",
    "august aout agosto augustus augusti sierpnia",
    "september septembre septiembre settembre setembro wrzesnia",
    "october oktober octobre octubre ottobre outubro pazdziernika",
    "november novembre noviembre novembro listopada",
    "december dezember decembre diciembre dicembre dezembro grudnia",
)
MONTHS = tuple(names.split()[0] for names in MONTH_NAMES)
_WEEKDAY_NAMES = (
    "monday montag lundi lunes lunedi segunda maandag mandag",
    "tuesday dienstag mardi martes martedi terca dinsdag tisdag",
    "wednesday mittwoch mercredi miercoles mercoledi quarta woensdag onsdag",
    "thursday donnerstag jeudi jueves giovedi quinta donderdag torsdag",
    "friday freitag vendredi viernes venerdi sexta vrijdag fredag",
    "saturday samstag samedi sabado sabato zaterdag lordag",
    "sunday sonntag dimanche domingo domenica zondag sondag",
)
_FILLERS = frozenset({"st", "nd", "rd", "th", "er", "of", "the", "on", "by", "at", "de", "del", "le", "am", "um", "a"})
_LONGEST_DATE_CHARACTERS = 80
_YEARLESS_REACH = timedelta(days=120)
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_SPREADSHEET_DAYS = range(25_569, 73_051)  # 1970 to 2099

_CLOCK = re.compile(
    r"(?:(?<=\d)t|(?<![\d:]))(?:\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]\.?m\b\.?)?|\d{1,2} ?[ap]\.?m\b\.?)"
    r"(?: ?(?:[+-]\d\d:?\d\d|\(?(?:z|utc|gmt|uhr|[a-z]{1,2}[sde]t)(?:[+-]\d{1,2}(?::?\d\d)?)?\b\)?))?"
)
_NUMERIC = re.compile(r"(\d{1,2}) ?([./ -]) ?(\d{1,2})(?: ?\2 ?(\d{4}|\d\d)|\.)?")
_YEAR_FIRST = re.compile(r"(\d{4})\D{1,2}(\d{1,2})\D{1,2}(\d{1,2})[.日일]?")

# Where a date ends in a line of free text.
_MONTH = r"[^\W\d_]{3,10}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|er|\.)?"
_STAMP = r"\d{4}-\d\d-\d\dT\d[\d:.]{3,15}(?:Z|[+-]\d\d:?\d\d)?"
_IN_DIGITS = r"\d{1,4}[./-]\d{1,2}[./-]\d{1,4}"
TYPED_DATE = rf"(?:{_STAMP}|{_IN_DIGITS}|{_MONTH} {_DAY},? \d{{4}}|{_DAY}[ -]{_MONTH},?[ -]\d{{4}})(?!\d)"
YEARLESS_DATE = rf"(?:{_DAY} (?:of |de )?{_MONTH}|{_MONTH} {_DAY}(?!:?\d))"


def _index_by_prefix(names: tuple[str, ...], shortest: int) -> dict[str, int]:
    """The index in `names` for every spelling, and for every abbreviation that fits only one entry."""
    meanings: dict[str, set[int]] = {}
    for index, spellings in enumerate(names):
        for name in spellings.split():
            for length in range(shortest, len(name) + 1):
                meanings.setdefault(name[:length], set()).add(index)
    return {prefix: min(indexes) for prefix, indexes in meanings.items() if len(indexes) == 1}


_MONTHS = {name: index + 1 for name, index in _index_by_prefix(MONTH_NAMES, 3).items()}
WEEKDAYS = _index_by_prefix(_WEEKDAY_NAMES, 2)
_WEEKDAY_WORDS = {name[:end] for name in " ".join(_WEEKDAY_NAMES).split() for end in range(2, 11)} - _MONTHS.keys()


class DateError(DaybreakError):
    """A value that is not one particular day."""


def settle_order(values: Iterable[object], preferred: DateOrder | None = None) -> DateOrder | None:
    """The order of day and month that these dates show, as 25/04/2026 does; else the `preferred` one."""
    texts = {value for value in values if isinstance(value, str) and len(value) <= _LONGEST_DATE_CHARACTERS}
    matches = [match for text in texts if (match := _NUMERIC.fullmatch(_without_weekday_and_time(text.lstrip("'"))))]
    # 31.12.2026 says nothing about how the slashes beside it are meant.
    undotted = [match for match in matches if match[2] != "."]
    shown: set[DateOrder] = set()
    for match in undotted or matches:
        first, second = int(match[1]), int(match[3])
        if second <= 12 < first <= 31:
            shown.add("dmy")
        elif first <= 12 < second <= 31:
            shown.add("mdy")
    return shown.pop() if len(shown) == 1 else preferred


def parse_date(
    value: object, order: DateOrder | None = None, *, zone: tzinfo | None = None, near: date | None = None
) -> date:
    """The day that `value` names, in `zone` if it has an offset. Without a year, it is within four months of `near`."""
    with suppress(ValueError, OverflowError, OSError):
        if day := _parse_or_none(value, order, zone, near):
            return day
    raise DateError(f"“{str(value)[:_LONGEST_DATE_CHARACTERS]}” is not a date; write it as YYYY-MM-DD")


def _parse_or_none(value: object, order: DateOrder | None, zone: tzinfo | None, near: date | None) -> date | None:
    if isinstance(value, datetime):
        return (value.astimezone(zone) if zone and value.tzinfo else value).date()
    if isinstance(value, date):
        return value
    text = str(value).strip().lstrip("'")
    if len(text) > _LONGEST_DATE_CHARACTERS:
        return None
    if re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text):
        return datetime.fromtimestamp(int(text[:10]), zone).date()
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(int(text[:5])) if int(text[:5]) in _SPREADSHEET_DAYS else None
    with suppress(ValueError):
        stamp = re.sub(r" ?(UTC|GMT|Z)$", "Z", text.upper()).removesuffix(".0")
        return _parse_or_none(datetime.fromisoformat(stamp), order, zone, near)
    bare = _without_weekday_and_time(text)
    if match := _YEAR_FIRST.fullmatch(bare):
        return date(int(match[1]), int(match[2]), int(match[3]))
    if match := _NUMERIC.fullmatch(bare):
        day, month = int(match[1]), int(match[3])
        if day > 12 or month > 12 or day == month:
            day, month = max(day, month), min(day, month)
        elif order == "mdy":
            day, month = month, day
        elif order is None and match[2] != ".":  # No country puts the month first between dots.
            advice = 'write it as YYYY-MM-DD, or set date_order = "dmy" or "mdy" in daybreak.toml'
            raise DateError(f"“{text}” is ambiguous (day or month first?); {advice}")
        return _date_in_year(match[4], month, day, near)
    words = [word for word in re.findall(r"[^\W\d_]+", bare) if word not in _FILLERS]
    numbers = sorted(re.findall(r"\d+", bare), key=lambda number: len(number) == 4)
    if len(words) != 1 or words[0] not in _MONTHS or len(numbers) not in (1, 2):
        return None
    return _date_in_year(numbers[1] if numbers[1:] else None, _MONTHS[words[0]], int(numbers[0]), near)


def _without_weekday_and_time(text: str) -> str:
    text = _CLOCK.sub(" ", fold(text).replace("–", "-").replace("‐", "-").replace("−", "-"))
    words = text.replace(",", " ").split()
    return " ".join(word for word in words if word.strip(".()") not in _WEEKDAY_WORDS and word not in _FILLERS)


def _date_in_year(year: str | None, month: int, day: int, near: date | None) -> date | None:
    """The date in that year or, without a year, the one within four months of `near`; else None."""
    if year:
        return datetime.strptime(f"{year} {month} {day}", "%y %m %d" if len(year) == 2 else "%Y %m %d").date()
    if near is None:
        return None
    for nearby in range(near.year - 1, near.year + 2):
        with suppress(ValueError):
            if abs(date(nearby, month, day) - near) <= _YEARLESS_REACH:
                return date(nearby, month, day)
    return None
