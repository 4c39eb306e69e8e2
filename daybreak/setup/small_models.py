"""Fetches the small models, and stores them as 8-bit CTranslate2 models. No code from the hub is run."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from memory.errors import DaybreakError
from memory.home import ensure_folder
from tools.env import local_only
from tools.model.errors import ModelError
from tools.model.small.catalog import SMALL_MODELS, SmallModel
from tools.outbound import prepare_connections

# What each kind of model calls the layers on top of its encoder.
_HEAD_NAMES = {
    "pooler": ("classifier.dense", "pooler.dense"),
    "output": ("classifier.out_proj", "classifier", "qa_outputs"),
}


def ensure_small_models() -> None:
    missing = [model for model in SMALL_MODELS if not works(model)]
    if missing and local_only():
        raise DaybreakError(
            "The small models are missing, and LOCAL_ONLY is set. Run `daybreak start` once without it."
        )
    if missing:
        size = sum(model.megabytes for model in missing)
        print(
            f"Fetching the small models: {size:,} MB to download, {size // 4:,} MB kept in {missing[0].folder.parent}"
        )
    for model in missing:
        print(f"  {model.repo}, for {model.job}", flush=True)
        try:
            _fetch(model)
        except Exception as error:  # The hub's client passes on the faults of whichever HTTP library it uses.
            raise DaybreakError(
                f"{model.repo} could not be fetched: {error}. Check the network and the disk, and run "
                "`daybreak start` again. Until then, Daybreak ranks by words and quotes."
            ) from error


def works(model: SmallModel) -> bool:
    from tools.model.small.encoder import load

    with suppress(ModelError):
        return model.is_fetched and bool(load(model.folder))
    return False


def _fetch(model: SmallModel) -> None:
    """The folder appears whole or not at all."""
    from huggingface_hub import hf_hub_download

    prepare_connections()
    with tempfile.TemporaryDirectory(dir=ensure_folder(model.folder.parent)) as scratch:
        made, vocabulary = ensure_folder(Path(scratch, "made")), model.tokenizer_of or model
        config, weights, tokenizer = (
            Path(hf_hub_download(source.repo, name, revision=source.revision, local_dir=scratch))
            for source, name in [(model, "config.json"), (model, "model.safetensors"), (vocabulary, "tokenizer.json")]
        )
        _convert(json.loads(config.read_bytes()), weights, made)
        shutil.copy(tokenizer, made)
        shutil.rmtree(model.folder, ignore_errors=True)
        made.rename(model.folder)


def _convert(config: dict[str, Any], file: Path, folder: Path) -> None:
    """For BERT and RoBERTa. CTranslate2's own converter needs torch."""
    import numpy as np
    from ctranslate2.specs import common_spec, transformer_spec
    from safetensors.numpy import load_file

    weights = {name.removeprefix(f"{config['model_type']}."): array for name, array in load_file(file).items()}

    def joined(*names: str) -> list[Any]:
        return [np.concatenate([weights.pop(f"{name}.{part}") for name in names]) for part in ("weight", "bias")]

    encoder = transformer_spec.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=common_spec.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=common_spec.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    for table, name in zip(encoder.embeddings, ("word", "token_type"), strict=True):
        table.weight = weights[f"embeddings.{name}_embeddings.weight"]
    first_position = 2 if config["model_type"] == "roberta" else 0
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"][first_position:]
    encoder.layernorm_embedding.gamma, encoder.layernorm_embedding.beta = joined("embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at, attention, ffn = f"encoder.layer.{number}", layer.self_attention, layer.ffn
        for linear, names in [
            (attention.linear[0], ["attention.self.query", "attention.self.key", "attention.self.value"]),
            (attention.linear[1], ["attention.output.dense"]),
            (ffn.linear_0, ["intermediate.dense"]),
            (ffn.linear_1, ["output.dense"]),
        ]:
            linear.weight, linear.bias = joined(*(f"{at}.{name}" for name in names))
        attention.layer_norm.gamma, attention.layer_norm.beta = joined(f"{at}.attention.output.LayerNorm")
        ffn.layer_norm.gamma, ffn.layer_norm.beta = joined(f"{at}.output.LayerNorm")

    spec = transformer_spec.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary(list(map(str, range(config["vocab_size"]))))  # It is given ids, never tokens.
    spec.config.unk_token, spec.config.layer_norm_epsilon = "0", config["layer_norm_eps"]
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))

    head = {}
    for ours, theirs in _HEAD_NAMES.items():
        for name in [name for name in theirs if f"{name}.weight" in weights][:1]:
            head[f"{ours}.weight"], head[f"{ours}.bias"] = joined(name)
    np.savez(folder / "head.npz", **head)
