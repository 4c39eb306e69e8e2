"""What the people of today's meetings last wrote to the user."""

from datetime import timedelta

from agents.briefing.prep.people import people_of
from agents.inbox.marks import open_mail, unmarked
from agents.inbox.report import Item
from memory.message import Mail
from tools.personal.calendars.event import Event
from tools.personal.mail.accounts import read_mailbox
from tools.run import Run
from tools.text import sentences

RECENT, FRESH_FOR = timedelta(days=7), timedelta(hours=12)
MOST_LETTERS = 2
GREETING_WORDS = 4


def letters_for(events: list[Event], run: Run) -> dict[Event, list[Item]]:
    """Their open requests first; then the last week's latest mail, one from each."""
    meetings = [event for event in events if event.people and not event.is_daily]
    if not (meetings and run.settings.mail.accounts):
        return {}
    mailbox = read_mailbox(run, fresh_for=FRESH_FOR)
    recent = [
        Item.of(one, one.sender, [_opening(one)], run)
        for one in reversed(mailbox.messages)
        if one.kind == "personal" and one.text and not one.outgoing and run.now - one.sent <= RECENT
        if any(to.address in mailbox.me for to in one.to)
    ]
    items = [*open_mail(run.today), *unmarked(recent, run.today)]
    letters = {}
    for event in meetings:
        people, latest = people_of(event), dict[str, Item]()
        for item in items:
            if item.address in map(str.lower, event.people) or any(one.is_in_full(item.who) for one in people):
                latest.setdefault(item.address, item)
        letters[event] = list(latest.values())[:MOST_LETTERS]
    return letters


def _opening(mail: Mail) -> str:
    found = sentences(mail.text)
    return next((one for one in found if len(one.split()) > GREETING_WORDS), " ".join(found))
