"""Applies what one column says of another: the currency of an amount, and whether it is a debit or a credit."""

import re
from decimal import Decimal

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
        if not amounts or not (sides := _sides_in(column)):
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


def _sides_in(column: Column) -> tuple[str, str] | None:
    """The marks for debit and credit, such as ("dr", "cr"), if the column holds just such a pair. Otherwise None."""
    marks = {fold(cell).rstrip(".") for cell in set(column.written) - {""}} if column.kind == "text" else set()
    return next((sides for sides in _SIDES if marks == set(sides)), None)


def _is_money(column: Column) -> bool:
    """Whether a column has a currency, or a number with two decimals."""
    return bool(column.found_units & CURRENCIES) or any(map(_CENTS.search, column.written))
