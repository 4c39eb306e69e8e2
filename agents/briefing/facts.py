"""The state of the day, from the tasks and calendars that were read, and the mail that moves or cancels them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from itertools import filterfalse
from pathlib import PurePath
from typing import Any, NamedTuple

from agents.briefing import agenda
from agents.briefing.parts import ALL_DAY, STALE_DAYS, LeftOut, ListedTask, Notice, Upcoming
from agents.inbox.marks import current_marks
from agents.inbox.report import InboxReport, Item
from memory.secrets import redact
from tools.days import WEEK, days_in
from tools.evidence.terms import terms
from tools.judge.verdicts import LIKELY_CHANCE, chance_of_yes, likeliest, time_in
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event, merged
from tools.personal.day import CalendarSource
from tools.personal.mail.quoting import without_prefixes
from tools.personal.notes.dated import split_day, subject_terms
from tools.personal.tasks.files import TaskSource
from tools.personal.tasks.task import Task
from tools.report.wording import day_name
from tools.run import Run
from tools.settings import PersonalSources
from tools.text import printable, shorten

MOST_MAILS, MOST_OFFERED = 30, 3
FRESH_FOR = timedelta(days=3)  # A mail that names no day is about a series' next meeting for this long.
# A small model is lukewarm on the right entry, and picks badly from a menu.
CHANCE_WITH_TWO_SIGNS = 0.2
CHANGES = {"moved": "", "cancelled": "", "done": "", "nothing": "it is about something else"}


class TodaysTasks:
    """The open tasks in lists for one day. Each has the most important first, and among equals the one due first."""

    def __init__(self, tasks: Iterable[Task], today: date) -> None:
        self.today = today
        self.open = [task for task in tasks if not task.closed]
        self.open.sort(key=lambda task: (task.rank, task.due or date.max))
        self.startable = [task for task in self.open if task.can_start(today)]
        self.overdue = [task for task in self.startable if task.due and task.due < today]
        self.due_today = [task for task in self.startable if task.due == today]
        self.planned = [task for task in self.startable if not self.is_due_by_today(task) and self.is_planned(task)]
        # Not urged, but a deadline that has come must not pass in silence.
        due = filter(self.is_due_by_today, self.open)
        self.waiting = [task for task in due if not task.can_start(today) and task.hold != "hidden"]
        live = filterfalse(self.is_stale, self.startable)
        self.doable = [task for task in live if self.is_due_by_today(task) or (task.scheduled or today) <= today]
        self._doable_by_title: dict[str, list[Task]] = defaultdict(list)
        for task in self.doable:
            self._doable_by_title[task.title].append(task)
        self._has_places = len({(task.project, task.file) for task in self.open}) > 1

    def is_due_by_today(self, task: Task) -> bool:
        return task.due is not None and task.due <= self.today

    def is_planned(self, task: Task) -> bool:
        """Whether the task is scheduled for today or earlier, or else stands in today's note."""
        return task.scheduled <= self.today if task.scheduled else task.noted == self.today

    def is_stale(self, task: Task) -> bool:
        """Whether the task's due and scheduled days, or else its note's day, are over 90 days past."""
        if task.noted == self.today:
            return False
        last = max(task.due or date.min, task.scheduled or date.min) if task.due or task.scheduled else task.noted
        return last is not None and last < self.today - timedelta(STALE_DAYS)

    def listed(self, task: Task) -> ListedTask:
        return ListedTask(
            title=task.title,
            due=task.due,
            priority=task.priority,
            days_late=max((self.today - task.due).days, 0) if task.due else 0,
            project=task.project,
            place=self._place(task),
            scheduled=task.scheduled,
            stale=self.is_stale(task),
            file=printable(task.file),
            line=task.line,
            key=task.done_key,
        )

    def _place(self, task: Task) -> str:
        """The task's project or note, with the section, folder or file that tells it from tasks of its title."""
        name, day = split_day(task.project, None)
        if day and name:
            name = f"{name}, {day_name(day, self.today)}"
        elif day:
            name = "today’s note" if day == self.today else f"note of {day_name(day, self.today)}"
        twins = [twin for twin in self._doable_by_title.get(task.title, [])[:20] if twin.project == task.project]
        parts = [name] if self._has_places else []
        if twins[1:]:
            places = [(twin.section, PurePath(twin.file)) for twin in [task, *twins]]
            details = [(section, path.parent.name, path.name) for section, path in places]
            parts += [own for own, *theirs in zip(*details, strict=True) if len(set(theirs)) > 1][:1]
        return ": ".join(shorten(part, 50) for part in parts if part)


