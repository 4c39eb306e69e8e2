"""Runs a BERT or RoBERTa on texts, with weights that are stored in 8 bits and computed with in float32.

Engines that compute in 8 bits also round each layer's input, and their scores then depend on the processor.
Those that compute in float32 hold all weights so, in four times the memory. This widens one block at a time.
"""

import errno
import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache, partial
from itertools import accumulate, pairwise
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from tools.model.errors import ModelError
from tools.model.small.tensors import read_tensors
from tools.model.vectors import Vectors, unit_rows
from tools.text import printable

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

MOST_TOKENS = 384
EMBEDDED_TOKENS = 256  # The embedder was trained on no more.
MOST_BATCH_TOKENS = 512  # A larger batch is no faster.
LEAST_BATCH_TOKENS = 64  # In a smaller one, widening the weights costs more than using them.
WORKERS = min(os.cpu_count() or 1, 4)  # A thread a batch is faster than all threads on one.
LONGEST_SPAN_TOKENS = 30
REMEMBERED_PAIRS = 1024
NO_MEMORY = "There is too little memory for the small models. Free some, raise `ulimit -v`, or use --no-model."
_LOADING = Lock()
# By a hash of their JSON. Compiling one is most of a model's loading, and two models have the same.
_TOKENIZERS: dict[int, "CompiledTokenizer"] = {}

T = TypeVar("T")
Pair = tuple[str, str]
Readout = Callable[[Vectors, list[int]], T]  # makes a text's result from its states and its token ids
BLOCK_ROWS = 256  # Of a weight matrix: few enough to stay in the processor's cache.
COLUMNS_PER_STEP = 8  # BLAS takes longer for 63 columns than for 64.

Tokens = tuple[list[int], list[int]]  # a text's token ids, and for each the part of a pair that it is in


class Damaged(ModelError):
    """A model's files are not whole."""


class Encoder:
    """One small model with its tokenizer. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        _keep_blas_to_one_thread()
        self._network = Network(folder)
        description = (folder / "tokenizer.json").read_text("utf-8")
        if (key := hash(description)) not in _TOKENIZERS:
            _TOKENIZERS[key] = Tokenizer.from_str(description).compile()
        self._tokenizer = _TOKENIZERS[key]
        self._head = dict(np.load(folder / "head.npz"))
        self._logits: dict[Pair, Vectors] = {}
        self._spans: dict[Pair, tuple[str, float]] = {}

    def logits(self, pairs: Sequence[Pair]) -> Vectors:
        """A classifier's outputs, a row a pair."""
        classify = partial(self._read, self._class_logits, first_token_only=True)
        return np.array(_remembered(self._logits, classify, pairs))

    def spans(self, pairs: Sequence[Pair]) -> list[tuple[str, float]]:
        """For each question and text, the words that answer best, and their log odds against there being no answer."""
        return _remembered(self._spans, partial(self._read, self._best_span), pairs)

    def features(self, texts: Sequence[str]) -> Vectors:
        """A row a text to fit a classifier on: the mean of its tokens' states, then its first word's state."""
        return np.array(self._read(lambda states, _: np.concatenate([states.mean(axis=0), states[1] / 2]), texts))

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Each text's embedding, as a row of unit length."""
        return unit_rows(np.array(self._read(lambda states, _: states.mean(axis=0), texts, EMBEDDED_TOKENS)))

    def embed_roughly(self, texts: Sequence[str]) -> Vectors:
        """A unit row a text, without the layers and their cost: its tokens' vectors, the rarer counting for more."""
        tokens = [sorted(set(self._tokenizer.encode(printable(text), padding=None).ids[1:-1])) for text in texts]
        rarity = np.log(len(texts) / (np.bincount([token for ids in tokens for token in ids]) + 1), dtype=np.float32)
        return unit_rows(np.array([rarity[ids] @ self._network.look_up(ids) for ids in tokens]))

    def _class_logits(self, states: Vectors, ids: list[int]) -> Vectors:
        return self._head_layer("output", np.tanh(self._head_layer("pooler", states[0])))

    def _best_span(self, states: Vectors, ids: list[int]) -> tuple[str, float]:
        starts, ends = self._head_layer("output", states).T
        first = ids.index(ids[-1]) + 2  # The question ends with two separators, and the text with one.
        scores = starts[first:-1, None] + ends[None, first:-1]
        scores[~np.triu(np.tril(np.ones(scores.shape, bool), LONGEST_SPAN_TOKENS))] = -np.inf
        if not scores.size:
            return "", -np.inf
        start, end = np.unravel_index(scores.argmax(), scores.shape)
        words = self._tokenizer.decode(ids[first + start : first + end + 1]).strip()
        return words, float(scores.max() - starts[0] - ends[0])

    def _head_layer(self, name: str, values: Vectors) -> Vectors:
        return np.asarray(values @ self._head[f"{name}.weight"].T + self._head[f"{name}.bias"])

    def _read(
        self,
        readout: Readout[T],
        texts: Sequence[str | Pair],
        most_tokens: int = MOST_TOKENS,
        first_token_only: bool = False,
    ) -> list[T]:
        """Runs the network on the texts, in batches on several threads, and returns each one's `readout`."""
        from tokenizers import Truncation

        def read_batch(batch: list[Tokens]) -> list[T]:
            outputs = self._network.states(batch, first_token_only)
            return [readout(states, ids) for states, (ids, _) in zip(outputs, batch, strict=True)]

        # A page's own "[SEP]" is text.
        encode = partial(self._tokenizer.encode, encode_special_tokens=True, padding=None)
        encoded = (encode(text, truncation=Truncation(most_tokens)) for text in texts)
        batches = _batches([(tokens.ids, tokens.type_ids) for tokens in encoded])
        try:
            return [result for results in _map_on_threads(read_batch, batches) for result in results]
        except MemoryError:
            raise ModelError(NO_MEMORY) from None


