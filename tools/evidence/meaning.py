"""Likeness in meaning, by embeddings."""

from collections.abc import Sequence

from tools.model.client import Model
from tools.model.errors import ModelError


def closeness(query: str, texts: Sequence[str], model: Model) -> list[float] | None:
    """How near each text is to the query in meaning, from 0 to 1. None when there is no embedding model."""
    if not texts:
        return []
    try:
        vectors = model.embed([query, *texts], cache=False)
    except ModelError:
        return None
    return [max(0.0, float(cosine)) for cosine in vectors[1:] @ vectors[0]]
