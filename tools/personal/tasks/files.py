"""Finds the task lists and notes under a path."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from tools.outputs import is_own_output
from tools.personal.folders import original_of, visible_paths
from tools.personal.notes.entries import Entry
from tools.personal.notes.obsidian import daily_note_format, global_filter
from tools.personal.problems import Problem, shown_path
from tools.personal.tasks.carried import without_old_copies
from tools.personal.tasks.exclusions import Exclusions
from tools.personal.tasks.formats import SUFFIXES, read_file
from tools.personal.tasks.readings import KeptReadings, Reading
from tools.personal.tasks.task import Reader, Task


@dataclass
class TaskSource:
    """What one file or folder named by the user holds."""

    path: Path
    tasks: list[Task] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # the open tasks in each excluded folder or file
    uncounted: Counter[str] = field(default_factory=Counter)  # the titles that stand open somewhere but don't count
    files_read: int = 0

    def take(self, reading: Reading) -> None:
        """Add the tasks, problems and notes of one file."""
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
    """The tasks and notes in each file or folder. What can't be read is among the problems.

    A file that two of the paths lead to is read once.
    """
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
        _mark_blocked(source.tasks)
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
        read = partial(_read_unless_report, path, reader, in_root=not folder)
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


def _read_unless_report(path: str, reader: Reader, *, in_root: bool) -> Reading:
    """The reading of a file that was found in a folder; an empty one if Daybreak wrote the file."""
    return Reading() if is_own_output(Path(path)) else read_file(Path(path), reader, named=False, in_root=in_root)


def _stat_or_none(path: str) -> os.stat_result | None:
    try:
        return os.stat(path)  # noqa: PTH116
    except (OSError, ValueError):
        return None  # Reading it names the cause.


def _is_first_visit(path: str, status: os.stat_result | None, seen: set[object]) -> bool:
    """Whether the file is not yet in `seen` under any name. It is then added."""
    identity = (status.st_dev, status.st_ino) if status and status.st_ino else path
    is_first = identity not in seen
    seen.add(identity)
    return is_first


def _mark_blocked(tasks: list[Task]) -> None:
    """Mark each task as waiting that depends on another open one."""
    unfinished = {task.key for task in tasks if task.key}
    for at, task in enumerate(tasks):
        if task.needs and not task.hold and unfinished.intersection(task.needs) - {task.key}:
            tasks[at] = replace(task, hold="waiting")
