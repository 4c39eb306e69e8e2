"""The briefing: everything that code computed, how it reads, and its copy among the user's notes."""

import datetime as dt
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from urllib.parse import quote

from pydantic import Field

from agents.briefing import parts
from agents.briefing.parts import ALL_DAY, ListedEvent, ListedTask, Stretch, Upcoming
from agents.briefing.weather import Weather
from agents.inbox.report import Item
from memory import outputs
from memory.errors import DaybreakError
from memory.home import ensure_folder
from tools.outputs import COPY_BEGINS, COPY_ENDS, write_output
from tools.personal.notes.obsidian import address_of, vault_of
from tools.report import blocks, markdown
from tools.report.blocks import Block, Bullets, FileLink, Heading, Line, Link, Paragraph, Report, Strong, Table
from tools.report.wording import day_name, duration, lateness
from tools.run import Frame, Run
from tools.settings import PersonalSources
from tools.text import plural, shorten

# The file stays short, however long the lists are.
_URGENT_LINES = 45
_LONG_LIST_TASKS = 15
_AGENDA_ITEMS = 20
_CHANGE_LINES = 8
_TITLE_CHARACTERS = 72
_LINE_CHARACTERS = 84

MARKED = "Done or put off, and still open in your lists"

Address = Callable[[str], str]
Row = list[Line]


