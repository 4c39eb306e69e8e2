"""Tasks as records with named fields: a table's rows or a JSON list's objects, typed by hand or exported by an app."""

import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, tzinfo
from functools import lru_cache
from itertools import groupby
from zoneinfo import ZoneInfo

from tools.dates import DateError, parse_date, settle_order
from tools.personal.notes.markup import without_markup
from tools.personal.tasks import vocabulary as words
from tools.personal.tasks.phrases import UnknownRepeatError, todoist_day, undated_repeat
from tools.personal.tasks.task import Plan, TaskFile
from tools.personal.tasks.vocabulary import UNMARKED, Priority, read_priority, without_tags
from tools.tables import MergedText, SheetRow, column_name
from tools.text import fold, shorten

Record = Mapping[str, object]

_FULL_DATE = re.compile(r"\d{1,2}[./-]\d{1,2}[./-]\d\d")
_UTC_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)T00:00:00(?:\.0+)?(?:Z|\+00:?00)")
_NOT_A_DAY = re.compile("time$|complete|lang|zone|string|days|soon")

_DETAILS = (*words.STATUS_COLUMNS, *words.DONE_COLUMNS, *words.PRIORITY_COLUMNS, *words.PERCENT_COLUMNS)
_TOTALS = ("total", "totals", "subtotal", "grandtotal", "sum", "summe", "gesamt", "totale", "totaal")
_REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments")
_ROWS_SAMPLED = 20

_TODOIST_LABEL = re.compile(r"@\S+")


def first_column(names: Collection[str], wanted: Iterable[str]) -> str | None:
    return next((name for name in wanted if name in names), None)


@lru_cache(maxsize=256)
def due_columns(names: tuple[str, ...]) -> tuple[str, ...]:
    """The columns that name a deadline, best first; `Due (dd/mm/yyyy)` is one too."""
    exact = tuple(name for name in words.DUE_COLUMNS if name in names)
    longer = (name for name in names if name.startswith(("due", "deadline", "fallig")) and not _NOT_A_DAY.search(name))
    return exact or tuple(longer)


def record_title(record: Record) -> str:
    value = next((record[name] for name in words.TITLE_COLUMNS if name in record), None)
    return str(value) if isinstance(value, str | int | float) else ""


def record_due(record: Record) -> object:
    return _whole_day(_first_filled(record, due_columns(tuple(record)) or words.DAY_COLUMNS))


def _first_filled(record: Record, columns: Iterable[str]) -> object:
    return next(filter(None, map(record.get, columns)), None)


def _whole_day(value: object) -> object:
    """A date cell reduced to one day: the end of a range, or the date of a midnight in UTC."""
    if not isinstance(value, str):
        return value
    value = value.split("→")[-1].strip()  # Notion's ranges end on the deadline
    # Programs that keep only a day write it as midnight UTC, which must not move to the day before.
    return match[1] if (match := _UTC_MIDNIGHT.fullmatch(value)) else value


def settle_spellings(file: TaskFile, records: list[Record]) -> None:
    """Set the file's order of day and month, and whether 1 or 100 means complete, from all its records."""
    shares = (_bare_percentage(column, value) for record in records for column, value in record.items())
    file.complete = 100 if any(share and share > 1 for share in shares) else 1
    spelled = " ".join(due_columns(tuple(records[0]))) if records else ""
    preferred = "dmy" if "ddmm" in spelled else "mdy" if "mmdd" in spelled else file.reader.date_order
    others = [value for record in records for value in record.values() if _FULL_DATE.match(str(value)[:12])]
    file.order = settle_order([*map(record_due, records), *others], preferred)


def add_record(file: TaskFile, line: int, record: Record, default_state: str = "open") -> None:
    """Add the record to `file` as a task, or as a problem if its status is unknown."""
    title, due = record_title(record), record_due(record)
    state = _closed_state(record, file.complete)
    if state is None:
        column = first_column(record, words.STATUS_COLUMNS)
        status = record[column] if column and _bare_percentage(column, record[column]) is None else None
        state = default_state if status in (None, "") else words.read_state(status)
        unclear = (cell for name, cell in record.items() if name in words.DONE_COLUMNS and not _done_cell_state(cell))
        unknown = status if state is None else next(unclear, None)
        if unknown is not None:
            when = f" (due {due})" if due else ""
            file.refuse(line, title, f"the status “{str(unknown)[:40]}” is unknown{when}; write “open” or “done”")
            return
    priority = read_priority(next((record[name] for name in words.PRIORITY_COLUMNS if name in record), None))
    file.add(line, title, due, priority, state or "open", _read_plan(record, file))


