"""Finds the rows of a table that add up other rows, and would count twice."""

import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from memory.scratch import Unreadable
from tools.personal.documents.columns import Column
from tools.text import fold

LEAST_TELLING_SUM = 20  # a smaller one is too often met by chance
STALE_TOTAL_SHARE = Decimal("0.1")  # how far a typed total may be from the rows' sum
_TOTAL = re.compile(
    r"\b(?:sub-?)?(?:tota(?:ls?|le|li|lt|al|ux)|summ?[ae]?|som(?:me|a)|razem|yhteensa)\b|gesamt|summe\b|合計|合计|小計|итого"
)
_AVERAGE = re.compile(r"\b(?:average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|media|gemiddelde?)\b")


class _Tally:
    """The running sum of one column's plain rows, and what it was wherever a group of rows began."""

    def __init__(self, column: Column) -> None:
        self.values = [value if isinstance(value, Decimal) else None for value in column.values]
        self.sum, self.count = Decimal(), 0
        self._counts_at_starts = {self.sum: 0}
        self._totals: list[Decimal] = []

    def add(self, row: int) -> None:
        if value := self.values[row]:
            self.sum += value
            self.count += 1

    def start_group(self, row: int) -> None:
        self._counts_at_starts[self.sum] = self.count
        if (value := self.values[row]) is not None:
            self._totals = [*self._totals[-1:], value]

    def rows_summed(self, row: int) -> int:
        """How many rows, from a group's start down to this row, add up to its value. 0 if none do."""
        if not (value := self.values[row]):
            return 0
        if self._totals[1:] and value == self._totals[0] - self._totals[1]:  # income less costs
            return self.count
        return self.count - self._counts_at_starts.get(self.sum - value, self.count)

    def is_near(self, row: int, *, average: bool = False) -> bool:
        """Whether the row's value is about the sum, or the average, of all rows above."""
        if not (value := self.values[row]) or self.count < 2:
            return False
        return abs(value - self.sum / (self.count if average else 1)) <= abs(value) * STALE_TOTAL_SHARE


def total_rows(columns: Sequence[Column]) -> set[int]:
    """The rows of totals, subtotals and averages, whether they stand below their rows or above them."""
    rows = range(len(columns[0].values)) if any(column.kind == "number" for column in columns) else range(0)
    return _totals_after(columns, rows) or _totals_after(columns, rows[::-1], is_upwards=True)


def _totals_after(columns: Sequence[Column], rows: range, *, is_upwards: bool = False) -> set[int]:
    """A row can equal a sum by chance, so it needs a second sign: a gap, a label, or a telling sum in the last row."""
    tallies = [_Tally(column) for column in columns if column.kind == "number"]
    filled_in_a_row = [0] * len(columns)
    found: set[int] = set()
    with_numbers = [row for row in rows if any(tally.values[row] is not None for tally in tallies)]
    last_rows, numbered = with_numbers[-3:], set(with_numbers)
    for row in rows:
        is_filled = [not (c.values[row] is None or isinstance(c.values[row], Unreadable)) for c in columns]
        summed = [tally.rows_summed(row) for tally in tallies if tally.values[row]]
        most, is_total = max(summed, default=0), False
        if most or row in last_rows:
            # A gap is an empty cell in a column that every summed row fills.
            gaps = [c for at, c in enumerate(columns) if not is_filled[at] and filled_in_a_row[at] >= max(most, 2)]
            has_gap = any(column.kind != "number" for column in gaps)
            is_dated = any(column.kind == "date" and is_filled[at] for at, column in enumerate(columns))
            is_labelled = _has_label(_TOTAL, columns, row)
            if most > 1:
                is_telling = not (is_dated or is_upwards) and row == last_rows[-1] and _is_telling(tallies, row)
                is_total = is_labelled or (has_gap and (all(summed) or most > 2)) or is_telling
            elif is_labelled and not is_dated:
                is_total = bool(most and (found or not all(is_filled))) or any(t.is_near(row) for t in tallies)
                is_total |= not is_upwards and any(column.kind == "date" for column in gaps) and row == last_rows[-1]
            if not is_dated and _has_label(_AVERAGE, columns, row) and not is_upwards:
                is_total |= any(tally.is_near(row, average=True) for tally in tallies) and (has_gap or bool(found))
        if is_total:
            found.add(row)
        if is_total or row not in numbered:
            for tally in tallies:
                tally.start_group(row)
        else:
            filled_in_a_row = [(count + 1) * filled for count, filled in zip(filled_in_a_row, is_filled, strict=True)]
            for tally in tallies:
                tally.add(row)
    return found


def _has_label(label: re.Pattern[str], columns: Iterable[Column], row: int) -> bool:
    return any(label.search(fold(column.written[row])) for column in columns)


def _is_telling(tallies: list[_Tally], row: int) -> bool:
    """Whether each of the row's numbers is a sum, and chance would hardly give them."""
    sums = [(value, tally.rows_summed(row)) for tally in tallies if (value := tally.values[row])]
    return all(count > 1 for _, count in sums) and any(
        (count > 2 and abs(value) >= LEAST_TELLING_SUM) or len(value.normalize().as_tuple().digits) > 3
        for value, count in sums
    )
