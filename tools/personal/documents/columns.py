"""Reads a column's cells as numbers, dates or text. A cell with no certain value is marked, never guessed."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache, cached_property

from memory.errors import DaybreakError
from memory.scratch import Unreadable
from tools.cells import CURRENCIES_OF_CENT, Kind, is_blank, kind_of, unit_in_label
from tools.dates import DateError, DateOrder, parse_date, settle_order
from tools.numbers import CURRENCIES, SCALES, UNCLEAR_MARK, Number, certain_number, mark_counts, read_number
from tools.text import shorten

SAMPLED_CELLS = 200

Cell = Decimal | str | None  # A date is its ISO text.


@dataclass(frozen=True)
class Spelling:
    """What a table as a whole shows of how its cells are written."""

    date_order: DateOrder | None = None
    decimal_mark: str | None = None
    is_continental: bool = False  # with semicolons or dotted dates, as in countries with a decimal comma


@dataclass
class Column:
    label: str
    kind: Kind
    written: list[str]
    values: list[Cell]
    units: list[str] = field(default_factory=list)  # each row's, in a column of numbers
    note: str = ""  # what a query's writer needs to know of the values
    name: str = ""
    unit_column: "Column | None" = None  # the column that names each row's unit, where they differ

    @cached_property
    def distinct(self) -> list[str]:
        """The column's different values as text, sorted. Use it only once the table is loaded."""
        return sorted({str(value) for value in self.values if value is not None})

    @property
    def found_units(self) -> set[str]:
        """The units of the column's numbers, with "" for a number that has none."""
        return {unit for unit, value in zip(self.units, self.values, strict=False) if isinstance(value, Decimal)}

    @property
    def unit(self) -> str:
        """The unit that all the column's numbers have. Empty if they have none, or several."""
        return min(units) if len(units := self.found_units) == 1 else ""

    @property
    def doubt(self) -> str:
        """A sentence that says why the first unreadable cell has no value. Empty if all cells were read."""
        return next((value.cause for value in self.values if isinstance(value, Unreadable)), "")


def read_column(label: str, cells: list[str], spelling: Spelling, unit: str = "") -> Column:
    """The cells read as numbers, dates or text, whichever most are. `unit` is one that stands below the label."""
    filled = [cell for cell in cells if not is_blank(cell)]
    if (kind := kind_of(label, spread_sample(filled))) == "date":
        return Column(label, "date", cells, _read_dates(label, cells, spelling.date_order))
    if kind == "number":
        return _number_column(label, cells, spelling, unit or unit_in_label(label))
    return text_column(label, cells)


def text_column(label: str, cells: list[str]) -> Column:
    return Column(label, "text", cells, [cell or None for cell in cells])


