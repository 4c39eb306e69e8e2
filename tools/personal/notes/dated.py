"""The days in notes' names and headings, and the entries that they date: the parts that can record a meeting.

That is the note itself, each dated section of a running log, and each section or outlined block of a daily note. What
stands above the first section of a daily note has no title.
"""

import re
from calendar import day_abbr, day_name
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path, PurePath
from typing import NamedTuple

from tools.dates import TYPED_DATE, WEEKDAYS, YEARLESS_DATE, DateError, DateOrder, parse_date
from tools.evidence.terms import terms
from tools.personal.notes.markup import last_tags, without_markup
from tools.personal.notes.obsidian import daily_note_format
from tools.personal.notes.outline import BULLET, Note, Part, stated_title
from tools.text import fold, one_line, shorten

_IN_DIGITS = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_. /]?)([01]\d)\2([0-3]\d)(?:T?\d{4}(?:\d\d)?)?(?!\d)")
_TYPED = re.compile(rf"(?<!\w){TYPED_DATE}")
_YEARLESS = re.compile(rf"(?<!\w)(?=({YEARLESS_DATE})\b)")
_CLOCK = re.compile(r"\d\d?:\d\d(?:[-–]\d\d?:\d\d)?")
_WEEKDAYS_WRITTEN = {name.lower() for name in (*day_name, *day_abbr)}
# What the apps and their guides call daily notes and their folder.
DIARY = re.compile(r"(?i)[\W\d_]*(?:(?:daily|dailies|days|journals?|diary|log|periodic)(?:\W?notes?)?|notes?)?")
_MOMENT_TOKEN = re.compile(r"\[([^\]]*)\]|Do|([A-Za-z])\2*|.")
_MOMENT_PATTERNS = {"YYYY": r"\d{4}", "YY": r"\d\d", "MM": r"\d\d", "DD": r"\d\d", "M": r"\d\d?", "D": r"\d\d?"}
_MOST_MOMENT_TOKENS = 40
_AROUND = " ,.:;-–—_|·<>[]()"

# Fields of front matter, Logseq and Dataview, and Org's keywords and drawers.
FIELD = re.compile(
    r"\s*(?:- )?(?:[\w-]+:: |#\+\w+:?|:[\w-]+:(?: |$)|(?:SCHEDULED|DEADLINE|CLOSED|CLOCK): "
    r"|[<\[]\d{4}-[^<>\[\]]*[>\]]\s*$)"
)
_DATE_FIELD = re.compile(r"\W*(?:date|created|datum|day|when)\W*:|\s*[<\[]\d{4}-", re.IGNORECASE)
_TASK = re.compile(r"\[.?\] |(?:TODO|DONE|LATER|NOW|DOING|WAITING) ")
_LABEL = re.compile(r"^\W*[^\W\d][\w -]{0,20}[*_]*::?[*_]*(?: |$)|^with ", re.IGNORECASE)
_PROSE = re.compile(r"[^.:(]{0,60}? [a-z]{2,} [a-z]{2,} [a-z]{2,}(?![^:]{0,12}:)")
_BETWEEN_NAMES = re.compile(r"[,;&+/·]| (?:and|und|et|en|y|e) ")
_OPENING_LINES = 8
_MOST_LEVELS = 12
_LONGEST_TITLE_CHARACTERS = 120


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
    if word.lower() in ("q", "w", "kw", "week") or fold(word) in WEEKDAYS:
        return True
    with suppress(DateError):
        return bool(parse_date(f"1 {word} 2000", None))
    return False


def _day_by_moment_format(path: Path, moment: str) -> date | None:
    """The day in a note's path, if the path fits a format of Moment.js such as "DD-MM-YYYY"."""
    tokens = list(_MOMENT_TOKEN.finditer(moment))[:_MOST_MOMENT_TOKENS]
    name = "/".join(path.with_suffix("").parts[-1 - moment.count("/") :])
    if not (match := re.fullmatch("".join(f"({_pattern_of_moment_token(token)})" for token in tokens), name)):
        return None
    parts = {token[0][0]: text for token, text in zip(tokens, match.groups(), strict=True)}
    with suppress(DateError, KeyError):
        day, month, year = re.sub(r"\D", "", parts["D"]), parts["M"], f"20{parts['Y']}"[-4:]
        return parse_date(f"{year}-{month}-{day}" if month.isdigit() else f"{day} {month} {year}", None)
    return None


def _pattern_of_moment_token(token: re.Match[str]) -> str:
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


class Entry(NamedTuple):
    day: date | None
    title: str
    terms: str  # of the title, with spaces between them
    names: str  # those that its opening lists: commas within a line, and semicolons between lines
    start: int  # its first line below the heading, from 0
    end: int
    file: str


def subject_terms(title: str) -> list[str]:
    """The stems of a title's words, without numbers: "Sprint 14" has the subject of "Sprint 13"."""
    return [term for term in terms(title) if not term.isdigit()]


def listed_names(line: str) -> list[str]:
    """The names in a line that is a list of them, such as "Present: Ada, Bo Lund (by phone) and me"."""
    if _PROSE.match(line):
        return []
    bullet = BULLET.match(line)
    plain = without_markup((bullet[2] or "" if bullet else line)[:400])
    listing = re.split(r"(?<=\w\w\w)\. |(?<= me)\. ", re.sub(r"\([^()]*\)|[\"\[\]#]", "", _LABEL.sub("", plain)))[0]
    pieces = [piece.strip(" .@").replace(" @", ", ") for piece in _BETWEEN_NAMES.split(listing) if piece.strip(" .@")]
    names = [piece for piece in pieces if _is_name(piece)]
    # One piece may be "me".
    return names if all(piece in names or " " not in piece for piece in pieces) else []


