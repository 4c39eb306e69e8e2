"""Embeds in our own process where the Ollama model that is named has the small embedder's weights."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from tools.model.errors import ModelError
from tools.model.ollama import DEFAULT_EMBED_MODEL, Ollama
from tools.model.small.catalog import EMBEDDER

if TYPE_CHECKING:
    from tools.model.small.encoder import Encoder

# Plain words, since Ollama splits some punctuation and accents in a way of its own.
PROBE = "the council voted to repair the old bridge before winter"
SAME_WEIGHTS = 0.98  # Cosine. Rounding to 8 bits costs under 0.01, and another training far more.


def is_built_in(name: str) -> bool:
    """Whether this name needs no model in Ollama."""
    return name.removesuffix(":latest") == DEFAULT_EMBED_MODEL and EMBEDDER.is_fetched


class LocalEmbedder:
    """It keeps Ollama's name for the model, so that vectors stored under that name stay in use."""

    def __init__(self, served: Ollama) -> None:
        self._served, self.name = served, served.name

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return list(self._encoder.embed(texts).tolist()) if self._encoder else self._served.embed(texts)

    @cached_property
    def _encoder(self) -> "Encoder | None":
        from tools.model.small.encoder import load
        from tools.model.vectors import embed_all

        ours = None
        with suppress(ModelError):  # `doctor` names a damaged copy, and Ollama may have a good one.
            ours = load(EMBEDDER.folder) if EMBEDDER.is_fetched else None
        if ours is None or is_built_in(self.name):
            return ours
        [theirs] = embed_all([PROBE], self._served.version, self._served.embed, cache=True)
        [mine] = ours.embed([PROBE])
        return ours if theirs.shape == mine.shape and theirs @ mine > SAME_WEIGHTS else None
