"""Decides whether the best sentences answer a question at all, or merely share words with it."""

import math

from tools.evidence.passages import Sentence
from tools.evidence.relevance import Candidate, Relevance
from tools.evidence.terms import coverage

# Logistic regressions on the benchmark's tuning questions, rounded.
BY_WORDS = {"gap": -6.7, "names": 0.9, "about": 0.6, "pages": 1.9, "length": 1.7, "bias": -1.8}
WITH_MEANING = BY_WORDS


def is_enough(relevance: Relevance, candidates: list[Candidate]) -> bool:
    if not candidates:
        return False
    found = signs(relevance, candidates)
    weights = WITH_MEANING if "meaning" in candidates[0].features else BY_WORDS
    return sum(weight * found[name] for name, weight in weights.items()) > 0


def signs(relevance: Relevance, candidates: list[Candidate]) -> dict[str, float]:
    question, best = relevance.question, candidates[0]
    pages = {sentence.document for sentence in _chain(best)}
    on_pages = frozenset[str]().union(*(s.titled_terms for s in relevance.sentences if s.document in pages))
    chains = [frozenset[str]().union(*(s.paragraph.terms for s in _chain(c))) for c in candidates[:3]]
    named = question.name_terms
    return {
        "gap": relevance.gap,
        "names": max(len(named & chain) / len(named) for chain in chains) if named else 0.7,
        "about": any(question.is_about(anchor.sentence.paragraph.subject_terms) for anchor in relevance.anchors),
        "pages": coverage(relevance.weights, on_pages),
        "phrases": max(candidate.features["phrases"] for candidate in candidates[:3]),
        # A long question is seldom covered by one sentence, and seldom matched by chance.
        "length": math.log(min(len(question.terms), 16)),
        "meaning": max(candidate.features.get("meaning", 0) for candidate in candidates),
        "bias": 1,
    }


def _chain(candidate: Candidate) -> list[Sentence]:
    return [candidate.sentence, *([candidate.via] if candidate.via else [])]
