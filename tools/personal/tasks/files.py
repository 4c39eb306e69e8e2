"""Finds the task lists and notes under a path, and leaves out archives and the old copies of carried tasks."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from fnmatch import fnmatchcase
from functools import cache, lru_cache, partial
from itertools import groupby
from pathlib import Path

from tools.dates import TYPED_DATE
from tools.files import typed_path
from tools.outputs import is_own_output
from tools.personal.folders import original_of, visible_paths
from tools.personal.notes.dated import Entry, day_of_note, is_period
from tools.personal.notes.obsidian import daily_note_format, global_filter, template_folders
from tools.personal.problems import Problem, shown_path
from tools.personal.tasks.formats import SUFFIXES, read_file
from tools.personal.tasks.readings import KeptReadings, Reading
from tools.personal.tasks.task import Reader, Task
from tools.text import fold

# Also as people number or sort them: "4 - Archive", "_templates", "zz Backups 2025".
_EXCLUDED_BY_DEFAULT = re.compile(
    r"(?:z+[\W_])?[\W\d_]*(?:archive[sd]?|archiv|archivio|archief|templates?|vorlagen|modeles|plantillas|back-?ups?)[\W\d_]*"
)

# Where it went or came from, as in "→ 2026-03-06", ">2026-03-06" or "(from 2026-03-04)".
_TRAIL = re.compile(rf"(?:-?[<>→←➡↪]+ ?{TYPED_DATE}|\([^()\d]{{0,20}}{TYPED_DATE}\)|[→➡]$)")
_LONGEST_BREAK = timedelta(days=7)  # between two notes that a task is copied between
_MOST_COMPARED_TASKS = 50  # open tasks of one title that a later copy is compared with


class Exclusions:
    """What holds no live tasks: the names and paths that the patterns match, else archives, templates and backups."""

    def __init__(self, root: Path, patterns: Sequence[str] | None) -> None:
        self._root = root
        self._patterns = None if patterns is None else [fold(typed_path(text).as_posix()) for text in patterns]
        self._templates = template_folders(root)
        self._folders: dict[str, str] = {"": ""}

    def excluded_part(self, relative: str) -> str:
        """The excluded folder that a file lies in, or the file if it is excluded itself; else empty."""
        folder, _, name = relative.rpartition("/")
        stem = name.rpartition(".")[0]
        return self._topmost_excluded(folder) or (relative if self._matches(relative, name, stem) else "")

    def _topmost_excluded(self, folder: str) -> str:
        if folder not in self._folders:
            above, _, name = folder.rpartition("/")
            is_for_templates = self._patterns is None and self._root / folder in self._templates
            is_excluded = is_for_templates or self._matches(folder, name, name)
            self._folders[folder] = self._topmost_excluded(above) or (folder if is_excluded else "")
        return self._folders[folder]

    def _matches(self, relative: str, name: str, stem: str) -> bool:
        if self._patterns is None:
            return bool(_EXCLUDED_BY_DEFAULT.fullmatch(fold(stem)))
        spellings = [fold(text) for text in (stem, name, relative, f"{self._root.as_posix()}/{relative}")]
        return any(text == pattern or fnmatchcase(text, pattern) for pattern in self._patterns for text in spellings)


@dataclass
class TaskSource:
    path: Path  # of a file or folder that the user names
    tasks: list[Task] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # the open tasks in each excluded folder or file
    uncounted: Counter[str] = field(default_factory=Counter)  # the titles that stand open somewhere but don't count
    files_read: int = 0

    def take(self, reading: Reading) -> None:
        self.files_read += reading.is_list
        self.tasks += reading.tasks
        self.problems += reading.problems
        self.notes += reading.notes
        self.entries += reading.entries
        self.uncounted.update(reading.uncounted)

    def add_uncounted(self, tasks: list[Task]) -> None:
        """Record the titles of open tasks that don't count, so that they are not reported as removed."""
        self.uncounted.update(task.title for task in tasks if not task.closed)


def read_sources(paths: list[Path], reader: Reader, exclude: Sequence[str] | None = None) -> list[TaskSource]:
    """The tasks, notes and problems in each file or folder. A file that two of the paths lead to is read once."""
    seen: set[object] = set()
    sources = [TaskSource(path) for path in dict.fromkeys(paths)]
    # Files come first, as one that is named is held to more than one that a scan comes across.
    for source in sorted(sources, key=lambda source: os.path.isdir(source.path)):  # noqa: PTH112 (never raises)
        if os.path.isdir(source.path):  # noqa: PTH112
            _read_folder(source, reader, Exclusions(source.path, exclude), seen)
        elif _is_first_visit(str(source.path), _stat_or_none(str(source.path)), seen):
            source.take(read_file(source.path, reader, named=True))
        source.tasks, old_copies = without_old_copies(source.tasks, reader.today)
        source.add_uncounted(old_copies)
        unfinished = {task.key for task in source.tasks if task.key}
        for at, task in enumerate(source.tasks):
            if task.needs and not task.hold and unfinished.intersection(task.needs) - {task.key}:
                source.tasks[at] = replace(task, hold="waiting")
    return sources


