"""Finds the last note that belongs to a meeting. Shared words narrow a vault to a few notes, and the model decides."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, cached_property, lru_cache
from heapq import nlargest
from itertools import groupby
from pathlib import Path

from memory.errors import DaybreakError
from tools.evidence.terms import stem, terms
from tools.judge.verdicts import LIKELY_CHANCE, chance_of_yes
from tools.model.client import Model
from tools.personal.calendars.event import Event
from tools.personal.notes.dated import Entry, split_day, subject_terms
from tools.personal.notes.markup import without_comments, without_markup
from tools.personal.tasks.formats import note_text
from tools.text import fold, shorten, words

_MOST_PEOPLE = 20  # The organiser comes first.
_NOT_OF_THE_NAME = re.compile(r"\(.*?\)|@.*| \| .*|\b(?:Dr|Prof|Mrs?|Ms|Mx)\b\.?")

OLDEST_NOTE_AGE = timedelta(days=400)
NEWEST_NOTES_READ = 100  # Older ones are found by their titles and lists of names.
MOST_ASKED = 3
LEAST_SHARE_OF_BEST_SCORE = 0.5
# A yes to either will do. A small model sees some notes only by the first, and others only by the second.
QUESTIONS = (
    "Is the note about the same meeting, project or client as the calendar entry?",
    "Are these the notes from the last such meeting?",
)
OPENING_CHARACTERS, LONGEST_READ_CHARACTERS = 300, 2000


@dataclass(frozen=True)
class Person:
    """One of a meeting's people. A calendar has their full name; a note often only the first."""

    first: str
    words: frozenset[str]

    def is_written_as(self, name: str) -> bool:
        """Whether a name or address in a note can be this person's: it is part of their name, or holds all of it."""
        found = set(_name_words(name.partition("@")[0]))
        holds_all = self.words <= found and (len(self.words) > 1 or self.first == _name_words(name)[0])
        return holds_all or (bool(found) and found <= self.words)

    def is_in_full(self, text: str) -> bool:
        """Whether the text has every word of the person's name, and that name has more than one."""
        return len(self.words) > 1 and self.words <= set(_name_words(text))


def people_of(event: Event) -> list[Person]:
    """The event's first 20 people, from names such as "Bo Lund (Acme)", "Lund, Bo" or "bo.lund@example.org"."""
    split = [_NOT_OF_THE_NAME.sub("", name).partition(",") for name in event.people[:_MOST_PEOPLE]]
    names = [_name_words(f"{given} {surname}") for surname, _, given in split]
    return [Person(name[0], frozenset(name)) for name in names if name]


@lru_cache(maxsize=4096)
def _name_words(text: str) -> tuple[str, ...]:
    """The words of a name in lower case, without initials and numbers."""
    return tuple(word for word in words(fold(text)) if len(word) > 1 and not word.isdigit())


