"""How well each item fits each of the user's topics."""

import re

import numpy as np

from tools.digest.field import Field
from tools.digest.sparse import Weights
from tools.evidence.terms import terms

# Some topics lie near everything, so the cosine that means "unrelated" is taken from the day's items, within limits.
UNRELATED_COSINES, UNRELATED_SPREADS = (0.14, 0.26), 1.6
ON_TOPIC_RISE = 0.22
INITIALS, SEARCHED = 0.7, 0.3


def topic_fit(field: Field) -> Weights:
    """From 0 to 1: a row an item, a column a topic."""
    return np.column_stack([_fit(field, topic, row) for topic, row in zip(field.topics, field.topic_rows, strict=True)])


def _fit(field: Field, topic: str, row: int) -> Weights:
    count = len(field.items)
    fit = field.texts.covering(terms(topic))[:count] ** 2
    by_initials = INITIALS * _has_initials(field, topic)
    if (vectors := field.texts.vectors) is None:
        fit = np.maximum(fit, by_initials)
    else:
        cosines = vectors[:count] @ vectors[row]
        unrelated = np.clip(np.median(cosines) + UNRELATED_SPREADS * cosines.std(), *UNRELATED_COSINES)
        meaning = np.clip((cosines - unrelated) / ON_TOPIC_RISE, 0, 1)
        fit = np.maximum(fit, by_initials * (cosines > UNRELATED_COSINES[0]))  # initials stand for many things
        fit = 0.8 * np.maximum(fit, meaning) + 0.2 * np.minimum(fit, meaning)
    # A search engine has read more of its hits than we have.
    is_hit = np.array([item.topic == topic for item in field.items])
    return np.where(is_hit, SEARCHED + (1 - SEARCHED) * fit, fit)


def _has_initials(field: Field, topic: str) -> Weights:
    """Headlines write "AI" for artificial intelligence."""
    initials = "".join(word[0] for word in topic.upper().split() if word.isalpha())
    pattern = re.compile(rf"\b{initials}s?\b")
    return np.array([len(initials) > 1 and bool(pattern.search(item.title)) for item in field.items], dtype=np.float64)