def _read_folder(source: TaskSource, reader: Reader, exclusions: Exclusions, seen: set[object]) -> None:
    """Add every list and note under the source's folder to it. Only files that have changed are parsed."""

    def refuse(error: OSError) -> None:
        source.problems.append(Problem(shown_path(Path(error.filename)), 0, "", f"cannot be opened ({error.strerror})"))

    # Paths stay text here: for a large vault, making Path objects would cost more than all the rest.
    kept, root_length = KeptReadings(source.path, reader), len(str(source.path).rstrip(os.sep)) + 1
    settings_in = cache(lambda folder: (global_filter(source.path / folder), daily_note_format(source.path / folder)))
    is_shared = False
    for path in visible_paths(source.path, refuse):
        if not path.lower().endswith(SUFFIXES):
            continue
        status, relative = _stat_or_none(path), path[root_length:].replace(os.sep, "/")
        folder = relative.rpartition("/")[0]
        excluded = exclusions.excluded_part(relative)
        if not excluded and not _is_first_visit(path, status, seen):
            kept.leave(path)
            is_shared = True
            continue
        read = partial(_read_unless_own_output, path, reader, in_root=not folder)
        reading = kept.get(path, status, f"{bool(folder)} {settings_in(folder)}", read) if status else read()
        if excluded:
            source.left_out[excluded] += sum(not task.closed for task in reading.tasks)
            source.add_uncounted(reading.tasks)
        elif (reading.is_list or reading.entries) and (original := original_of(path)):
            source.add_uncounted(reading.tasks)
            if not all(task.closed for task in reading.tasks):
                copy = shown_path(Path(path))
                source.notes.append(f"{copy} is left out as a copy of {original.name}; merge or rename it")
        else:
            source.take(reading)
    kept.save()
    if not (source.files_read or source.problems or source.left_out.total() or is_shared):
        source.problems.append(Problem(shown_path(source.path), 0, "", "no task list was found in this folder"))


def _read_unless_own_output(path: str, reader: Reader, *, in_root: bool) -> Reading:
    return Reading() if is_own_output(Path(path)) else read_file(Path(path), reader, named=False, in_root=in_root)


def _stat_or_none(path: str) -> os.stat_result | None:
    with suppress(OSError, ValueError):  # Reading it names the cause.
        return os.stat(path)  # noqa: PTH116
    return None


def _is_first_visit(path: str, status: os.stat_result | None, seen: set[object]) -> bool:
    """Whether the file is not yet in `seen` under any name. It is then added."""
    identity = (status.st_dev, status.st_ino) if status and status.st_ino else path
    is_first = identity not in seen
    seen.add(identity)
    return is_first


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
            tracker.link_tasks_of_one_title(copies)
    counted = [tracker.with_due_date.get(id(task), task) for task in tasks if id(task) not in tracker.replaced]
    return counted, [task for task in tasks if id(task) in tracker.replaced]


class _CopyTracker:
    """Links each task to its later copy. Tasks are known by their `id`, since two of them can be equal."""

    def __init__(self, today: date) -> None:
        self.replaced: set[int] = set()
        self.with_due_date: dict[int, Task] = {}  # copies that were written without their due date, with it
        self._carried: set[int] = set()
        self._today = today

    def link_tasks_of_one_title(self, copies: list[Task]) -> None:
        diaries: dict[str, list[Task]] = defaultdict(list)
        for task in copies:
            if task.noted and task.noted <= self._today:
                diaries[_diary_of(task.file)].append(task)
        for diary in diaries.values():
            self._link_within_diary(diary)
        # One that is marked as moved may also have gone to a day ahead, or to any other note.
        marked = [task for task in copies if task.moved and id(task) not in self.replaced]
        for old in marked[-_MOST_COMPARED_TASKS:]:
            live = (task for task in copies if id(task) not in self.replaced)
            if new := next((task for task in live if _may_receive(task, old)), None):
                self._link(old, new)

    def _link_within_diary(self, diary: list[Task]) -> None:
        """Let each copy replace a task that was open on an earlier day. What was done stays done."""
        waiting: list[Task] = []
        for _, of_day in groupby(sorted(diary, key=_note_day), key=_note_day):
            written = list(of_day)
            for test in (self._is_unchanged, self._is_copy):
                for new in (task for task in written if id(task) not in self._carried):
                    if old := next((task for task in reversed(waiting) if test(task, new)), None):
                        waiting = [task for task in waiting if task is not old]
                        self._link(old, new)
            waiting = [*waiting, *(task for task in written if not task.closed)][-_MOST_COMPARED_TASKS:]

    def _is_unchanged(self, old: Task, new: Task) -> bool:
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
