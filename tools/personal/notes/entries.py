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
_DEEPEST = 12
_LONGEST_TITLE = 120


class Entry(NamedTuple):
    day: date | None
    title: str
    terms: str  # of the title, with spaces between them
    names: str  # those that its opening lists: commas within a line, and semicolons between lines
    start: int  # its first line below the heading, from 0
    end: int
    file: str


def entries_of(note: Note, path: PurePath, order: DateOrder | None, saved_on: date) -> list[Entry]:
    """The parts of the note that can be the record of a meeting."""
    return list(_Note(note.lines, note.body_start, path, order, saved_on).entries(note.parts[-1]))


def subject_terms(title: str) -> list[str]:
    """Without numbers, which tell "Sprint 14" from "Sprint 13" but not one subject from another."""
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
    """Capitalised words, with at most a "van" or "de" between them; or a mail address."""
    parts = piece.split()
    small = [word for word in parts if word[0].islower() or word[0].isdigit()]
    if len(parts) == 1:
        return "@" in piece or not small
    return len(parts) <= 6 and parts[0] not in small and parts[-1] not in small and all(len(w) <= 3 for w in small)


@dataclass
class _Note:
    lines: list[str]
    first: int
    path: PurePath
    order: DateOrder | None
    saved_on: date

    def entries(self, root: Part) -> Iterator[Entry]:
        named, day = split_day(self.path.stem, self.order)
        # A note often opens with its title as the one top heading.
        top = root.parts[0] if len(root.parts) == 1 and root.parts[0].level == 1 else root
        opening = self.lines[: self.first] + self._opening(max(top.start + 1, self.first), top.end)
        headed, headed_day = self._split(top.heading or stated_title(opening))
        if daily := day_of_daily_note(self.path, self.order):
            yield from self._of_a_day(top, daily, depth=0)
            # Its folder may say what it is about, as in Clients/Acme/2027-03-10.md.
            if headed or not DIARY.fullmatch(self.path.parent.name):
                yield self._entry(headed or self.path.parent.name, daily, top, opening)
            elif prose_end := next((part.start for part in top.parts if not part.is_bullet), top.end):
                yield Entry(daily, "", "", "", max(top.start + 1, self.first), prose_end, str(self.path))
            return
        title = headed if named.lower() in headed.lower() else named
        if headed.lower() not in title.lower():
            title = f"{named}: {headed}"
        context = "" if DIARY.fullmatch(title) or title.lower() == "meetings" else title
        dated = [entry for part in top.parts for entry in self._dated(part, context, depth=0)]
        day = day or self._stated_day(opening, is_log=bool(dated)) or headed_day
        yield from [self._entry(title, day, top, opening)] if day or not dated else dated

    def _dated(self, part: Part, context: str, depth: int) -> Iterator[Entry]:
        if depth > _DEEPEST or _TASK.match(part.heading) or (part.is_bullet and not part.parts):
            return
        opening = self._opening(part.start + 1, part.parts[0].start if part.parts else part.end)
        own, day = self._split(part.heading)
        title = ": ".join(name for name in (context, own) if re.search(r"[^\W\d]", name))
        if day and not own:
            yield from self._of_a_day(part, day, depth=0)
        if day := day or self._stated_day(opening, is_log=False):
            yield self._entry(title, day, part)
            return
        for inner in part.parts:
            yield from self._dated(inner, title, depth + 1)

    def _of_a_day(self, whole: Part, day: date, depth: int) -> Iterator[Entry]:
        for part in whole.parts if depth < 2 else ():
            if not _TASK.match(part.heading) and (part.parts or not part.is_bullet):
                yield self._entry(without_markup(part.heading), day, part)
                yield from self._of_a_day(part, day, depth + 1)

    def _entry(self, title: str, day: date | None, part: Part, opening: list[str] | None = None) -> Entry:
        start = max(part.start + 1, self.first)
        lines = self._opening(start, part.end) if opening is None else opening
        # "Ada, me" is stored as "Ada,", which tells it from a lone capitalised word.
        lists = [
            [*found, ""] if len(found) == 1 and _BETWEEN_NAMES.search(line) else found
            for line in lines
            if (found := listed_names(line))
        ]
        title = shorten(title, _LONGEST_TITLE)
        names = one_line(";".join(map(",".join, lists)))
        untagged = title.removesuffix(last_tags(title)) or title
        return Entry(day, untagged, " ".join(subject_terms(title)), names, start, part.end, str(self.path))

    def _opening(self, start: int, end: int) -> list[str]:
        lines = [line for line in self.lines[start : min(end, start + 3 * _OPENING_LINES)] if line.strip()]
        return [line for line in lines[:_OPENING_LINES] if not line.startswith(("# ", "##", "* ", "** "))]

    def _split(self, heading: str) -> tuple[str, date | None]:
        return split_day(without_markup(heading[:400]), self.order, self.saved_on)

    def _stated_day(self, opening: list[str], *, is_log: bool) -> date | None:
        """A log's own date field says only when it was begun."""
        days = (split_day(line, self.order)[1] for line in opening if _DATE_FIELD.match(line) and not is_log)
        return next(filter(None, days), None)
