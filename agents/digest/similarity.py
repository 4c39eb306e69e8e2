"""How alike two short texts are: by their rarer words, names above all, and by embeddings when there are any."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tools.evidence.terms import stem, terms

Matrix = NDArray[np.float32]
Indexes = NDArray[np.intp]
Weights = NDArray[np.float64]

ROWS_AT_ONCE = 100
RIDGE_LIKENESS = 0.4  # keeps an estimate steady where known texts are nearly the same
NAME_WEIGHT_FACTOR = 2.5  # look-alike events share their verbs; who and where tells them apart
LEAST_CAPITALISED_SHARE_OF_A_NAME = 0.8  # of its uses
COMMON_TEXTS = 20  # a word is hardly less telling for being in this many texts: that may be one big story
UNSEEN_TEXTS = 400  # added to the day's, so that a word can be rare on a quiet morning too
# Each pair of values is for a bare headline and for a long text. A text between the two gets a value between.
HEADLINE_TERMS, LONG_TERMS = 8, 25
HEADLINE_BAR_LIKENESS, LONG_BAR_LIKENESS = 0.07, 0.2  # of one story's texts. Long ones share more by chance.
HEADLINE_MARGIN_LIKENESS, LONG_MARGIN_LIKENESS = 0.4, 0.08  # by which two lone texts must clear their bar
_WORD = re.compile(r"[^\W\d_]+")


class TermMatrix:
    """A sparse matrix of weights, with a row a text and a column a term."""

    def __init__(self, count: int, owners: Indexes, terms: Indexes, weights: Weights) -> None:
        """Takes an entry for each term of each of `count` texts: its text, term number and weight, by text."""
        self.lengths = np.bincount(owners, minlength=count)
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._terms, self._weights = terms, weights

    def postings(self, rows: Indexes) -> tuple[Indexes, Indexes, Weights]:
        """The term, position within `rows` and weight of every entry of those texts, sorted by term."""
        places = _ranges(self._starts[rows], self.lengths[rows])
        order = np.argsort(self._terms[places], kind="stable")
        owners = np.repeat(np.arange(len(rows)), self.lengths[rows])
        return self._terms[places][order], owners[order], self._weights[places][order]

    def products(self, rows: Indexes, columns: Indexes) -> Iterator[Matrix]:
        """The dot products of the texts in `rows` with those in `columns`, for ROWS_AT_ONCE rows at a time."""
        column_terms, column_owners, column_weights = self.postings(columns)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            batch = rows[start : start + ROWS_AT_ONCE]
            row_terms, row_owners, row_weights = self.postings(batch)
            # Only the terms that a pair has in common cost any work.
            first = np.searchsorted(column_terms, row_terms)
            counts = np.searchsorted(column_terms, row_terms, side="right") - first
            partners = _ranges(first, counts)
            cells = np.repeat(row_owners * len(columns), counts) + column_owners[partners]
            products = np.repeat(row_weights, counts) * column_weights[partners]
            sums = np.bincount(cells, products, len(batch) * len(columns))
            yield sums.astype(np.float32).reshape(len(batch), len(columns))


def _ranges(starts: Indexes, lengths: Indexes) -> Indexes:
    """The numbers of range(start, start + length) for each start and length, in one array."""
    offsets: Indexes = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return offsets + np.arange(len(offsets))


class Texts:
    """Texts that are compared with each other, addressed by position."""

    def __init__(self, texts: Sequence[str], vectors: Matrix | None = None) -> None:
        self.vectors = vectors
        self._numbers: dict[str, int] = {}
        rows = [[self._numbers.setdefault(t, len(self._numbers)) for t in dict.fromkeys(terms(text))] for text in texts]
        self._owners = owners = np.repeat(np.arange(len(texts)), [len(row) for row in rows])
        self._terms = np.array([number for row in rows for number in row], dtype=np.intp)

        rarity = np.log((len(texts) + UNSEEN_TEXTS) / (np.bincount(self._terms) + COMMON_TEXTS))
        weights = rarity[self._terms] * np.where(self._is_among(_capitalised_stems(texts)), NAME_WEIGHT_FACTOR, 1)
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        self.words = TermMatrix(len(texts), owners, self._terms, weights)

        def by_length(*ends: float) -> Matrix:
            return np.interp(self.words.lengths, (HEADLINE_TERMS, LONG_TERMS), ends).astype(np.float32)

        self._brevity = by_length(1, 0)
        self.bars = by_length(HEADLINE_BAR_LIKENESS, LONG_BAR_LIKENESS)
        self.margins = by_length(HEADLINE_MARGIN_LIKENESS, LONG_MARGIN_LIKENESS)

    def likeness(self, rows: Indexes, columns: Indexes) -> Matrix:
        """How alike each of `rows` is to each of `columns`, from 0 (nothing in common) to 1 (the same)."""
        alike = np.vstack([np.empty((0, len(columns)), np.float32), *self.words.products(rows, columns)])
        return alike if self.vectors is None else (alike + self.vectors[rows] @ self.vectors[columns].T) / 2

    def same_event(self, rows: Indexes, columns: Indexes) -> Matrix:
        """The likeness of each of `rows` to each of `columns`, less their bar: above 0, they tell one event."""
        result = np.empty((len(rows), len(columns)), np.float32)
        for start, alike in zip(range(0, len(rows), ROWS_AT_ONCE), self.words.products(rows, columns), strict=True):
            batch = rows[start : start + ROWS_AT_ONCE]
            if self.vectors is not None:
                # A headline has few words to go by, so meaning stands in for half of them. In a long text it would
                # only blur look-alike events. Squared, a loose likeness counts for little.
                meaning = np.maximum(self.vectors[batch] @ self.vectors[columns].T, 0) ** 2
                alike += (self._brevity[batch, None] + self._brevity[columns]) / 2 * (meaning - alike / 2)
            result[start : start + ROWS_AT_ONCE] = alike - (self.bars[batch, None] + self.bars[columns]) / 2
        return result

    def estimate_vectors(self, known: dict[int, Matrix], rough: Matrix | None) -> Matrix:
        """Every text's embedding, given the `known` ones by position: a blend of those of the texts that are like it.

        This is kernel ridge regression, on the likeness of the texts' words and of their `rough` vectors. An unsure
        estimate is short, and is left so: at unit length it would seem near subjects that its text is not about.
        """
        rows, exact = np.array(list(known)), np.array(list(known.values()))
        alike = self.likeness(np.arange(len(self.bars)), rows)
        if rough is not None:
            alike += rough @ rough[rows].T
        ridge = RIDGE_LIKENESS * np.eye(len(rows), dtype=np.float32)
        vectors: Matrix = alike @ np.linalg.solve(alike[rows] + ridge, exact)
        vectors[rows] = exact
        return vectors

    def shares_of_terms(self, wanted: Sequence[str]) -> Weights:
        """For each text, the share of the wanted terms that it has."""
        counts = np.bincount(self._owners[self._is_among(wanted)], minlength=len(self.bars))
        return counts / np.float64(max(1, len(set(wanted))))

    def _is_among(self, wanted: Iterable[str]) -> NDArray[np.bool_]:
        """For each term of each text, whether it is one of the wanted terms."""
        return np.isin(self._terms, [self._numbers[term] for term in wanted if term in self._numbers])


def _capitalised_stems(texts: Sequence[str]) -> set[str]:
    """The stems that these texts nearly always capitalise. One headline can't tell: it may be in title case."""
    balance = defaultdict[str, float](float)
    for word, count in Counter(chain.from_iterable(map(_WORD.findall, texts))).items():
        balance[stem(word.casefold())] += count * (word[0].isupper() - LEAST_CAPITALISED_SHARE_OF_A_NAME)
    return {name for name, count in balance.items() if count > 0}
