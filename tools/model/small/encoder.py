"""Runs a small model with CTranslate2."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock
from typing import TypeVar

import ctranslate2
import numpy as np
from tokenizers import Tokenizer, Truncation

from tools.model.errors import ModelError
from tools.model.vectors import Vectors

MOST_TOKENS = 384
EMBEDDED_TOKENS = 256  # The embedder was trained on no more.
WORKERS = min(os.cpu_count() or 1, 4)  # For short texts, a thread each is faster than sharing one text.
LONGEST_SPAN = 30
REMEMBERED = 1024
_LOADING = Lock()

# CTranslate2 uses AVX-512 only when told to. It is about a fifth faster.
if {"X86_V4", "AVX512_SKX"} & set(np.show_config(mode="dicts")["SIMD Extensions"].get("found", ())):
    os.environ.setdefault("CT2_FORCE_CPU_ISA", "AVX512")

T = TypeVar("T")
Given = TypeVar("Given")
Pair = tuple[str, str]


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", inter_threads=WORKERS, intra_threads=1)
        self._head = dict(np.load(folder / "head.npz"))
        # Ranking, reading and checking one question meet the same pairs again.
        self._logits, self._span = lru_cache(REMEMBERED)(self._classify), lru_cache(REMEMBERED)(self._extract)

    def logits(self, pairs: Sequence[Pair]) -> Vectors:
        """A classifier's outputs, a row a pair."""
        return np.array(_each(self._logits, pairs))

    def spans(self, pairs: Sequence[Pair]) -> list[tuple[str, float]]:
        """For each question and text, the words that answer best, and their log odds against there being no answer."""
        return _each(self._span, pairs)

    def features(self, texts: Sequence[str]) -> Vectors:
        """What it makes of each text as a whole, and of its first word."""
        return np.array([np.concatenate([one.mean(axis=0), one[1] / 2]) for one, _ in _each(self._states, texts)])

    def at_words(self, text: str, ends: Sequence[int]) -> Vectors:
        """What it makes of each word in its sentence. The words are given by where they end."""
        states, _ = self._states(text)
        lengths = (
            len(self._tokenizer.encode(text[:end], encode_special_tokens=True, padding=None).ids) for end in ends
        )
        return states[[min(length, len(states)) - 2 for length in lengths]]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of unit length a text."""
        rows = np.array(_each(lambda text: self._states(text, EMBEDDED_TOKENS)[0].mean(axis=0), texts))
        return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))

    def _classify(self, pair: Pair) -> Vectors:
        return self._linear("output", np.tanh(self._linear("pooler", self._states(pair)[0][0])))

    def _extract(self, pair: Pair) -> tuple[str, float]:
        states, ids = self._states(pair)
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

    def _states(self, text: str | Pair, most: int = MOST_TOKENS) -> tuple[Vectors, list[int]]:
        # A page's own "[SEP]" is text.
        tokens = self._tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=Truncation(most))
        output = self._model.forward_batch([tokens.ids], token_type_ids=[tokens.type_ids])
        return np.array(output.last_hidden_state)[0], tokens.ids


def _each(job: Callable[[Given], T], inputs: Sequence[Given]) -> list[T]:
    with ThreadPoolExecutor(WORKERS) as pool:
        return list(pool.map(job, inputs))


def load(folder: Path) -> Encoder:
    with _LOADING:  # Or each thread would load it for itself.
        return _loaded(folder)


@cache
def _loaded(folder: Path) -> Encoder:
    try:
        return Encoder(folder)
    except Exception as error:  # The three libraries raise anything from RuntimeError to a bare Exception.
        raise ModelError(f"The model in {folder} is damaged. Run `daybreak start` to fetch it again.") from error
