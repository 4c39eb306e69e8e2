"""Finds the last note that belongs to a meeting.

Titles and lists of names, which are kept for every note, narrow a vault to a few entries. Only those are read.
"""

import math
import re
from collections import Counter
from contextlib import suppress
from datetime import date, timedelta
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

from agents.briefing.prep.belonging import BY_PEOPLE, BY_SUBJECT, BY_TITLE, OPENING, Lead, closeness
from agents.briefing.prep.people import Person, name_words, people_of
from memory.errors import DaybreakError
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import rank
from tools.evidence.terms import stem
from tools.model.client import Model
from tools.model.small.catalog import RANKER
from tools.personal.calendars.event import Event
from tools.personal.notes.entries import Entry, subject_terms
from tools.personal.notes.markup import without_markup
from tools.personal.tasks.formats import note_text

_READ_OF_EACH_KIND = 3
_LONGEST_READ = 20_000
_OLDEST = timedelta(days=400)
_OLDEST_BY_PEOPLE = timedelta(days=120)
# A note that is closer by one step wins over one that is this much newer.
_STEP = timedelta(days=30)


class _Found(NamedTuple):
    lead: Lead
    level: int

    @property
    def worth(self) -> tuple[date, int]:
        """Of a section and one inside it, the narrower is the better."""
        return self.lead.day + _STEP * self.level, self.lead.entry.start - self.lead.entry.end


class NoteSearch:
    def __init__(self, entries: list[Entry], today: date, acquaintances: set[str], model: Model) -> None:
        """`acquaintances` are all the people in the calendar, among whom a first name may occur twice."""
        self._entries = [entry for entry in entries if not entry.day or today - _OLDEST <= entry.day < today]
        self._today, self._acquaintances, self._model = today, acquaintances, model

    def note_for(self, event: Event) -> Entry | None:
        subject = set(subject_terms(event.title))
        people = people_of(event)
        leads = self._leads(subject, people)
        names = {name for lead in leads if lead.listed or lead.strangers for name in re.split("[,;]", lead.entry.names)}
        twice = {person for person in people if person.has_namesake(names | self._acquaintances)}
        head = next(iter(subject_terms(event.title)), "")
        has_own_notes = any(head in lead.shared for lead in leads)
        topic = subject - {stem(word) for person in people for word in person.words}
        best: _Found | None = None
        for lead in sorted(_likeliest(leads, people), key=lambda lead: lead.day, reverse=True):
            # A page without a date gives way to any record of a meeting, unless that only had the same people.
            outdoes = best and best.level == BY_PEOPLE and not lead.entry.day and len(lead.shared & topic) > 1
            reach = _Found(lead, BY_TITLE if subject <= lead.title else BY_SUBJECT)
            if (best and not outdoes and reach.worth < best.worth) or not (text := _text_of(lead.entry)):
                continue
            level = closeness(event, lead, f"{lead.entry.title}\n{text}", self._score(event, lead, text), twice)
            # The same colleagues' "Acme review" is not for the "Bolt review", where Bolt has notes of its own.
            is_parallel = has_own_notes and len(people) > 1 and lead.shared and head not in lead.shared
            if level is None or (level == BY_PEOPLE and (is_parallel or lead.day < self._today - _OLDEST_BY_PEOPLE)):
                continue
            if not best or outdoes or _Found(lead, level).worth > best.worth:
                best = _Found(lead, level)
        return best.lead.entry if best else None

    def _score(self, event: Event, lead: Lead, text: str) -> float | None:
        if not (lead.shared or lead.present) or not self._model.small(RANKER):
            return None
        passage = Passage(without_markup(text[:OPENING]), Document(lead.entry.title, ""))
        return rank(event.title, [passage], self._model)[passage]

    def _leads(self, subject: set[str], people: list[Person]) -> list[Lead]:
        wanted = subject | {stem(person.first) for person in people}
        names = {word for person in people for word in person.words}
        leads = []
        for entry in self._entries:
            own = entry.terms.split()
            is_listed = bool(entry.names) and not names.isdisjoint(name_words(entry.names))
            if is_listed or not wanted.isdisjoint(own):
                lists = [line.split(",") for line in entry.names.split(";")]
                listed = [
                    p for p in people if is_listed and any(p.is_written_as(name) for line in lists for name in line)
                ]
                titled = [p for p in people if stem(p.first) in own and p.is_mentioned(entry.title)]
                longest = max(lists, key=len)
                strangers = max(sum(map(bool, longest)) - len(listed), 0) if longest[1:] else 0
                leads.append(Lead(entry, set(own), subject.intersection(own), listed, titled, strangers))
        return leads


def _text_of(entry: Entry) -> str:
    """Empty for a bare heading, and for a file that has gone since the folder was read."""
    with suppress(DaybreakError):
        return "\n".join(note_text(Path(entry.file)).split("\n")[entry.start : entry.end]).strip()[:_LONGEST_READ]
    return ""


def _likeliest(leads: list[Lead], people: list[Person]) -> list[Lead]:
    """The newest few by each way of belonging, and those that share the rarest words."""
    holders = Counter(term for lead in leads for term in lead.shared)
    rarest = min(sorted(holders), key=holders.__getitem__, default=None)
    on_subject = [lead for lead in leads if lead.shared]

    def weight(lead: Lead) -> tuple[float, date]:
        return sum(math.log(1 + len(leads) / holders[term]) for term in sorted(lead.shared)), lead.day

    kinds = [
        [lead for lead in leads if lead.present],
        [lead for lead in on_subject if lead.present],
        [lead for lead in on_subject if rarest in lead.shared],
        [lead for lead in leads if lead.is_company(len(lead.present), people)],
    ]
    chosen = nlargest(_READ_OF_EACH_KIND, on_subject, key=weight)
    chosen += [lead for kind in kinds for lead in nlargest(_READ_OF_EACH_KIND, kind, key=lambda lead: lead.day)]
    return list({lead.entry: lead for lead in chosen}.values())
