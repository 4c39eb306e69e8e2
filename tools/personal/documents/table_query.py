"""Picks rows of a table and computes on them. A model may name what to do, and never gives a value."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from rapidfuzz import fuzz

from memory.errors import DaybreakError
from tools.personal.documents.table import Column, DataTable, Value, read_number
from tools.text import fold

NEARLY = 85  # rapidfuzz's likeness, for a name with a typo
Comparison = Literal["=", "!=", ">", ">=", "<", "<="]
Operation = Literal["show", "count", "sum", "average", "largest", "smallest"]
_COMPARE: dict[str, Callable[[Any, Any], bool]] = {
    ">": operator.gt,
    ">=": operator.ge,
    "<": operator.lt,
    "<=": operator.le,
}


@dataclass(frozen=True)
class Condition:
    column: str
    comparison: Comparison
    value: str

    def __str__(self) -> str:
        sign = {"!=": "≠", ">=": "≥", "<=": "≤"}.get(self.comparison, self.comparison)
        return f"{self.column} {sign} {self.value or 'empty'}"


@dataclass(frozen=True)
class Query:
    operation: Operation
    column: Column
    conditions: list[Condition]
    place: int = 1
    """2 for the second largest or smallest."""


def rows_where(table: DataTable, conditions: list[Condition]) -> list[int]:
    """All must hold, but of several values for one column, any. A row of totals comes only when it is named."""
    rows = set(range(len(table.rows)))
    wanted: dict[str, set[int]] = {}
    for condition in conditions:
        column = table.columns[condition.column]
        if condition.comparison == "=":
            wanted.setdefault(column.name, set()).update(_equal(column, condition.value))
        elif condition.comparison == "!=":
            rows -= _equal(column, condition.value)
        else:
            rows &= _compared(column, condition)
    rows = rows.intersection(*wanted.values())
    return sorted(rows - table.totals or (rows if wanted else rows - table.totals))


def figures(column: Column, rows: list[int]) -> dict[int, Value]:
    """By row, without the empty cells. One that can't be read could change any result, so it is refused."""
    found = {row: value for row in rows if (value := column.values[row]) is not None}
    if odd := next((column.cells[row] for row in rows if row not in found and column.cells[row].strip("-–— ")), ""):
        raise DaybreakError(f"“{odd}” under “{column.name}” is not a number or a clear date, so nothing was computed.")
    if len(units := column.unit(rows)) > 1:
        raise DaybreakError(f"“{column.name}” mixes {' and '.join(sorted(units))}, so nothing was computed.")
    return found


def total(column: Column, rows: list[int], *, average: bool) -> Decimal | None:
    numbers = [value for value in figures(column, rows).values() if isinstance(value, Decimal)]
    if not numbers:
        return None
    return round(sum(numbers, Decimal()) / len(numbers), 2) if average else sum(numbers, Decimal())


def in_place(column: Column, rows: list[int], place: int, *, largest: bool) -> list[int]:
    """The rows with the largest value, or the second largest and so on. There are several where they tie."""
    found = figures(column, rows)
    in_order = sorted(found.values(), reverse=largest)
    return [row for row, value in found.items() if [value] == in_order[place - 1 : place]]


def _equal(column: Column, value: str) -> set[int]:
    """The closest kind of match that any row has: the value, the whole text, a part of it, or nearly that."""
    if (typed := _typed(column, value)) is not None:
        return {row for row, own in enumerate(column.values) if own == typed}
    wanted = fold(value)
    texts = [
        str(own) if isinstance(own, date) else fold(cell) for cell, own in zip(column.cells, column.values, strict=True)
    ]
    tests: list[Callable[[str], bool]] = [lambda text: text == wanted]
    if wanted and column.kind is not Decimal:
        tests.append(lambda text: f" {wanted}" in f" {text}")  # From a word's start: "paid" is not in "unpaid".
    if wanted.replace(" ", "").isalpha():
        tests.append(lambda text: fuzz.ratio(text, wanted) >= NEARLY and wanted not in text and text not in wanted)
    return next((rows for test in tests if (rows := {row for row, text in enumerate(texts) if test(text)})), set())


def _compared(column: Column, condition: Condition) -> set[int]:
    if (limit := _typed(column, condition.value)) is None:
        raise DaybreakError(f"{condition} can't be tested: it needs numbers, or dates as YYYY-MM-DD.")
    compare = _COMPARE[condition.comparison]
    return {row for row, value in enumerate(column.values) if value is not None and compare(value, limit)}


def _typed(column: Column, value: str) -> Value | None:
    return column.day(value) if column.kind is date else read_number(value) if column.kind is Decimal else None
