"""Sums as people say them. Those that can be read only one way need no model."""

import re
from collections.abc import Callable

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_TEENS = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_ROUND = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(f"{_SMALL} {_TEENS}".split())}
_TENS = {word: 20 + 10 * at for at, word in enumerate(_ROUND.split())}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 10**6, "billion": 10**9}
_ANY_WORD = "|".join([*_TENS, *_WORDS, *_SCALES])
_SPELT = re.compile(
    rf"(?i)\b(?:(\d{{1,9}}(?:\.\d{{1,6}})?) (?=[htmb]))?((?:{_ANY_WORD})\b(?:[ -](?:{_ANY_WORD})\b){{0,8}})"
)
_NUMBER = re.compile(r"(?<![\w.])(?:(?<![\d)%] )(?<![)%])-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")

YEAR = re.compile(r"1[89]\d\d|20\d\d")
UNARY = re.compile(r"(?i)\b(?:half|halve|double|twice|triple|squared?|cubed?|sqrt|root)\b")
OPERATION = re.compile(
    r"(?i)\b(?:plus|minus|(?<!many )times|multipl(?:y|ied)|divided?|add|added|subtract|sum|difference|combined|together"
    r"|split|average of|mean of|increased? .{0,20}by|(?:de|re)(?:crease|duce)d? .{0,20}by|power of|calculate|compute"
    r"|work out|product of|each|ratio|half|halve|double|twice|triple|squared|cubed|square (?:root|it|that))\b"
    r"|\d ?(?:%|per ?cent)"
    r"|[\d)] ?[+*/×÷^] ?[\d(]"
)
_IT = r"(?:(?:that|this|the) (?:number|result|figure|amount|value|total|answer|price)|it|that|this)"
_PADDING = re.compile(
    r"^(?:(?:and|now|then|so|ok(?:ay)?|please|hey|(?:can|could|would) you|tell me|what(?:'s|’s|s| is| does| about)?"
    r"|how much is|calculate|compute|evaluate|solve|work out|the following|do (?:you|I) get (?:if|when) (?:you|I)"
    r"|use (?:the|your) calculator(?: to| for| on)?)\b[ ,:]*)+"
    r"|(?:\b(?:please|for me|equals?)|[?.!=,]|(?<=[?.]) (?:reply|answer|just|only|use|give)\b\D*)$"
)
_N = r"(\(?-?[\d.]+\)?%?)"
_PHRASES = [
    (rf"^(?:multiply|(?:the )?product of) {_N} (?:by|with|and) ", r"\1 * "),
    (rf"^divide {_N} (?:by|between|among) ", r"\1 / "),
    (rf"^add {_N} to {_N}", r"\2 + \1"),
    (rf"^(?:add|(?:the )?sum of) {_N} and ", r"\1 + "),
    (rf"^(?:subtract|take|deduct) {_N} (?:away )?(?:from|off) {_N}", r"\2 - \1"),
    (rf"^increase {_N} by ", r"\1 + "),
    (rf"^(?:decrease|reduce) {_N} by ", r"\1 - "),
    (rf"\b(?:double|twice) {_N}", r"\1 * 2"),
    (rf"\btriple {_N}", r"\1 * 3"),
    (rf"\b(?:halve|half of|half) {_N}", r"\1 / 2"),
    (rf"\b(?:the )?square root of {_N}", r"sqrt(\1)"),
    (rf"^square {_N}", r"\1 ^ 2"),
    (r"\b(?:times|multiplied by)\b|(?<=[\d) ])x(?=[\d( ])", "*"),
    (r"\bdivided by\b", "/"),
    (r"\bplus\b", "+"),
    (r"\bminus\b", "-"),
    (r"\b(?:raised )?to the power(?: of)?\b", "^"),
    (r"\bsquared\b", "^ 2"),
    (r"\bcubed\b", "^ 3"),
]
_EXPRESSION = re.compile(r"(?:(?<=%) of|[\d\s.,+*/×÷−^%()-]|(?<=\d)e|sqrt|abs|round|min|max|log|exp|sin|cos|tan|pi)++")
_OBJECTLESS = re.compile(r"^(?:(multiply|divide|increase|decrease|reduce) (?=by)|(?=times|plus|minus|\w+ed by|[*/×+]))")
_FORMULAS: dict[str, Callable[[list[str]], str]] = {
    "sum|combined|together|plus|add": " + ".join,
    "average|mean": lambda numbers: f"({' + '.join(numbers)}) / {len(numbers)}",
    "minus": " - ".join,
    "difference": lambda numbers: " - ".join(sorted(numbers, key=float, reverse=True)),
    "divided by|ratio": " / ".join,
}


