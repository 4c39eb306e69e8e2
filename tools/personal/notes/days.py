"""The day that a note's name or heading gives."""

import re
from calendar import day_abbr, day_name
from contextlib import suppress
from datetime import date
from functools import lru_cache
from pathlib import Path, PurePath

from tools.dates import TYPED_DATE, WEEKDAYS, YEARLESS_DATE, DateError, DateOrder, parse_date
from tools.personal.notes.obsidian import daily_note_format
from tools.text import fold

_IN_DIGITS = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_. /]?)([01]\d)\2([0-3]\d)(?:T?\d{4}(?:\d\d)?)?(?!\d)")
_TYPED = re.compile(rf"(?<!\w){TYPED_DATE}")
_YEARLESS = re.compile(rf"(?<!\w)(?=({YEARLESS_DATE})\b)")
_CLOCK = re.compile(r"\d\d?:\d\d(?:[-–]\d\d?:\d\d)?")
_WEEKDAYS_WRITTEN = {name.lower() for name in (*day_name, *day_abbr)}
# What the apps and their guides call daily notes and their folder.
DIARY = re.compile(
    r"[\W\d_]*(?:(?:daily|dailies|days|journals?|diary|log|periodic)(?:\W?notes?)?|notes?)?", re.IGNORECASE
)
_MOMENT_TOKEN = re.compile(r"\[([^\]]*)\]|Do|([A-Za-z])\2*|.")
_MOMENT_PATTERNS = {"YYYY": r"\d{4}", "YY": r"\d\d", "MM": r"\d\d", "DD": r"\d\d", "M": r"\d\d?", "D": r"\d\d?"}
_MOST_MOMENT_TOKENS = 40
_AROUND = " ,.:;-–—_|·<>[]()"


def split_day(text: str, order: DateOrder | None, written: date | None = None) -> tuple[str, date | None]:
    """The text without its date, and that date. One without a year is taken only if it is near `written`."""
    if not re.search(r"\d", text):
        return text, None
    for match in _IN_DIGITS.finditer(text):
        with suppress(ValueError):
            return _without_date(text, *match.span()), date(int(match[1]), int(match[3]), int(match[4]))
    spans = [match.span() for match in _TYPED.finditer(text)]
    spans += [match.span(1) for match in _YEARLESS.finditer(text)] if written else []
    for start, end in spans:
        with suppress(DateError):
            return _without_date(text, start, end), parse_date(text[start:end], order, near=written)
    return text, None


def day_of_daily_note(path: PurePath, order: DateOrder | None) -> date | None:
    """The day of a file whose name is only a date, also one spread over folders as 2027/03/17; else None."""
    name = "-".join([*path.parts[-3:-1], path.stem]) if len(path.stem) <= 2 else path.stem
    rest, day = split_day(name, order)
    is_plain = not rest or (rest[0].isalpha() and rest[-1].isalpha() and DIARY.fullmatch(rest))
    return day if is_plain and not re.search(r"\d{9}", name) else None


def day_of_note(path: Path, order: DateOrder | None) -> date | None:
    """The day of a daily note, also of one whose name only its vault's settings explain."""
    if not re.search(r"\d", path.stem):
        return None
    return _day_by_moment_format(path, daily_note_format(path.parent)) or day_of_daily_note(path, order)


def is_period(name: str) -> bool:
    """Whether a name is that of a year, a month, a week or a day, as "2026", "03-March" and "W10" are."""
    words = re.findall(r"[^\W\d_]+", name)
    return bool(re.search(r"\d", name) or len(name) > 2) and all(map(_is_calendar_word, words))


@lru_cache(maxsize=256)
def _is_calendar_word(word: str) -> bool:
    """Whether the word is a weekday, a month, or stands for a week or a quarter."""
    if word.lower() in ("q", "w", "kw", "week") or fold(word) in WEEKDAYS:
        return True
    with suppress(DateError):
        return bool(parse_date(f"1 {word} 2000", None))
    return False


def _day_by_moment_format(path: Path, moment: str) -> date | None:
    """The day in a note's path, if the path fits a format of Moment.js such as "DD-MM-YYYY"."""
    tokens = list(_MOMENT_TOKEN.finditer(moment))[:_MOST_MOMENT_TOKENS]
    name = "/".join(path.with_suffix("").parts[-1 - moment.count("/") :])
    if not (match := re.fullmatch("".join(f"({_moment_pattern(token)})" for token in tokens), name)):
        return None
    parts = {token[0][0]: text for token, text in zip(tokens, match.groups(), strict=True)}
    with suppress(DateError, KeyError):
        day, month, year = re.sub(r"\D", "", parts["D"]), parts["M"], f"20{parts['Y']}"[-4:]
        return parse_date(f"{year}-{month}-{day}" if month.isdigit() else f"{day} {month} {year}", None)
    return None


def _moment_pattern(token: re.Match[str]) -> str:
    """The regular expression for one token of a Moment.js format."""
    if token[0] == "Do":
        return r"\d\d?+[^\W\d_]*+\.?"
    if token[2]:
        return _MOMENT_PATTERNS.get(token[0], r"[^\W\d_]++\.?|\d++")
    return re.escape(token[0] if token[1] is None else token[1])


def _without_date(text: str, start: int, end: int) -> str:
    """The text without the date between `start` and `end`, and without a weekday or a time beside it."""
    before, after = text[:start].strip(_AROUND), _CLOCK.sub("", text[end:]).strip(_AROUND)
    before, after = ("" if fold(side) in WEEKDAYS else side for side in (before, after))
    head, _, last = before.rpartition(" ")
    return f"{head.strip(_AROUND) if last.lower() in _WEEKDAYS_WRITTEN else before} {after}".strip()
