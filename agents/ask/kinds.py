"""What the example requests teach: which tool a request is likely to need, and which words any such request has."""

import json
from collections import Counter
from functools import cache
from pathlib import Path

from agents.ask.session import ToolCall
from tools.evidence.classifier import classify, groups_in
from tools.evidence.terms import terms
from tools.model.client import Model

EXAMPLES = Path(__file__).with_name("request_kinds.txt")
UNSURE = 0.12


def kinds_of(request: str, model: Model) -> list[tuple[float, ToolCall]]:
    """A call for each tool that has examples, best first, with the arguments that its likeliest kind settles."""
    by_tool: dict[str, list[tuple[float, str]]] = {}
    scores, (order, _, pasted) = classify(request, EXAMPLES, model), request.partition(": ")
    if pasted:  # In "proofread this: call Jo on Friday", what follows the colon looks like a request of its own.
        scores = {kind: (score + scores[kind]) / 2 for kind, score in classify(order, EXAMPLES, model).items()}
    for kind, score in sorted(scores.items(), key=lambda item: -item[1]):
        name, _, arguments = kind.partition(" ")
        by_tool.setdefault(name, []).append((score, arguments))
    calls = []
    for name, ((best, arguments), *others) in by_tool.items():
        if name == "get_agenda" and best - others[0][0] < UNSURE:
            arguments = '{"show": "both"}'
        score = best + sum(max(score, 0) for score, _ in others) / 2  # Its kinds share what speaks for the tool.
        calls.append((score, ToolCall(name, json.loads(arguments or "{}"))))
    return sorted(calls, key=lambda entry: -entry[0])


@cache
def usual_terms(tool: str) -> set[str]:
    """Such as "meeting" and "next". They don't say which entry is meant."""
    examples = [text for kind, texts in groups_in(EXAMPLES).items() if kind.startswith(tool) for text in texts]
    return {term for term, count in Counter(term for text in examples for term in terms(text)).items() if count > 1}
