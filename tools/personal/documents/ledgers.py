"""Reads a table as a ledger: each amount's currency, its debits and credits, and the totals that would count twice."""

import re
from calendar import monthrange
from collections.abc import Collection, Iterable, Sequence
from datetime import date
from decimal import Decimal

from memory.scratch import Unreadable
from tools.cells import MEASURES, unit_named
from tools.numbers import CURRENCIES
from tools.personal.documents.columns import Cell, Column, text_column
from tools.text import fold, words

# (debit, credit), as banks' exports mark them
_SIDES = (
    *[("d", "c"), ("dr", "cr"), ("db", "cr"), ("dbit", "crdt"), ("debit", "credit"), ("debet", "credit"), ("-", "+")],
    *[("s", "h"), ("soll", "haben"), ("af", "bij"), ("debet", "kredit"), ("d", "k"), ("debito", "credito")],
    *[("debe", "haber"), ("cargo", "abono"), ("dare", "avere"), ("addebiti", "accrediti"), ("out", "in")],
    *[("withdrawal", "deposit"), ("withdrawals", "deposits"), ("debits", "credits"), ("belastung", "gutschrift")],
)
_CURRENCY_LABEL = re.compile(r"\b(?:currency|ccy|cur|wahrung|waehrung|devise|moneda|moeda|divisa|valuta|waluta)\b")
_CODE = re.compile(r"[A-Z]{3}")
_CENTS = re.compile(r"[.,]\d\d(?!\d)")
COMPARED_DECIMALS = 8  # A spreadsheet's own sum may differ beyond them.
LAST_ROWS = 2  # where a total, an average and the like may stand without being an exact sum
STALE_TOTAL_SHARE = Decimal("0.1")  # of a typed total, by which the rows' sum may differ from it
_TOTAL = re.compile(
    r"\b(?:sub-?)?(?:tota(?:ls?|le|li|lt|al|ux)|summ?[ae]?|som(?:me|a)|razem|yhteensa)\b|gesamt|summe\b|合計|合计|小計|итого"
)
_AVERAGE = re.compile(r"\b(?:average|avg|mean|durchschnitt|mittelwert|moyenne|promedio|media|gemiddelde?)\b")


def link_units(columns: list[Column]) -> list[Column]:
    """Give numbers the units that a nearby column names. Returns a new column of units for each that mixes them."""
    naming = [at for at, column in enumerate(columns) if _names_units(column)]
    added = []
    for at, column in enumerate(columns):
        if naming and column.found_units == {""}:
            shared = {other: len(set(words(column.label)) & set(words(columns[other].label))) for other in naming}
            nearest = max(naming, key=lambda other: (shared[other], -abs(other - at), other))
            units = [unit_named(cell) or cell for cell in columns[nearest].written]
            if abs(nearest - at) == 1 or not {unit.lower() for unit in units} & MEASURES:
                column.units = units
                column.unit_column = columns[nearest] if len(column.found_units) > 1 else None
        elif len(column.found_units) > 1:
            kind = "currency" if column.found_units & CURRENCIES else "unit"
            column.unit_column = text_column(f"{column.label} {kind}", column.units)
            added.append(column.unit_column)
    return added


def apply_sides(columns: list[Column]) -> bool:
    """Make an amount negative where a column of its own marks it as a debit. Returns whether any was."""
    is_applied = False
    amounts = [at for at, column in enumerate(columns) if column.kind == "number"]
    is_dated = any(column.kind == "date" for column in columns)
    for at, column in enumerate(columns):
        marks = {fold(cell).rstrip(".") for cell in set(column.written) - {""}} if column.kind == "text" else set()
        if not amounts or not (sides := next((sides for sides in _SIDES if marks == set(sides)), None)):
            continue
        amount = columns[max(amounts, key=lambda other: (_is_money(columns[other]), -abs(other - at), -other))]
        is_named = set(sides) <= set(words(fold(column.label)))
        is_bookkeeping = is_named or sides[0].startswith("deb") or (is_dated and _is_money(amount))
        if is_bookkeeping and not any(isinstance(value, Decimal) and value < 0 for value in amount.values):
            amount.values = [
                -value if isinstance(value, Decimal) and fold(side).rstrip(".") == sides[0] else value
                for value, side in zip(amount.values, column.written, strict=True)
            ]
            amount.note = f"debits, by “{column.label}”, are negative"
            is_applied = True
    return is_applied


