"""The things that a briefing lists. A field that earlier releases did not log has a default."""

import datetime as dt
from collections.abc import Collection
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from agents.inbox.report import Item
from memory.marks import state_of
from tools.personal.calendars.links import is_call, without_addresses
from tools.report.wording import day_name
from tools.text import shorten

ALL_DAY = "all-day"
STALE_DAYS = 90
_PEOPLE_NAMED = 5


class ListedTask(BaseModel):
    title: str
    due: dt.date | None
    priority: str | None
    days_late: int
    project: str = ""
    place: str = ""  # the project as it is shown: enough to tell the task from the others
    scheduled: dt.date | None = None
    stale: bool = False
    file: str = ""
    line: int = 0
    key: str = ""  # of the mark that says that it is done

    @property
    def mark(self) -> str:
        """The task's priority in words, such as "high priority" or "priority A"; else empty."""
        if not self.priority:
            return ""
        return f"priority {self.priority}" if len(self.priority) <= 2 else f"{self.priority} priority"

    def remarks(self, today: dt.date) -> list[str]:
        """The phrases that stand beside the task's title: its place, priority, planned day and coming due date."""
        since = f"planned for {day_name(self.scheduled, today)}" if self.scheduled and self.scheduled < today else ""
        due = f"due {day_name(self.due, today)}" if self.due and self.due > today else ""
        return list(filter(None, [self.place, self.mark, since if due or not self.due else "", due]))


class Focus(ListedTask):
    """A task or a mail in the day's list."""

    why: str
    before: str  # the meeting that it is for, with its time
    kind: Literal["task", "mail"] = "task"
    id: str = ""  # of a mail, whose subject is the title
    asker: str = ""  # who waits for an answer to it
    letter: Item | None = None

    def state(self, marks: Collection[str], day: dt.date) -> str:
        """The user's mark on the item: "done", "not today", "sender muted", or empty."""
        return self.letter.state(marks, day) if self.letter else state_of(self.key, marks, day)


class Notice(BaseModel):
    """A mail that changes an event or a task."""

    id: str
    about: str  # that one's title
    quote: str
    who: str
    since: dt.date
    change: Literal["moved", "cancelled", "postponed", "sooner", "done"]
    day: dt.date | None = None  # of an event, as the calendar has it
    start: str = ""  # likewise
    new_start: dt.time | None = None  # where it is moved within today

    @property
    def is_in_the_calendar(self) -> bool:
        return self.new_start is not None and f"{self.new_start:%H:%M}" == self.start

    @property
    def wording(self) -> str:
        """The change as it reads after "is", such as "moved" or "settled"."""
        return {"sooner": "wanted sooner", "done": "settled"}.get(self.change, self.change)

    def line(self, today: dt.date) -> str:
        """The sentence that stands beside the event or task: its old time, and who wrote what and when."""
        moved = f"Your calendar has it at {self.start}. " if self.new_start and not self.is_in_the_calendar else ""
        return f"{moved}{self.who} wrote, {day_name(self.since, today)}: “{self.quote}”"


class Quotation(BaseModel):
    """A line of a note that is quoted under a meeting."""

    quote: str  # the note's own words
    file: str
    line: int
    note: str  # its title
    day: dt.date | None
    heading: str
    text: str  # the quote without markup


class ListedEvent(BaseModel):
    title: str
    start: str  # HH:MM or all-day
    end: str | None
    started_on: dt.date | None = None  # where that is an earlier day
    ends_on: dt.date | None = None  # where that is a later day
    location: str = ""
    calendar: str = ""  # where that is someone else's, or takes no time
    tentative: bool = False
    unanswered: bool = False
    clashes_with: list[str] = []
    people: list[str] = []
    absent: list[str] = []  # those of them who declined
    link: str = ""
    description: str = ""
    prep: list[Quotation] = []
    mail: list[Item] = []  # from its people

    @property
    def hours(self) -> str:
        """The event's hours on this day, such as "10:00–11:00", "until 09:00" or "all day"."""
        if self.start == ALL_DAY or (self.started_on and self.ends_on):
            return "all day"
        if self.started_on or self.ends_on:
            return f"until {self.end}" if self.started_on else f"from {self.start}"
        return self.start if self.end == self.start else f"{self.start}–{self.end}"

    @property
    def company(self) -> str:
        """Who is coming and who declined, as in "with Ada and Bo; Cy declined"."""
        coming = [name for name in self.people if name not in self.absent]
        declined = f"{_name_list(self.absent)} declined" if self.absent else ""
        return "; ".join(filter(None, [f"with {_name_list(coming)}" if coming else "", declined]))

    @property
    def link_label(self) -> str:
        return "Join" if is_call(self.link) else "Link"

    def remarks(self, today: dt.date) -> list[str]:
        """The phrases that stand beside the event's title: its calendar, place, the user's answer and last day."""
        until = f"until {day_name(self.ends_on, today)} {self.end or ''}".strip() if self.ends_on else ""
        place = without_addresses(self.location) if self.link else self.location
        answer = "not answered yet" if self.unanswered else "tentative" if self.tentative else ""
        calendar = f"in the calendar “{shorten(self.calendar, 40)}”" if self.calendar else ""
        return list(filter(None, [calendar, shorten(place, 60), answer, until]))

    def prep_source(self, today: dt.date) -> str:
        note, day = self.prep[0].note, self.prep[0].day
        return f"{note}, {day_name(day, today)}" if day else note

    def prep_by_heading(self) -> dict[str, list[str]]:
        """The quotes under each heading, joined where they stand in one line of the note."""
        groups: dict[str, list[str]] = {}
        for (heading, _), same in groupby(self.prep, lambda quotation: (quotation.heading, quotation.line)):
            groups.setdefault(heading, []).append(" ".join(quotation.text for quotation in same))
        return groups


def _name_list(people: list[str]) -> str:
    """The names as one phrase, such as "Ada, Bo and Cy". Of a long list, the rest are counted."""
    shown = people if len(people) <= _PEOPLE_NAMED else people[: _PEOPLE_NAMED - 1]
    names = [shorten(name, 40) for name in shown]
    if shown != people:
        names.append(f"{len(people) - len(shown):,} others")
    # Outlook writes "Lund, Bo".
    *others, last = names
    return f"{('; ' if ',' in ''.join(names) else ', ').join(others)} and {last}" if others else last


class Stretch(BaseModel):
    start: str
    end: str
    minutes: int


class Upcoming(BaseModel):
    day: dt.date
    title: str
    start: str | None  # None for what is due
    routine: bool = False
    remark: str = ""
    id: str = ""  # of a mail with a deadline
    key: str = ""  # of the mark that says that it is done


class LeftOut(BaseModel):
    folder: str
    tasks: int


class Change(BaseModel):
    kind: Literal["done", "cancelled", "removed", "new", "rescheduled", "moved", "new event", "event removed"]
    title: str
    detail: str = ""

    @property
    def label(self) -> str:
        labels = {"removed": "No longer listed", "event removed": "Off the calendar"}
        return labels.get(self.kind, self.kind.capitalize())


class TopStory(BaseModel):
    title: str
    url: str
    is_newsletter: bool = False


class WaitingDraft(BaseModel):
    title: str
    file: str
