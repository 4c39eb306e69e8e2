"""The one ranker: words gather the candidates, and a cross-encoder orders them."""

import math
from collections import Counter
from collections.abc import Sequence

from tools.evidence.passages import Passage
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.small.catalog import RANKER

CANDIDATES = 60
BM25_K1, BM25_B = 1.2, 0.75

Scores = dict[Passage, float]


def rank(query: str, passages: Sequence[Passage], model: Model, candidates: int | None = None) -> Scores:
    """The likeliest passages, best first, with the log odds that each bears on the query.

    Without the small models, those that share a word with it, with their BM25 scores.
    """
    scores = by_words(query, passages)
    if not (ranker := model.small(RANKER)):
        return {passage: score for passage, score in scores.items() if score}
    gathered = list(scores)[: CANDIDATES if candidates is None else candidates]
    logits = ranker.logits([(query, passage.titled) for passage in gathered])
    return best_first({passage: float(logit[0]) for passage, logit in zip(gathered, logits, strict=True)})


def closest_sentences(claim: str, passages: Sequence[Passage], most: int = 3, fewest_new: int = 1) -> list[Passage]:
    """The few sentences that between them have most of the claim's words, the fullest first.

    Each after the first must add `fewest_new` of them.
    """
    left = set(terms(claim))
    every = [sentence for passage in passages for sentence in passage.sentences()]
    shared = {sentence: left.intersection(terms(sentence.text)) for sentence in every}
    chosen: list[Passage] = []
    while shared and len(chosen) < most:
        best = max(shared, key=lambda sentence: len(shared[sentence] & left))
        if len(shared[best] & left) < (fewest_new if chosen else 1):
            break
        chosen.append(best)
        left -= shared.pop(best)
    return chosen


def by_words(query: str, passages: Sequence[Passage]) -> Scores:
    """Each passage with its BM25 score for the query, best first."""
    wanted = set(terms(query))
    counts = {passage: Counter(term for term in passage.terms if term in wanted) for passage in passages}
    holders = Counter(term for count in counts.values() for term in count)
    usual_length = sum(len(passage.terms) for passage in counts) / max(len(counts), 1) or 1

    def score(passage: Passage) -> float:
        damping = BM25_K1 * (1 - BM25_B + BM25_B * len(passage.terms) / usual_length)
        return sum(
            math.log((2 * len(counts) + 2) / (2 * holders[term] + 1)) * (BM25_K1 + 1) * count / (count + damping)
            for term, count in counts[passage].items()
        )

    return best_first({passage: score(passage) for passage in counts})


def best_first(scores: Scores) -> Scores:
    return dict(sorted(scores.items(), key=lambda item: -item[1]))