class BriefingReport(Report):
    date: dt.date
    time: str
    trouble: list[str]
    summary: str
    summary_without_mail: str = ""
    focus: list[parts.Focus] = Field(default_factory=list)
    notices: list[parts.Notice] = Field(default_factory=list)
    open: int
    overdue: list[ListedTask]
    due_today: list[ListedTask]
    planned: list[ListedTask] = Field(default_factory=list)
    waiting: list[ListedTask] = Field(default_factory=list)
    marked: list[ListedTask] = Field(default_factory=list)  # as done or put off, and still open in their lists
    top: ListedTask | None
    events: list[ListedEvent]
    declined: list[ListedEvent] = Field(default_factory=list)
    free: list[Stretch]
    coming_week: list[Upcoming]
    changes: list[parts.Change]
    changes_since: dt.date | None
    weather: Weather | None
    left_out: list[parts.LeftOut] = Field(default_factory=list)
    unreadable: list[str]
    tasks_are_whole: bool = True
    calendar_is_whole: bool = True
    mail_gaps: list[str] = Field(default_factory=list)  # what of the mail was not read
    mail: list[Item] = Field(default_factory=list)
    more_mail: int = 0
    stories: list[parts.TopStory]
    drafts: list[parts.WaitingDraft]

    def file_name(self, day: dt.date) -> str:
        return f"briefing_{day:%Y%m%d}.txt"

    def blocks(self) -> list[Block]:
        body = self.sections(address_of)
        return [replace(b, text=str(b.text).upper()) if isinstance(b, Heading) else b for b in body]

    def sections(self, address: Address) -> list[Block]:
        """All the briefing's blocks. `address` gives the link to one of the user's files."""
        body: list[Block] = [Heading(f"Morning briefing — {self.date} {self.time}", 1)]
        if self.trouble:
            body += [Heading("Since the last briefing"), Bullets(self.trouble)]
        body.append(Paragraph(self.summary))
        if self.weather:
            body.append(Paragraph(Strong(f"{self.weather.place}:"), f" {self.weather.outlook} (Open-Meteo.com)"))
        focus: list[Row] = []
        for number, task in enumerate(self.focus, start=1):
            focus += [[f"{number}.", _task_line(task, [task.place], address)], ["", task.why]]
        body += _table_section("Focus", focus)
        body += _table_section("Agenda", self._agenda_rows(address))
        body += self._task_sections(address)
        body += self._mail_section()
        body += _table_section("The coming week", self._week_rows())
        if self.changes_since:
            body += _table_section(f"Changed since {day_name(self.changes_since, self.date)}", self._change_rows())
        if self.stories:
            body += [Heading("Top stories"), Bullets([Link(shorten(s.title, 90), s.url) for s in self.stories])]
        if self.drafts:
            body += [Heading("Waiting for your review"), Bullets([f"{d.title} ({d.file})" for d in self.drafts[:5]])]
        return body + [Paragraph(blocks.Emphasis(line)) for line in self._closing_lines()]

    def without_mail(self) -> "BriefingReport":
        kept = {
            "summary": self.summary_without_mail or self.summary,
            "focus": [item for item in self.focus if item.kind == "task"],
            "events": [event.model_copy(update={"mail": []}) for event in self.events],
            "coming_week": [item for item in self.coming_week if not item.id],
        }
        return self.model_copy(update=kept | {"mail": [], "more_mail": 0, "notices": []})

    def notices_on(self, title: str, day: dt.date | None = None, start: str | None = "") -> list[str]:
        """What mail says of the event with that title, day and start or, without a start, of that task."""
        key = (title, day, start) if start else (title, None, "")
        return [notice.line(self.date) for notice in self.notices if (notice.about, notice.day, notice.start) == key]

    def agenda(self) -> list[ListedEvent | Stretch]:
        """Events and free stretches in order, after what lasts all day or goes on from yesterday."""
        standing = [event for event in self.events if event.started_on or event.start == ALL_DAY]
        timed: list[ListedEvent | Stretch] = [e for e in self.events if not e.started_on and e.start != ALL_DAY]
        return [*standing, *sorted([*timed, *self.free], key=lambda item: self.new_start(item) or item.start)]

    def new_start(self, item: ListedEvent | Stretch) -> str:
        """The time of today that mail moves an event to. Empty if there is none, or the calendar has it already."""
        moves = (told for told in self.notices if told.new_start and not told.is_in_the_calendar)
        key = isinstance(item, ListedEvent) and (item.title, item.start)
        return next((f"{told.new_start:%H:%M}" for told in moves if (told.about, told.start) == key), "")

    def urged(self) -> dict[str, list[ListedTask]]:
        """The overdue, due and planned tasks by their headings, without those that are over 90 days behind."""
        overdue = self.overdue
        if len(overdue) > _LONG_LIST_TASKS:  # It will be cut, and what is barely late is the likelier to be done.
            by_priority = groupby(overdue, attrgetter("priority"))
            overdue = [task for _, same in by_priority for task in sorted(same, key=attrgetter("days_late"))]
        lists = {"Overdue": overdue, "Due today": self.due_today, "Planned": self.planned}
        return {name: live for name, tasks in lists.items() if (live := [task for task in tasks if not task.stale])}

    def not_urged(self) -> dict[str, list[ListedTask]]:
        """The due tasks that can't be begun, and the tasks over 90 days behind, by their headings."""
        stale = [task for task in self.overdue + self.planned if task.stale]
        lists = {"Due, but waiting or not yet startable": self.waiting, f"Over {parts.STALE_DAYS} days behind": stale}
        return {name: tasks for name, tasks in lists.items() if tasks}

    def unusual_week(self) -> list[Upcoming]:
        """The coming week's items that are no weekly routine, or that a mail changes."""
        week = self.coming_week
        return [item for item in week if not item.routine or self.notices_on(item.title, item.day, item.start)]

    def usual_week(self) -> list[str]:
        """The titles of the coming week's routine events, each with its weekdays."""
        days: dict[str, list[str]] = {}
        for item in self.coming_week:
            if item.routine and not self.notices_on(item.title, item.day, item.start):
                days.setdefault(shorten(item.title, 44), []).append(f"{item.day:%a}")
        return [f"{title} ({', '.join(on) if len(on) <= 3 else f'{len(on)} times'})" for title, on in days.items()]

    def left_out_line(self) -> str:
        count = plural(sum(part.tasks for part in self.left_out), "open task")
        if len(self.left_out) == 1:
            return f"Left out: {count} in {shorten(self.left_out[0].folder, 60)}."
        folders = _joined_to_width([f"{part.tasks:,} in {shorten(part.folder, 40)}" for part in self.left_out], ", ")
        return f"Left out: {count} ({folders})."

    def _agenda_rows(self, address: Address) -> list[Row]:
        rows: list[Row] = []
        agenda, quoted = self.agenda(), []
        for item in agenda[:_AGENDA_ITEMS]:
            if isinstance(item, Stretch):
                rows.append([f"{item.start}–{item.end}", f"(free for {duration(item.minutes)})"])
                continue
            remarks = item.remarks(self.date)
            if item.clashes_with:
                remarks.append(f"CLASHES with {', '.join(shorten(title, 30) for title in item.clashes_with)}")
            rows.append(
                [self.new_start(item) or item.hours, shorten(item.title, _TITLE_CHARACTERS) + _bracketed(remarks)]
            )
            said = [*self.notices_on(item.title, self.date, item.start), item.company, item.description]
            below: list[Line] = list(filter(None, said))
            below += [[f"{item.link_label}: ", Link(item.link, item.link)]] if item.link else []
            if item.prep:
                source = FileLink(item.prep_source(self.date), address(item.prep[0].file))
                below.append(["From your note “", source, "”, as above" if item.prep in quoted else "”:"])
                for heading, (first, *rest) in item.prep_by_heading().items() if item.prep not in quoted else ():
                    below += [[Strong(f"{heading}: " if heading else ""), first], *rest]
                quoted.append(item.prep)
            for letter in item.mail:
                about = f"{day_name(letter.since, self.date)}, {shorten(letter.subject, 40)}"
                below.append(f"Mail from {letter.who} ({about}): “{shorten(letter.quote, 2 * _LINE_CHARACTERS)}”")
            rows += [["", line] for line in below]
        if len(agenda) > _AGENDA_ITEMS:
            rows.append(["", _more_line(len(agenda) - _AGENDA_ITEMS)])
        if self.declined:
            rows.append(["declined", _joined_to_width([f"{shorten(e.title, 44)} ({e.start})" for e in self.declined])])
        return rows

    def _task_sections(self, address: Address) -> list[Block]:
        urged, body = self.urged(), list[Block]()
        # The lists share the lines equally, and what a short one leaves goes to the others.
        lengths = list(map(len, urged.values()))
        room = max(cap for cap in range(_URGENT_LINES + 1) if sum(min(n, cap) for n in lengths) <= _URGENT_LINES)
        for name, tasks in urged.items():
            length = _TITLE_CHARACTERS if len(tasks) > _LONG_LIST_TASKS else 3 * _TITLE_CHARACTERS
            lines = [
                _task_line(task, [*task.remarks(self.date), *self.notices_on(task.title)], address, length)
                for task in tasks[:room]
            ]
            if len(tasks) > room:
                lines.append(_more_line(len(tasks) - room))
            labels = [lateness(task.days_late) for task in tasks[:room]] + [""]
            late = Table(["", ""], [list(row) for row in zip(labels, lines, strict=False)])
            body += [Heading(f"{name} ({len(tasks):,})"), late if tasks[0].days_late else Bullets(lines)]
        return body

    def _mail_section(self) -> list[Block]:
        rows: list[Row] = []
        for item in (item for item in self.mail if item.id not in {chosen.id for chosen in self.focus}):
            about = f"{shorten(item.subject, 50)} ({item.remarks(self.date)})"
            rows += [[shorten(item.who, 24), about], ["", f"“{shorten(item.said, 5 * _LINE_CHARACTERS)}”"]]
        if self.more_mail:
            rows.append(["", f"… and {self.more_mail:,} more, in the inbox’s report"])
        body = _table_section("Mail", rows)
        if self.mail_gaps:
            caution = Paragraph("Not all of your mail was read, so more may need you.")
            body[:1] = [Heading("Mail"), caution, Bullets(self.mail_gaps)]
        return body

    def _week_rows(self) -> list[Row]:
        """The coming week, with rows for each day, so that a busy Monday doesn't push Friday off the page."""
        rows: list[Row] = []
        for day, its_items in groupby(self.unusual_week(), lambda item: item.day):
            items = list(its_items)
            events = [_upcoming_text(item) for item in items if item.start]
            lines = [_joined_to_width(events, width=2 * _LINE_CHARACTERS)]
            if due := [_upcoming_text(item) for item in items if not item.start]:
                lines.append(f"due: {_joined_to_width(due, width=4 * _LINE_CHARACTERS)}")
            lines += [f"{i.title}: {line}" for i in items for line in self.notices_on(i.title, day, i.start)]
            rows += [["" if at else f"{day:%a} {day.day}", line] for at, line in enumerate(filter(None, lines))]
        return [*rows, ["as usual", _joined_to_width(usual)]] if (usual := self.usual_week()) else rows

    def _change_rows(self) -> list[Row]:
        """A row for each change or, where there are many, for each kind of change."""
        kinds: dict[str, list[str]] = {}
        for change in self.changes:
            kinds.setdefault(change.label, []).append(f"{shorten(change.title, 44)} {change.detail}".strip())
        if len(self.changes) <= _CHANGE_LINES:
            return [[label, text] for label, texts in kinds.items() for text in texts]
        return [[label, _joined_to_width(texts)] for label, texts in kinds.items()]

    def _closing_lines(self) -> list[str]:
        lines = []
        for label, tasks in (self.not_urged() | {MARKED: self.marked}).items():
            if titles := [shorten(task.title, _LINE_CHARACTERS) for task in tasks]:
                lines.append(f"{label}: {_joined_to_width(titles, width=_LINE_CHARACTERS - len(label))}")
        return [*lines, self.left_out_line()] if self.left_out else lines


