"""Finds the task lists under a path, and gives each to the reader of its format."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from memory.errors import DaybreakError
from tools.files import read_limited
from tools.outputs import is_own_output, without_own_boxes
from tools.personal.folders import original_of, visible_files
from tools.personal.problems import Problem, shown_path
from tools.personal.tasks.json_lists import is_task_json, read_json
from tools.personal.tasks.markdown import CHECKBOX, read_markdown
from tools.personal.tasks.org import read_org
from tools.personal.tasks.spreadsheets import is_bare_header, is_full_header, is_task_header, read_table
from tools.personal.tasks.task import Reader, Task, TaskFile
from tools.personal.tasks.todotxt import TODOTXT_SIGNS, read_todotxt
from tools.tables import MAX_BYTES, WORKBOOK_SUFFIXES, IsHeader, NoHeaderError, read_rows, text_rows
from tools.text import decode, printable, shorten

_MARKDOWN = {".md", ".markdown"}
_JSON = {".json", ".jsonl", ".ndjson"}
_TABLES = {".csv", ".tsv", *WORKBOOK_SUFFIXES}
_SCANNED = {*_MARKDOWN, *_JSON, *_TABLES, ".org", ".ics", ".txt"}
_NAMED_AS_TASKS = re.compile(r"task|to[-_ ]?do|aufgabe|t[aâ]che|tarea", re.IGNORECASE)


@dataclass
class TaskSource:
    """What one file or folder named by the user holds."""

    path: Path
    tasks: list[Task] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    files_read: int = 0


def read_sources(paths: list[Path], reader: Reader) -> list[TaskSource]:
    """A file that two of the paths lead to is read once. Never raises: what fails is among the problems."""
    seen: set[str] = set()
    sources = [TaskSource(path) for path in dict.fromkeys(paths)]
    # Files come first, as one that is named is held to more than one that a scan comes across.
    for source in sorted(sources, key=lambda source: os.path.isdir(source.path)):  # noqa: PTH112 (never raises)
        is_folder = os.path.isdir(source.path)  # noqa: PTH112
        paths_found = list(_scan(source)) if is_folder else [source.path]
        fresh = [path for path in paths_found if os.path.realpath(path) not in seen]
        for path in fresh:
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                _read_into(source, path, reader, named=not is_folder)
        if is_folder and not source.files_read and not source.problems and fresh == paths_found:
            source.problems.append(Problem(shown_path(source.path), 0, "", "no task list was found in this folder"))
    return sources


def _scan(source: TaskSource) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        source.problems.append(Problem(shown_path(Path(error.filename)), 0, "", f"cannot be opened ({error.strerror})"))

    for path in visible_files(source.path, refuse):
        if path.suffix.lower() in _SCANNED and not is_own_output(path):
            yield path


def _read_into(source: TaskSource, path: Path, reader: Reader, *, named: bool) -> None:
    file = TaskFile(shown_path(path), reader, reader.today)
    with suppress(OSError):  # reading names the cause
        file.saved_on = datetime.fromtimestamp(path.stat().st_mtime, reader.zone).date()
    try:
        is_list = _read(path, file, named=named, expected=named or bool(_NAMED_AS_TASKS.search(path.stem)))
    except DaybreakError as error:
        source.problems.append(Problem(file.name, 0, "", str(error)))
        return
    if is_list and not named and (original := original_of(path)):
        if not all(task.closed for task in file.tasks):
            source.notes.append(f"{file.name} is left out as a copy of {original.name}; merge or rename it")
        return
    source.files_read += is_list
    source.tasks += file.tasks
    source.problems += file.problems
    source.notes += file.notes
    if file.undated_repeats:
        repeats = shorten(", ".join(file.undated_repeats), 1000)
        source.notes.append(f"{file.name} does not show when these repeat, so they may be due: {repeats}")


def _read(path: Path, file: TaskFile, *, named: bool, expected: bool) -> bool:
    """Whether the file is a task list. One that is `expected` to be, and isn't, is an error."""
    suffix = path.suffix.lower()
    if suffix in _TABLES:
        return _read_table(path, file, expected=expected)
    text = decode(read_limited(path, MAX_BYTES)).replace("\r\n", "\n").replace("\r", "\n")
    text = without_own_boxes(text)
    start = text.lstrip()[:200]
    if named and not start:
        file.notes.append(f"{file.name} is empty")
    if "\0" in text or start.lower().startswith(("%pdf", "{\\rtf", "<!doctype", "<html", "<?xml")):
        if expected:
            raise DaybreakError("it is not a task list in a format that Daybreak reads; export it as CSV or text")
        return False
    text = printable(text).replace("\xa0", " ")
    if suffix == ".ics" or start.upper().startswith("BEGIN:VCALENDAR"):
        if not expected and "BEGIN:VTODO" not in text.upper():
            return False
        from tools.personal.tasks.vtodo import read_vtodo

        read_vtodo(text, file)
        if named and "BEGIN:VEVENT" in text.upper() and "BEGIN:VTODO" not in text.upper():
            file.notes.append(f"{file.name} holds events and no to-dos; to see them, name it as a calendar")
    elif suffix in _JSON or re.match(r'\[\s*(\{|"|\]\s*$)|\{\s*"', start):
        if not expected and not is_task_json(text):
            return False
        read_json(text, file)
    elif suffix == ".org":
        if named and text.strip() and not re.search(r"^(\*+ |#\+)", text, re.MULTILINE):
            raise DaybreakError("it has no headings; write each task as “* TODO title”")
        read_org(text, file)
    elif suffix in _MARKDOWN or CHECKBOX.search(text):
        return _read_note(text, file, path, named=named)
    elif not (expected and _read_typed_table(text, file)):
        if not (named or path.stem.lower().endswith(("todo", "tasks")) or TODOTXT_SIGNS.search(text)):
            return False
        read_todotxt(text, file)
    return True


def _read_note(text: str, file: TaskFile, path: Path, *, named: bool) -> bool:
    file.project = path.stem
    read_markdown(text, file, path.parent)
    if named and not file.tasks and not file.problems and not _read_typed_table(text, file):
        has_prose = any(line.strip() and not line.startswith("#") for line in text.split("\n"))
        if has_prose and not CHECKBOX.search(text):
            raise DaybreakError("it has no checkboxes; write each task as “- [ ] title”")
    return named or bool(file.tasks or file.problems)


def _read_typed_table(text: str, file: TaskFile) -> bool:
    """A table in a .txt or .md file."""
    try:
        read_table(text_rows(text, is_full_header), file)
    except NoHeaderError:
        return False
    return True


def _read_table(path: Path, file: TaskFile, *, expected: bool) -> bool:
    tests: tuple[IsHeader, ...] = (is_full_header, is_bare_header) if expected else (is_task_header,)
    for is_header in tests:
        with suppress(NoHeaderError):
            read_table(read_rows(path, is_header), file)
            return True
    if expected:
        raise DaybreakError("no header row names the tasks; give the columns names such as Task, Due and Status")
    return False
