"""Today's events with their clashes, and the free stretches between them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, timedelta
from heapq import heappop, heappush

from agents.briefing.parts import ALL_DAY, ListedEvent, Notice, Stretch
from tools.personal.calendars.event import Event
from tools.text import shorten

_SHORTEST_STRETCH_MINUTES = 45
_CLASHES_NAMED = 3
_FEWEST_REPEATS = 4
_DESCRIPTION_CHARACTERS = 200

Gap = tuple[datetime, datetime]


def listed_events(events: list[Event], today: date, notices: Sequence[Notice]) -> list[ListedEvent]:
    """Today's events, given in order of time, as the report lists them. Clashes allow for the notices."""
    found = clashes(after_notices(events, notices))
    clashing = {event: found.get(told, []) for event in events for told in after_notices([event], notices)}
    return [
        ListedEvent(
            title=event.title,
            start=clock(event),
            end=None if event.all_day else _end_clock(event),
            started_on=event.start.date() if event.start.date() < today else None,
            ends_on=event.last_day if event.last_day > today else None,
            location=event.location,
            calendar=event.calendar,
            tentative=event.tentative,
            unanswered=event.unanswered,
            clashes_with=clashing.get(event, []),
            people=list(event.people),
            absent=list(event.absent),
            link=event.link,
            description=event_purpose(event),
        )
        for event in events
    ]


def clock(event: Event) -> str:
    """The event's start as HH:MM, or "all-day"."""
    return ALL_DAY if event.all_day else f"{event.start:%H:%M}"


def event_purpose(event: Event) -> str:
    """The event's description, without the instructions that a call service adds below a rule or by its link."""
    written = re.split(r"[_~:=─-]{6}|[^\n.]*https?://", event.description[: 2 * _DESCRIPTION_CHARACTERS])[0]
    return shorten(written, _DESCRIPTION_CHARACTERS).rstrip(" -")


def after_notices(events: list[Event], notices: Sequence[Notice]) -> list[Event]:
    """The events after the notices: a moved one at its new time, and none that is cancelled or has no known time."""
    told, found = {(notice.about, notice.day, notice.start): notice for notice in notices}, []
    for event in events:
        notice = told.get((event.title, event.start.date(), clock(event)))
        if notice and notice.new_start:
            start = datetime.combine(event.start.date(), notice.new_start, event.start.tzinfo)
            found.append(replace(event, start=start, end=start + (event.end - event.start)))
        elif not notice:
            found.append(event)
    return sorted(found, key=lambda event: event.start)


def gaps(events: list[Event], start: datetime, end: datetime) -> list[Gap]:
    """The stretches between `start` and `end` that no meeting takes. The events are in order of time."""
    found = []
    for begins, ends in [*((event.start, event.end) for event in meetings(events)), (end, end)]:
        if start < (until := min(begins, end)):
            found.append((start, until))
        start = max(start, ends)
    return found


def meetings(events: list[Event]) -> list[Event]:
    """The events that take the user's time: those that are busy and have hours."""
    return [event for event in events if event.busy and not event.all_day]


def free_stretches(events: list[Event], start: datetime, end: datetime) -> list[Stretch]:
    """The gaps of 45 minutes or more between `start` and `end`. A day without meetings gets none."""
    found = map(as_stretch, gaps(events, start, end)) if meetings(events) else ()
    return [stretch for stretch in found if stretch.minutes >= _SHORTEST_STRETCH_MINUTES]


def next_five_minutes(moment: datetime) -> datetime:
    return moment.replace(second=0, microsecond=0) + timedelta(minutes=-moment.minute % 5)


def as_stretch(gap: Gap) -> Stretch:
    start, end = gap
    minutes = round((end.timestamp() - start.timestamp()) / 60)
    return Stretch(start=f"{start:%H:%M}", end=f"{end:%H:%M}", minutes=minutes)


def with_repeat_intervals(events: list[Event]) -> list[Event]:
    """The events, with `every` set where four or more share a title and a time: some calendars write repeats out."""
    days: dict[tuple[str, str], list[date]] = {}
    for event in events:
        days.setdefault((event.title, clock(event)), []).append(event.start.date())
    found = []
    for event in events:
        starts = days[event.title, clock(event)]
        is_series = not event.every and len(starts) >= _FEWEST_REPEATS and starts[0] < starts[-1]
        found.append(replace(event, every=(starts[-1] - starts[0]).days / (len(starts) - 1)) if is_series else event)
    return found


def _end_clock(event: Event) -> str:
    return "24:00" if event.end.date() > event.last_day else f"{event.end:%H:%M}"


def clashes(events: list[Event]) -> dict[Event, list[str]]:
    """For each meeting, the titles of up to three that overlap with it. The events are in order of time."""
    # A conference is no clash with the talks in it.
    events = [event for event in meetings(events) if timedelta(0) < event.end - event.start < timedelta(days=1)]
    found: dict[Event, list[str]] = {event: [] for event in events}
    going_on: list[tuple[datetime, int]] = []
    for index, event in enumerate(events):
        while going_on and going_on[0][0] <= event.start:
            heappop(going_on)
        for _, earlier in going_on[:_CLASHES_NAMED]:
            found[event].append(events[earlier].title)
            if len(found[events[earlier]]) < _CLASHES_NAMED:
                found[events[earlier]].append(event.title)
        heappush(going_on, (event.end, index))
    return found