class Facts:
    """Today's tasks, events, free time and coming week, from what was read. A rehearsal has all the day ahead."""

    def __init__(self, run: Run, lists: list[TaskSource], agendas: list[CalendarSource], notices: list[Notice]) -> None:
        today, zone = run.today, run.settings.zone
        self.today, self.notices = today, notices
        self.tasks = TodaysTasks((task for source in lists for task in source.tasks), today)
        left_out = sum((source.left_out for source in lists), Counter[str]())
        self.left_out = [LeftOut(folder=printable(name), tasks=count) for name, count in left_out.most_common()]

        task_problems = [problem for source in lists for problem in source.problems]
        calendar_problems = [problem for calendar in agendas for problem in calendar.problems]
        self.unreadable = [redact(str(problem)) for problem in task_problems + calendar_problems]
        self.has_tasks = any(  # Some list could be read.
            source.tasks or ((source.files_read or source.left_out) and not source.problems) for source in lists
        )
        self.has_calendar = bool(agendas)
        self.tasks_are_whole, self.calendar_is_whole = not task_problems, not calendar_problems

        everything = merged(calendar.events for calendar in agendas)
        self.declined = [event for event in everything if event.declined and event.touches(today)]
        events = agenda.with_repeat_intervals([event for event in everything if not event.declined])
        self.events = [event for event in events if event.touches(today)]
        self.later_events = [event for event in events if event.start.date() > today]
        tomorrow = [event for event in events if event.start.date() == today + timedelta(1)]
        # These two allow for what mail moves and cancels.
        self.actual_events = agenda.after_notices(self.events, notices)
        self.tomorrow = agenda.after_notices(tomorrow, notices)

        hours = run.settings.of(PersonalSources)
        start, end = (datetime.combine(today, at, zone) for at in (hours.day_start, hours.day_end))
        midnight = datetime.combine(today, time.min, zone)
        self.remaining_from = midnight if run.rehearsal else agenda.next_five_minutes(run.now)
        self.is_over = self.remaining_from >= end
        moves = [notice for notice in notices if notice.day == today and notice.change == "moved"]
        self.knows_free_time = self.calendar_is_whole and all(move.new_start for move in moves)
        self.free = agenda.free_stretches(self.actual_events, start, end) if self.knows_free_time else []
        start = max(start, self.remaining_from)
        self.gaps = agenda.gaps(self.actual_events, start, end) if self.knows_free_time else []  # however short

    @property
    def meetings_ahead(self) -> list[Event]:
        """The user's own timed events that are still to come today, without the daily ones."""
        ahead = [event for event in self.actual_events if event.start >= self.remaining_from]
        return [event for event in ahead if not (event.all_day or event.is_daily or event.calendar)]

    def coming_week(self) -> list[Upcoming]:
        """The next seven days' events and due tasks by day, and within a day the unusual ones first."""
        last, clashing = self.today + WEEK, agenda.clashes(self.tomorrow)
        due = (task for task in self.tasks.startable if task.due and self.today < task.due <= last)
        week = [Upcoming(day=task.due, title=task.title, start=None, key=task.done_key) for task in due]
        week += [
            Upcoming(
                day=event.start.date(),
                title=event.title,
                start=agenda.clock(event),
                routine=event.is_weekly and not (event.moved or clashing.get(event)),
                remark="clashes" if clashing.get(event) else "not answered yet" if event.unanswered else "",
            )
            for event in self.later_events
            if event.start.date() <= last
        ]
        return sorted(week, key=lambda item: (item.day, item.routine, item.start is None))


class _DiaryEntry(NamedTuple):
    """An event or task that a mail may be about."""

    signs: int  # the number of words that it shares with the mail, plus one if the mail names its day
    title: str
    day: date | None
    event: Event | None


def find_notices(facts: Facts, inbox: InboxReport, run: Run) -> list[Notice]:
    """A notice for each of the week's events and tasks that a mail changes, from the newest such mail."""
    notices: dict[object, Notice] = {}
    marks = current_marks()
    # What is put off still changes the day.
    mail = [item for item in inbox.changes if not item.namesake and item.state(marks, run.today) in ("", "not today")]
    for item in mail[:MOST_MAILS]:
        named = days_in(f"{item.subject}. {item.quote}", item.since, run.settings.date_order)
        with suppress(ModelError):  # The run's warning tells of it.
            entry = _entry_that_is_meant(item, named, facts, run)
            if entry and (notice := _judged_notice(item, entry, set(named.values()), run)):
                notices.setdefault((notice.about, notice.day, notice.start), notice)
    return list(notices.values())


