"""A sparse matrix of texts by terms, with the one product that the digest needs."""

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float32]
Indexes = NDArray[np.intp]
Weights = NDArray[np.float64]

ROWS_AT_ONCE = 100


class TermMatrix:
    def __init__(self, count: int, owners: Indexes, terms: Indexes, weights: Weights) -> None:
        """One entry for each term of each of `count` texts, in the order of the texts that own them."""
        self.lengths = np.bincount(owners, minlength=count)
        self._starts = np.cumsum(self.lengths) - self.lengths
        self._terms, self._weights = terms, weights

    def postings(self, rows: Indexes) -> tuple[Indexes, Indexes, Weights]:
        """Term, position within `rows` and weight of every entry of those texts, sorted by term."""
        places = _ranges(self._starts[rows], self.lengths[rows])
        order = np.argsort(self._terms[places], kind="stable")
        owners = np.repeat(np.arange(len(rows)), self.lengths[rows])
        return self._terms[places][order], owners[order], self._weights[places][order]

    def products(self, rows: Indexes, columns: Indexes) -> Matrix:
        """Each row's dot product with each column. The work is the number of terms that pairs have in common."""
        column_terms, column_owners, column_weights = self.postings(columns)
        result = np.zeros((len(rows), len(columns)), dtype=np.float32)
        for start in range(0, len(rows), ROWS_AT_ONCE):
            part = result[start : start + ROWS_AT_ONCE]
            row_terms, row_owners, row_weights = self.postings(rows[start : start + ROWS_AT_ONCE])
            first = np.searchsorted(column_terms, row_terms)
            counts = np.searchsorted(column_terms, row_terms, side="right") - first
            partners = _ranges(first, counts)
            cells = np.repeat(row_owners * len(columns), counts) + column_owners[partners]
            products = np.repeat(row_weights, counts) * column_weights[partners]
            part[:] = np.bincount(cells, products, part.size).reshape(part.shape)
        return result


def _ranges(starts: Indexes, lengths: Indexes) -> Indexes:
    """range(start, start + length) for each pair, joined."""
    offsets: Indexes = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
    return offsets + np.arange(len(offsets))
