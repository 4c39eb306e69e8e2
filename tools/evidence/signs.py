"""Reads the signs in prose that change what a figure says: a minus in any spelling, ± and comparisons."""

import re
from dataclasses import dataclass

from tools.evidence.figures import CURRENCY_SIGNS, NUMBER_WORDS, SCALES, UNITS, VOCABULARY
from tools.numbers import MINUS_SIGNS
from tools.text import CJK, STOP_WORDS

MINUS = "−"
BRACKETED = "⁽"  # before a figure alone in brackets, which may be an aside or an accountant's minus
COMPARISONS = ("<", ">", "≤", "≥")
FIGURE_SIGNS = (MINUS, "±", BRACKETED)
# Unlike other punctuation, these are part of what a sentence says.
SIGNS = "".join([*FIGURE_SIGNS, *COMPARISONS, "?+≠≈⁄☐☒☑✓✔✗✘"])
_CURRENCIES = frozenset([*CURRENCY_SIGNS, "usd", "eur", "gbp", "chf", "us"])
_WORDS = VOCABULARY["numbers"]["signs"]
_COMPARISON_WORDS = {tuple(phrase.split()): sign for sign in COMPARISONS for phrase in _WORDS[sign]}
_DASH = f"[{MINUS_SIGNS}]"
_AMOUNT = rf"(?:(?:US)?[{CURRENCY_SIGNS}] ?|(?:USD|EUR|GBP|CHF) ?)?\d"
_NUMBER = r"\d[\d.,]{0,30}"
_RESPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (rf"(?<![^\s(\[<>=≤≥±~+{CURRENCY_SIGNS}{MINUS_SIGNS}])\.(?=\d)", "0."),
        (rf"\+/?{_DASH}|\bplus(?: or |/|-)minus ", "±"),
        ("<=|[⩽≦]", "≤"),
        (">=|[⩾≧]", "≥"),
        ("!=", "≠"),
        (r"[-=]>|^[> ]*> |^\+ ", " "),  # arrows, and the marks of quotes and lists
        (rf"(?<=[\d%)]) ?{MINUS} |(?<=[^\W{CJK}]){MINUS}|(?<=[%°)]){MINUS}", "-"),
        # A dash that touches what is before it joins a range, a date or a name.
        (
            rf"(?:(?<![\w%‰°)\]'\"’”.+/‐‒–{CURRENCY_SIGNS}-])|(?<=[{CJK}])(?<![年月日时点岁])){_DASH}(?={_AMOUNT})",
            MINUS,
        ),
        (rf"(?<!\d)(?<!\d )([{CURRENCY_SIGNS}]){_DASH}(?=\d)", rf"{MINUS}\1"),
        (rf"(?<![\d.,-])({_NUMBER}[.,]\d\d){_DASH}(?! ?\d|\w)", rf"{MINUS}\1"),  # as bank statements have it
        (rf"(?i)(?<!\d )(?<!\bal )(?<!\blo )(?:{'|'.join(_WORDS['minus'])}) ?(?={_AMOUNT})", MINUS),
        (rf"(?i)\bminus (?=(?:{'|'.join(NUMBER_WORDS)})\b)", MINUS),
        (rf"\b([A-Z]{{1,3}}){_DASH}(?![^\s.,;)])", rf"\1{MINUS},"),  # a grade or a blood group
        (r"(?<!\w)\+(?= ?\d)|(?<= )\+(?= )", ""),
        (r"(?<![\d/])(\d{1,2})/(?=\d{1,2}(?![\d/]))", r"\1⁄"),
    ]
]
_MAY_HAVE_SIGNS = re.compile(rf"[\d<>=+]|[A-Z]{_DASH}|(?i:minus)")
_LOOSE_RANGE = re.compile(r"(?<![\w.,])(\d{1,9}) [-‐‒–](?=(\d{1,9})(?![.,]?\d))")
_IN_BRACKETS = re.compile(
    rf"(?P<before>(?<!\w)\w+ |: ?|[{CURRENCY_SIGNS}] ?)\((?!(?:1[5-9]|20)\d\d\))"
    rf"(?P<figure>[{CURRENCY_SIGNS}]?{_NUMBER} ?(?:[%{CURRENCY_SIGNS}]|[kKmM]|bn|[mb]illion)?)\)"
    rf"(?= ?(?P<after>\w+|[%{CURRENCY_SIGNS}])?)"
)
_MONEY_AND_PERCENT = {word for word, unit in UNITS.items() if unit in ("percent", "dollar", "euro", "pound")}


@dataclass(frozen=True)
class Signs:
    """The minus or ±, and the comparison, that stand before a figure."""

    sign: str = ""
    comparison: str = ""
    spelt_comparison: str = ""  # the sign for words such as "at least"

    @property
    def written(self) -> str:
        """The signs as they are shown before the figure in a message."""
        return self.comparison + self.sign.strip(BRACKETED)

    def agree_with(self, other: "Signs") -> bool:
        """Whether two equal figures say the same with these signs. Two spelt-out comparisons are left to the models."""
        comparisons = {signs.comparison or signs.spelt_comparison for signs in (self, other)}
        if (self.comparison or other.comparison) and len(comparisons) > 1:
            return False
        return self.sign == other.sign or BRACKETED in (self.sign, other.sign)


NO_SIGNS = Signs()


def with_plain_signs(text: str) -> str:
    """The text with each sign spelt one way, such as − for every minus. A dash that is no minus stays a dash."""
    if not _MAY_HAVE_SIGNS.search(text):
        return text
    text = _LOOSE_RANGE.sub(lambda ends: f"{ends[1]}-" if int(ends[1]) < int(ends[2]) else ends[0], text)
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    return _IN_BRACKETS.sub(_with_bracket_sign, text)


def signs_before(words: list[str]) -> Signs:
    """The signs of the figure that follows these words."""
    before = [word for word in words if word not in _CURRENCIES]
    sign = before.pop() if before and before[-1] in FIGURE_SIGNS else ""
    if before and before[-1] in COMPARISONS:
        return Signs(sign, before[-1])
    endings = (tuple(before[-length:]) for length in (3, 2, 1))
    return Signs(sign, "", next(filter(None, map(_COMPARISON_WORDS.get, endings)), ""))


def _with_bracket_sign(match: re.Match[str]) -> str:
    """A match of a figure in brackets, with a minus or the BRACKETED mark in place of the brackets.

    Brackets are a minus where the sentence can't do without the figure: "$(5)", "(5) million", "was (5)".
    """
    before, after = match["before"].strip().lower(), (match["after"] or "").lower()
    is_item_or_area_code = match["figure"].isdecimal() and len(match["figure"]) <= 3 and bool(after)
    is_value = (before in STOP_WORDS or before == ":") and not is_item_or_area_code
    has_unit_outside = after in SCALES or after in _MONEY_AND_PERCENT
    if before in NUMBER_WORDS or (is_item_or_area_code and after.isdecimal()):  # "five (5) percent", "(555) 0100"
        return match[0]
    if before in CURRENCY_SIGNS:
        return f"{MINUS}{before}{match['figure']} "
    return f"{match['before']}{MINUS if is_value or has_unit_outside else BRACKETED}{match['figure']} "