@cache
def _keep_blas_to_one_thread() -> None:
    """Turns off the threads of numpy's matrix library, which would compete with ours."""
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, "blas")


def _remembered(known: dict[Pair, T], compute: Callable[[list[Pair]], list[T]], pairs: Sequence[Pair]) -> list[T]:
    """Each pair's result, computed only if it is not `known`. The steps of one answer meet the same pairs again."""
    results = known.copy()  # Another thread may empty it.
    new = [pair for pair in dict.fromkeys(pairs) if pair not in results]
    results.update(zip(new, compute(new), strict=True))
    if len(known) > REMEMBERED_PAIRS:
        known.clear()
    known.update((pair, results[pair]) for pair in pairs)
    return [results[pair] for pair in pairs]


def _batches(texts: list[Tokens]) -> list[list[Tokens]]:
    """The texts in their order, in batches of about one size, and enough of those for all workers."""
    *starts, total = accumulate((len(ids) for ids, _ in texts), initial=0)
    rounds = total // (WORKERS * MOST_BATCH_TOKENS) + 1
    size = max(total // (WORKERS * rounds) + 1, LEAST_BATCH_TOKENS)
    batches: dict[int, list[Tokens]] = {}
    for start, text in zip(starts, texts, strict=True):
        batches.setdefault((start + len(text[0]) // 2) // size, []).append(text)
    return list(batches.values())


def _map_on_threads(job: Callable[[list[Tokens]], T], batches: list[list[Tokens]]) -> list[T]:
    if len(batches) > 1:
        # Under a limit on memory or processes, no thread may start.
        with suppress(RuntimeError), ThreadPoolExecutor(WORKERS) as pool:
            return list(pool.map(job, batches))
    return list(map(job, batches))


def load(folder: Path) -> Encoder:
    """The model in that folder, loaded once a process. Raises ModelError."""
    with _LOADING:  # Or each thread would load it for itself.
        return _loaded(folder)


@cache
def _loaded(folder: Path) -> Encoder:
    try:
        return Encoder(folder)
    except ImportError as error:
        windows = ", and run `winget install Microsoft.VCRedist.2015+.x64`" if os.name == "nt" else ""
        fault = f"A library of the small models can't be loaded ({error}). Install Daybreak again{windows}."
        raise ModelError(fault) from error
    except Exception as error:  # The libraries raise anything from ValueError to a bare Exception.
        if isinstance(error, MemoryError) or getattr(error, "errno", None) == errno.ENOMEM:
            raise ModelError(NO_MEMORY) from error
        raise Damaged(f"The model in {folder} is damaged. Run `daybreak start` to fetch it again.") from error


class Network:
    """One model's encoder layers. Its arrays have a column a token, with a batch's texts side by side."""

    def __init__(self, folder: Path) -> None:
        self._epsilon = float(json.loads((folder / "config.json").read_bytes())["layer_norm_epsilon"])
        self._tensors = {name.removeprefix("encoder/"): got for name, got in read_tensors(folder / "model.bin").items()}
        self._heads = int(self._tensors["num_heads"])
        self._layers = sum(name.endswith("ffn/linear_0/weight") for name in self._tensors)
        if not all((scale > 0).all() for name, scale in self._tensors.items() if name.endswith("_scale")):
            raise ValueError("a part of the file is zeroed")

    def states(self, batch: Sequence[Tokens], first_token_only: bool = False) -> list[Vectors]:
        """For each text, the last layer's output, a row a token.

        A classifier reads only the first token's row, and `first_token_only` spares it most of the last layer.
        """
        texts = [slice(*ends) for ends in pairwise(accumulate((len(ids) for ids, _ in batch), initial=0))]
        embedded = np.vstack([self._input_vectors(*text) for text in batch])
        states = np.zeros((embedded.shape[1], len(embedded) + -len(embedded) % COLUMNS_PER_STEP), np.float32)
        states[:, : len(embedded)] = embedded.T
        self._apply_layer_norm("layernorm_embedding", states)
        for layer in range(self._layers):
            attention, ffn = f"layer_{layer}/self_attention", f"layer_{layer}/ffn"
            attended = self._attend(self._linear(f"{attention}/linear_0", states), texts)
            if first_token_only and layer == self._layers - 1:
                firsts = [text.start for text in texts]
                states, attended = states[:, firsts], attended[:, firsts]
                texts = [slice(place, place + 1) for place in range(len(texts))]
            states += self._linear(f"{attention}/linear_1", attended)
            self._apply_layer_norm(f"{attention}/layer_norm", states)
            states += self._linear(f"{ffn}/linear_1", self._linear(f"{ffn}/linear_0", states, gelu=True))
            self._apply_layer_norm(f"{ffn}/layer_norm", states)
        return [states[:, text].T for text in texts]

    def _input_vectors(self, ids: list[int], parts: list[int]) -> Vectors:
        """A row for each of a text's tokens: the sum of the vectors of its word, its part and its position."""
        positions = self._tensors["position_encodings/encodings"][: len(ids)]
        return np.asarray(self.look_up(ids) + self.look_up(parts, "embeddings_1") + positions)

    def look_up(self, ids: list[int], table: str = "embeddings_0") -> Vectors:
        """The input vectors of those token ids, or those rows of another table."""
        return np.asarray(self._tensors[f"{table}/weight"][ids] / self._tensors[f"{table}/weight_scale"][ids, None])

    def _linear(self, name: str, inputs: Vectors, *, gelu: bool = False) -> Vectors:
        weight, scale, bias = (self._tensors[f"{name}/{part}"] for part in ("weight", "weight_scale", "bias"))
        outputs = np.empty((len(weight), inputs.shape[1]), np.float32)
        for start in range(0, len(weight), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            block = np.matmul(weight[rows].astype(np.float32), inputs, out=outputs[rows])
            block *= 1 / scale[rows, None]
            block += bias[rows, None]
            if gelu:
                _apply_gelu(block)
        return outputs

    def _attend(self, projected: Vectors, texts: Sequence[slice]) -> Vectors:
        """Self-attention within each text. `projected` has the queries, keys and values, one below the other."""
        queries, keys, values = projected.reshape(3, self._heads, -1, projected.shape[1])
        queries *= queries.shape[1] ** -0.5
        attended = np.zeros_like(values)
        for text in texts:
            shares = keys[..., text].transpose(0, 2, 1) @ queries[..., text]
            shares -= shares.max(axis=1, keepdims=True)
            np.exp(shares, out=shares)
            np.divide(values[..., text] @ shares, _column_sums(shares), out=attended[..., text])
        return attended.reshape(-1, projected.shape[1])

    def _apply_layer_norm(self, name: str, states: Vectors) -> None:
        states -= _column_sums(states) / len(states)
        states /= np.sqrt(_column_sums(np.square(states)) / len(states) + self._epsilon)
        states *= self._tensors[f"{name}/gamma"][:, None]
        states += self._tensors[f"{name}/beta"][:, None]


def _column_sums(values: Vectors) -> Vectors:
    """A row with the sum of each column. A product with ones is several times as fast as numpy's `sum`."""
    return np.asarray(np.ones((1, values.shape[-2]), np.float32) @ values)


def _apply_gelu(values: Vectors) -> None:
    """Applies GELU in place, in its usual form with tanh, since numpy has no erf."""
    gate = np.square(values)
    gate *= 0.0356774
    gate += 0.7978846
    gate *= values
    np.tanh(gate, out=gate)
    gate += 1
    values *= gate
    values *= 0.5
