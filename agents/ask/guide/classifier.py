"""Shortlists the tools for a request, by a linear classifier on its words and on a small model's reading of it.

The weights ship with the code. `python -m benchmarks.assistant_shortlist fit` fits them to the example requests.
"""

import json
import zlib
from collections.abc import Collection
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from agents.ask.registry import TABLE
from agents.ask.session import ToolCall
from tools.model.client import Model
from tools.model.small.catalog import READER
from tools.text import words

if TYPE_CHECKING:
    from tools.model.small.encoder import Encoder
    from tools.model.vectors import Vectors

EXAMPLES = Path(__file__).with_name("request_kinds.txt")
WEIGHTS = EXAMPLES.with_suffix(".npz")
WORD_SLOTS = 4096
MOST_OFFERED_TOOLS = 3
OFFERED_SCORE_GAP = 0.2  # in the classifier's score, from about 0 to 1


def likely_calls(request: str, usable_tools: Collection[str], model: Model) -> list[ToolCall]:
    """The few usable tools that score best for an English request, and then any that the classifier does not know."""
    every_call = _scored_calls(request, model)
    scored = [(score, call) for score, call in every_call if call.name in (*usable_tools, TABLE)]
    likely = [call for score, call in scored if score > scored[0][0] - OFFERED_SCORE_GAP][:MOST_OFFERED_TOOLS]
    known_tools = {call.name for _, call in every_call}
    return likely + [ToolCall(name, {}) for name in usable_tools if name not in known_tools]


@cache
def examples_by_kind() -> dict[str, list[str]]:
    """The example requests under each `[kind]`, which is a tool's name and any arguments that it settles."""
    groups = [group.strip().splitlines() for group in EXAMPLES.read_text("utf-8").split("\n[")[1:]]
    return {kind.removesuffix("]"): requests for kind, *requests in groups}


def features(requests: list[str], encoder: "Encoder") -> "Vectors":
    """A row for each request: the encoder's reading of it, and its hashed words and word pairs."""
    import numpy as np

    # Capitals and a question mark tell how much of a hurry someone was in, and nothing else.
    plain = [request.lower().strip("¿?？. ") for request in requests]
    present = np.zeros((len(plain), WORD_SLOTS), np.float32)
    for row, text in zip(present, plain, strict=True):
        padded = ["^", *words(text), "$"]
        row[[zlib.crc32(gram.encode()) % WORD_SLOTS for gram in [*padded, *map(" ".join, pairwise(padded))]]] = 2
    return np.hstack([encoder.features(plain), present])


def kind_scores(request: str, model: Model) -> dict[str, float]:
    """The request's score for each kind, from about 0 to 1. Empty without the small models."""
    if not (encoder := model.small(READER)):
        return {}
    import numpy as np

    with np.load(WEIGHTS) as fitted:
        (scores,) = features([request], encoder) @ fitted["slopes"] + fitted["biases"]
        return dict(zip(fitted["kinds"].tolist(), scores.tolist(), strict=True))


def _scored_calls(request: str, model: Model) -> list[tuple[float, ToolCall]]:
    """A score and a call for each tool that has examples, best first, with the arguments of its likeliest kind."""
    by_tool: dict[str, list[tuple[float, str]]] = {}
    scores, (order, _, pasted) = kind_scores(request, model), request.partition(": ")
    if pasted:  # In "proofread this: call Jo on Friday", what follows the colon looks like a request of its own.
        scores = {kind: (score + scores[kind]) / 2 for kind, score in kind_scores(order, model).items()}
    for kind, score in sorted(scores.items(), key=lambda item: -item[1]):
        name, _, arguments = kind.partition(" ")
        by_tool.setdefault(name, []).append((score, arguments))
    calls = []
    for name, ((best, arguments), *others) in by_tool.items():
        score = best + sum(max(score, 0) for score, _ in others) / 2  # A tool with several kinds has its score split.
        calls.append((score, ToolCall(name, json.loads(arguments or "{}"))))
    return sorted(calls, key=lambda entry: -entry[0])