def net_column(columns: list[Column]) -> list[Column]:
    """A list with a column of credits less debits, if the table has one column for each. Otherwise an empty list."""
    labels = [(set(words(fold(column.label))), column) for column in columns if column.kind == "number"]
    for sides in _SIDES:
        debits, credits = ([column for label, column in labels if side in label] for side in sides)
        if len(debits) == len(credits) == 1 and len(sides[0]) > 1 and debits[0] is not credits[0]:
            debit, credit = debits[0], credits[0]
            if len(debit.found_units | credit.found_units) > 1 or not (_is_money(debit) or _is_money(credit)):
                continue
            sign = 1 if sum(value for value in debit.values if isinstance(value, Decimal)) < 0 else -1
            values = [_net(paid, received, sign) for paid, received in zip(debit.values, credit.values, strict=True)]
            note = f"“{credit.label}” less “{debit.label}”"
            return [Column("net", "number", [""] * len(values), values, [debit.unit] * len(values), note)]
    return []


def _net(debit: Cell, credit: Cell, debit_sign: int) -> Cell:
    """A row's credit plus its debit times `debit_sign`. None if both are empty, and an unreadable cell if either is."""
    if isinstance(debit, str) or isinstance(credit, str):  # an unreadable cell
        return debit if isinstance(debit, str) else credit
    return None if debit is credit is None else (credit or Decimal()) + debit_sign * (debit or Decimal())


def _names_units(column: Column) -> bool:
    """Whether a text column holds the currencies or measures of another column's numbers."""
    cells = set(column.written) - {""} if column.kind == "text" else set()
    if cells and _CURRENCY_LABEL.search(fold(column.label)):
        return True
    unknown = {cell for cell in cells if not unit_named(cell)}
    # A lone letter is more often a size or a mark. Other codes beside a known currency's are currencies too.
    is_known = any(len(cell) > 1 or not cell.isalpha() for cell in cells - unknown)
    return is_known and len(unknown) <= len(cells & CURRENCIES) and all(map(_CODE.fullmatch, unknown))


def _is_money(column: Column) -> bool:
    return bool(column.found_units & CURRENCIES) or any(map(_CENTS.search, column.written))


class _Tally:
    """The running sum of one column's plain rows, and what it was wherever a group of rows began."""

    def __init__(self, column: Column) -> None:
        self.values = [value if isinstance(value, Decimal) else None for value in column.values]
        self.sum, self.count = Decimal(), 0
        self._counts_at_starts = {self.sum: 0}
        self._earlier_sums: set[Decimal] = set()
        self._totals: list[Decimal] = []
        self._count_at_total = 0

    def add(self, row: int) -> None:
        if value := self.values[row]:
            if self.count > 1:
                self._earlier_sums.add(self.sum)
            self.sum += value
            self.count += 1

    def start_group(self, row: int) -> None:
        """Note a row that is not added, such as a subtotal or a heading. A new group of rows starts below it."""
        self._counts_at_starts[round(self.sum, COMPARED_DECIMALS)] = self.count
        if (value := self.values[row]) is not None:
            self._totals, self._count_at_total = [*self._totals[-1:], value], self.count

    def rows_summed(self, row: int) -> int:
        """How many rows, from a group's start down to this row, add up to its value. 0 if none do."""
        if not (value := self.values[row]):
            return 0
        if self._totals[1:] and value == self._totals[0] - self._totals[1]:  # income less costs
            return self.count
        if self._totals[-1:] == [value] and self.count == self._count_at_total:  # a total brought forward
            return self.count
        return self.count - self._counts_at_starts.get(round(self.sum - value, COMPARED_DECIMALS), self.count)

    def is_near(self, row: int, *, average: bool = False) -> bool:
        """Whether the row's value is about the average or the sum of the rows above, or a sum that ends too soon."""
        if not (value := self.values[row]) or self.count < 2:
            return False
        if not average and value in self._earlier_sums:
            return True
        return abs(value - self.sum / (self.count if average else 1)) <= abs(value) * STALE_TOTAL_SHARE


def total_rows(columns: Sequence[Column]) -> set[int]:
    """The indexes of the rows of totals, subtotals and averages, whether they stand below their rows or above."""
    rows = range(len(columns[0].values) if any(column.kind == "number" for column in columns) else 0)
    payees: set[str] = set()
    for order in (rows, rows[::-1]):
        scan = _Scan(columns, order, payees)
        # A label that is also on a plain row is a payee's name.
        if names := (scan.labels(scan.plain_rows) & scan.labels(scan.totals)):
            scan = _Scan(columns, order, payees := payees | names)
        if scan.totals:
            break
    return scan.totals


