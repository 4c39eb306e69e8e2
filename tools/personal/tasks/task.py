"""What every task reader produces."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, tzinfo
from typing import Literal

from tools.dates import DateError, DateOrder, parse_date
from tools.personal.problems import Problem
from tools.personal.tasks.vocabulary import NO_DATE, UNMARKED, Priority
from tools.text import fold, one_line, sha256_of, shorten

_LAST_REAL_YEAR = 4000  # Outlook writes "no date" as the year 4501

Hold = Literal["", "waiting", "hidden"]


@dataclass(frozen=True, slots=True)
class Task:
    title: str
    due: date | None = None
    priority: str | None = None  # as the user marks it: "high", "A", "1"
    rank: int = UNMARKED.rank  # lower is more important, comparable across formats
    closed: bool = False
    cancelled: bool = False
    project: str = ""  # or the note that it stands in
    section: str = ""  # the heading above it
    scheduled: date | None = None  # the day on which the user means to do it
    starts: date | None = None  # it can't be begun before
    noted: date | None = None  # the day of the daily note that it stands in
    repeats: bool = False
    hold: Hold = ""
    key: str = ""  # by which other tasks name it
    needs: tuple[str, ...] = ()  # the keys of those that come first
    parent: str = ""  # the task or bullet that it stands under
    moved: bool = False  # marked as carried to another note
    was_due: date | None = None  # of a closed one
    line: int = 0
    is_due_by_title: bool = False  # its list gives no due date, and its words do
    is_marked: bool = False  # as done or put off in Daybreak, while its list has it open
    file: str = ""

    @property
    def done_key(self) -> str:
        """The key under which the user marks the task as done. One that comes again with another date has another."""
        due = None if self.is_due_by_title else self.due
        return f"task:{sha256_of(repr((self.title, self.project, self.noted, due)))[:12]}"

    def can_start(self, today: date) -> bool:
        """Whether the task can be begun on that day: it is not waiting or hidden, and does not start later."""
        return not self.hold and (self.starts is None or self.starts <= today)


@dataclass(frozen=True)
class Plan:
    """What a list says of a task beside its title, due date, priority and state. Dates are still as written."""

    project: str = ""
    section: str = ""
    scheduled: object = None
    starts: object = None
    noted: date | None = None
    repeats: bool = False
    hold: Hold = ""
    key: str = ""
    needs: tuple[str, ...] = ()
    parent: str = ""
    moved: bool = False


@dataclass(frozen=True)
class Reader:
    today: date
    zone: tzinfo
    date_order: DateOrder | None = None


@dataclass
class TaskFile:
    """Collects the tasks of one file, and what could not be read in it."""

    path: str
    name: str
    reader: Reader
    saved_on: date
    order: DateOrder | None = None
    project: str = ""  # of the tasks that name none
    day: date | None = None  # of a daily note
    hold: Hold = ""  # of a whole list, such as someday.org
    tasks: list[Task] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    uncounted: list[str] = field(default_factory=list)  # the titles of checkboxes that are no tasks
    undated_repeats: list[str] = field(default_factory=list)
    complete: int = 1  # what a column of percentages holds for a finished task: 1 or 100
    lasts: bool = True  # it would be read the same tomorrow

    def today(self) -> date:
        """Today's date. Asking for it marks the reading as one that must not be kept beyond today."""
        self.lasts = False
        return self.reader.today

    def add(self, line: int, title: str, due: object, priority: Priority, state: str, plan: Plan) -> None:
        """Add a task. One whose date can't be read stays open, without that date, and is named."""
        title, day, was_due = one_line(title), None, None
        if state != "open":
            # Only what tells which of an earlier note's tasks it closes is kept.
            with suppress(DateError):
                was_due = self._read_day(due) if plan.noted or self.day else None
            due, plan = None, Plan(section=plan.section, noted=plan.noted, parent=plan.parent)
        if not title:
            if _is_date_given(due):
                self.refuse(line, "", f"a task due {shorten(str(due), 30)} has no title")
            return
        try:
            day = self._read_day(due)
        except DateError as error:
            self.refuse(line, title, f"the due date {error}")
        task = Task(
            title,
            day,
            priority.label,
            priority.rank,
            closed=state != "open",
            cancelled=state == "cancelled",
            project=one_line(plan.project or self.project),
            section=one_line(plan.section),
            scheduled=self._read_optional_day(plan.scheduled, line, title),
            starts=self._read_optional_day(plan.starts, line, title),
            noted=plan.noted or self.day,
            repeats=plan.repeats,
            hold=plan.hold or self.hold,
            key=plan.key,
            needs=plan.needs,
            parent=plan.parent,
            moved=plan.moved,
            was_due=was_due,
            line=line,
            file=self.path,
        )
        self.tasks.append(task)

    def refuse(self, line: int, title: str, cause: str) -> None:
        self.problems.append(Problem(self.name, line, shorten(one_line(title), 60), cause))

    def _read_day(self, written: object) -> date | None:
        """The day that a date as written means, or None if it says that there is none. Raises DateError."""
        if not _is_date_given(written):
            return None
        try:
            day = parse_date(written, self.order, zone=self.reader.zone)
        except DateError:
            day = parse_date(written, self.order, zone=self.reader.zone, near=self.today())
        return day if 1900 < day.year < _LAST_REAL_YEAR else None

    def _read_optional_day(self, written: object, line: int, title: str) -> date | None:
        """A start or planned day as a date. No deadline hangs on it, so one that can't be read is only a note."""
        try:
            return self._read_day(written)
        except DateError as error:
            if re.search(r"\d[./-]\d+[./-]\d", str(written)):  # A column "Start" may also hold hours.
                cause = f"its start or planned day {error}"
                self.notes.append(str(Problem(self.name, line, shorten(title, 60), cause)))
            return None


def _is_date_given(written: object) -> bool:
    return written is not None and fold(str(written)) not in NO_DATE
