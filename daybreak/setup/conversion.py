"""Turns a BERT or RoBERTa model as the hub has it into the files that tools/model/small reads."""

import json
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open

from tools.model.small.tensors import Tensor, write_tensors

# Our name for each part of a layer, and the hub's names for what it joins.
_LINEAR = {
    "self_attention/linear_0": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "self_attention/linear_1": ("attention.output.dense",),
    "ffn/linear_0": ("intermediate.dense",),
    "ffn/linear_1": ("output.dense",),
}
_NORMS = {"self_attention/layer_norm": "attention.output.LayerNorm", "ffn/layer_norm": "output.LayerNorm"}
# What each kind of model calls the layers on top of its encoder.
_HEADS = {"pooler": ("classifier.dense", "pooler.dense"), "output": ("classifier.out_proj", "classifier", "qa_outputs")}

Store = Callable[[Tensor], tuple[Tensor, Tensor]]


def in_8_bits(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Round a matrix to 8 bits. Returns it, and the factor that each row was scaled by. `weight` is overwritten."""
    largest = np.maximum(weight.max(axis=1), -weight.min(axis=1))
    scale = 127 / np.where(largest > 0, largest, np.float32(127))
    weight *= scale[:, None]
    return np.rint(weight, out=weight).astype(np.int8), scale


def convert(source: Path, folder: Path, store: Store = in_8_bits) -> None:
    """Write the model that was downloaded into `source` to `folder` in our format, one tensor at a time."""
    config = json.loads((source / "config.json").read_bytes())
    with safe_open(source / "model.safetensors", "numpy", backend="pread") as file:
        names = {name.removeprefix(f"{config['model_type']}."): name for name in file.keys()}  # noqa: SIM118

        def read(name: str) -> Tensor:
            return np.asarray(file.get_tensor(names[name]))

        tensors = _encoder_tensors(config, read, store)
        write_tensors(folder / "model.bin", ((f"encoder/{name}", tensor) for name, tensor in tensors))
        head: dict[str, Any] = {}
        for ours, theirs in _HEADS.items():
            if found := next((name for name in theirs if f"{name}.weight" in names), None):
                head |= {f"{ours}.{part}": read(f"{found}.{part}") for part in ("weight", "bias")}
    np.savez(folder / "head.npz", **head)
    (folder / "config.json").write_text(json.dumps({"layer_norm_epsilon": config["layer_norm_eps"]}))
    shutil.copy(source / "tokenizer.json", folder)


def _encoder_tensors(
    config: dict[str, Any], read: Callable[[str], Tensor], store: Store
) -> Iterator[tuple[str, Tensor]]:
    """Each tensor of the encoder under our name for it. `read` gets the hub's, and `store` rounds a matrix."""

    def matrix(ours: str, weight: Tensor) -> Iterator[tuple[str, Tensor]]:
        return zip((f"{ours}/weight", f"{ours}/weight_scale"), store(weight), strict=True)

    def norm(ours: str, theirs: str) -> list[tuple[str, Tensor]]:
        return [(f"{ours}/gamma", read(f"{theirs}.weight")), (f"{ours}/beta", read(f"{theirs}.bias"))]

    yield "num_heads", np.array(config["num_attention_heads"], np.int16)
    yield from matrix("embeddings_0", read("embeddings.word_embeddings.weight"))
    yield from matrix("embeddings_1", read("embeddings.token_type_embeddings.weight"))
    first_position = 2 if config["model_type"] == "roberta" else 0
    yield "position_encodings/encodings", read("embeddings.position_embeddings.weight")[first_position:]
    yield from norm("layernorm_embedding", "embeddings.LayerNorm")
    for layer in range(config["num_hidden_layers"]):
        for ours, parts in _LINEAR.items():
            joined = [f"encoder.layer.{layer}.{part}" for part in parts]
            yield from matrix(f"layer_{layer}/{ours}", np.concatenate([read(f"{name}.weight") for name in joined]))
            yield f"layer_{layer}/{ours}/bias", np.concatenate([read(f"{name}.bias") for name in joined])
        for ours, theirs in _NORMS.items():
            yield from norm(f"layer_{layer}/{ours}", f"encoder.layer.{layer}.{theirs}")
