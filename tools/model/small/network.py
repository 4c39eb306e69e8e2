"""The layers of BERT and RoBERTa, on weights that are stored in 8 bits and computed with in float32.

Engines that compute in 8 bits also round each layer's input, and their scores then depend on the processor.
Those that compute in float32 hold all weights so, in four times the memory. This widens one block at a time.
"""

import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np

from tools.model.small.tensors import read_tensors
from tools.model.vectors import Vectors

BLOCK_ROWS = 256  # Of a weight matrix: few enough to stay in the processor's cache.

Tokens = tuple[list[int], list[int]]
"""A text's token ids, and for each the part of a pair that it is in."""


class Network:
    """Arrays here have a column a token, with a batch's texts side by side and no padding."""

    def __init__(self, folder: Path) -> None:
        self._epsilon = float(json.loads((folder / "config.json").read_bytes())["layer_norm_epsilon"])
        self._tensors = {name.removeprefix("encoder/"): got for name, got in read_tensors(folder / "model.bin").items()}
        self._heads = int(self._tensors["num_heads"])
        self._layers = sum(name.endswith("ffn/linear_0/weight") for name in self._tensors)
        if not all((scale > 0).all() for name, scale in self._tensors.items() if name.endswith("_scale")):
            raise ValueError("a part of the file is zeroed")

    def states(self, batch: Sequence[Tokens]) -> list[Vectors]:
        """For each text, the last layer's output, a row a token."""
        texts = [slice(*ends) for ends in pairwise(accumulate((len(ids) for ids, _ in batch), initial=0))]
        states = self._norm("layernorm_embedding", np.vstack([self._embedded(*text) for text in batch]).T.copy())
        for layer in range(self._layers):
            attention, ffn = f"layer_{layer}/self_attention", f"layer_{layer}/ffn"
            attended = self._attend(self._linear(f"{attention}/linear_0", states), texts)
            states += self._linear(f"{attention}/linear_1", attended)
            states = self._norm(f"{attention}/layer_norm", states)
            states += self._linear(f"{ffn}/linear_1", self._linear(f"{ffn}/linear_0", states, gelu=True))
            states = self._norm(f"{ffn}/layer_norm", states)
        return [states[:, text].T for text in texts]

    def _embedded(self, ids: list[int], parts: list[int]) -> Vectors:
        word, part = (
            self._tensors[f"{table}/weight"][rows] / self._tensors[f"{table}/weight_scale"][rows, None]
            for table, rows in [("embeddings_0", ids), ("embeddings_1", parts)]
        )
        return np.asarray(word + part + self._tensors["position_encodings/encodings"][: len(ids)])

    def _linear(self, name: str, inputs: Vectors, *, gelu: bool = False) -> Vectors:
        weight, scale, bias = (self._tensors[f"{name}/{part}"] for part in ("weight", "weight_scale", "bias"))
        outputs = np.empty((len(weight), inputs.shape[1]), np.float32)
        for start in range(0, len(weight), BLOCK_ROWS):
            rows = slice(start, start + BLOCK_ROWS)
            block = np.matmul(weight[rows].astype(np.float32), inputs, out=outputs[rows])
            block *= 1 / scale[rows, None]
            block += bias[rows, None]
            if gelu:  # Its usual form with tanh, since numpy has no erf.
                block *= 0.5 + 0.5 * np.tanh(block * (0.7978846 + 0.0356774 * block * block))
        return outputs

    def _attend(self, projected: Vectors, texts: Sequence[slice]) -> Vectors:
        queries, keys, values = projected.reshape(3, self._heads, -1, projected.shape[1])
        queries *= queries.shape[1] ** -0.5
        attended = np.empty_like(values)
        for text in texts:
            shares = keys[..., text].transpose(0, 2, 1) @ queries[..., text]
            shares -= shares.max(axis=1, keepdims=True)
            np.exp(shares, out=shares)
            attended[..., text] = values[..., text] @ shares / shares.sum(axis=1, keepdims=True)
        return attended.reshape(-1, projected.shape[1])

    def _norm(self, name: str, states: Vectors) -> Vectors:
        states -= states.mean(axis=0)
        states /= np.sqrt(np.square(states).mean(axis=0) + self._epsilon)
        states *= self._tensors[f"{name}/gamma"][:, None]
        states += self._tensors[f"{name}/beta"][:, None]
        return states
