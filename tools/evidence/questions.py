"""What kind of reply a question wants, by a linear classifier on the reader's view of it."""

import zlib
from contextlib import suppress
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tools.model.client import Model
from tools.model.small.catalog import READER

if TYPE_CHECKING:
    from tools.model.small.encoder import Encoder
    from tools.model.vectors import Vectors

EXAMPLES = Path(__file__).with_name("question_kinds.txt")
RIDGE = 100.0


class Wanted(StrEnum):
    FACT = "fact"
    VERDICT = "yes or no"
    COMPARISON = "comparison"
    LATEST = "latest"
    STEPS = "how-to"
    OVERVIEW = "overview"


def wanted_by(question: str, model: Model) -> Wanted:
    if not (reader := model.small(READER)):
        return Wanted.FACT
    weights = _weights(reader)
    return list(Wanted)[int((reader.features([_as_typed(question)])[0] @ weights[:-1] + weights[-1]).argmax())]


def _as_typed(question: str) -> str:
    """Capitals and a question mark tell how much of a hurry someone was in, and nothing else."""
    return question.lower().strip("¿?？. ")


@cache
def _weights(reader: "Encoder") -> "Vectors":
    """Ridge regression, with the bias in the last row. It takes seconds, so the result is kept beside the model."""
    import numpy as np

    text = EXAMPLES.read_text("utf-8")
    kept = READER.folder / f"question-kinds-{zlib.crc32(f'{RIDGE}{text}'.encode())}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(kept))
    groups = [group.replace("]", "", 1).strip().splitlines() for group in text.split("\n[")[1:]]
    rows = reader.features([_as_typed(example) for _, *examples in groups for example in examples])
    labels = np.array([[kind == one for one in Wanted] for kind, *examples in groups for _ in examples], float)
    centred = rows - rows.mean(axis=0)
    slopes = centred.T @ np.linalg.solve(centred @ centred.T + RIDGE * np.eye(len(rows)), labels - labels.mean(axis=0))
    weights = np.vstack([slopes, labels.mean(axis=0) - rows.mean(axis=0) @ slopes]).astype(np.float32)
    with suppress(OSError):
        np.save(kept, weights)
    return weights
