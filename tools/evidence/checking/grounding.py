"""Measures how much of a sentence its source says, and says in one place."""

from itertools import pairwise

from tools.evidence.checking.source import Source
from tools.evidence.checking.terms import Passage


def grounding(sentence: Passage, source: Source) -> float:
    """From 0 to 1. Words strewn over the whole source count for little: an invention is often made of those."""
    if not sentence.keys:
        return 0.0
    unexplained = sentence.keys
    shares = []
    for _ in range(2):  # what one source sentence explains, then what two do
        for closest in source.closest(unexplained, 1):
            unexplained -= closest.keys
        shares.append(1 - len(unexplained) / len(sentence.keys))
    met = [source.has_together(one.key, other.key) for one, other in pairwise(sentence.content)]
    shares.append((sum(met) + 0.5) / (len(met) + 1))
    return sum(shares) / len(shares)
