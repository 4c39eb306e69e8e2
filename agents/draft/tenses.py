"""Whether a sentence has a verb in the present or future tense. It shows in single words, not in the whole."""

import re
import zlib
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from agents.draft.dating import QUOTED
from tools.evidence.classifier import fitted
from tools.evidence.language import is_english
from tools.model.client import Model
from tools.model.small.catalog import EMBEDDER, READER
from tools.model.vectors import Vectors

if TYPE_CHECKING:
    from tools.model.small.encoder import Encoder

EXAMPLES = Path(__file__).with_name("tenses.txt")
NOT_PAST = 0.36
_WORD = re.compile(r"\*?[\w'’]+")


def is_all_past(sentence: str, model: Model) -> bool:
    """Quotations aside. True where the small models can't tell."""
    reader, embedder, own = model.small(READER), model.small(EMBEDDER), QUOTED.sub("it", sentence)
    if not (reader and embedder and is_english(sentence) and _WORD.search(own)):
        return True
    weights = _weights(reader, embedder)
    return bool((_features([own], reader, embedder) @ weights[:-1] + weights[-1]).max() < NOT_PAST)


def _features(texts: list[str], *encoders: "Encoder") -> Vectors:
    return np.hstack([encoder.at_words(texts, _WORD) for encoder in encoders])


@cache
def _weights(*encoders: "Encoder") -> Vectors:
    def labelled() -> tuple[Vectors, list[list[bool]]]:
        rows = _features(text.replace("*", "").splitlines(), *encoders)
        return rows, [[word.startswith("*")] for word in _WORD.findall(text)]

    text = EXAMPLES.read_text("utf-8").partition("\n\n")[2]
    return fitted(READER.folder / f"tenses-{zlib.crc32(f'{EMBEDDER.folder.name}{text}'.encode())}", labelled)
