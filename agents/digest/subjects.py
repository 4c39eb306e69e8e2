"""How near each item is to a topic or a muted subject. That picks the stories to judge, and stands in for the judge."""

import re

import numpy as np

from agents.digest.items import Item
from agents.digest.similarity import Texts, Weights
from tools.evidence.terms import terms

# Some topics lie near everything, so the cosine that means "unrelated" is taken from the day's items, within limits.
UNRELATED_COSINES, UNRELATED_SPREADS = (0.14, 0.26), 1.6
ON_TOPIC_RISE = 0.22
FAINT = 0.25  # of a cosine between those limits: a broad subject is only so near its stories
INITIALS, SEARCHED = 0.7, 0.25
SURE_BY_WORDS, SURE_WITH_EMBEDDINGS = 0.3, 0.6


def nearness(texts: Texts, items: list[Item], subject: str, row: int) -> Weights:
    """From 0 to 1 for each item. The items are the first of the texts, and the subject is the one at `row`."""
    near: Weights = texts.covering(terms(subject))[: len(items)] ** 2
    by_initials = INITIALS * np.array([bool(initials_in(item.title, subject)) for item in items])
    if texts.vectors is None:
        near = np.maximum(near, by_initials)
    else:
        cosines = texts.vectors[: len(items)] @ texts.vectors[row]
        unrelated = np.clip(np.median(cosines) + UNRELATED_SPREADS * cosines.std(), *UNRELATED_COSINES)
        is_related = cosines > UNRELATED_COSINES[0]
        meaning = np.clip((cosines - unrelated) / ON_TOPIC_RISE, 0, 1 - FAINT) + FAINT * cosines * is_related
        near = np.maximum(near, by_initials * is_related)  # initials stand for many things
        near = 0.8 * np.maximum(near, meaning) + 0.2 * np.minimum(near, meaning)
    # A search engine has read more of its hits than we have.
    is_hit = np.array([item.topic == subject for item in items])
    near[is_hit] += SEARCHED * (1 - near[is_hit])
    return np.asarray(near)


def is_surely_near(texts: Texts, near: float) -> bool:
    return near >= (SURE_BY_WORDS if texts.vectors is None else SURE_WITH_EMBEDDINGS)


def initials_in(headline: str, subject: str) -> str:
    """The subject's initials, if the headline has them: headlines write "AI" for artificial intelligence."""
    initials = "".join(word[0] for word in subject.upper().split() if word.isalpha())
    return initials if len(initials) > 1 and initials in headline and re.search(rf"\b{initials}s?\b", headline) else ""
