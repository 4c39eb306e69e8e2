"""Numbers as tables write them: 1,234.50, 1.234,50 €, $(12.34), 30.00 CR, 12.3M."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from memory.errors import DaybreakError

LARGEST = 10**16
SCALES = {
    **dict.fromkeys(["k", "K", "thousand", "Tsd"], 10**3),
    **dict.fromkeys(["M", "MM", "mn", "mln", "million", "Mio"], 10**6),
    **dict.fromkeys(["B", "bn", "Bn", "BN", "billion", "Mrd"], 10**9),
}
# $, ¥ and kr stay as they are: several countries use them.
_CODE_OF_SIGN = {"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "₺": "TRY", "₪": "ILS", "zł": "PLN"}
_CODE_OF_SIGN |= {"US$": "USD", "A$": "AUD", "AU$": "AUD", "C$": "CAD", "CA$": "CAD", "NZ$": "NZD", "HK$": "HKD"}
_CODE_OF_SIGN |= {"R$": "BRL", "Kč": "CZK", "Ft": "HUF", "Fr": "CHF", "円": "JPY", "Euro": "EUR", "euro": "EUR"}
_CODES = """AED ARS AUD BDT BGN BRL BTC CAD CHF CLP CNY COP CZK DKK EGP ETH EUR GBP GBX GHS HKD HUF IDR ILS INR ISK JPY
    KES KRW KWD LKR MAD MXN MYR NGN NOK NZD PEN PHP PKR PLN QAR RON RSD RUB SAR SEK SGD THB TRY TWD UAH USD VND ZAR"""
CURRENCIES = frozenset([*_CODES.split(), "$", "¥", "kr", "Rs", "GBp"])
_SIGN = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]"
_NUMBER = re.compile(
    rf"""(?P<lead>[-+( ]{{0,3}}) (?:(?P<before>{_SIGN}|GBp|[A-Z]{{3}}|kr|Rs|Fr|[CD][Rr])\.?)? (?P<inner>[-+( ]{{0,3}})
    (?P<digits>\d(?:[\d.,' ]{{0,40}}\d)?|[.,]\d{{1,20}}) (?:[.,]--?|[.,])? (?P<exponent>[eE][-+]?\d\d?)?
    (?:\ ?(?P<scale>{"|".join(SCALES)}|m)(?![^\W\d])\.?)? (?P<close>\ ?[-+)])?
    (?:\ ?(?!(?i:cr|dr)\b)(?P<after>{_SIGN}|[%¢]|°?[^\W\d_]{{1,5}}[23]?)\.?)? (?P<end>\ ?[-+)])?
    (?:\ ?(?P<side>(?i:cr|dr))\.?)?""",
    re.VERBOSE,
)
_SPELLINGS = str.maketrans("−–—‐‑‒’", "------'", "\u200e\u200f")
_GROUPED = re.compile(r"[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3}")  # the second is India's way
_RAISED_DIGIT = re.compile(r"(?<![^\W\d])[⁰¹²³⁴-⁹]")  # a footnote's mark or a power, but not that of m²
_SWAPPED_MARKS = str.maketrans(".,", ",.")
_PLAIN = {mark: re.compile(rf"-?\d{{1,15}}(?:[{mark}]\d{{1,20}})?") for mark in ".,"}


class NumberError(DaybreakError):
    """A text that is not one particular number."""


class Number(NamedTuple):
    value: Decimal
    unit: str = ""
    """A currency's code where the sign has only one, else as written. 5m may be metres, and 4B a flat."""
    side: str = ""
    """CR or DR. Which of them is negative depends on the numbers beside it."""


def read_number(text: str, mark: str = ".") -> Number | None:
    """The number that the whole text is, with `mark` before its decimals."""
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
    return Number(-value if signs.strip("+") else value, unit, side.upper()) if value < LARGEST else None


def certain_number(text: str, mark: str | None) -> Number:
    """`read_number` for a mark that may be unknown. Raises NumberError unless the text has exactly one reading."""
    readings = {number for either in mark or ".," if (number := read_number(text, either))}
    if len(readings) > 1:
        raise NumberError(f"“{text}” could be thousands or decimals; save the file without thousands separators")
    if not readings:
        raise NumberError(f"“{text[:40]}” is not a number like the file's others")
    return readings.pop()


@lru_cache(256)
def currency(text: str) -> str:
    """The currency that a sign or code stands for, or nothing."""
    return _CODE_OF_SIGN.get(text) or next((name for name in (text, text.upper()) if name in CURRENCIES), "")


def shown_marks(texts: Iterable[str]) -> Counter[str]:
    """For each decimal mark, how many of the numbers can only be read with it."""
    readable = ([mark for mark in ".," if read_number(text, mark)] for text in texts if "." in text or "," in text)
    return Counter(marks[0] for marks in readable if len(marks) == 1)


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark that most of the numbers show; None if they don't tell."""
    shown = shown_marks(texts)
    return shown.most_common(1)[0][0] if shown["."] != shown[","] else None


def _plain_digits(digits: str, mark: str) -> str:
    """The digits with a decimal point and no grouping. Empty if they are not grouped as a number is."""
    whole, _, fraction = (digits.translate(_SWAPPED_MARKS) if mark == "," else digits).partition(".")
    if _GROUPED.fullmatch(grouped := whole.replace("'", ",").replace(" ", ",")):
        whole = grouped.replace(",", "")
    return f"{whole}.{fraction}" if (whole + fraction).isdecimal() else ""
