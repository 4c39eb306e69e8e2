"""The events of a calendar that touch a span of days, in the reader's zone."""

import re
from collections.abc import Collection
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from tools.personal.calendars.event import ASIDE_HEADER, Event
from tools.personal.calendars.ical import CALL_PROPERTIES, READ_ERRORS, CalendarText, Entry
from tools.personal.calendars.invitations import owners, read_invitation
from tools.personal.calendars.links import join_link
from tools.personal.problems import Problem
from tools.text import one_line, printable

_DAY = re.compile(r":(\d{8})(?:T\d{6}Z?)?$")
_UNTIL = re.compile(r"UNTIL=(\d{8})")
_SHORT = re.compile(r"(DURATION:P(0D)?T(1?\dH)?(\d\d?M)?(\d\d?S)?)?")
_PERIOD_DAYS = {"HOURLY": 1, "DAILY": 1, "WEEKLY": 7, "MONTHLY": 30, "YEARLY": 365}
_ZONE_MARGIN = timedelta(days=2)


def read_events(
    text: str, name: str, first: date, last: date, zone: tzinfo, me: Collection[str] = ()
) -> tuple[list[Event], list[Problem]]:
    """Cancelled events are left out. Raises DaybreakError when the text is no calendar at all.

    `me` holds the user's addresses. Without any, the calendar's owner is taken for the user.
    """
    calendar = CalendarText(text, name, zone)
    aside = calendar.header.get(ASIDE_HEADER, "")
    me = {address.lower() for address in me} or (set() if aside else owners(calendar))
    earliest, latest = first - _ZONE_MARGIN, last + _ZONE_MARGIN
    span = datetime.combine(earliest, time.min, zone), datetime.combine(latest, time.min, zone)
    stamps = f"{earliest:%Y%m%d}", f"{latest:%Y%m%d}"
    events: list[Event] = []
    for entries in calendar.series("VEVENT"):
        if all(_is_elsewhere(entry, *stamps) for entry in entries):
            continue
        try:
            for series in _separate(calendar.parse(entries)):
                repeating = any(name in part for part in series for name in ("RRULE", "RDATE", "RECURRENCE-ID"))
                found = [repeat for repeat in calendar.repeats(series).between(*span) if not _is_cancelled(repeat)]
                events += [_event(repeat, repeating, _interval(series), zone, me, aside) for repeat in found]
        except READ_ERRORS as error:
            cause = "it has no start" if isinstance(error, KeyError) else error
            calendar.problems.append(Problem(name, entries[0].line, entries[0].title, f"left out, as {cause}"))
    inside = [event for event in events if event.touches(first) or first <= event.start.date() <= last]
    return inside, calendar.problems


def _is_elsewhere(entry: Entry, earliest: str, latest: str) -> bool:
    """Whether the text alone shows that an entry is outside the span. Most are, and parsing is the slow part."""
    start, end = _DAY.search(entry.raw("DTSTART")), _DAY.search(entry.raw("DTEND") or entry.raw("DTSTART"))
    if not start or not end or entry.raw("RDATE") or "THISANDFUTURE" in entry.raw("RECURRENCE-ID"):
        return False
    replaced = _DAY.search(entry.raw("RECURRENCE-ID"))
    if min(start[1], end[1]) > latest:
        return not replaced or replaced[1] > latest
    if not _SHORT.fullmatch(entry.raw("DURATION")):
        return False
    if rule := entry.raw("RRULE"):
        until = _UNTIL.search(rule)
        return bool(until and until[1] < earliest and start[1] == end[1])
    return max(start[1], end[1]) < earliest


def _separate(components: list[Any]) -> list[list[Any]]:
    """Some feeds give all their events one UID. Revisions of one event differ in SEQUENCE; these don't."""
    plain = not any("RECURRENCE-ID" in component for component in components)
    if plain and len({str(component.get("SEQUENCE", 0)) for component in components}) == 1:
        return [[component] for component in components]
    return [components]


def _interval(series: list[Any]) -> float:
    rules = next((part["RRULE"] for part in series if "RRULE" in part), None)
    if not (rule := rules[0] if isinstance(rules, list) else rules):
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


def _event(component: Any, repeating: bool, every: float, zone: tzinfo, me: Collection[str], aside: str) -> Event:
    start, end = component["DTSTART"].dt, component["DTEND"].dt
    marked_all_day = str(component.get("X-MICROSOFT-CDO-ALLDAYEVENT", "")).upper() == "TRUE"
    all_day = not isinstance(start, datetime) or (marked_all_day and start.time() == time.min)
    if all_day:
        start, end = (datetime.combine(moment, time.min, zone) for moment in (start, end))
        end = max(end, start + timedelta(days=1))
    else:
        start, end = (moment.astimezone(UTC).astimezone(zone) for moment in (start, end))
    title = one_line(_text(component, "SUMMARY")) or "(no title)"
    key = _text(component, "UID") or title
    invitation = read_invitation(component, me)
    location, description = one_line(_text(component, "LOCATION")), _text(component, "DESCRIPTION")
    # Outlook can keep a declined meeting, in the same way as a cancelled one.
    renamed = title.startswith(("Declined: ", "Abgelehnt: ", "Refusé : ")) and not _is_busy(component)
    declined = renamed or invitation.answer in ("DECLINED", "DELEGATED")
    unanswered = invitation.answer == "NEEDS-ACTION"
    aside = "" if invitation.answer else aside  # The user is invited, whoever keeps the calendar.
    marks = {invitation.answer, *(_text(component, name).upper() for name in ("STATUS", "X-MICROSOFT-CDO-BUSYSTATUS"))}
    return Event(
        title.partition(": ")[2] if renamed else title,
        start,
        end,
        all_day,
        location,
        busy=_is_busy(component) and not declined and not aside,
        tentative="TENTATIVE" in marks and not unanswered,
        key=f"{key} {component['RECURRENCE-ID'].dt:%Y%m%d}" if repeating else key,
        people=invitation.people,
        absent=invitation.absent,
        link=join_link(
            (_text(component, name) for name in CALL_PROPERTIES), location, f"{description} {_text(component, 'URL')}"
        ),
        description=_plain(description),
        declined=declined,
        unanswered=unanswered,
        every=every,
        moved=repeating and component["RECURRENCE-ID"].dt != component["DTSTART"].dt,
        calendar=aside,
    )


def _plain(description: str) -> str:
    """Google writes HTML there."""
    if re.search(r"</\w+>|<br\b", description):
        from tools.html_text import html_lines

        description = "\n".join(html_lines(description.replace("\n", "<br>")))
    return printable(description).strip()


def _text(component: Any, name: str) -> str:
    value = component.get(name, "")
    return str(value[0] if isinstance(value, list) else value)
