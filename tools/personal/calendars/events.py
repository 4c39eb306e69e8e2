"""Finds the events of a calendar that touch a span of days, with their times in the user's zone and their people."""

import re
from collections import Counter
from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import chain
from typing import Any

from tools.html_text import html_lines
from tools.personal.calendars.event import ASIDE_HEADER, Event
from tools.personal.calendars.ical import CALL_PROPERTIES, READ_ERRORS, CalendarText, Entry, values_of
from tools.personal.calendars.links import join_link
from tools.personal.problems import Problem
from tools.text import one_line, printable

_DAY = re.compile(r":(\d{8})(?:T\d{6}Z?)?$")
_UNTIL = re.compile(r"UNTIL=(\d{8})")
_DURATION_UNDER_A_DAY = re.compile(r"(DURATION:P(0D)?T(1?\dH)?(\d\d?M)?(\d\d?S)?)?")
_PERIOD_DAYS = {"HOURLY": 1, "DAILY": 1, "WEEKLY": 7, "MONTHLY": 30, "YEARLY": 365}
_ZONE_MARGIN = timedelta(days=2)
_MAIL = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")
FEWEST_OWNERS_INVITATIONS, LEAST_OWNERS_SHARE_OF_INVITATIONS = 3, 0.9
_ANSWERS = ("ACCEPTED", "TENTATIVE", "DECLINED", "DELEGATED", "NEEDS-ACTION")  # Of several, the first counts.


def read_events(
    text: str, name: str, first: date, last: date, zone: tzinfo, me: Collection[str] = (), sender: Collection[str] = ()
) -> tuple[list[Event], list[Problem]]:
    """The events from day `first` to `last` that are not cancelled, and the entries that could not be read."""
    calendar = CalendarText(text, name, zone)
    aside = calendar.header.get(ASIDE_HEADER, "")
    # `me` holds the user's addresses. Without any, the `sender` of their mail and the calendar's owner are taken.
    me = {address.lower() for address in me} or {*sender, *(() if aside else _owner_addresses(calendar))}
    earliest, latest = first - _ZONE_MARGIN, last + _ZONE_MARGIN
    span = datetime.combine(earliest, time.min, zone), datetime.combine(latest, time.min, zone)
    stamps = f"{earliest:%Y%m%d}", f"{latest:%Y%m%d}"
    events: list[Event] = []
    for entries in calendar.series("VEVENT"):
        if all(_is_outside_span(entry, *stamps) for entry in entries):
            continue
        try:
            parts = calendar.parse(entries)
            # Some feeds give all their events one UID. Unlike revisions of one event, these share a SEQUENCE.
            has_one_sequence = len({str(part.get("SEQUENCE", 0)) for part in parts}) == 1
            are_separate = has_one_sequence and not any("RECURRENCE-ID" in part for part in parts)
            for series in [[part] for part in parts] if are_separate else [parts]:
                repeating = any(name in part for part in series for name in ("RRULE", "RDATE", "RECURRENCE-ID"))
                found = [repeat for repeat in calendar.repeats(series).between(*span) if not _is_cancelled(repeat)]
                every = _days_between_repeats(series)
                events += [_make_event(repeat, repeating, every, zone, me, aside) for repeat in found]
        except READ_ERRORS as error:
            cause = "it has no start" if isinstance(error, KeyError) else error
            calendar.problems.append(Problem(name, entries[0].line, entries[0].title, f"left out, as {cause}"))
    inside = [event for event in events if event.touches(first) or first <= event.start.date() <= last]
    return inside, calendar.problems


def _is_outside_span(entry: Entry, earliest: str, latest: str) -> bool:
    """Whether an entry's unparsed text shows that it lies outside two days, written as YYYYMMDD."""
    # Most entries do, and parsing is the slow part.
    start, end = _DAY.search(entry.raw("DTSTART")), _DAY.search(entry.raw("DTEND") or entry.raw("DTSTART"))
    if not start or not end or entry.raw("RDATE") or "THISANDFUTURE" in entry.raw("RECURRENCE-ID"):
        return False
    replaced = _DAY.search(entry.raw("RECURRENCE-ID"))
    if min(start[1], end[1]) > latest:
        return not replaced or replaced[1] > latest
    if not _DURATION_UNDER_A_DAY.fullmatch(entry.raw("DURATION")):
        return False
    if rule := entry.raw("RRULE"):
        until = _UNTIL.search(rule)
        return bool(until and until[1] < earliest and start[1] == end[1])
    return max(start[1], end[1]) < earliest


def _days_between_repeats(series: list[Any]) -> float:
    if not (rule := next((rule for part in series for rule in values_of(part, "RRULE")), None)):
        return 0
    days, weekdays = _PERIOD_DAYS.get(rule["FREQ"][0], 1), len(rule.get("BYDAY", []))
    if weekdays and days <= 7:
        return float(7 * rule.get("INTERVAL", [1])[0] / weekdays)
    return float(days * rule.get("INTERVAL", [1])[0])


