"""One row of a table, or one object of a JSON list, as a task. Both name their fields in the same ways."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache

from tools.dates import settle_order
from tools.personal.tasks import vocabulary as words
from tools.personal.tasks.phrases import undated_repeat
from tools.personal.tasks.priorities import read_priority
from tools.personal.tasks.task import Plan, TaskFile
from tools.text import fold

Record = Mapping[str, object]

_FULL_DATE = re.compile(r"\d{1,2}[./-]\d{1,2}[./-]\d\d")
_UTC_MIDNIGHT = re.compile(r"(\d{4}-\d\d-\d\d)T00:00:00(?:\.0+)?(?:Z|\+00:?00)")
_NOT_A_DAY = re.compile("time$|complete|lang|zone|string|days|soon")


def first_column(names: Collection[str], wanted: Iterable[str]) -> str | None:
    """The first of the `wanted` column names that is among `names`, or None."""
    return next((name for name in wanted if name in names), None)


@lru_cache(maxsize=256)
def due_columns(names: tuple[str, ...]) -> tuple[str, ...]:
    """The columns that name a deadline, best first; `Due (dd/mm/yyyy)` is one too."""
    exact = tuple(name for name in words.DUE_COLUMNS if name in names)
    longer = (name for name in names if name.startswith(("due", "deadline", "fallig")) and not _NOT_A_DAY.search(name))
    return exact or tuple(longer)


def record_title(record: Record) -> str:
    column = first_column(record, words.TITLE_COLUMNS)
    value = record[column] if column else None
    return str(value) if isinstance(value, str | int | float) else ""


def record_due(record: Record) -> object:
    """The record's due date as written, from its best column that is filled; else None."""
    columns = due_columns(tuple(record)) or [name for name in words.DAY_COLUMNS if name in record]
    return _whole_day(next((record[column] for column in columns if record[column]), None))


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
        unknown = status if state is None else _unreadable_done_cell(record)
        if unknown is not None:
            when = f" (due {due})" if due else ""
            file.refuse(line, title, f"the status “{str(unknown)[:40]}” is unknown{when}; write “open” or “done”")
            return
    column = first_column(record, words.PRIORITY_COLUMNS)
    priority = read_priority(record[column] if column else None)
    file.add(line, title, due, priority, state or "open", _read_plan(record, file))


def _read_plan(record: Record, file: TaskFile) -> Plan:
    """The project, planned day, start, repeat and dependencies in a record's columns."""
    project, scheduled, starts, repeat, status = (
        next((record[name] for name in names if record.get(name)), None)
        for names in (
            words.PROJECT_COLUMNS,
            words.SCHEDULED_COLUMNS,
            words.START_COLUMNS,
            words.REPEAT_COLUMNS,
            words.STATUS_COLUMNS,
        )
    )
    if isinstance(repeat, str) and not (scheduled or record_due(record)):
        scheduled = undated_repeat(repeat, file)
    needs = record.get("depends") or ()
    return Plan(
        # Notion follows a page's name with its address.
        project=project.partition(" (http")[0] if isinstance(project, str) and words.names_a_project(project) else "",
        scheduled=_whole_day(scheduled),
        starts=_whole_day(starts),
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
        if _bare_percentage(column, value) == complete or (
            column in words.PERCENT_COLUMNS and re.match(r"100([.,]0+)? ?%", str(value))
        ):
            return "done"
    return None


def _done_cell_state(value: object) -> str | None:
    """The state that a Done cell gives by a tick, a word or the time when it was done. None if unknown."""
    text = str(value)
    if fold(text) in words.NO_DATE or re.search(r"\b4501\b", text):
        return "open"
    return words.read_state(value) or ("done" if re.search(r"\d{4}|\d[./-]\d+[./-]\d", text) else None)


def _unreadable_done_cell(record: Record) -> object:
    return next(
        (value for name, value in record.items() if name in words.DONE_COLUMNS and not _done_cell_state(value)), None
    )
