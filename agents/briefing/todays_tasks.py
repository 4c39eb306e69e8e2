"""Sorts the open tasks by what they mean for one day."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from datetime import date, timedelta
from pathlib import PurePath

from agents.briefing.parts import STALE_DAYS, ListedTask
from tools.personal.notes.days import split_day
from tools.personal.tasks.task import Task
from tools.report.wording import day_name
from tools.text import printable, shorten


class TodaysTasks:
    """The open tasks in lists for one day. Each has the most important first, and among equals the one due first."""

    def __init__(self, tasks: Iterable[Task], today: date) -> None:
        self.today = today
        self.open = sorted(
            (task for task in tasks if not task.closed), key=lambda task: (task.rank, task.due or date.max)
        )
        self.startable = [task for task in self.open if task.can_start(today)]
        self.overdue = [task for task in self.startable if task.due and task.due < today]
        self.due_today = [task for task in self.startable if task.due == today]
        self.planned = [task for task in self.startable if not self.is_due(task) and self.is_planned(task)]
        # Not urged, but a deadline that has come must not pass in silence.
        self.waiting = [
            task for task in self.open if self.is_due(task) and not task.can_start(today) and task.hold != "hidden"
        ]
        self.doable = [
            task
            for task in self.startable
            if (self.is_due(task) or (task.scheduled or today) <= today) and not self.is_stale(task)
        ]
        self._doable_by_title: dict[str, list[Task]] = defaultdict(list)
        for task in self.doable:
            self._doable_by_title[task.title].append(task)
        self._has_places = len({(task.project, task.file) for task in self.open}) > 1

    def shown_until(self, last: date) -> list[Task]:
        """The tasks that the briefing lists as planned for today, or as due by the day `last`."""
        due = [task for task in self.startable if task.due and task.due <= last]
        return [task for task in due + self.planned if not self.is_stale(task)]

    def is_due(self, task: Task) -> bool:
        """Whether the task is due today or overdue."""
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
        """The task as the report lists it, with its lateness and its place."""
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
        details: list[Callable[[Task], str]] = [
            lambda twin: twin.section,
            lambda twin: PurePath(twin.file).parent.name,
            lambda twin: PurePath(twin.file).name,
        ]
        differing = (detail(task) for detail in details if len(set(map(detail, twins))) > 1)
        parts = [name if self._has_places else "", next(differing, "") if twins[1:] else ""]
        return ": ".join(shorten(part, 50) for part in parts if part)
