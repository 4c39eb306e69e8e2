"""Runs a small model with CTranslate2."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TypeVar

import ctranslate2
import numpy as np
from tokenizers import Tokenizer, Truncation

from tools.model.errors import ModelError
from tools.model.vectors import Vectors

MOST_TOKENS = 384
WORKERS = min(os.cpu_count() or 1, 4)  # For short texts, a thread each is faster than sharing one text.
LONGEST_SPAN = 30

T = TypeVar("T")
Pair = tuple[str, str]


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=WORKERS, intra_threads=1)
        self._head = dict(np.load(folder / "head.npz"))

    def logits(self, pairs: Sequence[Pair]) -> Vectors:
        """A classifier's outputs, a row a pair."""

        def classify(states: Vectors, _: list[int]) -> Vectors:
            return self._linear("output", np.tanh(self._linear("pooler", states[0])))

        return np.array(self._each(pairs, classify))

    def spans(self, pairs: Sequence[Pair]) -> list[tuple[str, float]]:
        """For each question and text, the words that answer best, and their log odds against there being no answer."""

        def extract(states: Vectors, ids: list[int]) -> tuple[str, float]:
            starts, ends = self._linear("output", states).T
            first = ids.index(ids[-1]) + 2  # The question ends with two separators, and the text with one.
            scores = starts[first:-1, None] + ends[None, first:-1]
            scores[~np.triu(np.tril(np.ones(scores.shape, bool), LONGEST_SPAN))] = -np.inf
            if not scores.size:
                return "", -np.inf
            start, end = np.unravel_index(scores.argmax(), scores.shape)
            words = self._tokenizer.decode(ids[first + start : first + end + 1]).strip()
            return words, float(scores.max() - starts[0] - ends[0])

        return self._each(pairs, extract)

    def features(self, texts: Sequence[str]) -> Vectors:
        """What it makes of each text as a whole, and of its first word."""
        return np.array(self._each(texts, lambda states, _: np.concatenate([states.mean(axis=0), states[1] / 2])))

    def _linear(self, name: str, values: Vectors) -> Vectors:
        return np.asarray(values @ self._head[f"{name}.weight"].T + self._head[f"{name}.bias"])

    def _each(self, inputs: Sequence[str | Pair], finish: Callable[[Vectors, list[int]], T]) -> list[T]:
        def run(text: str | Pair) -> T:
            # A page's own "[SEP]" is text.
            tokens = self._tokenizer.encode(
                text, encode_special_tokens=True, padding=None, truncation=Truncation(MOST_TOKENS)
            )
            output = self._model.forward_batch([tokens.ids], token_type_ids=[tokens.type_ids])
            return finish(np.array(output.last_hidden_state)[0], tokens.ids)

        with ThreadPoolExecutor(WORKERS) as pool:
            return list(pool.map(run, inputs))


@cache
def load(folder: Path) -> Encoder:
    try:
        return Encoder(folder)
    except Exception as error:  # The three libraries raise anything from RuntimeError to a bare Exception.
        raise ModelError(f"The model in {folder} is damaged. Run `daybreak start` to fetch it again.") from error
