"""Runs a small model on texts."""

import errno
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from itertools import accumulate
from pathlib import Path
from threading import Lock
from typing import TypeVar

import numpy as np

from tools.model.errors import ModelError
from tools.model.small.network import Network, Tokens
from tools.model.vectors import Vectors

MOST_TOKENS = 384
EMBEDDED_TOKENS = 256  # The embedder was trained on no more.
BATCH_TOKENS = 256  # A larger batch is no faster.
LEAST_BATCH_TOKENS = 64  # In a smaller one, widening the weights costs more than using them.
WORKERS = min(os.cpu_count() or 1, 4)  # A thread a batch is faster than all threads on one.
LONGEST_SPAN = 30
REMEMBERED = 1024
NO_MEMORY = "There is too little memory for the small models. Free some, raise `ulimit -v`, or use --no-model."
_LOADING = Lock()

T = TypeVar("T")
Pair = tuple[str, str]
Readout = Callable[[Vectors, list[int]], T]
"""Makes a text's result from its states and its token ids."""


class Damaged(ModelError):
    """A model's files are not whole."""


class Encoder:
    def __init__(self, folder: Path) -> None:
        from threadpoolctl import threadpool_limits
        from tokenizers import Tokenizer

        threadpool_limits(1, "blas")  # Its own threads would compete with ours.
        self._network = Network(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._head = dict(np.load(folder / "head.npz"))
        self._logits: dict[Pair, Vectors] = {}
        self._spans: dict[Pair, tuple[str, float]] = {}

    def logits(self, pairs: Sequence[Pair]) -> Vectors:
        """A classifier's outputs, a row a pair."""
        return np.array(self._remembered(self._logits, self._classify, pairs))

    def spans(self, pairs: Sequence[Pair]) -> list[tuple[str, float]]:
        """For each question and text, the words that answer best, and their log odds against there being no answer."""
        return self._remembered(self._spans, self._extract, pairs)

    def features(self, texts: Sequence[str]) -> Vectors:
        """What it makes of each text as a whole, and of its first word."""
        return np.array(self._read(lambda states, _: np.concatenate([states.mean(axis=0), states[1] / 2]), texts))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of unit length a text."""
        rows = np.array(self._read(lambda states, _: states.mean(axis=0), texts, EMBEDDED_TOKENS))
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))

    def _classify(self, states: Vectors, ids: list[int]) -> Vectors:
        return self._linear("output", np.tanh(self._linear("pooler", states[0])))

    def _extract(self, states: Vectors, ids: list[int]) -> tuple[str, float]:
        starts, ends = self._linear("output", states).T
        first = ids.index(ids[-1]) + 2  # The question ends with two separators, and the text with one.
        scores = starts[first:-1, None] + ends[None, first:-1]
        scores[~np.triu(np.tril(np.ones(scores.shape, bool), LONGEST_SPAN))] = -np.inf
        if not scores.size:
            return "", -np.inf
        start, end = np.unravel_index(scores.argmax(), scores.shape)
        words = self._tokenizer.decode(ids[first + start : first + end + 1]).strip()
        return words, float(scores.max() - starts[0] - ends[0])

    def _linear(self, name: str, values: Vectors) -> Vectors:
        return np.asarray(values @ self._head[f"{name}.weight"].T + self._head[f"{name}.bias"])

    def _remembered(self, known: dict[Pair, T], readout: Readout[T], pairs: Sequence[Pair]) -> list[T]:
        """Each pair's result, computed once. Ranking, reading and checking one question meet the same pairs again."""
        results = known.copy()  # Another thread may empty it.
        new = [pair for pair in dict.fromkeys(pairs) if pair not in results]
        results.update(zip(new, self._read(readout, new), strict=True))
        if len(known) > REMEMBERED:
            known.clear()
        known.update((pair, results[pair]) for pair in pairs)
        return [results[pair] for pair in pairs]

    def _read(self, readout: Readout[T], texts: Sequence[str | Pair], most: int = MOST_TOKENS) -> list[T]:
        def read_batch(batch: list[Tokens]) -> list[T]:
            return [readout(states, ids) for states, (ids, _) in zip(self._network.states(batch), batch, strict=True)]

        batches = _batches([self._tokens(text, most) for text in texts])
        try:
            return [result for results in _each(read_batch, batches) for result in results]
        except MemoryError:
            raise ModelError(NO_MEMORY) from None

    def _tokens(self, text: str | Pair, most: int) -> Tokens:
        from tokenizers import Truncation

        # A page's own "[SEP]" is text.
        tokens = self._tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=Truncation(most))
        return tokens.ids, tokens.type_ids


def _batches(texts: list[Tokens]) -> list[list[Tokens]]:
    """The texts in their order, in batches of about one size, and enough of those for all workers."""
    *starts, total = accumulate((len(ids) for ids, _ in texts), initial=0)
    size = min(max(total // WORKERS + 1, LEAST_BATCH_TOKENS), BATCH_TOKENS)
    batches: dict[int, list[Tokens]] = {}
    for start, text in zip(starts, texts, strict=True):
        batches.setdefault(start // size, []).append(text)
    return list(batches.values())


def _each(job: Callable[[list[Tokens]], T], batches: list[list[Tokens]]) -> list[T]:
    if len(batches) > 1:
        # Under a limit on memory or processes, no thread may start.
        with suppress(RuntimeError), ThreadPoolExecutor(WORKERS) as pool:
            return list(pool.map(job, batches))
    return list(map(job, batches))


def load(folder: Path) -> Encoder:
    with _LOADING:  # Or each thread would load it for itself.
        return _loaded(folder)


@cache
def _loaded(folder: Path) -> Encoder:
    try:
        return Encoder(folder)
    except ImportError as error:
        windows = ", and run `winget install Microsoft.VCRedist.2015+.x64`" if os.name == "nt" else ""
        raise ModelError(
            f"A library of the small models can't be loaded ({error}). Install Daybreak again{windows}."
        ) from error
    except Exception as error:  # The libraries raise anything from ValueError to a bare Exception.
        if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
            raise ModelError(NO_MEMORY) from error
        raise Damaged(f"The model in {folder} is damaged. Run `daybreak start` to fetch it again.") from error