def with_digits(text: str) -> str:
    """ "twenty-one" as 21, and "1.5 million" as 1500000."""

    def value(match: re.Match[str]) -> str:
        total, group = 0.0, float(match[1] or 0)
        for word in re.split("[ -]", match[2].lower()):
            if word == "hundred":
                group = (group or 1) * 100
            elif word in _SCALES:
                total, group = total + (group or 1) * _SCALES[word], 0
            elif match[1]:
                return match[0]
            else:
                group += (_WORDS | _TENS)[word]
        return str(round(total + group))

    return _SPELT.sub(value, text)


def numbers_in(text: str, *, signed: bool = True) -> list[str]:
    found = [number.replace(",", "") for number in _NUMBER.findall(text)]
    return found if signed else [number.removeprefix("-") for number in found]


def refers_back(task: str) -> bool:
    """Whether a sum lacks an operand of its own: "multiply it by 3", "plus 10"."""
    text = _bare(task)
    lone = re.fullmatch(r"(?:add|subtract) \S+", text)
    return bool(lone or re.search(rf"\b(?:{_IT}|them|those|these)\b", text) or _OBJECTLESS.match(text))


def as_expression(task: str, referent: str | None) -> str | None:
    """The task as an expression, if it is nothing but a sum. `referent` is what "it" stands for."""
    text = _bare(task)
    if referent:
        text = _OBJECTLESS.sub(lambda match: f"{match[1] or ''} it ".lstrip(), text)
        text = re.sub(r"^add (\S+)$", r"add \1 to it", re.sub(r"^subtract (\S+)$", r"subtract \1 from it", text))
        text = re.sub(rf"\b{_IT}\b", f"({referent})" if referent[0] == "-" else referent, text)
    if not re.search(r"min\(|max\(|round|log", text):
        text = _NUMBER.sub(lambda number: number[0].replace(",", ""), text)
    for phrase, symbols in _PHRASES:
        text = re.sub(phrase, symbols, text)
    has_operation = re.search(r"[\d)%i] ?(?:[-+*/×÷−^%]+|of) ?[-\d(a-z]|[a-z]\d*\(", text)
    is_whole = _EXPRESSION.fullmatch(text) and text[0] not in "*/×÷^"
    return " ".join(text.split()) if has_operation and is_whole else None


def as_formula(task: str, found: list[str]) -> str | None:
    """A common formula that the task names, over the numbers that were `found` for it, or else over its own."""
    text = _bare(task)
    if len(found) == 1:
        multiple = re.match(r"(?:find )?(?:([\d.]+) times|([\d.]+% of)|(twice|double)|half(?: of)?) (?:the|my) ", text)
        if multiple and not OPERATION.search(text.replace(multiple[0], "")):
            factor = multiple[1] or (multiple[3] and "2") or "0.5"
            return f"{multiple[2]} {found[0]}" if multiple[2] else f"{found[0]} * {factor}"
        return None
    typed = numbers_in(text)
    if not found and len(typed) == 2 and (discount := re.search(r"([\d.]+)% (?:off|discount)", text)):
        price = typed[typed[0] == discount[1]]
        return None if re.search(r"sav|original|before|was\b", text) else f"{price} - {discount[1]}%"
    is_list = re.fullmatch(r"(?:the )?\w+ (?:of |between )?(?:-?[\d.]+(?:,? and |, | ))+-?[\d.]+", text)
    numbers = found if found and not set(typed) - _years(typed) else typed if is_list and not found else []
    named = [formula for cue, formula in _FORMULAS.items() if re.search(rf"\b(?:{cue})\b", text)]
    return named[0](numbers) if len(numbers) > 1 and len(named) == 1 else None


def _years(numbers: list[str]) -> set[str]:
    return set(filter(YEAR.fullmatch, numbers))


def _bare(task: str) -> str:
    text = re.sub(r"[$€£¥]", "", re.sub(r" ?per ?cent\b", "%", " ".join(with_digits(task).lower().split())))
    for _ in range(3):
        text = _PADDING.sub("", text).strip()
    return text
