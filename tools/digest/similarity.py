"""How alike two short texts are: by their rarer words, names above all, and by embeddings when there are any."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tools.evidence.terms import stem, terms

Matrix = NDArray[np.float32]
Indexes = NDArray[np.intp]

NAME_WEIGHT = 2.5  # look-alike events share their verbs; who and where tells them apart
COMMON_TEXTS = 20  # a word is hardly less telling for being in this many texts: that may be one big story
EMBEDDING_SHARE = 0.4
# The likeness that makes two headlines one story, and what is added for long texts, which share more by chance.
BARS_WITH_EMBEDDINGS = (0.135, 0.21)
BARS_BY_WORDS = (0.09, 0.12)
HEADLINE_TERMS, LONG_TERMS = 8, 25
ROWS_AT_ONCE = 100
_WORD = re.compile(r"[^\W\d_]+")


class Texts:
    """Texts that are compared with each other, addressed by position."""

    def __init__(self, texts: Sequence[str], vectors: Matrix | None = None) -> None:
        self.vectors = vectors
        numbers: dict[str, int] = {}
        rows = [[numbers.setdefault(term, len(numbers)) for term in dict.fromkeys(terms(text))] for text in texts]
        self._lengths = np.array([len(row) for row in rows], dtype=np.intp)
        self._starts = np.cumsum(self._lengths) - self._lengths
        self._terms = np.array([number for row in rows for number in row], dtype=np.intp)
        self._owners = np.repeat(np.arange(len(texts)), self._lengths)
        self._numbers = numbers

        uses = np.bincount(self._terms, minlength=len(numbers))
        weights = np.log((len(texts) + 20 * COMMON_TEXTS) / (uses + COMMON_TEXTS))
        weights[[numbers[name] for name in _names(texts) if name in numbers]] *= NAME_WEIGHT
        norms = np.sqrt(np.bincount(self._owners, weights[self._terms] ** 2, len(texts)))
        self._weights = weights[self._terms] / norms[self._owners]

        low, rise = BARS_BY_WORDS if vectors is None else BARS_WITH_EMBEDDINGS
        length = np.clip((self._lengths - HEADLINE_TERMS) / (LONG_TERMS - HEADLINE_TERMS), 0, 1)
        self._bars = (low + rise * length).astype(np.float32)

    def likeness(self, rows: Indexes, columns: Indexes) -> Matrix:
        """From 0 (nothing in common) to 1 (the same), for each of `rows` against each of `columns`."""
        alike = self._shared_words(rows, columns)
        if self.vectors is not None:
            alike *= 1 - EMBEDDING_SHARE
            alike += EMBEDDING_SHARE * self.vectors[rows] @ self.vectors[columns].T
        return alike

    def kinship(self, rows: Indexes, columns: Indexes) -> Matrix:
        """Above zero where two texts are more likely than not about the same event."""
        alike = self.likeness(rows, columns)
        alike -= self._bars[rows, None] / 2
        alike -= self._bars[columns] / 2
        return alike

    def covering(self, wanted: Sequence[str]) -> NDArray[np.float64]:
        """For each text, the share of the wanted terms that it has."""
        found = np.isin(self._terms, [self._numbers[term] for term in wanted if term in self._numbers])
        counts = np.bincount(self._owners[found], minlength=len(self._lengths))
        return counts / np.float64(max(1, len(set(wanted))))

    def postings(self, rows: Indexes) -> tuple[Indexes, Indexes, NDArray[np.float64]]:
        """Term, position within `rows` and weight of every word in those texts, sorted by term."""
        places = _ranges(self._starts[rows], self._lengths[rows])
        order = np.argsort(self._terms[places], kind="stable")
        owners = np.repeat(np.arange(len(rows)), self._lengths[rows])
        return self._terms[places][order], owners[order], self._weights[places][order]

    def _shared_words(self, rows: Indexes, columns: Indexes) -> Matrix:
        """A sparse matrix product, whose work is the number of words that pairs have in common."""
        column_terms, column_owners, column_weights = self.postings(columns)
        shared = np.zeros((len(rows), len(columns)), dtype=np.float32)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            part = shared[start : start + ROWS_AT_ONCE]
            row_terms, row_owners, row_weights = self.postings(rows[start : start + ROWS_AT_ONCE])
            first = np.searchsorted(column_terms, row_terms)
            counts = np.searchsorted(column_terms, row_terms, side="right") - first
            partners = _ranges(first, counts)
            cells = np.repeat(row_owners * len(columns), counts) + column_owners[partners]
            products = np.repeat(row_weights, counts) * column_weights[partners]
            part[:] = np.bincount(cells, products, part.size).reshape(part.shape)
        return shared


def _names(texts: Sequence[str]) -> set[str]:
    """Stems that are nearly always capitalised. One headline can't tell: it may be in title case."""
    balance: Counter[str] = Counter()
    for word, count in Counter(word for text in texts for word in _WORD.findall(text)).items():
        balance[stem(word.casefold())] += count if word[0].isupper() else -4 * count
    return {name for name, count in balance.items() if count > 0}


def _ranges(starts: Indexes, lengths: Indexes) -> Indexes:
    """range(start, start + length) for each pair, joined."""
    offsets: Indexes = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return offsets + np.arange(len(offsets))
