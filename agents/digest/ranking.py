"""Score stories by the user's topics and ratings, coverage and freshness, and order them with variety."""

import math
import re
from collections import Counter
from contextlib import suppress
from datetime import date, datetime, timedelta

import numpy as np

from agents.digest.pool import Candidate, StoryPool
from agents.digest.ratings import is_followed, weight
from agents.digest.similarity import Weights
from tools.evidence.terms import terms
from tools.model.errors import ModelError
from tools.text import shorten

# Some topics lie near everything, so the cosine that means "unrelated" is taken from the day's items, within limits.
UNRELATED_COSINES, UNRELATED_SPREADS = (0.14, 0.26), 1.6
ON_TOPIC_RISE = 0.22
INITIALS, SEARCHED = 0.7, 0.3


def topic_fit(pool: StoryPool) -> Weights:
    """From 0 to 1: a row an item, a column a topic."""
    return np.column_stack([_fit(pool, topic, row) for topic, row in zip(pool.topics, pool.topic_rows, strict=True)])


def _fit(pool: StoryPool, topic: str, row: int) -> Weights:
    count = len(pool.items)
    fit = pool.texts.covering(terms(topic))[:count] ** 2
    by_initials = INITIALS * _has_initials(pool, topic)
    if (vectors := pool.texts.vectors) is None:
        fit = np.maximum(fit, by_initials)
    else:
        cosines = vectors[:count] @ vectors[row]
        unrelated = np.clip(np.median(cosines) + UNRELATED_SPREADS * cosines.std(), *UNRELATED_COSINES)
        meaning = np.clip((cosines - unrelated) / ON_TOPIC_RISE, 0, 1)
        fit = np.maximum(fit, by_initials * (cosines > UNRELATED_COSINES[0]))  # initials stand for many things
        fit = 0.8 * np.maximum(fit, meaning) + 0.2 * np.minimum(fit, meaning)
    # A search engine has read more of its hits than we have.
    is_hit = np.array([item.topic == topic for item in pool.items])
    return np.where(is_hit, SEARCHED + (1 - SEARCHED) * fit, fit)


def _has_initials(pool: StoryPool, topic: str) -> Weights:
    """Headlines write "AI" for artificial intelligence."""
    initials = "".join(word[0] for word in topic.upper().split() if word.isalpha())
    pattern = re.compile(rf"\b{initials}s?\b")
    return np.array([len(initials) > 1 and bool(pattern.search(item.title)) for item in pool.items], dtype=np.float64)


FOLLOWED, TOPIC, CONCERN, COVERAGE, TASTE, FRESHNESS = 7.0, 4.5, 3.0, 2.0, 1.5, 0.8
CONTINUING, ADVERTISING, THIN = -0.6, -3.0, -0.3
SAME_SUBJECT, SAME_OUTLET, SAME_TOPIC = 3.0, 0.25, 0.3  # taken off for each likeness to the stories above

ON_TOPIC = 0.3
FOLLOW_KINSHIP = -0.03  # a followed story is let wander further than a group is
DISLIKE_SHARE = 0.7
TASTE_NOISE = 0.02
FULL_TRUST = 20  # so many fresh ratings make taste count double
HALF_FRESH = timedelta(days=2)
VARIED = 200  # the best stories, among which variety is sought
JUDGED = 60  # the best stories, among which adverts are sought
ADVERTS = (
    "Shopping deals, discounts and things to buy on sale",
    "Betting odds, picks and bonus offers",
    "How to watch a live stream",
)
# The cosine with one of those, and its lead over the usual headline's: some embedders find all texts alike.
ADVERT_COSINE, ADVERT_LEAD = 0.3, 0.15


def rank(pool: StoryPool, candidates: list[Candidate], touched: dict[int, str], now: datetime) -> list[Candidate]:
    """Best first, each with its reasons, the strongest first."""
    _score_followed(pool, candidates, now.date())
    for place, concern in touched.items():
        _credit(candidates[place], CONCERN, concern)
    _score_topics(pool, candidates)
    _score_taste(pool, candidates, now.date())
    _score_news_value(candidates, now)
    _score_adverts(pool, _by_score(candidates)[:JUDGED])
    return _varied(pool, _by_score(candidates))


def _by_score(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: (candidate.is_repeat, -candidate.score))


def _credit(candidate: Candidate, points: float, reason: str = "") -> None:
    candidate.score += points
    if reason:
        candidate.reasons.append(reason)


def _score_followed(pool: StoryPool, candidates: list[Candidate], today: date) -> None:
    followed = [place for place, rating in enumerate(pool.ratings) if is_followed(rating, today)]
    if not followed:
        return
    ratings = [pool.ratings[place] for place in followed]
    for candidate, same_event in zip(candidates, pool.same_event(candidates, pool.rating_rows[followed]), strict=True):
        earlier = candidate.continues and candidate.continues.url
        candidate.follows = [
            rating.subject
            for rating, closeness in zip(ratings, same_event.tolist(), strict=True)
            if closeness >= FOLLOW_KINSHIP or (earlier and earlier == rating.url)
        ]
        if candidate.follows:
            _credit(candidate, FOLLOWED, "you follow this story")


