"""How alike two short texts are: by their rarer words, names above all, and by embeddings when there are any."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tools.evidence.terms import stem, terms
from tools.model.vectors import unit_rows

Matrix = NDArray[np.float32]
Indexes = NDArray[np.intp]
Weights = NDArray[np.float64]

ROWS_AT_ONCE = 100
RIDGE = 0.4  # keeps an estimate steady where known texts are nearly the same
# A likeness runs from 0 to 1. These values were chosen on the grouping of benchmarks/digest_quality.py.
NAME_WEIGHT_FACTOR = 2.5  # look-alike events share their verbs; who and where tells them apart
SHARE_LEFT_WITHOUT_A_SHARED_NAME = 0.5  # of the likeness of two texts that both have names
COMMON_TEXTS = 20  # a word is hardly less telling for being in this many texts: that may be one big story
EMBEDDING_SHARE = 0.33
# A bare headline has few words to go by, so meaning counts for more. Squared, a loose likeness counts for little.
HEADLINE_WORDS_WEIGHT, HEADLINE_EMBEDDING_WEIGHT = 0.5, 0.8
# The likeness that makes two headlines one story, and what is added for long texts, which share more by chance.
LIKENESS_BARS_WITH_EMBEDDINGS = (0.07, 0.25)
LIKENESS_BARS_BY_WORDS = (0.08, 0.13)
# Two lone texts must clear their bar by this much: one shared word can lift two headlines over it.
HEADLINE_LIKENESS_MARGIN, LONG_LIKENESS_MARGIN = 0.2, 0.06
HEADLINE_TERMS, LONG_TERMS = 8, 25
_WORD = re.compile(r"[^\W\d_]+")
_AFTER_SMALL_WORD = re.compile(r"\b[a-z]+,? (?=([A-Z][^\W\d_]+)(?:,? ([A-Z][^\W\d_]+))?)")
_LONG_SMALL_WORD = re.compile(r" [a-z]{5}")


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
        self.vectors, self.is_estimated = vectors, np.zeros(len(texts), bool)
        self._numbers: dict[str, int] = {}
        rows = [[self._numbers.setdefault(t, len(self._numbers)) for t in dict.fromkeys(terms(text))] for text in texts]
        self._owners = owners = np.repeat(np.arange(len(texts)), [len(row) for row in rows])
        self._terms = np.array([number for row in rows for number in row], dtype=np.intp)

        capitalised = _capitalised_stems(texts)
        rarity = np.log((len(texts) + 20 * COMMON_TEXTS) / (np.bincount(self._terms) + COMMON_TEXTS))
        weights = rarity[self._terms] * np.where(self._is_among(capitalised), NAME_WEIGHT_FACTOR, 1)
        weights /= np.sqrt(np.bincount(owners, weights**2))[owners]
        self.words = TermMatrix(len(texts), owners, self._terms, weights)
        is_name = self._is_among(capitalised & _stems_capitalised_mid_sentence(texts))
        self._names = TermMatrix(len(texts), owners[is_name], self._terms[is_name], weights[is_name])

        length = (self.words.lengths - HEADLINE_TERMS) / (LONG_TERMS - HEADLINE_TERMS)
        self._length = np.clip(length, 0, 1).astype(np.float32)
        self.margins = HEADLINE_LIKENESS_MARGIN + (LONG_LIKENESS_MARGIN - HEADLINE_LIKENESS_MARGIN) * self._length

    @property
    def bars(self) -> Matrix:
        """For each text, the likeness that another needs to be about the same event."""
        return _bar(LIKENESS_BARS_BY_WORDS if self.vectors is None else LIKENESS_BARS_WITH_EMBEDDINGS, self._length)

    def likeness(self, rows: Indexes, columns: Indexes, embedding_share: float = EMBEDDING_SHARE) -> Matrix:
        """How alike each of `rows` is to each of `columns`, from 0 (nothing in common) to 1 (the same)."""
        alike = np.vstack([np.empty((0, len(columns)), np.float32), *self.words.products(rows, columns)])
        if self.vectors is not None:
            alike *= 1 - embedding_share
            alike += embedding_share * self.vectors[rows] @ self.vectors[columns].T
        return alike

    def same_event(self, rows: Indexes, columns: Indexes) -> Matrix:
        """The likeness of each of `rows` to each of `columns`, less their bar: above 0, they tell one event."""
        result, has_names = np.empty((len(rows), len(columns)), np.float32), self._names.lengths > 0
        across = None if self.vectors is None else self.vectors[columns].T
        products = zip(self.words.products(rows, columns), self._names.products(rows, columns), strict=True)
        for start, (alike, shared_names) in zip(range(0, len(rows), ROWS_AT_ONCE), products, strict=True):
            batch = rows[start : start + ROWS_AT_ONCE]
            lack_a_shared_name = (shared_names == 0) & has_names[batch, None] & has_names[columns]
            share = np.where(lack_a_shared_name, np.float32(SHARE_LEFT_WITHOUT_A_SHARED_NAME), 1)
            length = (self._length[batch, None] + self._length[columns]) / 2
            scores = share * alike - _bar(LIKENESS_BARS_BY_WORDS, length)
            if self.vectors is not None and across is not None:
                cosines = self.vectors[batch] @ across
                as_headlines = HEADLINE_WORDS_WEIGHT * alike + HEADLINE_EMBEDDING_WEIGHT * np.maximum(cosines, 0) ** 2
                as_long_texts = (1 - EMBEDDING_SHARE) * alike + EMBEDDING_SHARE * cosines
                alike = (1 - length) * as_headlines + length * as_long_texts
                # An estimated vector helps with headlines, but longer texts are better grouped by their words alone.
                by_words = (self.is_estimated[batch, None] | self.is_estimated[columns]) & (length > 0.5)
                scores = np.where(by_words, scores, share * alike - _bar(LIKENESS_BARS_WITH_EMBEDDINGS, length))
            result[start : start + ROWS_AT_ONCE] = scores
        return result

    def estimate_vectors(self, known: dict[int, Matrix], rough: Matrix | None) -> Matrix:
        """Every text's embedding, given the `known` ones by position: a blend of those of the texts that are like it.

        This is kernel ridge regression, on the likeness of the texts' words and of their `rough` vectors.
        """
        rows, exact = np.array(list(known)), np.array(list(known.values()))
        alike = self.likeness(np.arange(len(self.bars)), rows)
        if rough is not None:
            alike += rough @ rough[rows].T
        vectors = unit_rows(alike @ np.linalg.solve(alike[rows] + RIDGE * np.eye(len(rows), dtype=np.float32), exact))
        vectors[rows] = exact
        self.is_estimated = ~np.isin(np.arange(len(vectors)), rows)
        return vectors

    def shares_of_terms(self, wanted: Sequence[str]) -> Weights:
        """For each text, the share of the wanted terms that it has."""
        counts = np.bincount(self._owners[self._is_among(wanted)], minlength=len(self.bars))
        return counts / np.float64(max(1, len(set(wanted))))

    def _is_among(self, wanted: Iterable[str]) -> NDArray[np.bool_]:
        """For each term of each text, whether it is one of the wanted terms."""
        return np.isin(self._terms, [self._numbers[term] for term in wanted if term in self._numbers])


def _bar(low_and_rise: tuple[float, float], length: Matrix) -> Matrix:
    return low_and_rise[0] + low_and_rise[1] * length


def _capitalised_stems(texts: Sequence[str]) -> set[str]:
    """The stems that these texts nearly always capitalise. One headline can't tell: it may be in title case."""
    balance: Counter[str] = Counter()
    for word, count in Counter(chain.from_iterable(map(_WORD.findall, texts))).items():
        balance[stem(word.casefold())] += count if word[0].isupper() else -4 * count
    return {name for name, count in balance.items() if count > 0}


def _stems_capitalised_mid_sentence(texts: Sequence[str]) -> set[str]:
    parts = (part for text in texts for part in text.split(". ") if _LONG_SMALL_WORD.search(part))
    names = {word for part in parts for name in _AFTER_SMALL_WORD.findall(part) for word in name}
    return {stem(word.casefold()) for word in names}
