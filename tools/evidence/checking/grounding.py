"""Measures how much of a sentence its source says, and says in one place."""

from itertools import groupby, pairwise

from tools.evidence.checking.details import has_name
from tools.evidence.checking.reading import Passage, Term
from tools.evidence.checking.source import Source
from tools.evidence.checking.vocabulary import FRAMING_KEYS


def essentials(sentence: Passage, source: Source) -> Passage:
    """Without the words that only look new: framing, and names that the source has in another form."""

    def only_looks_new(term: Term) -> bool:
        return has_name(term, source) if term.kind == "name" else term.kind == "word" and term.key in FRAMING_KEYS

    return Passage(tuple(term for term in sentence.terms if term.key in source.keys or not only_looks_new(term)))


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
    """A few words that the source lacks may be rewording. A clause of them, or a tail on one, is something new."""
    for clause in sentence.clauses:
        runs = [(known, len(list(run))) for known, run in groupby(clause.content, lambda term: term.key in source.keys)]
        for at, (known, length) in enumerate(runs):
            if not known and length >= (2 if len(runs) == 1 else 3 if at == len(runs) - 1 else 4):
                return True
    return False
