"""The briefing: everything that code computed, and how it reads."""

import datetime as dt
from typing import Literal

from pydantic import BaseModel

from agents.briefing.weather import Weather
from tools.report.blocks import Block, Bullets, Heading, Link, Paragraph, Report, Strong, Table
from tools.report.wording import day_name, duration, lateness
from tools.text import shorten

# The file stays within two screens, however long the lists are.
_URGENT_LINES = 45
_AGENDA_LINES = 20
_LATER_LINES = 8
_TITLE = 72
ALL_DAY = "all-day"


class ListedTask(BaseModel):
    title: str
    due: dt.date | None
    priority: str | None
    days_late: int

    @property
    def mark(self) -> str:
        if not self.priority:
            return ""
        return f"priority {self.priority}" if len(self.priority) <= 2 else f"{self.priority} priority"


class ListedEvent(BaseModel):
    title: str
    start: str  # HH:MM or all-day
    end: str | None
    started_on: dt.date | None = None  # where that is an earlier day
    ends_on: dt.date | None = None  # where that is a later day
    location: str = ""
    tentative: bool = False
    clashes_with: list[str] = []

    @property
    def hours(self) -> str:
        """Its part of the day."""
        if self.start == ALL_DAY or (self.started_on and self.ends_on):
            return "all day"
        if self.started_on or self.ends_on:
            return f"until {self.end}" if self.started_on else f"from {self.start}"
        return self.start if self.end == self.start else f"{self.start}–{self.end}"

    def remarks(self, today: dt.date) -> list[str]:
        until = f"until {day_name(self.ends_on, today)} {self.end or ''}".strip() if self.ends_on else ""
        return list(filter(None, [shorten(self.location, 40), "tentative" if self.tentative else "", until]))


class Stretch(BaseModel):
    start: str
    end: str
    minutes: int


class Upcoming(BaseModel):
    day: dt.date
    title: str
    start: str | None  # None for a task that is due


class Change(BaseModel):
    kind: Literal["done", "cancelled", "removed", "new", "rescheduled", "moved", "new event", "event removed"]
    title: str
    detail: str = ""

    @property
    def label(self) -> str:
        return {"removed": "No longer listed", "event removed": "Off the calendar"}.get(
            self.kind, self.kind.capitalize()
        )


class TopStory(BaseModel):
    title: str
    url: str


class WaitingDraft(BaseModel):
    title: str
    file: str


class BriefingReport(Report):
    date: dt.date
    time: str
    trouble: list[str]
    summary: str
    open: int
    overdue: list[ListedTask]
    due_today: list[ListedTask]
    top: ListedTask | None
    events: list[ListedEvent]
    free: list[Stretch]
    coming_week: list[Upcoming]
    changes: list[Change]
    changes_since: dt.date | None
    weather: Weather | None
    unreadable: list[str]
    stories: list[TopStory]
    drafts: list[WaitingDraft]

    def file_name(self, day: dt.date) -> str:
        return f"briefing_{day:%Y%m%d}.txt"

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading(f"MORNING BRIEFING — {self.date} {self.time}", 1)]
        if self.trouble:
            blocks += [Heading("SINCE THE LAST BRIEFING"), Bullets(self.trouble)]
        blocks.append(Paragraph(self.summary))
        if self.weather:
            blocks.append(Paragraph(Strong(f"{self.weather.place}:"), f" {self.weather.outlook} (Open-Meteo.com)"))
        today_lines = min(len(self.due_today), max(_URGENT_LINES // 2, _URGENT_LINES - len(self.overdue)))
        overdue = [[lateness(task.days_late), _task_line(task)] for task in self.overdue]
        blocks += _section("AGENDA", list(map(self._agenda_row, self.agenda())), _AGENDA_LINES)
        blocks += _section(f"OVERDUE ({len(overdue):,})", overdue, _URGENT_LINES - today_lines)
        blocks += _section(
            f"DUE TODAY ({len(self.due_today):,})", [[_task_line(t)] for t in self.due_today], today_lines
        )
        blocks += _section("THE COMING WEEK", self._week_rows(), _LATER_LINES)
        if self.changes_since:
            blocks += _section(f"CHANGED SINCE {day_name(self.changes_since, self.date).upper()}", self._changes(), 99)
        if self.stories:
            blocks += [Heading("TOP STORIES"), Bullets([Link(shorten(s.title, 90), s.url) for s in self.stories])]
        if self.drafts:
            blocks += [Heading("WAITING FOR YOUR REVIEW"), Bullets([f"{d.title} ({d.file})" for d in self.drafts[:5]])]
        return blocks

    def _week_rows(self) -> list[list[str]]:
        """A line for each day, so that a busy Monday doesn't push Friday's deadline off the page."""
        days: dict[dt.date, list[str]] = {}
        for item in self.coming_week:
            when = "due: " if item.start is None else "" if item.start == ALL_DAY else f"{item.start} "
            days.setdefault(item.day, []).append(when + shorten(item.title, 44))
        return [[f"{day:%a} {day.day}", _fitted(items)] for day, items in days.items()]

    def agenda(self) -> list[ListedEvent | Stretch]:
        """Events and free stretches in order, after what lasts all day or goes on from yesterday."""
        standing = [event for event in self.events if event.started_on or event.start == ALL_DAY]
        timed: list[ListedEvent | Stretch] = [e for e in self.events if not e.started_on and e.start != ALL_DAY]
        return [*standing, *sorted([*timed, *self.free], key=lambda item: item.start)]

    def _agenda_row(self, item: ListedEvent | Stretch) -> list[str]:
        if isinstance(item, Stretch):
            return [f"{item.start}–{item.end}", f"(free for {duration(item.minutes)})"]
        remarks = item.remarks(self.date)
        if item.clashes_with:
            remarks.append(f"CLASHES with {', '.join(shorten(title, 30) for title in item.clashes_with)}")
        return [item.hours, shorten(item.title, _TITLE) + (f" ({'; '.join(remarks)})" if remarks else "")]

    def _changes(self) -> list[list[str]]:
        """Each task on a line of its own while they fit; else a line for each kind."""
        kinds: dict[str, list[str]] = {}
        for change in self.changes:
            kinds.setdefault(change.label, []).append(f"{shorten(change.title, 44)} {change.detail}".strip())
        if len(self.changes) <= _LATER_LINES:
            return [[label, text] for label, texts in kinds.items() for text in texts]
        return [[label, _fitted(texts)] for label, texts in kinds.items()]


def _task_line(task: ListedTask) -> str:
    return shorten(task.title, _TITLE) + (f" ({task.mark})" if task.mark else "")


def _fitted(items: list[str]) -> str:
    count = 1
    while count < len(items) and len(" · ".join(items[: count + 1])) <= _TITLE + 6:
        count += 1
    return " · ".join(items[:count]) + (f" · {len(items) - count:,} more" if items[count:] else "")


def _section(title: str, rows: list[list[str]], lines: int) -> list[Block]:
    if not rows:
        return []
    shown = rows[:lines]
    if rest := rows[lines:]:
        more = f"… and {len(rest):,} more, in today.html and --json"
        shown.append([*[""] * (len(rows[0]) - 1), more])
    return [Heading(title), Table([""] * len(rows[0]), shown)]