def _read_plan(record: Record, file: TaskFile) -> Plan:
    project, status = _first_filled(record, words.PROJECT_COLUMNS), _first_filled(record, words.STATUS_COLUMNS)
    scheduled, repeat = _first_filled(record, words.SCHEDULED_COLUMNS), _first_filled(record, words.REPEAT_COLUMNS)
    if isinstance(repeat, str) and not (scheduled or record_due(record)):
        scheduled = undated_repeat(repeat, file)
    needs = record.get("depends") or ()
    return Plan(
        # Notion follows a page's name with its address.
        project=project.partition(" (http")[0] if isinstance(project, str) and words.names_a_project(project) else "",
        scheduled=_whole_day(scheduled),
        starts=_whole_day(_first_filled(record, words.START_COLUMNS)),
        repeats=isinstance(repeat, str) and fold(repeat) not in words.UNTICKED,
        hold="waiting" if status and words.is_on_hold(status) else "",
        key=str(record.get("uuid") or ""),
        needs=tuple(map(str, needs)) if isinstance(needs, list | tuple) else tuple(str(needs).split(",")),
    )


def _bare_percentage(column: str, value: object) -> float | None:
    """The cell's value if it is a number without a sign in a column of percentages; else None."""
    is_bare = column in words.PERCENT_COLUMNS and re.fullmatch(r"\d+([.,]\d+)?([eE][+-]?\d\d?)?", str(value))
    return float(str(value).replace(",", ".")) if is_bare else None


def _closed_state(record: Record, complete: int) -> str | None:
    """The state "done" or "cancelled" if a Done, Deleted or percentage column closes the task; else None."""
    for column, value in record.items():
        if column in words.DROPPED_COLUMNS and words.read_state(value) == "done":
            return "cancelled"
        if column in words.DONE_COLUMNS and (state := _done_cell_state(value)) in ("done", "cancelled"):
            return state
        is_100_percent = column in words.PERCENT_COLUMNS and re.match(r"100([.,]0+)? ?%", str(value))
        if is_100_percent or _bare_percentage(column, value) == complete:
            return "done"
    return None


def _done_cell_state(value: object) -> str | None:
    """The state that a Done cell gives by a tick, a word or the time when it was done. None if unknown."""
    text = str(value)
    if fold(text) in words.NO_DATE or re.search(r"\b4501\b", text):
        return "open"
    return words.read_state(value) or ("done" if re.search(r"\d{4}|\d[./-]\d+[./-]\d", text) else None)


def is_task_header(names: list[str]) -> bool:
    """Whether the column names have a title and something that only tasks have, unlike a folder's other tables."""
    is_about_tasks = first_column(names, (*words.TASK_COLUMNS, *words.DONE_COLUMNS, *words.PRIORITY_COLUMNS))
    return bool(due_columns(tuple(names)) or is_about_tasks) and has_title_and_detail(names)


def has_title_and_detail(names: list[str]) -> bool:
    details = due_columns(tuple(names)) or first_column(names, (*_DETAILS, *words.DAY_COLUMNS))
    return bool(details) and has_title_column(names)


def has_title_column(names: list[str]) -> bool:
    return first_column(names, words.TITLE_COLUMNS) is not None


def read_table(rows: list[SheetRow], file: TaskFile) -> None:
    name = file.name
    for sheet, group in groupby(rows, key=lambda row: row.sheet):
        file.name = f"{name}, sheet {sheet}" if sheet else name
        _read_sheet(list(group), file)
    file.name = name


def _read_sheet(rows: list[SheetRow], file: TaskFile) -> None:
    status = _unnamed_status_column(rows)
    records: list[Record] = [{**row.cells, "status": row.cells[status]} if status else row.cells for row in rows]
    settle_spellings(file, records)
    for row, record in zip(rows, records, strict=True):
        is_total = column_name(str(next(filter(None, record.values()), ""))) in _TOTALS and not record_due(record)
        if row.fault:
            file.refuse(row.line, next(filter(None, row.cells.values()), ""), row.fault)
        elif isinstance(row.cells[first_column(row.cells, words.TITLE_COLUMNS) or ""], MergedText):
            continue  # a further line of the task above
        elif not is_total and (plain := plain_record(record, file)):
            add_record(file, row.line, plain)
    if column := _unnamed_date_column(rows):
        file.refuse(0, "", f"the column “{column}” holds dates; if they are due dates, name it “Due”")


def _first_filled_cells(rows: list[SheetRow], column: str) -> list[str]:
    return [row.cells[column] for row in rows if row.cells[column]][:_ROWS_SAMPLED]


def _unnamed_status_column(rows: list[SheetRow]) -> str | None:
    """The column that holds status words or ticks under an unknown name, such as "Stage", or None."""
    names = rows[0].cells
    if first_column(names, (*words.STATUS_COLUMNS, *words.DONE_COLUMNS, *words.PERCENT_COLUMNS)):
        return None
    for column in names:
        if column not in (*words.TITLE_COLUMNS, *words.PRIORITY_COLUMNS, *_REMARKS):
            read = words.read_state if column.startswith("#") else words.named_state
            states = [None if value.isdigit() else read(value) for value in _first_filled_cells(rows, column)]
            if "done" in states and states.count(None) * 4 <= len(states):
                return column
    return None


