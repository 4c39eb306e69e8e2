"""The user's events, tasks, mail and tables, each read when a request first needs it, and put into words."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property

from agents.briefing.agenda import clock
from memory.documents import StoredPassage
from memory.scratch import Value
from tools.evidence.passages import Document
from tools.personal.calendars.event import Event
from tools.personal.day import events_between, open_tasks
from tools.personal.documents.index import DocumentIndex
from tools.personal.documents.sheets import Sheet, tables_in
from tools.personal.mail.accounts import read_mailbox
from tools.personal.mail.passages import FRESH_FOR
from tools.personal.tasks.task import Task
from tools.report.wording import lateness
from tools.run import Run
from tools.settings import PersonalSources
from tools.text import shorten

REMEMBERED = Document("What you told me", "")
CALENDAR, TASKS = Document("Your calendar", ""), Document("Your tasks", "")
CALENDAR_REACH = timedelta(days=366)
LONGEST_DESCRIPTION_CHARACTERS = 300
# The tables that are no file's: their source, their columns, and what a query's writer needs to know.
BUILT_IN_TABLES = {
    "events": (
        CALENDAR,
        "day weekday start_time end_time last_day title location people description",
        "the calendar, a year each way",
    ),
    "tasks": (
        TASKS,
        "title due planned_for noted_on list section priority",
        "the open tasks. Where due is NULL, the title may still name a day",
    ),
    "mail": (
        Document("Your mail", ""),
        "day time folder sender sender_address recipients subject attachments",
        "the last 30 days, with folder 'received' or 'sent'. Search for what a mail says",
    ),
}
MOST_PEOPLE = 8


class Holdings:
    """The user's events, tasks, mail and tables. With `files_only`, just the tables of the library's files."""

    def __init__(self, run: Run, library: DocumentIndex, *, files_only: bool) -> None:
        self._run, self._library, self._files_only = run, library, files_only
        self._quiet_run = replace(run, warnings=[], hints=[])

    @property
    def faults(self) -> list[str]:
        """A warning for each part of the calendars and task lists that could not be read."""
        return self._quiet_run.warnings

    @cached_property
    def events(self) -> list[Event]:
        first, last = self._run.today - CALENDAR_REACH, self._run.today + CALENDAR_REACH
        return [] if self._files_only else events_between(self._quiet_run, first, last)[0]

    @cached_property
    def tasks(self) -> list[Task]:
        return [] if self._files_only else open_tasks(self._quiet_run)

    @cached_property
    def sheets(self) -> list[Sheet]:
        files = self._library.documents if self._library.roots else []
        return tables_in(files, self._run.settings.date_order, BUILT_IN_TABLES)

    def sheet_of(self, row: StoredPassage) -> Sheet:
        return next(sheet for sheet in self.sheets if sheet.holds(row))

    @property
    def built_in_tables(self) -> list[str]:
        settings = self._run.settings
        is_set_up = [settings.of(PersonalSources).calendars, self.tasks, settings.mail.accounts]
        return [] if self._files_only else [name for name, has in zip(BUILT_IN_TABLES, is_set_up, strict=True) if has]

    def rows(self, table: str) -> Iterator[list[Value]]:
        rows = {"events": self._event_rows, "tasks": self._task_rows, "mail": self._mail_rows}[table]()
        return ([str(cell) if cell else None for cell in row] for row in rows)

    def _event_rows(self) -> Iterator[list[object]]:
        for event in self.events:
            hours = [None, None] if event.all_day else [f"{event.start:%H:%M}", f"{event.end:%H:%M}"]
            days = [event.start.date(), f"{event.start:%A}", *hours, event.last_day]
            yield [*days, event.title, event.location, ", ".join(event.people), short_description(event)]

    def _task_rows(self) -> Iterator[list[object]]:
        for task in self.tasks:
            yield [task.title, task.due, task.scheduled, task.noted, task.project, task.section, task.priority]

    def _mail_rows(self) -> Iterator[list[object]]:
        for mail in read_mailbox(self._run, fresh_for=FRESH_FOR).messages:
            sent = mail.sent.astimezone(self._run.settings.zone)
            people = [mail.sender, mail.sender.address, ", ".join(map(str, mail.to))]
            files = ", ".join(attachment.name for attachment in mail.attachments)
            yield [sent.date(), f"{sent:%H:%M}", "sent" if mail.outgoing else "received", *people, mail.subject, files]


def event_text(event: Event) -> str:
    hours = clock(event) + ("" if event.all_day or event.end == event.start else f"–{event.end:%H:%M}")
    last_day = event.last_day
    until = f", until {day_text(last_day, event.start.date())}" if last_day > event.start.date() else ""
    people = [name for name in event.people if name not in event.absent]
    more = f" and {len(people) - MOST_PEOPLE:,} more" if people[MOST_PEOPLE:] else ""
    company = f", with {', '.join(people[:MOST_PEOPLE])}{more}" if people else ""
    place = f" ({shorten(event.location, 80)})" if event.location else ""
    return f"{hours} {event.title}{until}{place}{company}"


def short_description(event: Event) -> str:
    return shorten(event.description, LONGEST_DESCRIPTION_CHARACTERS)


def task_text(task: Task, today: date) -> str:
    notes = [task.project, f"priority {task.priority}" if task.priority else ""]
    if task.due:
        late = f", {lateness((today - task.due).days)}" if task.due < today else ""
        notes.insert(0, f"due {day_text(task.due, today)}{late}")
    return f"{task.title} ({', '.join(filter(None, notes))})" if any(notes) else task.title


def day_text(day: date, today: date) -> str:
    return f"{day:%A} {day.day} {day:%B}" + (f" {day.year}" if day.year != today.year else "")