def spread_sample(cells: list[str]) -> list[str]:
    return cells[:: len(cells) // SAMPLED_CELLS + 1]


def _unreadable(label: str, cell: str, cause: str) -> Unreadable:
    return Unreadable(cell, f"“{shorten(cell, 60)}” under “{label}” {cause}.")


def _read_dates(label: str, cells: list[str], preferred: DateOrder | None) -> list[Cell]:
    """Each cell as an ISO date, None or Unreadable. `preferred` settles day and month where the cells don't."""
    order = settle_order(cells, preferred)

    @cache
    def read(cell: str) -> Cell:
        try:
            return None if is_blank(cell) else parse_date(cell, order).isoformat()
        except DateError as error:
            return _unreadable(label, cell, str(error).rpartition("” ")[2])

    return list(map(read, cells))


def _number_column(label: str, cells: list[str], spelling: Spelling, stated_unit: str) -> Column:
    distinct = [cell for cell in dict.fromkeys(cells) if not is_blank(cell)]
    if shown := mark_counts(spread_sample(distinct)):
        mark = min(shown) if len(shown) == 1 and not _may_also_group(distinct, min(shown)) else None
    else:
        mark = spelling.decimal_mark or _likely_mark(distinct, spelling, stated_unit)
    read = {cell: _read_number_cell(label, cell, mark) for cell in distinct}
    numbers = {cell: number for cell, number in read.items() if isinstance(number, Number)}
    in_column = [numbers[cell] for cell in cells if cell in numbers]
    settle_unit, (signs, note) = _unit_settler(in_column, stated_unit), _signs_of_sides(in_column)
    values: dict[str, Cell] = {cell: doubt for cell, doubt in read.items() if isinstance(doubt, Unreadable)}
    units = {}
    for cell, number in numbers.items():
        value, units[cell], side = settle_unit(number)
        cause = "has neither CR nor DR, as the amounts beside it have; add one"
        values[cell] = value * signs.get(side, 0) if side in signs or not value else _unreadable(label, cell, cause)
    return Column(label, "number", cells, list(map(values.get, cells)), [units.get(cell, "") for cell in cells], note)


def _read_number_cell(label: str, cell: str, mark: str | None) -> Number | Unreadable:
    try:  # A cell that was typed in later may have the other mark.
        number = (read_number(cell, mark) if mark else None) or certain_number(cell, None)
    except DaybreakError as error:
        return _unreadable(label, cell, str(error).rpartition("” ")[2])
    has_letters_attached = number.unit.isalpha() and cell.endswith(number.unit) and " " not in cell  # 4B, 24th
    is_label = has_letters_attached and kind_of("", [cell]) == "text"
    return _unreadable(label, cell, "is not a number") if is_label else number


def _may_also_group(cells: list[str], mark: str) -> bool:
    """Whether the decimal mark may part thousands in some cells, as in a 1.200 that was typed among 400.00 and 7.50."""
    doubtful = {cell: found for cell in cells if (found := UNCLEAR_MARK.search(cell)) and found["mark"] == mark}
    if not any(found["digits"].endswith("0") for found in doubtful.values()):
        return False
    decimals = (re.search(rf"[{mark}](\d+)", cell) for cell in cells if cell not in doubtful)
    return {len(found[1]) for found in decimals if found} == {2}


def _likely_mark(cells: list[str], spelling: Spelling, stated_unit: str) -> str | None:
    """The decimal mark of a column in which no cell shows it, as 1.250 does not. None if both are likely."""
    marked = [found for cell in cells if (found := UNCLEAR_MARK.search(cell))]
    marks = {found["mark"] for found in marked}
    if marks <= {","} and not spelling.is_continental:
        return "."
    # Decimals are written on every number or else without a last zero, so 1.250 beside 90 is no fraction.
    is_grouping = len(marks) == 1 and len(marked) < len(cells) and any(found[0].endswith("0") for found in marked)
    if is_grouping and spelling.is_continental:
        return "," if marks == {"."} else "."
    units = {stated_unit, *(number.unit for cell in spread_sample(cells) if (number := read_number(cell)))}
    is_money = bool(units & (CURRENCIES - {"$", "GBP", "USD"}))
    return None if is_grouping or is_money or spelling.is_continental or len(marks) > 1 else "."


def _unit_settler(numbers: list[Number], stated_unit: str) -> Callable[[Number], Number]:
    """A function that gives a number the unit that it has in this column: 85p among pounds is 0.85 GBP."""
    units = {stated_unit, *(number.unit for number in numbers)} - {""}
    bare = [number.value for number in numbers if not number.unit]
    has_millions = bool(units & CURRENCIES) or (units == {"m"} and any(value >= SCALES["k"] for value in bare))
    has_cents = any(value.as_tuple().exponent == -2 for value in bare)
    main_units = units - CURRENCIES_OF_CENT.keys() - ({"m"} if has_millions else set())
    dollars = {unit for unit in main_units if unit in CURRENCIES and unit.endswith("D")}
    # A unit on a few later cells marks them as the exceptions. On the first, or on most, it is the column's.
    is_shared = len(main_units) == 1 and (len(bare) <= len(numbers) / 2 or numbers[0].unit in main_units)
    usual = stated_unit or (min(main_units) if is_shared else "")

    def settled(number: Number) -> Number:
        value, unit, side = number
        if unit == "m" and has_millions:
            value, unit = value * SCALES["M"], usual
        elif unit in CURRENCIES_OF_CENT and (usual in CURRENCIES_OF_CENT[unit] or (has_cents and not usual)):
            value, unit = value / 100, usual
        elif unit == "$" and stated_unit in dollars:
            unit = stated_unit
        return Number(value, unit or usual, side)

    return settled


def _signs_of_sides(numbers: list[Number]) -> tuple[dict[str, int], str]:
    """The sign (1 or -1) of a column's amounts marked CR, DR or neither, and a note that says which are negative."""
    # Where only one side is marked, it is the opposite of the usual amount.
    sides = {number.side for number in numbers if number.value}
    if sides <= {""}:
        return {"": 1}, ""
    if sides >= {"CR", "DR"}:
        return {"CR": 1, "DR": -1}, "debits (DR) are negative"
    unmarked = [number.value for number in numbers if not number.side]
    if "CR" in sides and sum(value > 0 for value in unmarked) > len(unmarked) / 2:
        return {"": 1, "CR": -1}, "credits (CR) are negative"
    return {"": 1, "CR": 1, "DR": -1}, "debits are negative"
