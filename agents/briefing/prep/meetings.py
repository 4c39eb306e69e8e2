"""Gives each of today's meetings its prep: quotes from its last note, and its people's latest mail."""

from contextlib import suppress
from datetime import timedelta

from agents.briefing.facts import Facts
from agents.briefing.parts import Quotation
from agents.briefing.prep.people import people_of
from agents.briefing.prep.quotes import quotations
from agents.briefing.prep.search import NoteSearch
from agents.inbox.marks import open_mail, unmarked
from agents.inbox.report import Item
from memory.errors import DaybreakError
from memory.message import Mail
from tools.days import WEEK
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event
from tools.personal.mail.accounts import read_mailbox
from tools.personal.notes.entries import Entry
from tools.personal.tasks.task import Reader
from tools.run import Run
from tools.text import sentences

_MOST_MEETINGS, _MOST_MAILS_A_MEETING = 12, 2
_MAILBOX_FRESH_FOR = timedelta(hours=12)
_GREETING_WORDS = 4


def prep_by_meeting(facts: Facts, entries: list[Entry], reader: Reader, model: Model) -> dict[Event, list[Quotation]]:
    """The lines to quote from the last note of each of today's meetings."""
    search, prep = NoteSearch(entries, facts.today, model), {}
    called_off = {notice.about for notice in facts.notices if notice.day == facts.today and notice.change != "moved"}
    meetings = [event for event in facts.events if _needs_prep(event) and event.title not in called_off]
    for event in meetings[:_MOST_MEETINGS]:
        try:
            entry = search.note_for(event)
        except ModelError:  # The run's warning tells of it.
            entry = search.note_with_its_title(event)
        with suppress(DaybreakError):  # It was there a moment ago.
            prep[event] = quotations(entry, people_of(event), reader, model) if entry else []
    return prep


def _needs_prep(event: Event) -> bool:
    """Whether the event is a meeting of the user's own, unlike a daily stand-up or a birthday."""
    return not (event.is_daily or event.calendar) and (bool(event.people) or not event.all_day)


def mail_by_meeting(events: list[Event], run: Run) -> dict[Event, list[Item]]:
    """Up to two mails from each meeting's people, one a person: open requests first, then the last week's latest."""
    meetings = [event for event in events if event.people and not event.is_daily]
    if not (meetings and run.settings.mail.accounts):
        return {}
    mailbox = read_mailbox(run, fresh_for=_MAILBOX_FRESH_FOR)
    recent = [
        Item.of(mail, mail.sender, [_first_sentence_after_greeting(mail)], run)
        for mail in reversed(mailbox.messages)
        if mail.kind == "personal" and mail.text and not mail.outgoing and run.now - mail.sent <= WEEK
        if any(to.address in mailbox.me for to in mail.to)
    ]
    items = [*open_mail(run.today), *unmarked(recent, run.today)]
    letters = {}
    for event in meetings:
        people, latest = people_of(event), dict[str, Item]()
        for item in items:
            if item.address in map(str.lower, event.people) or any(person.is_in_full(item.who) for person in people):
                latest.setdefault(item.address, item)
        letters[event] = list(latest.values())[:_MOST_MAILS_A_MEETING]
    return letters


def _first_sentence_after_greeting(mail: Mail) -> str:
    found = sentences(mail.text)
    return next((sentence for sentence in found if len(sentence.split()) > _GREETING_WORDS), " ".join(found))
