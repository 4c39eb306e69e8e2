"""A whole table of the index, with its columns read as numbers or days where they are such."""

import json
import re
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property

from memory import documents
from memory.documents import StoredPassage
from tools.dates import DateError, DateOrder, parse_date, settle_order
from tools.text import fold

MOSTLY = 0.7
_NUMBER = re.compile(
    r"(?P<open>\()?(?P<minus>[-−–])?\+?(?P<before>[$€£¥]|[A-Z]{3} )? ?(?P<sign>[-−–])?"
    r"(?P<digits>\d(?:[\d.,'’ ]*\d)?|\.\d+) ?(?P<after>[$€£¥%]|[A-Za-z]{1,3}[²2]?)?\)?"
)
_EXPONENT = re.compile(r"-?\d[.,]\d+[eE][-+]?\d\d?")
_DECIMAL_COMMA = re.compile(r",\d{1,2}(?!\d)|\d\.\d{3}[.,]\d|(?<!\d)0,\d")
_TOTALS = re.compile(r"(?:grand |sub-? ?)?(?:totals?|sum|summe|gesamt|average|totaal|suma)\b(?: \(.*\))?:?")

Value = Decimal | date


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]
    date_order: DateOrder | None = None

    @cached_property
    def values(self) -> list[Value | None]:
        """None for a cell that is empty or can't be read, and for every cell of a column of words."""
        filled = sum(map(bool, self.cells))
        for read in (self.day, self.number):
            if sum(read(cell) is not None for cell in self.cells[:50]) >= MOSTLY * sum(map(bool, self.cells[:50])):
                values: list[Value | None] = list(map(read, self.cells))
                if sum(value is not None for value in values) >= MOSTLY * filled:
                    return values
        return [None] * len(self.cells)

    @cached_property
    def kind(self) -> type:
        return next((type(value) for value in self.values if value is not None), str)

    def number(self, cell: str) -> Decimal | None:
        return read_number(cell, decimal_comma=self._has_decimal_commas)

    def day(self, cell: str) -> date | None:
        with suppress(DateError):  # A bare number is one, whatever day a spreadsheet could take it for.
            return parse_date(cell, self._order) if cell and read_number(cell) is None else None
        return None

    def unit(self, rows: list[int]) -> set[str]:
        found = (_NUMBER.fullmatch(self.cells[row]) for row in rows)
        return {(match["before"] or match["after"] or "").strip() for match in found if match} - {""}

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return any(_DECIMAL_COMMA.search(cell) for cell in self.cells if _NUMBER.fullmatch(cell))

    @cached_property
    def _order(self) -> DateOrder | None:
        return settle_order(self.cells, self.date_order)


@dataclass(frozen=True)
class DataTable:
    rows: list[StoredPassage]
    columns: dict[str, Column]

    @cached_property
    def totals(self) -> set[int]:
        """The rows that add others up, and would count twice."""
        labels = [column.cells for column in self.columns.values()][:3]
        return {at for cells in labels for at, cell in enumerate(cells) if _TOTALS.fullmatch(fold(cell[:40]))}


def table_key(row: StoredPassage) -> tuple[str, ...]:
    return (row.path, row.heading, *(header for header, _ in _cells(row)))


def table_of(row: StoredPassage, date_order: DateOrder | None) -> DataTable:
    rows = [other for other in documents.table_rows(row.path, row.heading) if table_key(other) == table_key(row)]
    grid = [[value for _, value in _cells(other)] for other in rows]
    columns: dict[str, Column] = {}
    for at, (header, _) in enumerate(_cells(row)):
        name = header if header and header not in columns else f"{header or 'column'} {at + 1}"
        if any(cells := [values[at] for values in grid]) or header:
            columns[name] = Column(name, cells, date_order)
    return DataTable(rows, columns)


def read_number(cell: str, *, decimal_comma: bool = False) -> Decimal | None:
    """With its currency, unit or accountant's brackets. None for a date such as 1.2.2026."""
    if _EXPONENT.fullmatch(cell := unicodedata.normalize("NFKC", cell)):
        return Decimal(cell.replace(",", "."))
    if not (match := _NUMBER.fullmatch(cell)):
        return None
    point, group = (",", ".") if decimal_comma or _DECIMAL_COMMA.search(cell) else (".", ",")
    whole, _, fraction = re.sub("['’ ]", group, match["digits"]).partition(point)
    if not re.fullmatch(rf"\d*|\d{{1,3}}(?:[{group}]\d{{3}})+", whole) or not (fraction or "0").isdecimal():
        return None
    value = Decimal(whole.replace(group, "") + (f".{fraction}" if fraction else ""))
    return -value if match["open"] or match["minus"] or match["sign"] else value


def _cells(row: StoredPassage) -> list[list[str]]:
    cells: list[list[str]] = json.loads(row.table_row or "[]")
    return cells
