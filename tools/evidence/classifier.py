"""A linear classifier on a short text's words and a small model's view of it, fitted here from a file of examples."""

import inspect
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from memory.errors import DaybreakError
from memory.home import home
from tools.files import write_atomic
from tools.model.client import Model
from tools.model.small.catalog import READER
from tools.text import words

if TYPE_CHECKING:
    from tools.model.small.encoder import Encoder
    from tools.model.vectors import Vectors

RIDGE = 30.0
WORD_SLOTS = 4096


def classify(text: str, examples: Path, model: Model) -> dict[str, float]:
    """Each `[kind]` of the file with a score from about 0 to 1, best first. Empty without the small models."""
    if not (encoder := model.small(READER)):
        return {}
    weights = _weights(examples, encoder)
    (scores,) = (_features([text], encoder) @ weights[:-1] + weights[-1]).tolist()
    return dict(sorted(zip(groups_in(examples), scores, strict=True), key=lambda item: -item[1]))


@cache
def groups_in(examples: Path) -> dict[str, list[str]]:
    groups = [group.strip().splitlines() for group in examples.read_text("utf-8").split("\n[")[1:]]
    return {kind.removesuffix("]"): texts for kind, *texts in groups}


def _features(texts: list[str], encoder: "Encoder") -> "Vectors":
    import numpy as np

    # Capitals and a question mark tell how much of a hurry someone was in, and nothing else.
    plain = [text.lower().strip("¿?？. ") for text in texts]
    present = np.zeros((len(plain), WORD_SLOTS), np.float32)
    for row, text in zip(present, plain, strict=True):
        run = ["^", *words(text), "$"]
        row[[zlib.crc32(gram.encode()) % WORD_SLOTS for gram in [*run, *map(" ".join, pairwise(run))]]] = 2
    return np.hstack([encoder.features(plain), present])


@cache
def _weights(examples: Path, encoder: "Encoder") -> "Vectors":
    def labelled() -> tuple["Vectors", list[list[bool]]]:
        rows = _features([text for texts in groups.values() for text in texts], encoder)
        return rows, [[kind == one for one in groups] for kind, texts in groups.items() for _ in texts]

    groups = groups_in(examples)
    split = [words(text) for texts in groups.values() for text in texts]
    return fitted(READER.folder / f"{examples.stem}-{zlib.crc32(f'{groups}{split}'.encode())}", labelled)


def fitted(kept: Path, labelled: Callable[[], tuple["Vectors", list[list[bool]]]]) -> "Vectors":
    """A ridge regression's weights, with the bias in the last row.

    Fitting takes seconds, so they are kept at that path, or in the home where it is read-only. The name gains a
    checksum of the code that makes the features.
    """
    import numpy as np

    from tools.model.small import encoder, network

    sources = [__file__, inspect.getfile(labelled), inspect.getfile(encoder), inspect.getfile(network)]
    name = f"{kept.stem}-{zlib.crc32(b''.join(Path(source).read_bytes() for source in sources))}.npz"
    places = [kept.with_name(name), home() / "classifiers" / kept.parent.name / name]
    for place in places:
        # The archive has a checksum, and a damaged one raises errors of many kinds.
        with suppress(Exception), place.open("rb") as file:
            if (stored := np.load(file)["weights"]).any():
                return np.asarray(stored)
    rows, marks = labelled()
    centred, labels = rows - rows.mean(axis=0), np.array(marks, float)
    slopes = centred.T @ np.linalg.solve(centred @ centred.T + RIDGE * np.eye(len(rows)), labels - labels.mean(axis=0))
    weights = np.vstack([slopes, labels.mean(axis=0) - rows.mean(axis=0) @ slopes]).astype(np.float32)
    np.savez(archive := BytesIO(), weights=weights)
    for place in places:
        with suppress(DaybreakError):
            write_atomic(place, archive.getvalue())
            break
    return weights
