"""Gives each of today's meetings its prep."""

from contextlib import suppress

from agents.briefing.facts import Facts
from agents.briefing.parts import Quotation
from agents.briefing.prep.people import people_of
from agents.briefing.prep.quotes import quotations
from agents.briefing.prep.search import NoteSearch
from memory.errors import DaybreakError
from tools.model.client import Model
from tools.personal.calendars.event import Event
from tools.personal.notes.entries import Entry
from tools.personal.tasks.task import Reader

_MOST_MEETINGS = 12


def prepare(facts: Facts, entries: list[Entry], reader: Reader, model: Model) -> dict[Event, list[Quotation]]:
    acquaintances = {name for event in facts.events + facts.later_events for name in event.people}
    search = NoteSearch(entries, facts.today, acquaintances, model)
    prep = {}
    for event in [event for event in facts.events if _needs_prep(event)][:_MOST_MEETINGS]:
        if entry := search.note_for(event):
            with suppress(DaybreakError):  # It was there a moment ago.
                prep[event] = quotations(entry, people_of(event), reader, model)
    return prep


def _needs_prep(event: Event) -> bool:
    """Not the daily stand-up, nor the weekly swim, a birthday or someone else's meeting."""
    return not (event.is_daily or event.calendar) and (bool(event.people) or not (event.all_day or event.is_weekly))