class NoteSearch:
    def __init__(self, entries: list[Entry], today: date, model: Model) -> None:
        self._entries = [entry for entry in entries if not entry.day or today - OLDEST_NOTE_AGE <= entry.day < today]
        self._today, self._model, self._lines = today, model, cache(_note_lines)
        self._terms = cache(lambda entry: set(terms(self._text(entry))))

    @cached_property
    def _title_terms(self) -> dict[Entry, set[str]]:
        of_names = cache(terms)
        return {entry: {*entry.terms.split(), *of_names(entry.names)} for entry in self._entries if entry.title}

    def note_for(self, event: Event) -> Entry | None:
        """The newest likely note that the model takes for a record of that meeting. Raises ModelError."""
        return next((entry for entry in self._likeliest_notes(event) if self._belongs(entry, event)), None)

    def note_with_its_title(self, event: Event) -> Entry | None:
        """The newest dated note whose title is the meeting's, unless it lists names and none of its people."""
        subject, people = subject_terms(event.title), {stem(person.first) for person in people_of(event)}
        titled = [entry for entry in self._entries if entry.day and subject and entry.terms.split() == subject]
        titled = [entry for entry in titled if not (people and "," in entry.names) or people & set(terms(entry.names))]
        return next(filter(self._text, sorted(titled, key=_recency, reverse=True)), None)

    def _likeliest_notes(self, event: Event) -> list[Entry]:
        """Up to three notes that share many of the event's words and names, the newest first. Titles count double."""
        subject, people = subject_terms(event.title), {stem(person.first) for person in people_of(event)}
        wanted, telling = {*subject, *people}, {*subject[:1], *people}
        heads = {entry: wanted & found for entry, found in self._title_terms.items() if not wanted.isdisjoint(found)}
        newest = nlargest(NEWEST_NOTES_READ, (entry for entry in self._entries if entry.day), key=_recency)
        read = [part for entry in newest for part in ([entry] if entry.title else self._paragraphs(entry))]
        read += nlargest(4 * MOST_ASKED, heads, key=lambda entry: (len(heads[entry]), _recency(entry)))
        read = [entry if entry.day else self._dated_by_first_line(entry) for entry in read]
        heads |= {entry: heads[entry._replace(day=None)] for entry in read if entry._replace(day=None) in heads}
        shared = {entry: heads.get(entry, set()) | (wanted & self._terms(entry)) for entry in read if self._text(entry)}
        scores = {
            entry: len(found) + len(heads.get(entry, ()))
            for entry, found in shared.items()
            if len(found if entry.day else heads[entry]) > 1
            or _is_telling_match(entry, heads.get(entry, set()), telling)
        }
        least = LEAST_SHARE_OF_BEST_SCORE * max(scores.values(), default=0)
        likely = [entry for entry, score in scores.items() if score >= least]
        return nlargest(MOST_ASKED, likely, key=_recency)

    def _belongs(self, entry: Entry, event: Event) -> bool:
        """Whether the model takes the note's opening for a record of that meeting, or of its project or client."""
        people = f" (with {shorten(', '.join(event.people), 100)})" if event.people else ""
        note = ": ".join(filter(None, [entry.title, shorten(self._text(entry), OPENING_CHARACTERS)]))
        shown = f"Calendar entry: {shorten(event.title, 100)}{people}\nNote: {note}"
        return any(chance_of_yes(self._model, f"{shown}\n\n{question}") >= LIKELY_CHANCE for question in QUESTIONS)

    def _dated_by_first_line(self, entry: Entry) -> Entry:
        """The entry with the day of its first line, as in "Staff meeting Tues 4 May", if that is a past one."""
        day = split_day(self._text(entry).partition("\n")[0][:60], None, self._today)[1]
        return entry._replace(day=day) if day and self._today - OLDEST_NOTE_AGE <= day < self._today else entry

    def _paragraphs(self, diary: Entry) -> list[Entry]:
        """An entry for each paragraph of a daily note's prose, since each may be about another thing."""
        lines = self._lines(diary.file)
        places = range(diary.start, min(diary.end, len(lines)))
        runs = [list(run) for has_text, run in groupby(places, lambda at: bool(lines[at].strip())) if has_text]
        prose = [run for run in runs if not re.match(r"\s*[-*+] \[", lines[run[-1]])]
        return [diary._replace(start=run[0], end=run[-1] + 1) for run in prose]

    def _text(self, entry: Entry) -> str:
        """The entry's first 2,000 characters on one line, without markup."""
        text = "\n".join(self._lines(entry.file)[entry.start : entry.end]).strip()
        return without_markup(text[:LONGEST_READ_CHARACTERS])


def _is_telling_match(entry: Entry, shared: set[str], telling: set[str]) -> bool:
    """Whether the `shared` terms are more than chance: a dated note's whole title, or a `telling` term in it."""
    return bool(entry.day and shared) and bool(shared & telling or shared >= set(entry.terms.split()))


def _recency(entry: Entry) -> tuple[date, int]:
    """A sort key that is greater for a newer entry and, within a day, for a shorter one."""
    return entry.day or date.min, entry.start - entry.end


def _note_lines(file: str) -> list[str]:
    with suppress(DaybreakError):  # It may have gone since the folder was read.
        return without_comments(note_text(Path(file))).split("\n")
    return []
