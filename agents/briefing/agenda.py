"""Today's events with their clashes, and the free stretches between them."""

from datetime import date, datetime, timedelta
from heapq import heappop, heappush

from agents.briefing.report import ALL_DAY, ListedEvent, Stretch
from tools.personal.calendars.event import Event

_SHORTEST_STRETCH = timedelta(minutes=45)
_CLASHES_NAMED = 3


def listed_events(events: list[Event], today: date) -> list[ListedEvent]:
    """`events` are today's, in order of time."""
    clashes = _clashes([event for event in events if _takes_time(event)])
    return [
        ListedEvent(
            title=event.title,
            start=clock(event),
            end=None if event.all_day else f"{event.end:%H:%M}" if not _ends_at_midnight(event) else "24:00",
            started_on=event.start.date() if event.start.date() < today else None,
            ends_on=event.last_day if event.last_day > today else None,
            location=event.location,
            tentative=event.tentative,
            clashes_with=clashes.get(event, []),
        )
        for event in events
    ]


def clock(event: Event) -> str:
    return ALL_DAY if event.all_day else f"{event.start:%H:%M}"


def free_stretches(events: list[Event], start: datetime, end: datetime) -> list[Stretch]:
    """The gaps of the working day. A day without meetings needs none pointed out."""
    busy = [(event.start, event.end) for event in events if event.busy and not event.all_day]
    stretches = []
    for begins, ends in [*busy, (end, end)] if busy else []:
        until = min(begins, end)
        if until - start >= _SHORTEST_STRETCH:
            minutes = round((until.timestamp() - start.timestamp()) / 60)
            stretches.append(Stretch(start=f"{start:%H:%M}", end=f"{until:%H:%M}", minutes=minutes))
        start = max(start, ends)
    return stretches


def _ends_at_midnight(event: Event) -> bool:
    return event.end.date() > event.last_day


def _takes_time(event: Event) -> bool:
    """A conference of three days is no clash with the talks in it."""
    return event.busy and not event.all_day and timedelta(0) < event.end - event.start < timedelta(days=1)


def _clashes(events: list[Event]) -> dict[Event, list[str]]:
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