def _task_line(task: ListedTask, remarks: list[str], address: Address, length: int = 3 * _TITLE_CHARACTERS) -> Line:
    title = shorten(task.title, length)
    return [FileLink(title, address(task.file)) if task.file else title, _bracketed(remarks)]


def _upcoming_text(item: Upcoming) -> str:
    when = "" if item.start in (None, ALL_DAY) else f"{item.start} "
    return when + shorten(item.title, _TITLE_CHARACTERS) + _bracketed([item.remark])


def _bracketed(remarks: list[str]) -> str:
    return f" ({'; '.join(filter(None, remarks))})" if any(remarks) else ""


def _joined_to_width(items: Sequence[str], between: str = " · ", width: int = _LINE_CHARACTERS - 10) -> str:
    """As many items as fit the width on one line, followed by the number of the rest."""
    count = 1
    while count < len(items) and len(between.join(items[: count + 1])) <= width:
        count += 1
    return between.join(items[:count]) + (f"{between}{len(items) - count:,} more" if items[count:] else "")


def _more_line(count: int) -> str:
    return f"… and {count:,} more, in today.html and --json"


def _table_section(title: str, rows: list[Row]) -> list[Block]:
    return [Heading(title), Table(["", ""], rows)] if rows else []


def keep_copy(run: Run, report: BriefingReport) -> None:
    """Have a Markdown copy of the briefing written after the text file, if the settings name a folder for it."""
    if not (setting := run.settings.of(PersonalSources).markdown.strip()):
        return
    folder = run.settings.path(setting)

    def address(path: str) -> str:
        """A link to one of the user's files. Within the vault it is relative, to work on every synced device."""
        file = Path(path)
        is_apart = file.anchor != folder.anchor or vault_of(file.parent) != vault_of(folder)
        return file.as_uri() if is_apart else quote(Path(os.path.relpath(file, folder)).as_posix())

    def write(file: Path, frame: Frame) -> None:
        body = report.without_mail().sections(address)  # A vault is synced to other machines, and kept for good.
        if count := len(report.mail) + report.more_mail:
            body.append(Paragraph(f"Mail is left out of this copy: {plural(count, 'item')}, in {file.name}."))
        text = f"{COPY_BEGINS}\n{markdown.render(frame(body))}\n{COPY_ENDS}\n"
        try:
            write_output(folder / f"{file.stem}.md", text, outputs.ATTACHMENT)
        except DaybreakError as error:
            run.warn(f"No Markdown copy: {error}")

    try:
        ensure_folder(folder)  # Now, so that the briefing itself can say what is wrong with it.
        run.copies.append(write)
    except DaybreakError as error:
        run.warn(f"No Markdown copy: {error}")
