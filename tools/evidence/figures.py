"""Reads a figure however it is written: 1,500,000 and 1.5 million and 1,5 Millionen and 150万 are one value."""

import re
import tomllib
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

VOCABULARY = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text("utf-8"))
_NUMBERS = VOCABULARY["numbers"]
# Every spelling of a month or weekday, to its English name.
CALENDAR: dict[str, str] = {word: row.split()[0] for row in VOCABULARY["months"] for word in row.split()}
NUMBER_WORDS: dict[str, int] = {
    **{word: n for row in _NUMBERS["counting"] for n, word in enumerate(row.split()) if word != "-"},
    **{word: 10 * n for row in _NUMBERS["tens"] for n, word in enumerate(row.split(), start=2)},
}
LOOSE_NUMBERS: dict[str, int] = _NUMBERS["loose"]
SCALES: dict[str, int] = {word: int(size) for size, row in _NUMBERS["scales"].items() for word in row.split()}
UNITS: dict[str, str] = {word: unit for unit, row in _NUMBERS["units"].items() for word in row.split()}
CURRENCY_SIGNS = "$€£¥¢₹₩₽₺₪₫₴₦₱฿₿"
UNITS |= {sign: sign for sign in CURRENCY_SIGNS + "‰" if sign not in UNITS}
HAN_DIGITS = {character: n for n, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
LETTER_SCALES = {"k": 10**3, "m": 10**6, "b": 10**9}
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([.,])\d{3}(?:\1\d{3})*")


@dataclass(frozen=True)
class Figure:
    value: Decimal
    unit: str
    end: int  # the index of the first word after it


def read_figure(words: list[str], start: int) -> Figure | None:
    """The figure that begins at `words[start]`, with the scale words and the unit that follow it."""

    def word(index: int) -> str:
        return words[index] if 0 <= index < len(words) else ""

    value, end = _value(word(start)), start + 1
    if value is None:
        if word(start) in LOOSE_NUMBERS and word(end) in SCALES:
            value = Decimal(LOOSE_NUMBERS[word(start)])
        elif word(start) in SCALES and word(start).isascii():
            value = Decimal(SCALES[word(start)])
        else:
            return None
    if NUMBER_WORDS.get(word(start), 0) >= 20:
        joined = end + (word(end) in ("-", "y"))
        if 0 < (ones := NUMBER_WORDS.get(word(joined)) or LOOSE_NUMBERS.get(word(joined), 0)) < 10:
            value, end = value + ones, joined + 1
    money = word(start - 1) in set(CURRENCY_SIGNS)
    if word(end) in LETTER_SCALES and (money or word(end) == "k"):
        value, end = value * LETTER_SCALES[word(end)], end + 1
    while word(end) in SCALES and end < start + 6:
        value, end = value * SCALES[word(end)], end + 1
    if (word(end), word(end + 1)) in (("per", "cent"), ("por", "ciento")):
        return Figure(value, "percent", end + 2)
    unit = word(start - 1) if money else word(end + (word(end) in ("-", "de")))
    return Figure(value, UNITS.get(unit, ""), end + (word(end) == "percent"))


def _value(word: str) -> Decimal | None:
    if word in NUMBER_WORDS:
        return Decimal(NUMBER_WORDS[word])
    if word[:1].isdecimal():
        return _digits(word)
    # 一 alone is the article, and a scale alone belongs to the digits before it.
    if word and word not in "一百千万亿" and all(c in HAN_DIGITS or c in HAN_SCALES for c in word):
        return Decimal(_han(word))
    return None


def _digits(word: str) -> Decimal:
    """A mark before groups of three digits separates thousands; otherwise the last mark is the decimal point."""
    if _THOUSANDS.fullmatch(word):
        return Decimal(re.sub(r"\D", "", word))
    *whole, last = re.split(r"[.,]", word)
    return Decimal(f"{''.join(whole)}.{last}" if whole else last)


def _han(word: str) -> int:
    total = group = digits = 0
    for character in word:
        if character in HAN_DIGITS:
            digits = 10 * digits + HAN_DIGITS[character]
        elif (scale := HAN_SCALES[character]) < 10**4:
            group, digits = group + (digits or 1) * scale, 0
        else:
            total, group, digits = total + ((group + digits) or 1) * scale, 0, 0
    return total + group + digits
