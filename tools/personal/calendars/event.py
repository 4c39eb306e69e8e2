"""One occurrence of a calendar entry."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta


@dataclass(frozen=True, slots=True)
class Event:
    title: str
    start: datetime
    end: datetime  # exclusive
    all_day: bool = False
    location: str = ""
    busy: bool = True
    tentative: bool = False
    key: str = ""  # stays the same when the event is moved

    @property
    def last_day(self) -> date:
        return max(self.start, self.end - timedelta(microseconds=1)).date()

    def touches(self, day: date) -> bool:
        return self.start.date() <= day <= self.last_day


def merged(calendars: Iterable[list[Event]]) -> list[Event]:
    """In order of time. A meeting that stands in two calendars is one meeting."""
    unique = {
        (event.start, not event.all_day, event.end, event.title): event for events in calendars for event in events
    }
    return [unique[key] for key in sorted(unique)]
