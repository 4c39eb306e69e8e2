"""Who is invited to an event, and what they answered."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from tools.personal.calendars.ical import CalendarText
from tools.text import one_line

_MAIL = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
_FEWEST_INVITATIONS = 4


@dataclass(frozen=True)
class Invitation:
    people: tuple[str, ...]  # other than the user
    absent: tuple[str, ...]  # those of them who declined
    answer: str  # the user's PARTSTAT; empty where none was asked for


def owners(calendar: CalendarText) -> set[str]:
    """The address that the file names as its owner's, else one that is on far more invitations than any other."""
    if named := _MAIL.findall(f"{calendar.header.get('X-OWNER', '')} {calendar.header.get('X-WR-CALNAME', '')}"):
        return {address.lower() for address in named}
    invited = [
        {address.lower() for line in lines for address in _MAIL.findall(line)}
        for entries in calendar.series("VEVENT")
        if (lines := [line for line in entries[0].lines if line.upper().startswith(("ATTENDEE", "ORGANIZER"))])
    ]
    (first, most), (_, next_most) = [*Counter(a for found in invited for a in found).most_common(2), ("", 0), ("", 0)][
        :2
    ]
    return {first} if most >= max(_FEWEST_INVITATIONS, 0.8 * len(invited), 1.3 * next_most) else set()


def read_invitation(component: Any, me: Collection[str]) -> Invitation:
    organisers, attendees = (_listed(component.get(name, [])) for name in ("ORGANIZER", "ATTENDEE"))
    names: dict[str, str] = {}
    answers: dict[str, str] = {}
    for person in organisers + attendees:
        if _parameter(person, "CUTYPE").upper() not in ("ROOM", "RESOURCE"):
            address = _address(person)
            name = _parameter(person, "CN")
            names[address] = name if name and name.lower() != address else names.get(address, address)
    for person in attendees:
        # Outlook exports no answers at all, so a missing one is not taken for the standard's "needs action".
        answers[_address(person)] = _parameter(person, "PARTSTAT").upper()
    own = {answer for address, answer in answers.items() if address in me}
    if any(_address(person) in me for person in organisers):
        own.discard("NEEDS-ACTION")
    others = {address: name for address, name in names.items() if address not in me and name}
    return Invitation(
        tuple(dict.fromkeys(others.values())),
        tuple(name for address, name in others.items() if answers.get(address) == "DECLINED"),
        next(
            (answer for answer in ("ACCEPTED", "TENTATIVE", "DECLINED", "DELEGATED", "NEEDS-ACTION") if answer in own),
            "",
        ),
    )


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _address(person: Any) -> str:
    """iCloud gives an account's path as the value, and the address as a parameter."""
    match = _MAIL.search(f"{_parameter(person, 'EMAIL')} {person}")
    return match[0].lower() if match else _parameter(person, "CN")


def _parameter(person: Any, name: str) -> str:
    value = getattr(person, "params", {}).get(name, "")
    return one_line(", ".join(part.strip() for part in value) if isinstance(value, list) else str(value))
