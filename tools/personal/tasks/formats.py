"""Gives a file to the reader of its format."""

import re
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from memory.errors import DaybreakError
from tools.files import read_limited
from tools.outputs import without_own_lines
from tools.personal.notes.dated import EntryFinder, day_of_note
from tools.personal.notes.obsidian import global_filter
from tools.personal.notes.outline import Note
from tools.personal.problems import Problem, shown_path
from tools.personal.tasks.in_notes import CHECKBOX, read_markdown, read_org
from tools.personal.tasks.json_lists import is_task_json, read_json
from tools.personal.tasks.readings import Reading
from tools.personal.tasks.records import has_title_and_detail, has_title_column, is_task_header, read_table
from tools.personal.tasks.task import Reader, TaskFile
from tools.personal.tasks.todotxt import TODOTXT_SIGNS, read_todotxt
from tools.personal.tasks.vocabulary import is_on_hold, names_a_project
from tools.tables import MAX_BYTES, WORKBOOK_SUFFIXES, IsHeader, NoHeaderError, read_rows, text_rows
from tools.text import decode, printable, shorten

_MARKDOWN = {".md", ".markdown"}
_JSON = {".json", ".jsonl", ".ndjson"}
_TABLES = {".csv", ".tsv", *WORKBOOK_SUFFIXES}
_NOTES = {*_MARKDOWN, ".org"}
SUFFIXES = (*_NOTES, *_JSON, *_TABLES, ".ics", ".txt")
_OTHER_FORMATS = ("%pdf", "{\\rtf", "<!doctype", "<html", "<?xml")  # how their files begin
_NAMED_AS_TASKS = re.compile(r"task|to[-_ ]?do|aufgabe|t[aâ]che|tarea", re.IGNORECASE)


def read_file(path: Path, reader: Reader, *, named: bool, in_root: bool = True) -> Reading:
    """The tasks and meeting notes in a file of any format. It never raises: what fails is among the problems.

    A file that the user has `named` must be a task list. One that is not `in_root` may take its folder as project.
    """
    file = TaskFile(str(path), shown_path(path), reader, reader.today)
    with suppress(OSError):  # reading names the cause
        file.saved_on = datetime.fromtimestamp(path.stat().st_mtime, reader.zone).date()
    file.day = day_of_note(path, reader.date_order)
    file.project = path.stem if names_a_project(path.stem) else "" if in_root else path.parent.name
    file.hold = "waiting" if is_on_hold(path.stem) else ""
    expected = named or bool(_NAMED_AS_TASKS.search(path.stem))
    entries = []
    try:
        if path.suffix.lower() in _TABLES:
            is_list = _read_table(path, file, expected=expected)
        else:
            text = note_text(path)
            note = Note(printable(text), is_org=path.suffix.lower() == ".org")
            is_plain = "\0" not in text and not text.lstrip()[:20].lower().startswith(_OTHER_FORMATS)
            if expected and not is_plain:
                raise DaybreakError("it is not a task list in a format that Daybreak reads; export it as CSV or text")
            is_list = is_plain and _read_text(note, path, file, named=named, expected=expected)
            if path.suffix.lower() in _NOTES:
                entries = list(EntryFinder(note, path, reader.date_order, file.saved_on).entries())
    except DaybreakError as error:
        return Reading(problems=[Problem(file.name, 0, "", str(error))], lasts=False)
    if file.undated_repeats:
        repeats = shorten(", ".join(file.undated_repeats), 1000)
        file.notes.append(f"{file.name} does not show when these repeat, so they may be due: {repeats}")
    return Reading(is_list, file.tasks, file.problems, file.notes, entries, file.uncounted, file.lasts)


def note_text(path: Path) -> str:
    """A file's text with plain line ends and spaces, and blank where Daybreak wrote it."""
    text = decode(read_limited(path, MAX_BYTES)).replace("\r\n", "\n").replace("\r", "\n")
    return without_own_lines(text).replace("\xa0", " ")


def _read_text(note: Note, path: Path, file: TaskFile, *, named: bool, expected: bool) -> bool:
    """Add a text's tasks to `file`, by suffix and look. Returns whether it is a list; an `expected` one must be."""
    text, suffix = note.text, path.suffix.lower()
    start = text.lstrip()[:200]
    if named and not start:
        file.notes.append(f"{file.name} is empty")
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
        read_org(note, file)
    elif suffix in _MARKDOWN or CHECKBOX.search(text):
        read_markdown(note, file, global_filter(path.parent))
        if named and not file.tasks and not file.problems and not _read_typed_table(text, file):
            has_prose = any(line.strip() and not line.startswith("#") for line in text.split("\n"))
            if has_prose and not CHECKBOX.search(text):
                raise DaybreakError("it has no checkboxes; write each task as “- [ ] title”")
        return named or bool(file.tasks or file.problems)
    elif not (expected and _read_typed_table(text, file)):
        if not (named or path.stem.lower().endswith(("todo", "tasks")) or TODOTXT_SIGNS.search(text)):
            return False
        read_todotxt(text, file)
    return True


def _read_typed_table(text: str, file: TaskFile) -> bool:
    """Add the tasks of a table that is typed in a .txt or .md file. Returns whether there is one."""
    with suppress(NoHeaderError):
        read_table(text_rows(text, has_title_and_detail), file)
        return True
    return False


def _read_table(path: Path, file: TaskFile, *, expected: bool) -> bool:
    """Add the tasks of a spreadsheet or CSV file. Returns whether it is a task list, as an `expected` one must be."""
    tests: tuple[IsHeader, ...] = (has_title_and_detail, has_title_column) if expected else (is_task_header,)
    for is_header in tests:
        with suppress(NoHeaderError):
            read_table(read_rows(path, is_header), file)
            return True
    if expected:
        raise DaybreakError("no header row names the tasks; give the columns names such as Task, Due and Status")
    return False