class _Scan:
    """One pass, down or up, that sorts a table's rows into `totals` and `plain_rows`."""

    def __init__(self, columns: Sequence[Column], rows: range, payees: Collection[str] = ()) -> None:
        self._columns, self._payees, self._is_downwards = columns, payees, rows.step > 0
        self._tallies = [_Tally(column) for column in columns if column.kind == "number"]
        self._filled_in_a_row = [0] * len(columns)
        numbered = [row for row in rows if any(tally.values[row] is not None for tally in self._tallies)]
        self._last_rows = numbered[-LAST_ROWS:]
        self.totals: set[int] = set()
        self.plain_rows = set(numbered)
        for row in rows:
            if row in self.plain_rows and self._is_total(row):
                self.plain_rows.remove(row)
                self.totals.add(row)
            if row in self.plain_rows:
                counts = zip(self._filled_in_a_row, columns, strict=True)
                self._filled_in_a_row = [count + 1 if _is_filled(column, row) else 0 for count, column in counts]
            for tally in self._tallies:
                (tally.add if row in self.plain_rows else tally.start_group)(row)

    def labels(self, rows: Iterable[int], pattern: re.Pattern[str] = _TOTAL) -> set[str]:
        """The text cells of these rows that have a word for a total, or match another pattern, and are no payee."""
        cells = {column.written[row] for row in rows for column in self._columns if isinstance(column.values[row], str)}
        return {cell for cell in cells if pattern.search(fold(cell)) and cell not in self._payees}

    def _is_total(self, row: int) -> bool:
        # A row can equal a sum by chance, so a total needs a second sign as well.
        counts = [tally.rows_summed(row) for tally in self._tallies if tally.values[row]]
        summed = max(counts, default=0)
        if not summed and row not in self._last_rows:
            return False
        empty = [at for at, column in enumerate(self._columns) if not _is_filled(column, row)]
        # A gap is an empty date or text in a column that all the summed rows fill.
        gaps = {self._columns[at].kind for at in empty if self._filled_in_a_row[at] >= max(summed, 2)} - {"number"}
        is_dated = any(column.kind == "date" and _is_filled(column, row) for column in self._columns)
        is_last, labels = self._is_downwards and row == self._last_rows[-1], self.labels([row])
        if summed > 1:
            if gaps and (all(counts) or summed > 2):
                return True
            if is_dated:
                is_named = any(is_last or _TOTAL.fullmatch(fold(label)) for label in labels)
                may_close_month = is_last and summed > 2 and _may_close_month(self._columns, row)
                return is_named or (may_close_month and _is_sum_beyond_chance(self._tallies, row))
            return bool(labels) or (is_last and _is_sum_beyond_chance(self._tallies, row))
        if is_dated:
            return False
        if labels:  # a group of one row, or a total that was rounded or not brought up to date
            is_near = any(tally.is_near(row) for tally in self._tallies)
            return is_near or bool(summed and (self.totals or empty)) or (is_last and "date" in gaps)
        is_average = any(tally.is_near(row, average=True) for tally in self._tallies)
        return is_average and bool(self.labels([row], _AVERAGE) and (gaps or self.totals))


def _is_filled(column: Column, row: int) -> bool:
    return column.values[row] is not None and not isinstance(column.values[row], Unreadable)


def _may_close_month(columns: Sequence[Column], row: int) -> bool:
    """Whether a row may be a month's total: it is dated the month's last day, and repeats no payee from above."""
    filled = [column for column in columns if _is_filled(column, row)]
    days = [date.fromisoformat(str(column.values[row])) for column in filled if column.kind == "date"]
    is_known = [column.written[row] in column.written[:row] for column in filled if column.kind == "text"]
    return all(day.day == monthrange(day.year, day.month)[1] for day in days) and not (is_known and all(is_known))


def _is_sum_beyond_chance(tallies: list[_Tally], row: int) -> bool:
    """Whether each of the row's numbers is a sum, and chance would hardly give them."""
    sums = [(value, tally.rows_summed(row)) for tally in tallies if (value := tally.values[row])]
    is_long = any(count > 2 for _, count in sums)
    is_precise = any(len(value.normalize().as_tuple().digits) > 3 for value, _ in sums)
    return all(count > 1 for _, count in sums) and (is_long or is_precise)
