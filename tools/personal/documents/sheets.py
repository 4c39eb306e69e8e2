"""The tables of the indexed files, with SQL names and typed cells, as a person would read them."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import NamedTuple

from memory import documents
from memory.documents import IndexedFile, StoredPassage
from memory.scratch import Scratch, Unreadable, Value, sql_name
from tools.cells import kind_of, unit_named
from tools.dates import DateOrder
from tools.numbers import decimal_mark
from tools.personal.documents.columns import Column, Spelling, read_column, spread_sample, text_column
from tools.personal.documents.ledgers import apply_sides, link_units, net_column, total_rows
from tools.tables import WORKBOOK_SUFFIXES
from tools.text import fold, shorten

LONGEST_NAME_CHARACTERS = 32
HEADING_WORDS = 3
_DOTTED_DATE = re.compile(r"\d\d?\.\d\d?\.\d\d(?:\d\d)?")
_CLOCK = re.compile(r"(?<![\d:+-])\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?")


class _ReadTable(NamedTuple):
    columns: list[Column]
    left_out: list[str]


class Sheet:
    """A table. Its cells are read when `columns`, `rows` or `left_out` is first used."""

    def __init__(self, name: str, first_row: StoredPassage, row_count: int, date_order: DateOrder | None) -> None:
        self.name, self.row_count = name, row_count
        self.path, self.page, self.heading = first_row.path, first_row.page, first_row.heading
        self.labels, self.first_row_text = _header_labels(first_row), first_row.text
        self._first_row, self._date_order = first_row, date_order

    @property
    def columns(self) -> list[Column]:
        """The typed columns, with those that are worked out: units, net amounts and times of day."""
        return self._table.columns

    @cached_property
    def rows(self) -> list[tuple[Value, ...]]:
        """The rows for SQL: numbers as ints or floats, dates as ISO text, empty cells as None."""
        return list(zip(*(map(_sql_value, column.values) for column in self.columns), strict=True))

    @property
    def left_out(self) -> list[str]:
        """A description of each row that is not among `rows`."""
        return self._table.left_out

    def holds(self, passage: StoredPassage) -> bool:
        return (passage.path, passage.heading, _header_labels(passage)) == (self.path, self.heading, self.labels)

    def add_to(self, scratch: Scratch) -> None:
        if self.name not in scratch:
            # Whole numbers are REAL too, since SQLite divides integers without a remainder.
            types = [(column.name, "REAL" if column.kind == "number" else "TEXT") for column in self.columns]
            units = {column.name: column.unit_column.name for column in self.columns if column.unit_column}
            scratch.add(self.name, types, self.rows, units)

    @cached_property
    def _table(self) -> _ReadTable:
        """The table read from the index and typed, without its rows of units, remarks and totals."""
        rows = documents.table_cells(self._first_row)
        spelling, left_out = self._spelling(rows.values()), []
        units = [""] * len(self.labels)
        if len(rows) > 1 and _is_row_of_units(top := rows[min(rows)], list(rows.values())[1]):
            units = [unit_named(cell) or cell.strip("()[]-–") for cell in rows.pop(min(rows))]
            left_out.append(f"the row of units “{_row_excerpt(top)}”")

        def read() -> list[Column]:
            cells = [[row[at] for row in rows.values()] for at in range(len(self.labels))]
            parts = zip(self.labels, cells, units, strict=True)
            return [read_column(label, cells, spelling, unit) for label, cells, unit in parts if label or any(cells)]

        columns, ids = read(), list(rows)
        # Nothing but words in a first column of dates or numbers is a remark, such as a month's heading or a footer.
        leading = columns[0].values if columns[1:] else []
        worded = (at for at, value in enumerate(leading) if isinstance(value, Unreadable))
        dropped = {at: "the remark" for at in worded if not any(column.written[at] for column in columns[1:])}
        totals = total_rows(columns)
        if apply_sides(columns):
            totals |= total_rows(columns)
        dropped |= dict.fromkeys(totals, "the row of totals")
        left_out += [f"{kind} “{_row_excerpt(rows.pop(ids[at]))}”" for at, kind in sorted(dropped.items())]
        if dropped:
            columns = read()  # A total's label or sign says nothing about its column.
            apply_sides(columns)
        columns += link_units(columns) + net_column(columns) + _time_of_day_columns(columns)
        names: set[str] = set()
        for at, column in enumerate(columns, 1):
            name = _short_sql_name(column.label.replace("%", " percent").replace("#", " no"))
            column.name = _claim_name(name or f"column_{at}", names)
        return _ReadTable(columns, left_out)

    def _spelling(self, rows: Iterable[list[str]]) -> Spelling:
        suffix = Path(self.path).suffix.lower()
        if suffix in WORKBOOK_SUFFIXES:
            return Spelling(self._date_order, ".")
        cells = spread_sample([cell for row in rows for cell in row if "." in cell or "," in cell])
        is_continental = any(map(_DOTTED_DATE.fullmatch, cells)) or (suffix == ".csv" and _has_semicolons(self.path))
        return Spelling(self._date_order, decimal_mark(cells), is_continental)


def tables_in(files: Sequence[IndexedFile], date_order: DateOrder | None, taken: Collection[str] = ()) -> list[Sheet]:
    """Every table of these files, each with an SQL name that is unique and not among `taken`."""
    tables = documents.first_table_rows([file.id for file in files])
    paths, names, sheets = Counter(first.path for first, _ in tables), set(taken), []
    for first, row_count in tables:
        heading = " ".join(first.heading.split()[:HEADING_WORDS]) if paths[first.path] > 1 else ""
        parts = [_short_sql_name(Path(first.path).stem), _short_sql_name(heading)]
        name = sql_name(" ".join(dict.fromkeys(parts))) or "sheet"
        sheets.append(Sheet(_claim_name(name, names), first, row_count, date_order))
    return sheets


def _header_labels(row: StoredPassage) -> list[str]:
    return [label for label, _ in json.loads(row.table_row or "[]")]


def _short_sql_name(text: str) -> str:
    """An SQL name from the text's first words and its last, which is often the year or number that sets it apart."""
    words = re.findall(r"[^\W_]+", fold(text))
    while words[2:] and len("_".join(words)) > LONGEST_NAME_CHARACTERS:
        del words[-2]
    if words[1:] and words[0].isdecimal() and words[-1].isalpha():  # "2025 Water" is water_2025
        words.append(words.pop(0))
    return sql_name(" ".join(words)[: 2 * LONGEST_NAME_CHARACTERS])


