"""The parts of a note that can be the record of a meeting, each with its day, its title and who was there.

That is the note itself, each dated section of a running log, and each section or outlined block of a daily note. What
stands above the first section of a daily note has no title.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import PurePath
from typing import NamedTuple

from tools.dates import DateOrder
from tools.evidence.terms import terms
from tools.personal.notes.days import DIARY, day_of_daily_note, split_day
from tools.personal.notes.markup import last_tags, without_markup
from tools.personal.notes.outline import BULLET, Note, Part, stated_title
from tools.text import one_line, shorten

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


class Entry(NamedTuple):
    """A note, or a part of one, that can be the record of a meeting."""

    day: date | None
    title: str
    terms: str  # of the title, with spaces between them
    names: str  # those that its opening lists: commas within a line, and semicolons between lines
    start: int  # its first line below the heading, from 0
    end: int
    file: str


def entries_of(note: Note, path: PurePath, order: DateOrder | None, saved_on: date) -> list[Entry]:
    """The parts of the note that can be the record of a meeting."""
    return list(_EntryFinder(note.lines, note.body_start, path, order, saved_on).entries(note.parts[-1]))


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
class _EntryFinder:
    lines: list[str]
    body_start: int
    path: PurePath
    order: DateOrder | None
    saved_on: date

    def entries(self, root: Part) -> Iterator[Entry]:
        """The note's entries: the sections of a daily note, the dated sections of a log, or else the note itself."""
        file_title, day = split_day(self.path.stem, self.order)
        # A note often opens with its title as the one top heading.
        top = root.parts[0] if len(root.parts) == 1 and root.parts[0].level == 1 else root
        opening = self.lines[: self.body_start] + self._opening_lines(max(top.start + 1, self.body_start), top.end)
        heading_title, heading_day = self._title_and_day(top.heading or stated_title(opening))
        if daily := day_of_daily_note(self.path, self.order):
            yield from self._sections_of_day(top, daily, depth=0)
            # Its folder may say what it is about, as in Clients/Acme/2027-03-10.md.
            if heading_title or not DIARY.fullmatch(self.path.parent.name):
                yield self._entry(heading_title or self.path.parent.name, daily, top, opening)
            elif prose_end := next((part.start for part in top.parts if not part.is_bullet), top.end):
                yield Entry(daily, "", "", "", max(top.start + 1, self.body_start), prose_end, str(self.path))
            return
        title = heading_title if file_title.lower() in heading_title.lower() else file_title
        if heading_title.lower() not in title.lower():
            title = f"{file_title}: {heading_title}"
        context = "" if DIARY.fullmatch(title) or title.lower() == "meetings" else title
        dated = [entry for part in top.parts for entry in self._dated_sections(part, context, depth=0)]
        day = day or self._stated_day(opening, is_log=bool(dated)) or heading_day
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
        if day := day or self._stated_day(opening, is_log=False):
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
        """The entry for a part, with the names that its `opening` lines list."""
        start = max(part.start + 1, self.body_start)
        lines = self._opening_lines(start, part.end) if opening is None else opening
        # "Ada, me" is stored as "Ada,", which tells it from a lone capitalised word.
        lists = [
            [*found, ""] if len(found) == 1 and _BETWEEN_NAMES.search(line) else found
            for line in lines
            if (found := listed_names(line))
        ]
        title = shorten(title, _LONGEST_TITLE_CHARACTERS)
        names = one_line(";".join(map(",".join, lists)))
        untagged = title.removesuffix(last_tags(title)) or title
        return Entry(day, untagged, " ".join(subject_terms(title)), names, start, part.end, str(self.path))

    def _opening_lines(self, start: int, end: int) -> list[str]:
        """The first eight lines with text from `start` to `end`, without the headings among them."""
        lines = [line for line in self.lines[start : min(end, start + 3 * _OPENING_LINES)] if line.strip()]
        return [line for line in lines[:_OPENING_LINES] if not line.startswith(("# ", "##", "* ", "** "))]

    def _title_and_day(self, heading: str) -> tuple[str, date | None]:
        return split_day(without_markup(heading[:400]), self.order, self.saved_on)

    def _stated_day(self, opening: list[str], *, is_log: bool) -> date | None:
        """The day in a date field of the opening lines. None for a log, whose field says only when it began."""
        days = (split_day(line, self.order)[1] for line in opening if _DATE_FIELD.match(line) and not is_log)
        return next(filter(None, days), None)
