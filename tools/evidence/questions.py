"""What kind of reply a question wants, by a linear classifier on its words and the reader's view of it."""

import zlib
from contextlib import suppress
from enum import StrEnum
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from tools.model.client import Model
from tools.model.small.catalog import READER
from tools.text import words

if TYPE_CHECKING:
    from tools.model.small.encoder import Encoder
    from tools.model.vectors import Vectors

EXAMPLES = Path(__file__).with_name("question_kinds.txt")
RIDGE = 30.0
CLEARLY = 0.5
WORD_SLOTS = 4096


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
    scores = _features([question], reader)[0] @ weights[:-1] + weights[-1]
    wanted = list(Wanted)[int(scores.argmax())]
    # A yes to "what did he say" is nonsense, while a doubtful case read as a fact still gets one from the chat model.
    return Wanted.FACT if wanted is Wanted.VERDICT and scores.max() < CLEARLY else wanted


def _features(questions: list[str], reader: "Encoder") -> "Vectors":
    import numpy as np

    # Capitals and a question mark tell how much of a hurry someone was in, and nothing else.
    plain = [question.lower().strip("¿?？. ") for question in questions]
    present = np.zeros((len(plain), WORD_SLOTS), np.float32)
    for row, text in zip(present, plain, strict=True):
        run = ["^", *words(text), "$"]
        row[[zlib.crc32(gram.encode()) % WORD_SLOTS for gram in [*run, *map(" ".join, pairwise(run))]]] = 2
    return np.hstack([reader.features(plain), present])


@cache
def _weights(reader: "Encoder") -> "Vectors":
    """Ridge regression, with the bias in the last row. It takes seconds, so the result is kept beside the model."""
    import numpy as np

    text = EXAMPLES.read_text("utf-8")
    kept = READER.folder / f"question-kinds-{zlib.crc32(f'{RIDGE}{text}'.encode())}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(kept))
    groups = [group.replace("]", "", 1).strip().splitlines() for group in text.split("\n[")[1:]]
    rows = _features([example for _, *examples in groups for example in examples], reader)
    labels = np.array([[kind == one for one in Wanted] for kind, *examples in groups for _ in examples], float)
    centred = rows - rows.mean(axis=0)
    slopes = centred.T @ np.linalg.solve(centred @ centred.T + RIDGE * np.eye(len(rows)), labels - labels.mean(axis=0))
    weights = np.vstack([slopes, labels.mean(axis=0) - rows.mean(axis=0) @ slopes]).astype(np.float32)
    with suppress(OSError):
        np.save(kept, weights)
    return weights
