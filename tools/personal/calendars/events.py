"""Finds the events of a calendar that touch a span of days, with their times in the user's zone."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from tools.html_text import html_lines
from tools.personal.calendars.event import ASIDE_HEADER, Event
from tools.personal.calendars.ical import CALL_PROPERTIES, READ_ERRORS, CalendarText, Entry, values_of
from tools.personal.calendars.invitations import owner_addresses, read_invitation
from tools.personal.calendars.links import join_link
from tools.personal.problems import Problem
from tools.text import one_line, printable

_DAY = re.compile(r":(\d{8})(?:T\d{6}Z?)?$")
_UNTIL = re.compile(r"UNTIL=(\d{8})")
_DURATION_UNDER_A_DAY = re.compile(r"(DURATION:P(0D)?T(1?\dH)?(\d\d?M)?(\d\d?S)?)?")
_PERIOD_DAYS = {"HOURLY": 1, "DAILY": 1, "WEEKLY": 7, "MONTHLY": 30, "YEARLY": 365}
_ZONE_MARGIN = timedelta(days=2)


def read_events(
    text: str, name: str, first: date, last: date, zone: tzinfo, me: Collection[str] = ()
) -> tuple[list[Event], list[Problem]]:
    """The events of an iCalendar text from day `first` to `last`, and the entries that could not be read.

    Cancelled events are left out. `me` holds the user's addresses; without any, the calendar's owner is taken for the
    user. Raises DaybreakError when the text is no calendar at all.
    """
    calendar = CalendarText(text, name, zone)
    aside = calendar.header.get(ASIDE_HEADER, "")
    me = {address.lower() for address in me} or (set() if aside else owner_addresses(calendar))
    earliest, latest = first - _ZONE_MARGIN, last + _ZONE_MARGIN
    span = datetime.combine(earliest, time.min, zone), datetime.combine(latest, time.min, zone)
    stamps = f"{earliest:%Y%m%d}", f"{latest:%Y%m%d}"
    events: list[Event] = []
    for entries in calendar.series("VEVENT"):
        if all(_is_outside_span(entry, *stamps) for entry in entries):
            continue
        try:
            for series in _split_into_series(calendar.parse(entries)):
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
    """Whether an entry's unparsed text shows that it lies outside two days, written as YYYYMMDD.

    Most entries do, and parsing is the slow part.
    """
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


def _split_into_series(components: list[Any]) -> list[list[Any]]:
    """Split components that share a UID into series, since some feeds give all their events one UID.

    Revisions of one event differ in SEQUENCE, and such events don't.
    """
    plain = not any("RECURRENCE-ID" in component for component in components)
    if plain and len({str(component.get("SEQUENCE", 0)) for component in components}) == 1:
        return [[component] for component in components]
    return [components]


def _days_between_repeats(series: list[Any]) -> float:
    """The mean number of days between two repeats of a series, or 0 if it has no rule."""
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
    """Whether the event takes the user's time, which it does unless it is marked as transparent or free."""
    marks = {str(component.get(name, "")).upper() for name in ("TRANSP", "X-MICROSOFT-CDO-BUSYSTATUS")}
    return not marks & {"TRANSPARENT", "FREE"}


def _make_event(component: Any, repeating: bool, every: float, zone: tzinfo, me: Collection[str], aside: str) -> Event:
    """Make an `Event` of one occurrence. `every` is the days between repeats, and `me` the user's addresses.

    `aside` is the calendar's name if its events take none of the user's time, and else empty.
    """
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
    invitation = read_invitation(component, me)
    location, description = one_line(_property_text(component, "LOCATION")), _property_text(component, "DESCRIPTION")
    # Outlook can keep a declined meeting, in the same way as a cancelled one.
    renamed = title.startswith(("Declined: ", "Abgelehnt: ", "Refusé : ")) and not _is_busy(component)
    declined = renamed or invitation.answer in ("DECLINED", "DELEGATED")
    unanswered = invitation.answer == "NEEDS-ACTION"
    aside = "" if invitation.answer else aside  # The user is invited, whoever keeps the calendar.
    marks = {_property_text(component, name).upper() for name in ("STATUS", "X-MICROSOFT-CDO-BUSYSTATUS")}
    declared_calls = (_property_text(component, name) for name in CALL_PROPERTIES)
    return Event(
        title.partition(": ")[2] if renamed else title,
        start,
        end,
        all_day,
        location,
        busy=_is_busy(component) and not declined and not aside,
        tentative="TENTATIVE" in (invitation.answer, *marks) and not unanswered,
        key=f"{key} {component['RECURRENCE-ID'].dt:%Y%m%d}" if repeating else key,
        people=invitation.people,
        absent=invitation.absent,
        link=join_link(declared_calls, location, f"{description} {_property_text(component, 'URL')}"),
        description=_plain_description(description),
        declined=declined,
        unanswered=unanswered,
        every=every,
        moved=repeating and component["RECURRENCE-ID"].dt != component["DTSTART"].dt,
        calendar=aside,
    )


def _plain_description(description: str) -> str:
    """An event's description as plain text. Google writes HTML there."""
    if re.search(r"</\w+>|<br\b", description):
        description = "\n".join(html_lines(description.replace("\n", "<br>")))
    return printable(description).strip()


def _property_text(component: Any, name: str) -> str:
    """The first value of a component's property as text. Empty if it has none."""
    return str(next(iter(values_of(component, name)), ""))
