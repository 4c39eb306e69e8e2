"""Amounts as spreadsheets write them: 1,234.50, 1.234,50, $1 234.5, 12.3M."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

MULTIPLES = {"": 1, "K": 10**3, "M": 10**6, "B": 10**9}
LARGEST = 1e16
SIGNS = {"€": "EUR", "£": "GBP", "₹": "INR", "US$": "USD"}
UNIT = r"[A-Z]{0,2}[$€£¥₹]|[A-Z]{3}|GBp"
AMOUNT = re.compile(rf"({UNIT})?([+]?[\d.,]{{1,40}})([eE][+-]?\d{{1,2}})?([KMB]?)({UNIT})?")
GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}")


def _parts(text: str) -> re.Match[str] | None:
    return AMOUNT.fullmatch(re.sub(r"[\s'’]", "", unicodedata.normalize("NFKC", text)))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of the amounts can only be read with; None if they don't tell."""
    votes = {".": 0, ",": 0}
    for text in texts:
        readable = [mark for mark in votes if _value(text, mark) is not None]
        if len(readable) == 1:
            votes[readable[0]] += 1
    return max(votes, key=lambda mark: votes[mark]) if votes["."] != votes[","] else None


def parse_amount(text: str, mark: str | None) -> float:
    """Raises ValueError, saying why, for what is not one particular amount."""
    readings = {value for each in mark or ".," if (value := _value(text, each)) is not None}
    if len(readings) > 1:
        raise ValueError(f"“{text}” could be thousands or decimals; save the file without thousands separators")
    if not readings:
        raise ValueError(f"“{text[:40]}” is not a number like the file's others")
    return readings.pop()


def currency_of(text: str) -> str | None:
    """The currency that an amount names. $ and ¥ stay as they are: several countries use them."""
    parts = _parts(text)
    unit = parts and (parts[1] or parts[5])
    return SIGNS.get(unit, unit) if unit else None


def _value(text: str, mark: str) -> float | None:
    parts = _parts(text)
    if not parts:
        return None
    digits = parts[2].lstrip("+")
    if mark == ",":
        digits = digits.translate(str.maketrans(".,", ",."))
    whole, _, fraction = digits.partition(".")
    plain = whole.replace(",", "") if GROUPED.fullmatch(whole) else whole
    if not (plain + fraction).isdecimal():
        return None
    value = float(Decimal(f"{plain}.{fraction}{parts[3] or ''}") * MULTIPLES[parts[4]])
    return value if value < LARGEST else None
