"""A source text, read once and indexed, so that many claims can be held against it."""

from collections import Counter
from functools import cached_property, lru_cache
from heapq import nsmallest

from tools.evidence.checking.reading import Passage, Term, read_sentence
from tools.evidence.checking.vocabulary import LOOSE_NUMBERS
from tools.text import sentences


class Source:
    def __init__(self, text: str) -> None:
        self.sentences = [read_sentence(sentence) for sentence in sentences(text)]
        self.terms = [term for sentence in self.sentences for term in sentence.terms]
        self.words = {term.word for term in self.terms}
        self.keys = {term.key for term in self.terms}
        self.ordinary_keys = {term.key for term in self.terms if term.kind == "word"}
        self._holding: dict[str, set[int]] = {}
        for index, sentence in enumerate(self.sentences):
            for key in sentence.keys:
                self._holding.setdefault(key, set()).add(index)

    @cached_property
    def wording(self) -> str:
        return wording(self.terms)

    @cached_property
    def sentence_wordings(self) -> set[str]:
        return {wording(sentence.terms) for sentence in self.sentences}

    @cached_property
    def units(self) -> dict[str, set[str]]:
        """Each figure's value, to the units that it comes with ("" for none)."""
        units: dict[str, set[str]] = {}
        for term in self.terms:
            if term.kind == "figure":
                units.setdefault(term.key, set()).add(term.unit)
            elif term.word in LOOSE_NUMBERS:
                units.setdefault(str(LOOSE_NUMBERS[term.word]), set()).add("")
        return units

    @cached_property
    def initials(self) -> str:
        """The first letters of each run of names, so that "United States" vouches for "US"."""
        return "".join(term.word[0] if term.kind == "name" else " " for term in self.terms if term.kind != "function")

    def has_together(self, one: str, other: str) -> bool:
        """Whether some sentence holds both keys."""
        return not self._holding.get(one, set()).isdisjoint(self._holding.get(other, ()))

    def closest(self, keys: frozenset[str], count: int, holding: frozenset[str] = frozenset()) -> list[Passage]:
        """The sentences that share most of `keys`, best first; with `holding`, only those that have one of these."""
        shared = Counter(index for key in keys for index in self._holding.get(key, ()))
        among = {index for key in holding for index in self._holding.get(key, ())} if holding else shared
        best = nsmallest(count, among, key=lambda index: (-shared[index], len(self.sentences[index].keys), index))
        return [self.sentences[index] for index in best]


def wording(terms: list[Term] | tuple[Term, ...]) -> str:
    """The words in order, whatever the case, punctuation and spelling of figures."""
    return f" {' '.join(term.key + term.unit if term.kind == 'figure' else term.word for term in terms)} "


@lru_cache(maxsize=32)
def read_source(text: str) -> Source:
    return Source(text)
