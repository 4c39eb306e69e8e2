"""The word lists of vocabulary.toml, in the shapes that the checks look words up in."""

import re
import tomllib
from importlib.resources import files

from tools.evidence.stop_words import STOP_WORDS
from tools.evidence.terms import stem

_LISTS = tomllib.loads(files("tools.evidence.checking").joinpath("vocabulary.toml").read_text(encoding="utf-8"))
_NUMBERS = _LISTS["numbers"]

TITLES = frozenset(_LISTS["titles"].split())
FUNCTION_WORDS = frozenset([*TITLES, *STOP_WORDS, *_LISTS["function"].split(), *_LISTS["function_characters"]])
FRAMING_KEYS = frozenset(map(stem, _LISTS["framing"].split()))
NEGATIONS = frozenset(_LISTS["negations"].split())
DENIALS = frozenset(_LISTS["denials"].split())
HEDGES = frozenset(_LISTS["hedges"].split())
INTENTIONS = frozenset(_LISTS["intentions"].split())
FALSE_NEGATIONS = re.compile(_LISTS["false_negations"], re.IGNORECASE)
CONJUNCTIONS = frozenset(_LISTS["conjunctions"].split())
PASSIVE_AFTER_VERB = frozenset(_LISTS["passive_after_verb"].split())
PASSIVE_BEFORE_VERB = frozenset(_LISTS["passive_before_verb"].split())
NEGATING_PREFIXES: list[str] = _LISTS["negating_prefixes"].split()

# Every spelling of a month or weekday, to its English name.
CALENDAR: dict[str, str] = {word: row.split()[0] for row in _LISTS["months"] for word in row.split()}
OPPOSITES: list[tuple[frozenset[str], frozenset[str]]] = [
    (frozenset(one.split()), frozenset(other.split())) for one, other in _LISTS["opposites"]
]
OUTCOMES: dict[str, frozenset[str]] = {
    word: frozenset(f"{words} {vouching}".split()) for words, vouching in _LISTS["outcomes"] for word in words.split()
}
ORDINARY_WORDS = frozenset(_LISTS["openers"].split()).union(DENIALS, *(one | other for one, other in OPPOSITES))

NUMBER_WORDS: dict[str, int] = {
    **{word: n for row in _NUMBERS["counting"] for n, word in enumerate(row.split()) if word != "-"},
    **{word: 10 * n for row in _NUMBERS["tens"] for n, word in enumerate(row.split(), start=2)},
}
LOOSE_NUMBERS: dict[str, int] = _NUMBERS["loose"]
SCALES: dict[str, int] = {word: int(size) for size, row in _NUMBERS["scales"].items() for word in row.split()}
UNITS: dict[str, str] = {word: unit for unit, row in _NUMBERS["units"].items() for word in row.split()}
