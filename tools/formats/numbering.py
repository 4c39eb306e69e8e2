"""Works out the numbers that a word processor prints before clauses. Its files hold only the rules for them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

DEEPEST_LEVEL = 9
_PLACE = re.compile(r"%(10|[1-9])%?")
_ROMAN_DIGITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_ROMAN_LETTERS = ("m??", "cdm", "xlc", "ivx")


@dataclass(frozen=True)
class Level:
    """The rule by which the items at one depth of a list are numbered."""

    template: str = ""
    """As in "%1.%2)", where %1 is the top level's number. Empty for a bullet."""
    style: str = "1"
    """The first number as it is written: 1, 01, a, A, i or I."""
    start: int = 1
    restarts_below: int = DEEPEST_LEVEL
    """It starts again after an item of a higher level, if that level's depth is below this."""
    is_all_digits: bool = False
    """Whether it shows the higher levels in digits too, as in "Article II" with "Section 2.1"."""


class ListCounter:
    """Counts the items of one list. Depths count from 0."""

    def __init__(self) -> None:
        self._counts: dict[int, int] = {}

    def next_label(self, levels: Mapping[int, Level], depth: int, restart: int | None = None) -> str:
        """Count an item at that depth, and return its number as people cite it: "(b)" under clause 3 is "3(b)"."""
        level = levels.get(depth, Level())
        for other in [other for other in self._counts if other > depth]:
            if depth < levels.get(other, Level()).restarts_below:
                del self._counts[other]
        self._counts[depth] = self._counts.get(depth, level.start - 1) + 1 if restart is None else restart
        label = self._current_label(levels, depth)
        # A longer number's full stop would end a sentence, and part it from its clause.
        return label if re.fullmatch(r"\d\d?\.|[A-Za-z]\.", label) else label.removesuffix(".")

    def _current_label(self, levels: Mapping[int, Level], depth: int) -> str:
        """The number of the latest item at that depth, behind its parents' numbers where its template lacks them."""
        level = levels.get(depth, Level())

        def number(place: re.Match[str]) -> str:
            shown = levels.get(at := int(place[1]) - 1, Level())
            in_digits = level.is_all_digits and shown.style.isalpha()
            return _number_in_style(self._counts.setdefault(at, shown.start), "1" if in_digits else shown.style)

        label = _PLACE.sub(number, level.template[:100]).strip()
        above = min([depth + 1, *(int(place) for place in _PLACE.findall(level.template))]) - 2
        if not label or above not in self._counts or not (parent := self._current_label(levels, above).rstrip(".")):
            return label
        return parent + ("" if label[0] == "(" else "." if _PLACE.match(level.template) else " ") + label


def _number_in_style(number: int, style: str) -> str:
    """A number in digits, letters or Roman numerals, by how the style writes 1: "1", "01", "a", "A", "i" or "I"."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number).zfill(2 if style == "01" else 1)
    if style in "aA":
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    places = zip(f"{number:04}", _ROMAN_LETTERS, strict=True)
    roman = "".join(_ROMAN_DIGITS[int(digit)].translate(str.maketrans("ivx", letters)) for digit, letters in places)
    return roman.upper() if style == "I" else roman