def _unnamed_date_column(rows: list[SheetRow]) -> str | None:
    """A column of dates in a sheet without a due column, or None. Unreported, it would read as "nothing due"."""
    names = rows[0].cells
    if due_columns(tuple(names)) or first_column(names, words.DAY_COLUMNS):
        return None
    for column in names:
        values = [] if column in _DETAILS or words.OTHER_DATES.search(column) else _first_filled_cells(rows, column)
        order, dates = settle_order(values, "dmy"), 0
        for value in values:
            with suppress(DateError):
                parse_date(value, order)
                dates += not re.fullmatch(r"\d+([.,]\d+)?", value)
        if dates * 2 > len(values):
            return column
    return None


def plain_record(record: Record, file: TaskFile) -> Record | None:
    """An app's record with a plain list's fields, or None if it is no task but a section, comment or template."""
    names = record.keys()
    if {"type", "content", "indent"} <= names or {"type", "content", "datelang"} <= names:
        return _plain_todoist_row(record, file)
    if {"listname", "title", "ischecklist"} <= names or {"listname", "title", "isallday"} <= names:
        return _plain_ticktick_row(record, file)
    if "description" in names and names & {"uuid", "entry"} and not names & {"title", "name", "task"}:
        return _plain_taskwarrior_task(record, file)
    if {"content", "projectid"} <= names:  # Todoist's API, which counts priorities backwards
        due = record.get("due") or record.get("deadline")
        priority = {"4": "high", "3": "medium", "2": "3"}.get(str(record.get("priority")))
        return {**record, "due": due.get("date") if isinstance(due, dict) else due, "priority": priority}
    if record.get("kind") == "tasks#task":  # Google keeps only the day, and writes it in UTC.
        return {**record, "due": _day_in_zone(UTC, record.get("due") or record.get("scheduledtime"))}
    return {name: _inner_value(value) for name, value in record.items()}


def _plain_todoist_row(record: Record, file: TaskFile) -> Record | None:
    kind = column_name(str(record["type"]))
    if kind in ("section", "note", "meta") or str(record["content"]).startswith("* "):  # "* " can't be completed
        return None
    title = without_tags(without_markup(str(record["content"])), _TODOIST_LABEL)
    days: list[date | str] = []
    for phrase in (str(record.get(column, "")) for column in ("date", "deadline")):
        try:
            days += filter(None, [todoist_day(phrase, file)])
        except UnknownRepeatError:
            file.undated_repeats.append(f"“{shorten(title, 60)}” ({shorten(phrase, 40)})")
    with suppress(DateError):
        days.sort(key=lambda day: parse_date(day, file.order, near=file.today()))
    priority = {"1": "high", "2": "medium", "3": "3"}.get(_numeric_code(record.get("priority")))
    return {"title": title, "due": days[0] if days else None, "priority": priority}


def _plain_ticktick_row(record: Record, file: TaskFile) -> Record | None:
    if str(record.get("kind")).upper() == "NOTE":
        return None
    days = {"due": record.get("duedate"), "scheduled": record.get("startdate")}
    # A whole day is stored as its midnight in the task's own zone, and stays that day wherever it is read.
    keeps_its_day = any(str(record.get(name)).lower() in ("true", "y") for name in ("isallday", "isfloating"))
    with suppress(KeyError, ValueError, OSError):
        zone = ZoneInfo(str(record.get("timezone"))) if keeps_its_day else file.reader.zone
        days = {name: _day_in_zone(zone, day) for name, day in days.items()}
    status = _numeric_code(record.get("status", ""))
    status = {"0": "open", "1": "done", "2": "done", "-1": "cancelled"}.get(status, status)
    priority = {"5": "high", "3": "medium", "1": "low"}.get(_numeric_code(record.get("priority")))
    return {"title": record["title"], **days, "project": record["listname"], "status": status, "priority": priority}


def _plain_taskwarrior_task(record: Record, file: TaskFile) -> Record | None:
    if record.get("status") == "recurring":  # the template; its instances are listed too
        return None
    # Taskwarrior ranks even a low priority above none.
    priority = Priority(UNMARKED.rank - 1, "low") if record.get("priority") == "L" else record.get("priority")
    days = {name: _day_in_zone(file.reader.zone, record.get(name)) for name in ("due", "scheduled", "wait")}
    # The date alone says how long it waits. `start` is when work on it began, and each repeat has its own due date.
    status = "pending" if record.get("status") == "waiting" and record.get("wait") else record.get("status")
    return {**record, **days, "status": status, "priority": priority, "start": None, "recur": None}


def _day_in_zone(zone: tzinfo, due: object) -> object:
    """The day of a timestamp in that zone. What is no date is returned as it is, to be named with its task."""
    with suppress(DateError):
        return parse_date(due, zone=zone)
    return due


def _numeric_code(cell: object) -> str:
    """The cell as text, with a number as the app wrote it, before a spreadsheet made 2.0 of 2."""
    with suppress(ValueError):
        return f"{float(str(cell)):g}"
    return str(cell)


def _inner_value(value: object) -> object:
    """The date or name inside an object such as To Do's {"dateTime": …}. Any other value stays as it is."""
    if not isinstance(value, dict):
        return value
    if "dateTime" in value and value.get("timeZone") == "UTC":
        return f"{str(value['dateTime'])[:19]}Z"
    return next((value[key] for key in ("dateTime", "date", "name", "value") if key in value), value)
