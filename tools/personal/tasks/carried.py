"""Finds the copies that a task left behind when it was carried from one note to another."""

import os
import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import date, timedelta
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from tools.dates import TYPED_DATE
from tools.personal.notes.days import day_of_note, is_period
from tools.personal.tasks.task import Task
from tools.text import fold

# Where it went or came from, as in "→ 2026-03-06", ">2026-03-06" or "(from 2026-03-04)".
_TRAIL = re.compile(rf"(?:-?[<>→←➡↪]+ ?{TYPED_DATE}|\([^()\d]{{0,20}}{TYPED_DATE}\)|[→➡]$)")
_LONGEST_BREAK = timedelta(days=7)  # between two notes that a task is copied between
_MOST_COMPARED_TASKS = 50  # open tasks of one title that a later copy is compared with


def without_old_copies(tasks: list[Task], today: date) -> tuple[list[Task], list[Task]]:
    """Split the tasks into those that count, and the open ones that a later copy has replaced."""
    if not any(task.noted or task.moved for task in tasks):
        return tasks, []
    by_title: dict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        by_title[_comparable_title(task.title)].append(task)
    tracker = _CopyTracker(today)
    for copies in by_title.values():
        if len(copies) > 1 and not all(task.closed for task in copies):
            tracker.link_copies(copies)
    counted = [tracker.with_due_date.get(id(task), task) for task in tasks if id(task) not in tracker.replaced]
    return counted, [task for task in tasks if id(task) in tracker.replaced]


class _CopyTracker:
    """Links each task to its later copy. Tasks are known by their `id`, since two of them can be equal."""

    def __init__(self, today: date) -> None:
        self.replaced: set[int] = set()
        self.with_due_date: dict[int, Task] = {}  # copies that were written without their due date, with it
        self._carried: set[int] = set()
        self._today = today

    def link_copies(self, copies: list[Task]) -> None:
        """Among tasks of one title, mark each one that a later copy stands for as replaced."""
        diaries: dict[str, list[Task]] = defaultdict(list)
        for task in copies:
            if task.noted and task.noted <= self._today:
                diaries[_diary_of(task.file)].append(task)
        for diary in diaries.values():
            self._link_within_diary(diary)
        # One that is marked as moved may also have gone to a day ahead, or to any other note.
        marked = [task for task in copies if task.moved and id(task) not in self.replaced]
        for old in marked[-_MOST_COMPARED_TASKS:]:
            if new := next(
                (task for task in copies if id(task) not in self.replaced and _may_receive(task, old)), None
            ):
                self._link(old, new)

    def _link_within_diary(self, diary: list[Task]) -> None:
        """Let each copy replace a task that was open on an earlier day. What was done stays done."""
        waiting: list[Task] = []
        tests: list[Callable[[Task, Task], bool]] = [self._is_unchanged, self._is_copy]
        for _, of_day in groupby(sorted(diary, key=_note_day), key=_note_day):
            written = list(of_day)
            for test in tests:
                for new in (task for task in written if id(task) not in self._carried):
                    if old := next((task for task in reversed(waiting) if test(task, new)), None):
                        waiting = [task for task in waiting if task is not old]
                        self._link(old, new)
            waiting = [*waiting, *(task for task in written if not task.closed)][-_MOST_COMPARED_TASKS:]

    def _is_unchanged(self, old: Task, new: Task) -> bool:
        """Whether two tasks have the same due date, parent and section."""
        return (self._due_date(old), old.parent, old.section) == (self._due_date(new), new.parent, new.section)

    def _is_copy(self, old: Task, new: Task) -> bool:
        """Whether `new` is `old` carried forward, though its section or due date may have changed."""
        if _have_different_parents(old, new):
            return False
        if old.moved or self._due_date(old) in (None, self._due_date(new)):
            return True
        # Another due date makes another task, such as next month's rent, unless this one is being carried along.
        is_soon_after = _note_day(new) - _note_day(old) <= _LONGEST_BREAK
        return is_soon_after and (not self._due_date(new) or id(old) in self._carried)

    def _link(self, old: Task, new: Task) -> None:
        """Record that `new` replaces `old`. A copy without a due date takes over the old one."""
        self.replaced.add(id(old))
        self._carried.add(id(new))
        if not (new.closed or self._due_date(new)) and self._due_date(old):
            self.with_due_date[id(new)] = replace(new, due=self._due_date(old))

    def _due_date(self, task: Task) -> date | None:
        return self.with_due_date.get(id(task), task).due or task.was_due


def _may_receive(new: Task, old: Task) -> bool:
    """Whether a task that is marked as moved, `old`, may have gone to where `new` stands."""
    if new is old or _have_different_parents(old, new):
        return False
    return new.noted > old.noted if new.noted and old.noted else not new.moved


def _have_different_parents(old: Task, new: Task) -> bool:
    """Whether both tasks have a parent, and not the same. A subtask may be carried without its parent."""
    return bool(old.parent and new.parent) and _comparable_title(old.parent) != _comparable_title(new.parent)


def _note_day(task: Task) -> date:
    return task.noted or date.min


@lru_cache(maxsize=256)
def _comparable_title(title: str) -> str:
    """The title in lower case, without a remark on where the task was carried to or from."""
    return fold(_TRAIL.sub("", title)).strip(" .!")


@lru_cache(maxsize=4096)
def _diary_of(file: str) -> str:
    """The diary that a note is in: its folder above any years and months, or the file if it has all the days."""
    folder, _, name = file.rpartition(os.sep)
    if not (is_period(name.rpartition(".")[0]) or day_of_note(Path(file), "dmy") or day_of_note(Path(file), "mdy")):
        return file
    while is_period(folder.rpartition(os.sep)[2]):
        folder = folder.rpartition(os.sep)[0]
    return folder
