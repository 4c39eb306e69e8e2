"""One occurrence of a calendar entry."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import chain

# A line before a calendar's text, with its name, where the server says that its events don't take the user's time.
ASIDE_HEADER = "X-DAYBREAK-ASIDE"


@dataclass(frozen=True, slots=True)
class Event:
    title: str
    start: datetime  # in the user's zone
    end: datetime  # exclusive
    all_day: bool = False
    location: str = ""
    busy: bool = True
    tentative: bool = False
    key: str = ""  # stays the same when the event is moved
    people: tuple[str, ...] = ()  # the organiser and the attendees, other than the user
    absent: tuple[str, ...] = ()  # those of them who declined
    link: str = ""
    description: str = ""
    declined: bool = False  # by the user; it is then not busy either
    unanswered: bool = False
    every: float = 0  # for one of a series, the mean days between two
    moved: bool = False  # from its series' usual time
    calendar: str = ""  # its calendar's name, where that is someone else's or takes no time; it is then not busy

    @property
    def last_day(self) -> date:
        return max(self.start, self.end - timedelta(microseconds=1)).date()

    @property
    def is_daily(self) -> bool:
        """Whether it repeats at least twice a week."""
        return 0 < self.every < 4

    @property
    def is_weekly(self) -> bool:
        """Whether it repeats once a week or more often."""
        return 0 < self.every <= 7

    def touches(self, day: date) -> bool:
        return self.start.date() <= day <= self.last_day


def merged(calendars: Iterable[list[Event]]) -> list[Event]:
    """The events of all calendars in order of time. A meeting that stands in two calendars is given once."""
    # The copy that comes last is kept: the user's own, one that was not declined, and that knows most.
    copies = sorted(chain(*calendars), key=lambda e: (not e.calendar, not e.declined, len(e.people), bool(e.link)))
    unique = {(event.start, not event.all_day, event.end, event.title): event for event in copies}
    return [unique[key] for key in sorted(unique)]
