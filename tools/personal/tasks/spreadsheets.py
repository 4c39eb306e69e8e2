"""Tasks in a table: an app's CSV export, or a person's own sheet."""

import re
from itertools import groupby

from tools.dates import DateError, parse_date, settle_order
from tools.personal.tasks import vocabulary as words
from tools.personal.tasks.exports import plain_record
from tools.personal.tasks.records import Record, add_record, due_columns, first_column, record_due, settle_spellings
from tools.personal.tasks.task import TaskFile
from tools.tables import MergedText, SheetRow, column_name

_DETAILS = (*words.STATUS_COLUMNS, *words.DONE_COLUMNS, *words.PRIORITY_COLUMNS, *words.PERCENT_COLUMNS)
_TOTALS = ("total", "totals", "subtotal", "grandtotal", "sum", "summe", "gesamt", "totale", "totaal")
_REMARKS = ("note", "notes", "remark", "remarks", "comment", "comments")
_ROWS_SAMPLED = 20


def is_task_header(names: list[str]) -> bool:
    """Whether the column names have a title and something that only tasks have, unlike a folder's other tables."""
    if not first_column(names, words.TITLE_COLUMNS):
        return False
    is_about_tasks = first_column(names, (*words.TASK_COLUMNS, *words.DONE_COLUMNS, *words.PRIORITY_COLUMNS))
    return bool(due_columns(tuple(names)) or (is_about_tasks and has_title_and_detail(names)))


def has_title_and_detail(names: list[str]) -> bool:
    """Whether the column names have a title, and a date, status or priority."""
    details = due_columns(tuple(names)) or first_column(names, (*_DETAILS, *words.DAY_COLUMNS))
    return bool(details) and has_title_column(names)


def has_title_column(names: list[str]) -> bool:
    return first_column(names, words.TITLE_COLUMNS) is not None


def read_table(rows: list[SheetRow], file: TaskFile) -> None:
    """Add the tasks in the rows of every sheet to `file`."""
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
        if row.fault:
            file.refuse(row.line, next(filter(None, row.cells.values()), ""), row.fault)
        elif isinstance(row.cells[first_column(row.cells, words.TITLE_COLUMNS) or ""], MergedText):
            continue  # a further line of the task above
        elif not _is_total_row(record) and (plain := plain_record(record, file)):
            add_record(file, row.line, plain)
    if column := _unnamed_date_column(rows):
        file.refuse(0, "", f"the column “{column}” holds dates; if they are due dates, name it “Due”")


def _is_total_row(record: Record) -> bool:
    label = next((str(value) for value in record.values() if value), "")
    return column_name(label) in _TOTALS and not record_due(record)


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
    """A column of dates under an unknown name, in a sheet without a due column, or None.

    Unless it is reported, due dates under such a name would read as "nothing due".
    """
    names = rows[0].cells
    if due_columns(tuple(names)) or first_column(names, words.DAY_COLUMNS):
        return None
    for column in names:
        values = _first_filled_cells(rows, column)
        if values and column not in _DETAILS and not words.OTHER_DATES.search(column) and _are_mostly_dates(values):
            return column
    return None


def _are_mostly_dates(values: list[str]) -> bool:
    order, dates = settle_order(values, "dmy"), 0
    for value in values:
        try:
            parse_date(value, order)
        except DateError:
            continue
        dates += not re.fullmatch(r"[\d]+([.,]\d+)?", value)
    return dates * 2 > len(values)
