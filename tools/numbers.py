"""Reads numbers as people write them: 1,234.50, 1.234,50 €, $(12.34), 30.00 CR, 12.3M.

Tables, price files, the claim check and the calculator all take their signs, separators and scales from here.
A `mark` is the point or comma that stands before the decimals.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from memory.errors import DaybreakError

_LARGEST_VALUE = 10**16
CURRENCY_SIGNS = "$€£¥₹₩₽₺₪₫₴₦₱฿₿"
MINUS_SIGNS = "‐‒–−-"  # The hyphen is last, so that these can end a regular expression's brackets.
SCALES = {
    **dict.fromkeys(["k", "K", "thousand", "Tsd"], 10**3),
    **dict.fromkeys(["M", "MM", "mn", "mln", "million", "Mio"], 10**6),
    **dict.fromkeys(["B", "bn", "Bn", "BN", "billion", "Mrd"], 10**9),
}
# $, ¥ and kr stay as they are: several countries use them.
_CODE_OF_SIGN = {"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "zł": "PLN"}
_CODE_OF_SIGN |= {"US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "HK$": "HKD"}
_CODE_OF_SIGN |= {"R$": "BRL", "Kč": "CZK", "Ft": "HUF", "Fr": "CHF", "円": "JPY", "Euro": "EUR", "euro": "EUR"}
_CODE_OF_SIGN |= {"₫": "VND", "₴": "UAH", "₦": "NGN", "₱": "PHP", "฿": "THB", "₿": "BTC"}
_CODES = """AED ARS AUD BDT BGN BRL BTC CAD CHF CLP CNY COP CZK DKK EGP ETH EUR GBP GBX GHS HKD HUF IDR ILS INR ISK JPY
    KES KRW KWD LKR MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"""
CURRENCIES = frozenset([*_CODES.split(), "$", "¥", "kr", "Rs", "GBp"])
SIGN_PATTERN = rf"[A-Z]{{0,2}}[{CURRENCY_SIGNS}]"
_NUMBER = re.compile(
    rf"""(?P<lead>[-+( ]{{0,3}}) (?:(?P<before>{SIGN_PATTERN}|GBp|[A-Z]{{3}}|kr|Rs|Fr|[CD][Rr])\.?)?
    (?P<inner>[-+( ]{{0,3}})
    (?P<digits>\d(?:[\d.,' ]{{0,40}}\d)?|[.,]\d{{1,20}}) (?:[.,]--?|[.,])? (?P<exponent>[eE][-+]?\d\d?)?
    (?:\ ?(?P<scale>{"|".join(SCALES)}|m)(?![^\W\d])\.?)? (?P<close>\ ?[-+)])?
    (?:\ ?(?!(?i:cr|dr)\b)(?P<after>{SIGN_PATTERN}|[%¢]|°?[^\W\d_]{{1,5}}[23]?)\.?)? (?P<end>\ ?[-+)])?
    (?:\ ?(?P<side>(?i:cr|dr))\.?)?""",
    re.VERBOSE,
)
_FIGURE = re.compile(rf"[+(~<>≈{MINUS_SIGNS}]?\s?[{CURRENCY_SIGNS}]?\s?\.?\d[\d.,:/ ]*[%)*†KkMB]?(?:\s?[±(].*)?")
# 1.250 or 1,250, which is a fraction in one country and over a thousand in another.
UNCLEAR_MARK = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?P<mark>[.,])(?P<digits>\d{3})(?![\d.,])")
_SPELLINGS = str.maketrans(dict.fromkeys(f"—{MINUS_SIGNS}", "-") | {"’": "'", "\u200e": "", "\u200f": ""})
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}")  # the second is India's way
_RAISED_DIGIT = re.compile(r"(?<![^\W\d])[⁰¹²³⁴-⁹]")  # a footnote's mark or a power, but not that of m²
_SWAPPED_MARKS = str.maketrans(".,", ",.")
_PLAIN = {mark: re.compile(rf"-?\d{{1,15}}(?:[{mark}]\d{{1,20}})?") for mark in ".,"}


class NumberError(DaybreakError):
    """A text that is not one particular number."""


class Number(NamedTuple):
    value: Decimal
    unit: str = ""  # A currency's code where the sign has only one, else as written. 5m may be metres, and 4B a flat.
    side: str = ""  # CR or DR. Which of them is negative depends on the numbers beside it.


def read_number(text: str, mark: str = ".") -> Number | None:
    """The number that the whole text is, with `mark` before its decimals. None if it is no such number."""
    if _PLAIN[mark].fullmatch(text):
        return Number(Decimal(text.replace(",", ".")))
    if _RAISED_DIGIT.search(text):
        return None
    parts = _NUMBER.fullmatch(unicodedata.normalize("NFKC", text).translate(_SPELLINGS).strip().lstrip("'"))
    if not parts or not (digits := _plain_digits(parts["digits"], mark)):
        return None
    before, after, scale, side = (parts[name] or "" for name in ("before", "after", "scale", "side"))
    if before.upper() in ("CR", "DR") and parts["inner"]:
        before, side = "", before
    before, after = currency(before) or before, currency(after) or after
    signs = "".join(parts[name] or "" for name in ("lead", "inner", "close", "end")).replace(" ", "")
    is_code = before not in CURRENCIES and before.isalpha()  # as INV-204 is
    if is_code or signs not in ("", "+", "-", "()", "(-)") or (before and after and after not in CURRENCIES):
        return None
    unit = after or before
    if not unit and (scale == "m" or (scale == "B" and parts["digits"].isdecimal())):
        scale, unit = "", scale
    value = Decimal(digits + (parts["exponent"] or "")) * SCALES.get("M" if scale == "m" else scale, 1)
    return Number(-value if signs.strip("+") else value, unit, side.upper()) if value < _LARGEST_VALUE else None


def read_with_either_mark(text: str) -> Number | None:
    return read_number(text) or read_number(text, ",")


def certain_number(text: str, mark: str | None) -> Number:
    """The text's only reading as a number. Raises NumberError if it has none, or two as the mark is unknown."""
    readings = {number for either in mark or ".," if (number := read_number(text, either))}
    if len(readings) > 1:
        raise NumberError(f"“{text}” could be thousands or decimals; save the file without thousands separators")
    if not readings:
        raise NumberError(f"“{text[:40]}” is not a number like the file's others")
    return readings.pop()


def likely_value(digits: str) -> Decimal:
    """The value of digits in prose: marks before groups of three part thousands, or else the last starts decimals."""
    *whole, last = re.split(r"[.,]", digits)
    is_whole = not whole or _GROUPED.fullmatch(digits) or _GROUPED.fullmatch(digits.translate(_SWAPPED_MARKS))
    return Decimal("".join(whole) + (last if is_whole else f".{last}"))


def without_thousands_commas(text: str) -> str:
    """The text with 1200 for 1,200. The commas of 3,5 and 0,125 stay, since they part no thousands."""
    return re.sub(rf"(?<![\d.,])(?:{_GROUPED.pattern})(?![\d,])", lambda number: number[0].replace(",", ""), text)


def looks_like_figure(text: str) -> bool:
    """Whether a printed cell is digits and signs, as 12.5%, 14:30 and ~3 ±1 are. It need have no single value."""
    return bool(_FIGURE.fullmatch(text))


@lru_cache(256)
def currency(text: str) -> str:
    """The currency that a sign or code stands for, such as EUR for €. Empty for any other text."""
    return _CODE_OF_SIGN.get(text) or next((name for name in (text, text.upper()) if name in CURRENCIES), "")


def mark_counts(texts: Iterable[str]) -> Counter[str]:
    """For each decimal mark, how many of the texts can be read as a number only with that mark."""
    readable = ([mark for mark in ".," if read_number(text, mark)] for text in texts if "." in text or "," in text)
    return Counter(marks[0] for marks in readable if len(marks) == 1)


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The decimal mark that most of these numbers need. None if they don't tell."""
    shown = mark_counts(texts)
    return shown.most_common(1)[0][0] if shown["."] != shown[","] else None


def _plain_digits(digits: str, mark: str) -> str:
    """The digits with a decimal point and no grouping. Empty if they are not grouped as a number is."""
    whole, _, fraction = (digits.translate(_SWAPPED_MARKS) if mark == "," else digits).partition(".")
    if _GROUPED.fullmatch(grouped := whole.replace("'", ",").replace(" ", ",")):
        whole = grouped.replace(",", "")
    return f"{whole}.{fraction}" if (whole + fraction).isdecimal() else ""
