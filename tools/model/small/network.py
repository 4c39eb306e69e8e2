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
COLUMNS_PER_STEP = 8  # BLAS takes longer for 63 columns than for 64.

Tokens = tuple[list[int], list[int]]
"""A text's token ids, and for each the part of a pair that it is in."""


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
        self._normalise("layernorm_embedding", states)
        for layer in range(self._layers):
            attention, ffn = f"layer_{layer}/self_attention", f"layer_{layer}/ffn"
            attended = self._attend(self._linear(f"{attention}/linear_0", states), texts)
            if first_token_only and layer == self._layers - 1:
                firsts = [text.start for text in texts]
                states, attended = states[:, firsts], attended[:, firsts]
                texts = [slice(place, place + 1) for place in range(len(texts))]
            states += self._linear(f"{attention}/linear_1", attended)
            self._normalise(f"{attention}/layer_norm", states)
            states += self._linear(f"{ffn}/linear_1", self._linear(f"{ffn}/linear_0", states, gelu=True))
            self._normalise(f"{ffn}/layer_norm", states)
        return [states[:, text].T for text in texts]

    def _input_vectors(self, ids: list[int], parts: list[int]) -> Vectors:
        """A row for each of a text's tokens: the sum of the vectors of its word, its part and its position."""
        positions = self._tensors["position_encodings/encodings"][: len(ids)]
        return np.asarray(self.look_up(ids) + self.look_up(parts, "embeddings_1") + positions)

    def look_up(self, ids: list[int], table: str = "embeddings_0") -> Vectors:
        """The input vectors of those token ids, or those rows of another table."""
        return np.asarray(self._tensors[f"{table}/weight"][ids] / self._tensors[f"{table}/weight_scale"][ids, None])

    def _linear(self, name: str, inputs: Vectors, *, gelu: bool = False) -> Vectors:
        """The outputs of the linear layer of that name, with the GELU activation if it is asked for."""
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

    def _normalise(self, name: str, states: Vectors) -> None:
        """Applies the layer norm of that name in place."""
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
