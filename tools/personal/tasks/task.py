"""What every task reader produces."""

from dataclasses import dataclass, field
from datetime import date, tzinfo

from tools.dates import DateError, DateOrder, parse_date
from tools.personal.problems import Problem
from tools.personal.tasks.priorities import UNMARKED, Priority
from tools.personal.tasks.vocabulary import NO_DATE
from tools.text import fold, one_line, shorten

_NEVER = 4000  # Outlook writes "no date" as the year 4501


@dataclass(frozen=True, slots=True)
class Task:
    title: str
    due: date | None = None
    priority: str | None = None  # as the user marks it: "high", "A", "1"
    rank: int = UNMARKED.rank  # lower is more important, comparable across formats
    closed: bool = False
    cancelled: bool = False
    project: str = ""  # or the note that it stands in


@dataclass(frozen=True)
class Reader:
    """When and where the files are read."""

    today: date
    zone: tzinfo
    date_order: DateOrder | None = None


@dataclass
class TaskFile:
    """Collects the tasks of one file, and what could not be read in it."""

    name: str
    reader: Reader
    saved_on: date
    order: DateOrder | None = None
    project: str = ""  # of the tasks that name none
    tasks: list[Task] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    undated_repeats: list[str] = field(default_factory=list)
    complete: int = 1  # what a column of percentages holds for a finished task: 1 or 100

    def add(
        self, line: int, title: str, due: object = None, priority: Priority = UNMARKED, state: str = "open"
    ) -> None:
        """Add a task. One whose date can't be read stays open, without a date, and is named."""
        title, day = one_line(title), None
        if state == "open" and due is not None and fold(str(due)) not in NO_DATE:
            if not title:
                self.refuse(line, "", f"a task due {shorten(str(due), 30)} has no title")
                return
            try:
                day = parse_date(due, self.order, zone=self.reader.zone, near=self.reader.today)
            except DateError as error:
                self.refuse(line, title, f"the due date {error}")
        if title:
            day = day if day and 1900 < day.year < _NEVER else None
            self.tasks.append(
                Task(title, day, priority.label, priority.rank, state != "open", state == "cancelled", self.project)
            )

    def refuse(self, line: int, title: str, cause: str) -> None:
        self.problems.append(Problem(self.name, line, shorten(one_line(title), 60), cause))