def _claim_name(name: str, taken: set[str]) -> str:
    """The name, with a number behind it if it is taken. The result is added to `taken`."""
    unique = next(new for number in count(1) if (new := f"{name}_{number}" if number > 1 else name) not in taken)
    taken.add(unique)
    return unique


def _has_semicolons(path: str) -> bool:
    """Whether the start of a file has more semicolons than commas."""
    with suppress(OSError), Path(path).open("rb") as file:
        start = file.read(4096)
        return start.count(b";") > start.count(b",")
    return False


def _is_row_of_units(cells: list[str], below: list[str]) -> bool:
    """Whether a row has only text, and names a unit over a number of the row below."""
    over_numbers = [cell for cell, lower in zip(cells, below, strict=True) if kind_of("", [lower]) == "number"]
    return any(map(unit_named, over_numbers)) and not any(kind_of("", [cell]) != "text" for cell in cells)


def _time_of_day_columns(columns: list[Column]) -> list[Column]:
    # They are kept apart, so that a range of days includes its last.
    dated = [column for column in columns if column.kind == "date" and any(":" in cell for cell in column.written)]
    return [
        text_column(f"{column.label} time", [found[0] if (found := _CLOCK.search(c)) else "" for c in column.written])
        for column in dated
    ]


def _sql_value(value: Decimal | str | None) -> Value:
    if not isinstance(value, Decimal):
        return value
    return int(value) if value == int(value) else float(value)


def _row_excerpt(cells: list[str]) -> str:
    return shorten(", ".join(filter(None, cells)), 100)
