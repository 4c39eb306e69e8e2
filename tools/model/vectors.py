"""Embeddings in batches, each text once, remembered between runs."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from memory import embeddings
from tools.model.errors import ModelError
from tools.text import printable

Vectors = NDArray[np.float32]

TEXTS_PER_BATCH = 128
LONGEST_TEXT_CHARS = 4000


def unit_rows(rows: Vectors) -> Vectors:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12))


def embed_all(
    texts: Sequence[str], model: str, embed: Callable[[list[str]], list[list[float]]], *, cache: bool
) -> Vectors:
    """A row of unit length a text, from `embed`. With `cache`, rows are kept in the database under `model`."""
    # Servers refuse an empty text.
    texts = [printable(text[:LONGEST_TEXT_CHARS]).strip() or "." for text in texts]
    keys = {text: hashlib.blake2b(f"{model}\0{text}".encode(), digest_size=16).digest() for text in texts}
    known = embeddings.load(keys.values()) if cache else {}
    missing = [text for text, key in keys.items() if key not in known]
    for start in range(0, len(missing), TEXTS_PER_BATCH):
        batch = missing[start : start + TEXTS_PER_BATCH]
        rows = np.asarray(embed(batch), dtype=np.float32)
        if rows.ndim != 2 or len(rows) != len(batch):
            raise ModelError(f"{model} did not return one vector a text. Is it an embedding model?")
        new = {keys[text]: row.tobytes() for text, row in zip(batch, unit_rows(rows), strict=True)}
        known |= new
        if cache:
            embeddings.save(new)
    if len(set(map(len, known.values()))) > 1:  # The name now stands for another model than the cached one.
        embeddings.clear()
        return embed_all(texts, model, embed, cache=False)
    joined = bytearray().join(known[keys[text]] for text in texts)
    return np.frombuffer(joined, dtype=np.float32).reshape(len(texts), -1 if texts else 0)
