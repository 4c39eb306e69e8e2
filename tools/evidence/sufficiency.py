"""Decides whether the best sentences answer a question at all, or merely share words with it."""

import math

from tools.evidence.relevance import Candidate, Relevance
from tools.evidence.terms import coverage

# Logistic regressions on the benchmark's tuning questions, rounded.
WEIGHTS = {  # sign: (by words alone, with embeddings)
    "gap": (-8.2, -7.7),
    "unknown_name": (-0.6, -0.6),
    "about": (1.6, 1.3),
    "pages": (3.1, 1.9),
    "phrases": (3.4, 2.9),
    "length": (1.9, 1.6),
    "meaning": (0, 4.5),
    "bias": (-2.1, -3.3),
}


def sufficiency(relevance: Relevance, candidates: list[Candidate]) -> float:
    """The log odds that they do."""
    if not candidates:
        return -math.inf
    embedded = "meaning" in candidates[0].features
    return sum(WEIGHTS[name][embedded] * value for name, value in _signs(relevance, candidates).items())


def _signs(relevance: Relevance, candidates: list[Candidate]) -> dict[str, float]:
    question, best = relevance.question, candidates[0]
    pages = {sentence.document for sentence in (best.sentence, best.via) if sentence}
    on_pages = frozenset[str]().union(*(s.titled_terms for s in relevance.sentences if s.document in pages))
    read = frozenset[str]().union(*(sentence.titled_terms for sentence in relevance.sentences))
    return {
        "gap": relevance.gap,
        "unknown_name": any(len(name & read) <= len(name) / 2 for name in question.names.values()),
        "about": any(a.sentence.paragraph.subject_terms in relevance.named_subjects for a in relevance.anchors),
        "pages": coverage(relevance.weights, on_pages),
        "phrases": max(candidate.features["phrases"] for candidate in candidates[:3]),
        # A long question is seldom covered by one sentence, and seldom matched by chance.
        "length": math.log(min(len(question.terms), 32)),
        "meaning": max(candidate.features.get("meaning", 0) for candidate in candidates),
        "bias": 1,
    }
