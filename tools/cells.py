"""Tells what a table's cells are: numbers, dates, units, blanks or text."""

import re
from typing import Literal

from tools.dates import DateError, parse_date
from tools.numbers import CURRENCIES, CURRENCY_SIGNS, SIGN_PATTERN, currency, read_with_either_mark
from tools.text import fold

_MEASURES = "% g kg mg t lb lbs oz l ml m cm mm km mi ft m2 m² m3 m³ h hr hrs min s kwh kw w °c °f pcs days"
MEASURES = frozenset(_MEASURES.split())
CURRENCIES_OF_CENT = {"p": ("GBP",), "c": ("$", "USD", "EUR", "AUD"), "¢": ("$", "USD", "CAD"), "ct": ("EUR",)}
_BLANKS = frozenset({"", "-", "--", "---", "–", "—", "n/a", "na", "n.a.", "null", "none", "nil", "nan"})
_CODE = re.compile(r"0\d+|\+?\d{16,}|\+\d{9,}")  # of an account or a telephone
_DATE_LABEL = re.compile(r"date|datum|fecha|\bdat[ao]\b|\bday\b|tag\b|\bwhen\b")
_COMPACT_DAY = re.compile(r"(?:19|20)\d{6}")
_DAY_NUMBER = re.compile(rf"\d{{5}}(?:[.,]\d+)?|{_COMPACT_DAY.pattern}")  # The first is a spreadsheet's serial.

Kind = Literal["number", "date", "text"]


def kind_of(label: str, cells: list[str]) -> Kind:
    """Whether a column with this label and these filled cells holds numbers, dates or text, by most of its cells."""
    numbers = [cell for cell in cells if _is_number_or_amount(cell)]
    dates = sum(not _is_number_or_amount(cell) and _is_date(cell) for cell in cells)
    if dates or _DATE_LABEL.search(fold(label)) or (not label and all(map(_COMPACT_DAY.fullmatch, numbers))):
        dates += sum(bool(_DAY_NUMBER.fullmatch(cell)) and _is_date(cell) for cell in numbers)
    if dates and dates >= len(cells) / 2:
        return "date"
    is_numeric = len(numbers) > len(cells) / 2
    return "number" if is_numeric and not any(map(_CODE.fullmatch, numbers)) else "text"


def is_blank(cell: str) -> bool:
    return cell.lower() in _BLANKS


def unit_named(text: str) -> str:
    """The currency or measure that a cell names, as "(€)" and "in kg" do. Empty for any other cell."""
    bare = text.strip("()[] ").removeprefix("in ")
    return currency(bare) or (bare if bare.lower() in MEASURES else "")


def unit_in_label(label: str) -> str:
    """The unit in a label such as `Amount (EUR)` or `Weight in kg`, or "". That of `Sales (£m)` keeps its scale."""
    if scaled := re.search(rf"[{CURRENCY_SIGNS}] ?(?:'?000s?|k|m|bn)\b", label):
        return scaled[0]
    words = re.findall(rf"{SIGN_PATTERN}|[A-Z]{{0,2}}%|°?[^\W_]+", label)
    named = [word for word in words if currency(word) and (not word.istitle() or word == "Euro")]
    return unit_named(named[-1]) if named else unit_named(words[-1]) if words[1:] or words == ["%"] else ""


def _is_number_or_amount(cell: str) -> bool:
    number = read_with_either_mark(cell)
    if not number or not number.unit.isalpha():
        return bool(number)
    # Other letters after digits make a flat's number, an hour, a day or an address.
    return number.unit in CURRENCIES or number.unit in CURRENCIES_OF_CENT or number.unit.lower() in MEASURES


def _is_date(cell: str) -> bool:
    try:
        return bool(parse_date(cell, "dmy"))
    except DateError:
        return False