def _entry_that_is_meant(item: Item, named: dict[str, date], facts: Facts, run: Run) -> _DiaryEntry | None:
    """The likely entry that the model best takes the mail to be about, or None."""
    passed = {}
    for entry in _likely_entries(item, named, facts):
        is_on_its_day = not (entry.event and named) or entry.day in named.values()
        chance = chance_of_yes(run.model, f"{_shown_to_model(item, entry)}\n\nIs the email about this diary entry?")
        if chance >= (CHANCE_WITH_TWO_SIGNS if entry.signs > 1 and is_on_its_day else LIKELY_CHANCE):
            passed[entry] = chance
    return max(passed, key=passed.__getitem__, default=None)


def _likely_entries(item: Item, named: dict[str, date], facts: Facts) -> list[_DiaryEntry]:
    """The events or tasks of the week that tie for sharing most words with the mail, or a day that it has `named`."""
    said = set(subject_terms(f"{item.who} {without_prefixes(item.subject)} {item.quote}")) - set(terms(" ".join(named)))

    def shared(*texts: str) -> int:
        # A firm's address runs its words together.
        return sum(word in said or (len(word) > 3 and word in item.address) for word in set(terms(" ".join(texts))))

    found = []
    for event in (event for event in [*facts.events, *facts.later_events] if event.start.date() <= facts.today + WEEK):
        is_named = event.start.date() in named.values()
        if is_named or not event.every or (not named and facts.today - item.since <= FRESH_FOR):
            signs = shared(event.title, event.location, *event.people) + is_named
            found.append(_DiaryEntry(signs, event.title, event.start.date(), event))
    due = [task for task in facts.tasks.startable if task.due and task.due <= facts.today + WEEK]
    for task in filterfalse(facts.tasks.is_stale, due + facts.tasks.planned):
        found.append(_DiaryEntry(shared(task.title), task.title, task.due, None))
    most = max((entry.signs for entry in found), default=0)
    return [entry for entry in found if most and entry.signs == most][:MOST_OFFERED]


def _shown_to_model(item: Item, entry: _DiaryEntry) -> str:
    when = f" ({entry.day:%A} {agenda.clock(entry.event)})" if entry.event else ""
    mail = f"Email from {item.who} ({item.address})\nSubject: {shorten(item.subject, 100)}\n{item.quote}"
    return f"{mail}\n\nIn my diary: {shorten(entry.title, 120)}{when}"


def _judged_notice(item: Item, entry: _DiaryEntry, days: set[date], run: Run) -> Notice | None:
    """The notice for the entry, or None if the mail changes nothing. `days` are the days that it names."""
    shown = _shown_to_model(item, entry)
    change: Any = likeliest(run.model, f"{shown}\n\nWhat does the email say about that entry?", CHANGES)
    if change == "nothing":
        return None
    notice = Notice(id=item.id, about=entry.title, quote=item.quote, who=item.who, since=item.since, change=change)
    other_days = {day for day in days if day >= run.today} - {entry.day}
    if not entry.event:
        if other_days and change == "moved":
            notice.change = "postponed" if max(other_days) > (entry.day or run.today) else "sooner"
        return notice
    notice.day, notice.start = entry.day, agenda.clock(entry.event)
    if change == "moved" and entry.day == run.today and notice.start != ALL_DAY and not other_days:
        start = time_in(run.model, shown, "the new time that the email gives for it")
        if start and _has_time_in_digits(start, item.quote):
            # "3:30, not 1:30" of an afternoon's event is not at night.
            is_afternoon = 0 < start.hour < 6 and entry.event.start.hour > start.hour + 6
            notice.new_start = start.replace(hour=start.hour + 12) if is_afternoon else start
    return notice


def _has_time_in_digits(start: time, text: str) -> bool:
    minutes = rf"[:.h]?{start.minute:02}" + (r"|(?![:.]?\d)" if not start.minute else "")
    return bool(re.search(rf"(?<![\d:])0?(?:{start.hour}|{start.hour % 12 or 12})(?:{minutes})", text))
