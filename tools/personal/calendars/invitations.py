"""Reads who is invited to an event, and what they answered."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain
from typing import Any

from tools.personal.calendars.ical import CalendarText, values_of
from tools.text import one_line

_MAIL = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
# An address is taken for the calendar's owner if it is on this many invitations, this share of all, and this many times
# as many as the next address.
_FEWEST_INVITATIONS, _LEAST_SHARE_OF_INVITATIONS, _LEAST_RATIO_TO_NEXT = 4, 0.8, 1.3
_ANSWERS = ("ACCEPTED", "TENTATIVE", "DECLINED", "DELEGATED", "NEEDS-ACTION")  # Of several, the first counts.


@dataclass(frozen=True)
class Invitation:
    people: tuple[str, ...]  # other than the user
    absent: tuple[str, ...]  # those of them who declined
    answer: str  # the user's PARTSTAT; empty where none was asked for


def owner_addresses(calendar: CalendarText) -> set[str]:
    """The addresses of the calendar's owner: those that the file names, else one that is on most invitations."""
    if named := _MAIL.findall(f"{calendar.header.get('X-OWNER', '')} {calendar.header.get('X-WR-CALNAME', '')}"):
        return {address.lower() for address in named}
    invited = [
        {address.lower() for line in lines for address in _MAIL.findall(line)}
        for entries in calendar.series("VEVENT")
        if (lines := [line for line in entries[0].lines if line.upper().startswith(("ATTENDEE", "ORGANIZER"))])
    ]
    (first, most), (_, next_most), *_ = [*Counter(chain(*invited)).most_common(2), ("", 0), ("", 0)]
    needed = max(_FEWEST_INVITATIONS, _LEAST_SHARE_OF_INVITATIONS * len(invited), _LEAST_RATIO_TO_NEXT * next_most)
    return {first} if most >= needed else set()


def read_invitation(component: Any, me: Collection[str]) -> Invitation:
    """The people of an event, without rooms, and the answer of the user, whose addresses are `me`."""
    organisers, attendees = values_of(component, "ORGANIZER"), values_of(component, "ATTENDEE")
    names: dict[str, str] = {}
    for person in organisers + attendees:
        if _parameter(person, "CUTYPE").upper() not in ("ROOM", "RESOURCE"):
            address = _address(person)
            name = _parameter(person, "CN")
            names[address] = name if name and name.lower() != address else names.get(address, address)
    # Outlook exports no answers at all, so a missing one is not taken for the standard's "needs action".
    answers = {_address(person): _parameter(person, "PARTSTAT").upper() for person in attendees}
    my_answers = {answer for address, answer in answers.items() if address in me}
    if any(_address(person) in me for person in organisers):
        my_answers.discard("NEEDS-ACTION")
    others = {address: name for address, name in names.items() if address not in me and name}
    return Invitation(
        tuple(dict.fromkeys(others.values())),
        tuple(name for address, name in others.items() if answers.get(address) == "DECLINED"),
        next((answer for answer in _ANSWERS if answer in my_answers), ""),
    )


def _address(person: Any) -> str:
    """An attendee's mail address in small letters, or else their name.

    iCloud gives an account's path as the value, and the address as a parameter.
    """
    match = _MAIL.search(f"{_parameter(person, 'EMAIL')} {person}")
    return match[0].lower() if match else _parameter(person, "CN")


def _parameter(person: Any, name: str) -> str:
    """A parameter of an attendee's line, such as CN or PARTSTAT, as text. Empty if it is missing."""
    value = getattr(person, "params", {}).get(name, "")
    return one_line(", ".join(part.strip() for part in value) if isinstance(value, list) else str(value))
