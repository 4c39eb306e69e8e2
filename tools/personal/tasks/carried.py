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
_MOST_ALIKE = 50  # open tasks of one title that a later copy is compared with


def without_old_copies(tasks: list[Task], today: date) -> tuple[list[Task], list[Task]]:
    """The tasks that count, and the open ones for which a later copy stands."""
    if not any(task.noted or task.moved for task in tasks):
        return tasks, []
    alike: dict[str, list[Task]] = defaultdict(list)
    for task in tasks:
        alike[_words(task.title)].append(task)
    carrying = _Carrying(today)
    for copies in alike.values():
        if len(copies) > 1 and not all(task.closed for task in copies):
            carrying.follow(copies)
    counted = [carrying.dated.get(id(task), task) for task in tasks if id(task) not in carrying.left]
    return counted, [task for task in tasks if id(task) in carrying.left]


class _Carrying:
    """Tasks are known by their `id`, as equal ones may be two."""

    def __init__(self, today: date) -> None:
        self.left: set[int] = set()
        self.dated: dict[int, Task] = {}  # copies that were written without their due date, with it
        self._carried: set[int] = set()
        self._today = today

    def follow(self, copies: list[Task]) -> None:
        diaries: dict[str, list[Task]] = defaultdict(list)
        for task in copies:
            if task.noted and task.noted <= self._today:
                diaries[_diary(task.file)].append(task)
        for diary in diaries.values():
            self._follow_days(diary)
        # One that is marked as moved may also have gone to a day ahead, or to any other note.
        marked = [task for task in copies if task.moved and id(task) not in self.left]
        for old in marked[-_MOST_ALIKE:]:
            if new := next((task for task in copies if id(task) not in self.left and _may_receive(task, old)), None):
                self._carry(old, new)

    def _follow_days(self, diary: list[Task]) -> None:
        """Each copy takes the place of one that was open on an earlier day. What was done stays done."""
        waiting: list[Task] = []
        tests: list[Callable[[Task, Task], bool]] = [self._is_unchanged, self._is_copy]
        for _, of_day in groupby(sorted(diary, key=_day), key=_day):
            written = list(of_day)
            for test in tests:
                for new in (task for task in written if id(task) not in self._carried):
                    if old := next((task for task in reversed(waiting) if test(task, new)), None):
                        waiting = [task for task in waiting if task is not old]
                        self._carry(old, new)
            waiting = [*waiting, *(task for task in written if not task.closed)][-_MOST_ALIKE:]

    def _is_unchanged(self, old: Task, new: Task) -> bool:
        return (self._due(old), old.parent, old.section) == (self._due(new), new.parent, new.section)

    def _is_copy(self, old: Task, new: Task) -> bool:
        if _have_other_parents(old, new):
            return False
        if old.moved or self._due(old) in (None, self._due(new)):
            return True
        # Another due date makes another task, such as next month's rent, unless this one is being carried along.
        return _day(new) - _day(old) <= _LONGEST_BREAK and (not self._due(new) or id(old) in self._carried)

    def _carry(self, old: Task, new: Task) -> None:
        self.left.add(id(old))
        self._carried.add(id(new))
        if not (new.closed or self._due(new)) and self._due(old):
            self.dated[id(new)] = replace(new, due=self._due(old))

    def _due(self, task: Task) -> date | None:
        return self.dated.get(id(task), task).due or task.was_due


def _may_receive(new: Task, old: Task) -> bool:
    if new is old or _have_other_parents(old, new):
        return False
    return new.noted > old.noted if new.noted and old.noted else not new.moved


def _have_other_parents(old: Task, new: Task) -> bool:
    """A subtask may be carried without its parent."""
    return bool(old.parent and new.parent) and _words(old.parent) != _words(new.parent)


def _day(task: Task) -> date:
    return task.noted or date.min


@lru_cache(maxsize=256)
def _words(title: str) -> str:
    return fold(_TRAIL.sub("", title)).strip(" .!")


@lru_cache(maxsize=4096)
def _diary(file: str) -> str:
    """The folder of daily notes, above any years and months; or the one file that has a heading for each day."""
    folder, _, name = file.rpartition(os.sep)
    if not (is_period(name.rpartition(".")[0]) or day_of_note(Path(file), "dmy") or day_of_note(Path(file), "mdy")):
        return file
    while is_period(folder.rpartition(os.sep)[2]):
        folder = folder.rpartition(os.sep)[0]
    return folder
