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
    return next((name for name in wanted if name in names), None)


@lru_cache(maxsize=256)
def due_columns(names: tuple[str, ...]) -> tuple[str, ...]:
    """The columns that name a deadline, best first; `Due (dd/mm/yyyy)` is one too."""
    exact = tuple(name for name in words.DUE_COLUMNS if name in names)
    longer = (name for name in names if name.startswith(("due", "deadline", "fallig")) and not _NOT_A_DAY.search(name))
    return exact or tuple(longer)


def title_of(record: Record) -> str:
    column = first_column(record, words.TITLE_COLUMNS)
    value = record[column] if column else None
    return str(value) if isinstance(value, str | int | float) else ""


def due_of(record: Record) -> object:
    columns = due_columns(tuple(record)) or [name for name in words.DAY_COLUMNS if name in record]
    return _whole_day(next((record[column] for column in columns if record[column]), None))


def _whole_day(value: object) -> object:
    if not isinstance(value, str):
        return value
    value = value.split("→")[-1].strip()  # Notion's ranges end on the deadline
    # Programs that keep only a day write it as midnight UTC, which must not move to the day before.
    return match[1] if (match := _UTC_MIDNIGHT.fullmatch(value)) else value


def settle_spellings(file: TaskFile, records: list[Record]) -> None:
    """Decide from all the records, and from a header that spells it out, how 03/04/2026 and 1 of 100% are meant."""
    shares = (_share(column, value) for record in records for column, value in record.items())
    file.complete = 100 if any(share and share > 1 for share in shares) else 1
    spelled = " ".join(due_columns(tuple(records[0]))) if records else ""
    preferred = "dmy" if "ddmm" in spelled else "mdy" if "mmdd" in spelled else file.reader.date_order
    others = [value for record in records for value in record.values() if _FULL_DATE.match(str(value)[:12])]
    file.order = settle_order([*map(due_of, records), *others], preferred)


def add_record(file: TaskFile, line: int, record: Record, default_state: str = "open") -> None:
    title, due = title_of(record), due_of(record)
    state = _closed_by_column(record, file.complete)
    if state is None:
        column = first_column(record, words.STATUS_COLUMNS)
        status = record[column] if column and _share(column, record[column]) is None else None
        state = default_state if status in (None, "") else words.read_state(status)
        unknown = status if state is None else _unknown_tick(record)
        if unknown is not None:
            when = f" (due {due})" if due else ""
            file.refuse(line, title, f"the status “{str(unknown)[:40]}” is unknown{when}; write “open” or “done”")
            return
    column = first_column(record, words.PRIORITY_COLUMNS)
    file.add(line, title, due, read_priority(record[column] if column else None), state or "open", _plan(record, file))


def _plan(record: Record, file: TaskFile) -> Plan:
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
    if isinstance(repeat, str) and not (scheduled or due_of(record)):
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


def _share(column: str, value: object) -> float | None:
    """The bare number in a column of percentages."""
    is_bare = column in words.PERCENT_COLUMNS and re.fullmatch(r"\d+([.,]\d+)?([eE][+-]?\d\d?)?", str(value))
    return float(str(value).replace(",", ".")) if is_bare else None


def _closed_by_column(record: Record, complete: int) -> str | None:
    for column, value in record.items():
        if column in words.DROPPED_COLUMNS and words.read_state(value) == "done":
            return "cancelled"
        if column in words.DONE_COLUMNS and (state := _tick(value)) in ("done", "cancelled"):
            return state
        if _share(column, value) == complete or (
            column in words.PERCENT_COLUMNS and re.match(r"100([.,]0+)? ?%", str(value))
        ):
            return "done"
    return None


def _tick(value: object) -> str | None:
    """A `Done` column holds a tick, a word, or the moment when it was done."""
    text = str(value)
    if fold(text) in words.NO_DATE or re.search(r"\b4501\b", text):
        return "open"
    return words.read_state(value) or ("done" if re.search(r"\d{4}|\d[./-]\d+[./-]\d", text) else None)


def _unknown_tick(record: Record) -> object:
    return next((value for name, value in record.items() if name in words.DONE_COLUMNS and not _tick(value)), None)
