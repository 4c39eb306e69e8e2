"""Gives each of today's meetings its prep."""

from contextlib import suppress

from agents.briefing.facts import Facts
from agents.briefing.parts import Quotation
from agents.briefing.prep.people import people_of
from agents.briefing.prep.quotes import quotations
from agents.briefing.prep.search import NoteSearch
from memory.errors import DaybreakError
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event
from tools.personal.notes.entries import Entry
from tools.personal.tasks.task import Reader

_MOST_MEETINGS = 12


def prepare(facts: Facts, entries: list[Entry], reader: Reader, model: Model) -> dict[Event, list[Quotation]]:
    search, prep = NoteSearch(entries, facts.today, model), {}
    off = {one.about for one in facts.notices if one.day == facts.today and one.change != "moved"}
    for event in [event for event in facts.events if _needs_prep(event) and event.title not in off][:_MOST_MEETINGS]:
        try:
            entry = search.note_for(event)
        except ModelError:  # The run's warning tells of it.
            entry = search.note_with_its_title(event)
        with suppress(DaybreakError):  # It was there a moment ago.
            prep[event] = quotations(entry, people_of(event), reader, model) if entry else []
    return prep


def _needs_prep(event: Event) -> bool:
    """Not the daily stand-up, a birthday or someone else's meeting."""
    return not (event.is_daily or event.calendar) and (bool(event.people) or not event.all_day)
