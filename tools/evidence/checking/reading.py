"""Turns a sentence into the terms that carry its facts: figures, names, dates and other words, clause by clause."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tools.evidence.checking import vocabulary
from tools.evidence.checking.figures import read_figure
from tools.evidence.stop_words import STOP_WORDS
from tools.evidence.terms import stem
from tools.text import CJK, CJK_CHARACTER, fold

Kind = Literal["figure", "name", "date", "word", "function", "negation"]

_TOKEN = re.compile(
    rf"""\d{{1,3}}(?:[.,]\d{{3}}){{1,8}}(?:[.,]\d{{1,12}})?(?!\d) | \d{{1,30}}(?:[.,]\d{{1,12}})?
    | (?<![\d万亿千百])[零〇一二两三四五六七八九十][零〇一二两三四五六七八九十百千万亿]{{0,20}} | [{CJK}]
    | [^\W\d_{CJK}]+ | [$€£%,;:()\-—–、]""",
    re.VERBOSE,
)
_CLAUSE_MARKS = frozenset(",;:()—–、")
_DOTTED = re.compile(r"\b(?:[A-Za-z]\.){2,6}")
_SPACED_THOUSANDS = re.compile(r"(?<=\d)[\u00a0\u202f\u2009](?=\d{3}\b)|(?<=\d) (?=000\b)")
_ISO_DATE = re.compile(r"\b(\d{4})-(0[1-9]|1[0-2])-(\d\d)\b")
_ORDINAL = re.compile(r"(?<=\d)(?:st|nd|rd|th)\b")
_CONTRACTION = re.compile(r"\b(?:can|won)['’]t\b|n['’]t\b", re.IGNORECASE)
_MONTHS = list(dict.fromkeys(vocabulary.CALENDAR.values()))


@dataclass(frozen=True)
class Term:
    text: str  # as written
    word: str  # lower case, without accents
    key: str  # the same for other forms of the word and other spellings of the figure
    kind: Kind
    clause: int
    unit: str = ""

    @property
    def is_han(self) -> bool:
        return bool(CJK_CHARACTER.match(self.key))

    @property
    def is_year(self) -> bool:
        return len(self.text) == 4 and self.text.isdecimal() and "1000" <= self.text <= "2100" and not self.unit


@dataclass(frozen=True)
class Passage:
    """A sentence, or one clause of it."""

    terms: tuple[Term, ...]

    @cached_property
    def content(self) -> list[Term]:
        return [term for term in self.terms if term.kind not in ("function", "negation")]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(term.key for term in self.content)

    @cached_property
    def words(self) -> frozenset[str]:
        """Every word as written; Chinese words are mostly two characters long, so those pairs too."""
        pairs = (a.word + b.word for a, b in zip(self.terms, self.terms[1:], strict=False) if a.is_han and b.is_han)
        return frozenset([*(term.word for term in self.terms), *pairs])

    @cached_property
    def clauses(self) -> list["Passage"]:
        grouped: dict[int, list[Term]] = {}
        for term in self.terms:
            grouped.setdefault(term.clause, []).append(term)
        return [Passage(tuple(terms)) for terms in grouped.values()]

    @cached_property
    def negations(self) -> int:
        return sum(term.kind == "negation" for term in self.terms)

    @property
    def negated(self) -> bool:
        return self.negations > 0


def read_sentence(sentence: str) -> Passage:
    texts = _TOKEN.findall(_respell(sentence))
    words = [fold(text) for text in texts]
    terms: list[Term] = []
    index = clause = 0
    while index < len(texts):
        text, word = texts[index], words[index]
        if figure := read_figure(words, index):
            written = " ".join(texts[index : figure.end]).replace(" - ", "-")
            terms.append(Term(written, word, f"{figure.value.normalize():f}", "figure", clause, figure.unit))
            index = figure.end
            continue
        clause += word in _CLAUSE_MARKS or word in vocabulary.CONJUNCTIONS
        if word.isalpha():
            kind = _kind(text, word, opens=not terms or words[index - 1] == ":")
            key = vocabulary.CALENDAR[word] if kind == "date" else stem(word)
            terms.append(Term(text, word, key, kind, clause))
        index += 1
    return Passage(tuple(terms))


def _respell(sentence: str) -> str:
    """One spelling for what has several: U.S., 21st, 2024-03-05, isn't, full-width digits."""
    text = unicodedata.normalize("NFKC", _SPACED_THOUSANDS.sub("", sentence).replace("，", "、"))
    text = _DOTTED.sub(lambda match: match[0].replace(".", ""), text)
    text = _ISO_DATE.sub(lambda match: f"{match[3]} {_MONTHS[int(match[2]) - 1].title()} {match[1]}", text)
    text = vocabulary.FALSE_NEGATIONS.sub(" ", _CONTRACTION.sub(" not", text))
    return _ORDINAL.sub("", text)


def _kind(text: str, word: str, *, opens: bool) -> Kind:
    capital = text[0].isupper()
    # "may", "march" and "mar" are months only with a capital; Spanish writes its months without one.
    if word in vocabulary.CALENDAR and (
        (capital and not (opens and word == "may")) or (len(word) > 3 and word != "march")
    ):
        return "date"
    if word in vocabulary.NEGATIONS:
        return "negation"
    # "US", "WHO" and the "States" of "United States" are names, though "us", "who" and "states" are not.
    named = (text.isupper() and len(text) > 1 and word != "am") or (capital and not opens and word not in STOP_WORDS)
    if word in vocabulary.FUNCTION_WORDS and (not named or word in vocabulary.TITLES):
        return "function"
    return "name" if not text.islower() and text.lower() != text else "word"
