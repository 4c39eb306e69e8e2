"""Orders texts by how well they match a query: by words, then by meaning among the best."""

from collections.abc import Sequence

from tools.evidence.terms import coverage, rarities, terms
from tools.model.client import Model
from tools.model.errors import ModelError

SHORTLIST = 16  # embedding is the slow part


def rank(query: str, texts: Sequence[str], model: Model) -> list[tuple[int, float]]:
    """(index, score from 0 to 1) for every text, best first. Without an embedding model, words alone decide."""
    bags = [frozenset(terms(text)) for text in texts]
    weights = rarities(terms(query), bags)
    by_words = sorted(((index, coverage(weights, bag)) for index, bag in enumerate(bags)), key=lambda row: -row[1])
    best, rest = by_words[:SHORTLIST], by_words[SHORTLIST:]
    meanings = closeness(query, [texts[index] for index, _ in best], model)
    if meanings is None:
        return by_words
    blended = [(index, (score + meaning) / 2) for (index, score), meaning in zip(best, meanings, strict=True)]
    return sorted(blended, key=lambda row: -row[1]) + [(index, score / 2) for index, score in rest]


def closeness(query: str, texts: Sequence[str], model: Model) -> list[float] | None:
    """How near each text is to the query in meaning, from 0 to 1. None when there is no embedding model."""
    if not texts:
        return []
    try:
        vectors = model.embed([query, *texts], cache=False)
    except ModelError:
        return None
    return [max(0.0, float(cosine)) for cosine in vectors[1:] @ vectors[0]]
