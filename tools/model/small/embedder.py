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
LEAST_COSINE_OF_SAME_WEIGHTS = 0.98  # Rounding to 8 bits costs under 0.01, and another training far more.


def is_built_in(name: str) -> bool:
    """Whether the embedding model of that name runs in our own process, and so needs no copy in Ollama."""
    return name.removesuffix(":latest") == DEFAULT_EMBED_MODEL and EMBEDDER.is_fetched


class LocalEmbedder:
    """Embeds with the small embedder if it has the weights of Ollama's model, and else through Ollama.

    It keeps Ollama's name for the model, so that vectors stored under that name stay in use.
    """

    def __init__(self, served: Ollama) -> None:
        self._served, self.name = served, served.name

    def embed(self, texts: Sequence[str]) -> list[list[float]]:
        return list(self._encoder.embed(texts).tolist()) if self._encoder else self._served.embed(texts)

    @cached_property
    def _encoder(self) -> "Encoder | None":
        """The small embedder, or None if it is missing or its vectors differ from those of Ollama's model."""
        from tools.model.small.encoder import load
        from tools.model.vectors import embed_all

        ours = None
        with suppress(ModelError):  # `doctor` names a damaged copy, and Ollama may have a good one.
            ours = load(EMBEDDER.folder) if EMBEDDER.is_fetched else None
        if ours is None or is_built_in(self.name):
            return ours
        [served_vector] = embed_all([PROBE], self._served.version, self._served.embed, cache=True)
        [our_vector] = ours.embed([PROBE])
        is_same = served_vector.shape == our_vector.shape and served_vector @ our_vector > LEAST_COSINE_OF_SAME_WEIGHTS
        return ours if is_same else None
