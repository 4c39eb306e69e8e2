"""Measures how much of a sentence its source says, and says in one place."""

from itertools import groupby, pairwise

from tools.evidence.checking.source import Source
from tools.evidence.checking.reading import Passage


def grounding(sentence: Passage, source: Source) -> float:
    """From 0 to 1. Words strewn over the whole source count for little: an invention is often made of those."""
    if not sentence.keys or _adds_a_statement(sentence, source):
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


def _adds_a_statement(sentence: Passage, source: Source) -> bool:
    """A word or two that the source lacks may be rewording. A whole clause, or three in a row, is something new."""
    if any(len(clause.keys) > 1 and not clause.keys & source.keys for clause in sentence.clauses):
        return True
    runs = groupby(sentence.content, lambda term: term.key in source.keys)
    return any(not known and len(list(run)) >= 3 for known, run in runs)
