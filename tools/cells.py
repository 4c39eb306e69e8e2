"""What a table's cells are: numbers, dates, units or text."""

import re
from typing import Literal

from tools.dates import DateError, parse_date
from tools.numbers import CURRENCIES, currency, read_number
from tools.text import fold

LEAST_SHARE_OF_KIND = 0.6
MEASURES = frozenset(
    re.findall(r"\S+", "% g kg mg t lb lbs oz l ml m cm mm km mi ft m2 m² m3 m³ h hr hrs min s kwh kw w °c °f pcs days")
)
CENT_OF = {"p": ("GBP",), "c": ("$", "USD", "EUR", "AUD"), "¢": ("$", "USD", "CAD"), "ct": ("EUR",)}
_CODE = re.compile(r"0\d+|\+?\d{16,}|\+\d{9,}")  # of an account or a telephone
_DATE_LABEL = re.compile(r"date|datum|fecha|\bdat[ao]\b|\bday\b|tag\b|\bwhen\b")
_COMPACT_DAY = re.compile(r"(?:19|20)\d{6}")
_DAY_NUMBER = re.compile(rf"\d{{5}}(?:[.,]\d+)?|{_COMPACT_DAY.pattern}")  # The first is a spreadsheet's serial.

Kind = Literal["number", "date", "text"]


def kind_of(label: str, cells: list[str]) -> Kind:
    """The kind that most of these filled cells are."""
    numbers = [cell for cell in cells if _is_number(cell)]
    dates = sum(not _is_number(cell) and _is_date(cell) for cell in cells)
    if dates or _DATE_LABEL.search(fold(label)) or (not label and all(map(_COMPACT_DAY.fullmatch, numbers))):
        dates += sum(bool(_DAY_NUMBER.fullmatch(cell)) and _is_date(cell) for cell in numbers)
    if dates and dates >= len(cells) / 2:
        return "date"
    is_numeric = numbers and len(numbers) >= LEAST_SHARE_OF_KIND * len(cells)
    return "number" if is_numeric and not any(map(_CODE.fullmatch, numbers)) else "text"


def unit_named(text: str) -> str:
    """The currency or measure that a cell is, with or without brackets, or nothing."""
    bare = text.strip("()[] ").removeprefix("in ")
    return currency(bare) or (bare if bare.lower() in MEASURES else "")


def _is_number(cell: str) -> bool:
    number = read_number(cell) or read_number(cell, ",")
    if not number or not number.unit.isalpha():
        return bool(number)
    # Other letters after digits make a flat's number, an hour, a day or an address.
    return number.unit in CURRENCIES or number.unit in CENT_OF or number.unit.lower() in MEASURES


def _is_date(cell: str) -> bool:
    try:
        return bool(parse_date(cell, "dmy"))
    except DateError:
        return False
