"""Reads a figure however it is written: 1,500,000 and 1.5 million and 1,5 Millionen and 150万 are one value."""

import tomllib
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from tools import numbers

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
CURRENCY_SIGNS = numbers.CURRENCY_SIGNS + "¢"
UNITS |= {sign: sign for sign in CURRENCY_SIGNS + "‰" if sign not in UNITS}
HAN_DIGITS = {character: n for n, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}
HAN_SCALES = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
LETTER_SCALES = {letter.lower(): size for letter, size in numbers.SCALES.items() if len(letter) == 1}


class Figure(NamedTuple):
    value: Decimal  # with its scale words multiplied in
    unit: str
    end: int  # the index of the first word after it


def read_figure(words: list[str], start: int) -> Figure | None:
    """The figure that begins at `words[start]`, with the scale words and unit that follow it. None if none begins."""

    def word(index: int) -> str:
        return words[index] if 0 <= index < len(words) else ""

    value, end = _word_value(word(start)), start + 1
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


def _word_value(word: str) -> Decimal | None:
    """The value of one word that is a number, in digits, letters or Chinese numerals. None for any other word."""
    if word in NUMBER_WORDS:
        return Decimal(NUMBER_WORDS[word])
    if word[:1].isdecimal():
        return numbers.likely_value(word)
    # 一 alone is the article, and a scale alone belongs to the digits before it.
    if word and word not in "一百千万亿" and all(c in HAN_DIGITS or c in HAN_SCALES for c in word):
        return Decimal(_value_of_chinese_numerals(word))
    return None


def _value_of_chinese_numerals(word: str) -> int:
    total = group = digits = 0
    for character in word:
        if character in HAN_DIGITS:
            digits = 10 * digits + HAN_DIGITS[character]
        elif (scale := HAN_SCALES[character]) < 10**4:
            group, digits = group + (digits or 1) * scale, 0
        else:
            total, group, digits = total + ((group + digits) or 1) * scale, 0, 0
    return total + group + digits