def _is_cancelled(component: Any) -> bool:
    # Outlook keeps a meeting that its organiser called off, renamed and marked as free.
    renamed = str(component.get("SUMMARY", "")).startswith(("Canceled: ", "Cancelled: ", "Abgesagt: ", "Annulé : "))
    return str(component.get("STATUS", "")).upper() == "CANCELLED" or (renamed and not _is_busy(component))


def _is_busy(component: Any) -> bool:
    marks = {str(component.get(name, "")).upper() for name in ("TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS")}
    return not marks & {"TRANSPARENT", "FREE"}


def _make_event(component: Any, repeating: bool, every: float, zone: tzinfo, me: Collection[str], aside: str) -> Event:
    """One occurrence as an `Event`. `aside` is the calendar's name if its events take none of the user's time."""
    start, end = component["DTSTART"].dt, component["DTEND"].dt
    marked_all_day = str(component.get("X-MICROSOFT-CDO-ALLDAYEVENT", "")).upper() == "TRUE"
    all_day = not isinstance(start, datetime) or (marked_all_day and start.time() == time.min)
    if all_day:
        start, end = (datetime.combine(moment, time.min, zone) for moment in (start, end))
        end = max(end, start + timedelta(days=1))
    else:
        start, end = (moment.astimezone(UTC).astimezone(zone) for moment in (start, end))
    title = one_line(_property_text(component, "SUMMARY")) or "(no title)"
    key = _property_text(component, "UID") or title
    people, absent, answer = _invitation(component, me)
    location, description = one_line(_property_text(component, "LOCATION")), _property_text(component, "DESCRIPTION")
    # Outlook can keep a declined meeting, in the same way as a cancelled one.
    renamed = title.startswith(("Declined: ", "Abgelehnt: ", "Refusé : ")) and not _is_busy(component)
    declined = renamed or answer in ("DECLINED", "DELEGATED")
    unanswered = answer == "NEEDS-ACTION"
    aside = "" if answer else aside  # The user is invited, whoever keeps the calendar.
    marks = {_property_text(component, name).upper() for name in ("STATUS", "X-MICROSOFT-CDO-BUSYSTATUS")}
    declared_calls = (_property_text(component, name) for name in CALL_PROPERTIES)
    link = join_link(declared_calls, location, f"{description} {_property_text(component, 'URL')}")
    if re.search(r"</\w+>|<br\b", description):  # Google writes HTML there.
        description = "\n".join(html_lines(description.replace("\n", "<br>")))
    return Event(
        title.partition(": ")[2] if renamed else title,
        start,
        end,
        all_day,
        location,
        busy=_is_busy(component) and not declined and not aside,
        tentative="TENTATIVE" in (answer, *marks) and not unanswered,
        key=f"{key} {component['RECURRENCE-ID'].dt:%Y%m%d}" if repeating else key,
        people=people,
        absent=absent,
        link=link,
        description=printable(description).strip(),
        declined=declined,
        unanswered=unanswered,
        every=every,
        moved=repeating and component["RECURRENCE-ID"].dt != component["DTSTART"].dt,
        calendar=aside,
    )


def _property_text(component: Any, name: str) -> str:
    return str(next(iter(values_of(component, name)), ""))


def _owner_addresses(calendar: CalendarText) -> set[str]:
    if named := _MAIL.findall(f"{calendar.header.get('X-OWNER', '')} {calendar.header.get('X-WR-CALNAME', '')}"):
        return {address.lower() for address in named}
    invited = [
        {address.lower() for line in lines for address in _MAIL.findall(line)}
        for entries in calendar.series("VEVENT")
        if (lines := [line for line in entries[0].lines if line.upper().startswith(("ATTENDEE", "ORGANIZER"))])
    ]
    (first, most), (_, next_most), *_ = [*Counter(chain(*invited)).most_common(2), ("", 0), ("", 0)]
    needed = max(next_most + 1, FEWEST_OWNERS_INVITATIONS, LEAST_OWNERS_SHARE_OF_INVITATIONS * len(invited))
    return {first} if most >= needed else set()


def _invitation(component: Any, me: Collection[str]) -> tuple[tuple[str, ...], tuple[str, ...], str]:
    """An event's people other than `me` and rooms, those of them who declined, and the user's PARTSTAT, if any."""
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
    absent = tuple(name for address, name in others.items() if answers.get(address) == "DECLINED")
    answer = next((answer for answer in _ANSWERS if answer in my_answers), "")
    return tuple(dict.fromkeys(others.values())), absent, answer


def _address(person: Any) -> str:
    """An attendee's mail address in small letters, or else their name."""
    # iCloud gives an account's path as the value, and the address as a parameter.
    match = _MAIL.search(f"{_parameter(person, 'EMAIL')} {person}")
    return match[0].lower() if match else _parameter(person, "CN")


def _parameter(person: Any, name: str) -> str:
    value = getattr(person, "params", {}).get(name, "")
    return one_line(", ".join(part.strip() for part in value) if isinstance(value, list) else str(value))