def _score_topics(pool: StoryPool, candidates: list[Candidate]) -> None:
    if not pool.topics:
        return
    fit = topic_fit(pool)
    for candidate in candidates:
        fits = np.sort(fit[candidate.rows], axis=0)[-3:].mean(axis=0)
        best = int(fits.argmax())
        if fits[best] >= ON_TOPIC:
            candidate.topic = pool.topics[best]
        _credit(candidate, TOPIC * fits[best], candidate.topic and f"on your topic “{shorten(candidate.topic, 60)}”")


def _score_taste(pool: StoryPool, candidates: list[Candidate], today: date) -> None:
    """Nearness to what was liked, less nearness to what was not, in units of its spread among today's stories."""
    if not pool.ratings:
        return
    weights = np.array([weight(rating, today) for rating in pool.ratings])
    liked = np.array([rating.kind != "less" for rating in pool.ratings])
    likeness = pool.same_subject(candidates, pool.rating_rows)
    shares = np.where(liked, 1 / max(1, weights[liked].sum()), -DISLIKE_SHARE / max(1, weights[~liked].sum()))
    trust = weights.max() * (1 + min(1, weights.sum() / FULL_TRUST))
    taste = likeness @ (weights * shares)
    taste = (taste - np.median(taste)) / max(TASTE_NOISE, float(taste.std()))
    for candidate, value, alike in zip(candidates, taste, likeness, strict=True):
        nearest = int((alike * weights * liked).argmax())
        is_clear = value >= 0.8 and liked[nearest] and alike[nearest] >= (0.08 if pool.texts.vectors is None else 0.22)
        reason = f"like “{shorten(pool.ratings[nearest].title, 50)}”, which you liked"
        is_news = is_clear and "you follow this story" not in candidate.reasons
        _credit(candidate, TASTE * trust * math.asinh(value), reason if is_news else "")


def _score_news_value(candidates: list[Candidate], now: datetime) -> None:
    # A time far in the future is a mistake, and counts as none.
    latest = [
        max(
            (item.published for item in one.items if item.published and item.published - now < HALF_FRESH), default=None
        )
        for one in candidates
    ]
    newest = min(now, max(filter(None, latest), default=now))
    is_one_feed = len({candidate.lead.outlet for candidate in candidates}) == 1
    widest = max(6, *(len(candidate.outlets) for candidate in candidates))
    for candidate, time in zip(candidates, latest, strict=True):
        outlets = len(candidate.outlets)
        # One outlet's many pieces on a subject are not coverage, unless a single feed brings everything.
        breadth = math.log(outlets + is_one_feed * 0.2 * math.log(len(candidate.rows))) / math.log(widest)
        gaining = candidate.absorbed and {item.outlet for item in candidate.items} - {
            a.outlet for a in candidate.earlier
        }
        coverage = f"gaining coverage, now in {outlets} outlets" if gaining else f"covered by {outlets} outlets"
        _credit(candidate, COVERAGE * breadth, coverage if outlets > 1 else "")
        # The slow second term keeps a feed's archive below this month's items.
        age = max(0.0, (newest - time) / HALF_FRESH) if time else 2.0
        _credit(candidate, FRESHNESS * (0.5**age - math.log1p(age / 5)))
        _credit(candidate, THIN * (not candidate.lead.summary))
        if candidate.continues:
            _credit(candidate, CONTINUING)


def _score_adverts(pool: StoryPool, candidates: list[Candidate]) -> None:
    if pool.texts.vectors is None:
        return
    with suppress(ModelError):
        vectors = pool.model.embed([*ADVERTS, *(candidate.lead.title for candidate in candidates)], cache=False)
        cosines = (vectors[len(ADVERTS) :] @ vectors[: len(ADVERTS)].T).max(axis=1)
        bar = max(ADVERT_COSINE, float(np.quantile(cosines, 0.25)) + ADVERT_LEAD)
        for candidate, cosine in zip(candidates, cosines, strict=True):
            _credit(candidate, ADVERTISING * bool(cosine > bar))


def _varied(pool: StoryPool, ranked: list[Candidate]) -> list[Candidate]:
    """Maximal marginal relevance."""
    fresh = [candidate for candidate in ranked[:VARIED] if not candidate.is_repeat]
    leads = np.array([candidate.rows[0] for candidate in fresh], dtype=np.intp)
    likeness = pool.texts.likeness(leads, leads)
    scores, nearest = np.array([candidate.score for candidate in fresh]), np.zeros(len(fresh))
    outlets = np.array([candidate.lead.outlet for candidate in fresh])
    topics = np.array([candidate.topic for candidate in fresh])
    picked: Counter[str] = Counter()
    order = []
    for _ in fresh:
        best = int((scores - SAME_SUBJECT * nearest).argmax())
        order.append(fresh[best])
        nearest = np.maximum(nearest, likeness[best])
        # Each further repeat costs less, or variety would outweigh all that the user asked for.
        for labels, cost in ((outlets, SAME_OUTLET), (topics, SAME_TOPIC)):
            if label := labels[best]:
                picked[label] += 1
                scores[labels == label] -= cost / math.sqrt(picked[label])
        scores[best] = -math.inf
    return order + ranked[len(fresh) :]
