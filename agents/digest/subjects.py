"""How near each item is to a topic or a muted subject. That picks the stories to judge, and stands in for the judge."""

import re

import numpy as np

from agents.digest.items import Item
from agents.digest.similarity import Texts, Weights
from tools.evidence.terms import terms

# Some topics lie near everything, so the cosine that means "unrelated" is taken from the day's items, within limits.
UNRELATED_COSINES, UNRELATED_DEVIATIONS = (0.14, 0.26), 1.6
COSINE_RISE_TO_FULL_NEARNESS = 0.22
PLAIN_COSINE_SHARE = 0.25  # It counts even within those limits, since a broad subject is only so near its stories.
NEARNESS_OF_INITIALS, NEARNESS_ADDED_FOR_A_HIT = 0.7, 0.25
SURE_NEARNESS_BY_WORDS, SURE_NEARNESS_WITH_EMBEDDINGS = 0.3, 0.6


def nearness(texts: Texts, items: list[Item], subject: str, row: int) -> Weights:
    """How near each item is to a subject, from 0 to 1, by its words and its meaning.

    The items are the first of the texts, and the subject is the one at `row`.
    """
    near: Weights = texts.shares_of_terms(terms(subject))[: len(items)] ** 2
    by_initials = NEARNESS_OF_INITIALS * np.array([bool(initials_in(item.title, subject)) for item in items])
    if texts.vectors is None:
        near = np.maximum(near, by_initials)
    else:
        cosines = texts.vectors[: len(items)] @ texts.vectors[row]
        unrelated = np.clip(np.median(cosines) + UNRELATED_DEVIATIONS * cosines.std(), *UNRELATED_COSINES)
        is_related = cosines > UNRELATED_COSINES[0]
        rise = (cosines - unrelated) / COSINE_RISE_TO_FULL_NEARNESS
        meaning = np.clip(rise, 0, 1 - PLAIN_COSINE_SHARE) + PLAIN_COSINE_SHARE * cosines * is_related
        near = np.maximum(near, by_initials * is_related)  # initials stand for many things
        near = 0.8 * np.maximum(near, meaning) + 0.2 * np.minimum(near, meaning)
    # A search engine has read more of its hits than we have.
    is_hit = np.array([item.topic == subject for item in items])
    near[is_hit] += NEARNESS_ADDED_FOR_A_HIT * (1 - near[is_hit])
    return np.asarray(near)


def is_surely_near(texts: Texts, near: float) -> bool:
    """Whether a story of that nearness counts as being on a subject when no model can judge it."""
    return near >= (SURE_NEARNESS_BY_WORDS if texts.vectors is None else SURE_NEARNESS_WITH_EMBEDDINGS)


def initials_in(headline: str, subject: str) -> str:
    """The subject's initials, if the headline has them: headlines write "AI" for artificial intelligence."""
    initials = "".join(word[0] for word in subject.upper().split() if word.isalpha())
    return initials if len(initials) > 1 and initials in headline and re.search(rf"\b{initials}s?\b", headline) else ""