def _is_name(piece: str) -> bool:
    """Whether the text is a mail address, or capitalised words with at most a "van" or "de" between them."""
    parts = piece.split()
    small = [word for word in parts if word[0].islower() or word[0].isdigit()]
    if len(parts) == 1:
        return "@" in piece or not small
    return len(parts) <= 6 and parts[0] not in small and parts[-1] not in small and all(len(w) <= 3 for w in small)


@dataclass
class EntryFinder:
    note: Note
    path: PurePath
    order: DateOrder | None
    saved_on: date

    def entries(self) -> Iterator[Entry]:
        """The note's entries: the sections of a daily note, the dated sections of a log, or else the note itself."""
        file_title, day = split_day(self.path.stem, self.order)
        root = self.note.parts[-1]
        # A note often opens with its title as the one top heading.
        top = root.parts[0] if len(root.parts) == 1 and root.parts[0].level == 1 else root
        start = max(top.start + 1, self.note.body_start)
        opening = self.note.lines[: self.note.body_start] + self._opening_lines(start, top.end)
        heading_title, heading_day = self._title_and_day(top.heading or stated_title(opening))
        if daily := day_of_daily_note(self.path, self.order):
            yield from self._sections_of_day(top, daily, depth=0)
            # Its folder may say what it is about, as in Clients/Acme/2027-03-10.md.
            if heading_title or not DIARY.fullmatch(self.path.parent.name):
                yield self._entry(heading_title or self.path.parent.name, daily, top, opening)
            elif prose_end := next((part.start for part in top.parts if not part.is_bullet), top.end):
                yield Entry(daily, "", "", "", start, prose_end, str(self.path))
            return
        title = heading_title if file_title.lower() in heading_title.lower() else file_title
        if heading_title.lower() not in title.lower():
            title = f"{file_title}: {heading_title}"
        context = "" if DIARY.fullmatch(title) or title.lower() == "meetings" else title
        dated = [entry for part in top.parts for entry in self._dated_sections(part, context, depth=0)]
        if not (day or dated):  # A log's date field says only when it began.
            day = self._day_in_date_field(opening)
        day = day or heading_day
        yield from [self._entry(title, day, top, opening)] if day or not dated else dated

    def _dated_sections(self, part: Part, context: str, depth: int) -> Iterator[Entry]:
        """An entry for each dated section in `part`, titled with `context` and the headings down to it."""
        if depth > _MOST_LEVELS or _TASK.match(part.heading) or (part.is_bullet and not part.parts):
            return
        opening = self._opening_lines(part.start + 1, part.parts[0].start if part.parts else part.end)
        heading, day = self._title_and_day(part.heading)
        title = ": ".join(name for name in (context, heading) if re.search(r"[^\W\d]", name))
        if day and not heading:
            yield from self._sections_of_day(part, day, depth=0)
        if day := day or self._day_in_date_field(opening):
            yield self._entry(title, day, part)
            return
        for inner in part.parts:
            yield from self._dated_sections(inner, title, depth + 1)

    def _sections_of_day(self, whole: Part, day: date, depth: int) -> Iterator[Entry]:
        """An entry for each section and outlined block, two levels deep, in a part that is about one day."""
        for part in whole.parts if depth < 2 else ():
            if not _TASK.match(part.heading) and (part.parts or not part.is_bullet):
                yield self._entry(without_markup(part.heading), day, part)
                yield from self._sections_of_day(part, day, depth + 1)

    def _entry(self, title: str, day: date | None, part: Part, opening: list[str] | None = None) -> Entry:
        start = max(part.start + 1, self.note.body_start)
        lines = self._opening_lines(start, part.end) if opening is None else opening
        # "Ada, me" is stored as "Ada,", which tells it from a lone capitalised word.
        listings = [(line, found) for line in lines if (found := listed_names(line))]
        lists = [[*found, ""] if len(found) == 1 and _BETWEEN_NAMES.search(line) else found for line, found in listings]
        title = shorten(title, _LONGEST_TITLE_CHARACTERS)
        names = one_line(";".join(map(",".join, lists)))
        untagged = title.removesuffix(last_tags(title)) or title
        return Entry(day, untagged, " ".join(subject_terms(title)), names, start, part.end, str(self.path))

    def _opening_lines(self, start: int, end: int) -> list[str]:
        """The first eight lines with text from `start` to `end`, without the headings among them."""
        lines = [line for line in self.note.lines[start : min(end, start + 3 * _OPENING_LINES)] if line.strip()]
        return [line for line in lines[:_OPENING_LINES] if not line.startswith(("# ", "##", "* ", "** "))]

    def _title_and_day(self, heading: str) -> tuple[str, date | None]:
        return split_day(without_markup(heading[:400]), self.order, self.saved_on)

    def _day_in_date_field(self, opening: list[str]) -> date | None:
        return next(filter(None, (split_day(line, self.order)[1] for line in opening if _DATE_FIELD.match(line))), None)
