"""Score stories by the user's topics and ratings, coverage and freshness, and order them with variety."""

import math
from collections import Counter
from collections.abc import Container
from datetime import date, datetime, timedelta
from statistics import fmean

import numpy as np

from agents.digest.pool import Candidate, StoryPool
from agents.digest.ratings import is_followed, weight

FOLLOWED, TOPIC, CONCERN, COVERAGE, TASTE, FRESHNESS = 7.0, 4.5, 3.0, 2.0, 1.5, 0.8
CONTINUING, THIN = -0.6, -0.3
SAME_SUBJECT, SAME_OUTLET, SAME_TOPIC = 3.0, 0.25, 0.3  # taken off for each likeness to the stories above

ON_TOPIC = 0.3
FOLLOW_KINSHIP = -0.03  # a followed story is let wander further than a group is
DISLIKE_SHARE = 0.7
TASTE_NOISE = 0.02
FULL_TRUST = 20  # so many fresh ratings make taste count double
HALF_FRESH = timedelta(days=2)
VARIED = 200  # the best stories, among which variety is sought
CLEAR_TASTE = 0.8  # in spreads of the day's stories
ALIKE_BY_WORDS, ALIKE_WITH_EMBEDDINGS = 0.08, 0.22


def rank(pool: StoryPool, candidates: list[Candidate], concerns: Container[int], now: datetime) -> list[Candidate]:
    """Best first, supposing that a story near a topic is on it, and that an item among `concerns` touches something."""
    for candidate in candidates:
        candidate.score = CONCERN * (candidate.rows[0] in concerns)
    _score_followed(pool, candidates, now.date())
    _score_topics(pool, candidates)
    _score_taste(pool, candidates, now.date())
    _score_news_value(candidates, now)
    ranked = sorted(candidates, key=lambda candidate: (candidate.is_repeat, -candidate.score))
    best = [candidate for candidate in ranked[:VARIED] if not candidate.is_repeat]
    return varied(pool, best, by_topic=[_likely_topic(pool, candidate) for candidate in best]) + ranked[len(best) :]


def _likely_topic(pool: StoryPool, candidate: Candidate) -> str:
    near = [topic for topic in pool.topics if candidate.nearness[topic] >= ON_TOPIC]
    return max(near, key=candidate.nearness.__getitem__, default="")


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
        candidate.score += FOLLOWED * bool(candidate.follows)


def _score_topics(pool: StoryPool, candidates: list[Candidate]) -> None:
    """A story is as near to a subject as its three nearest items."""
    for subject, of_items in pool.nearness.items():
        near = of_items.tolist()
        for candidate in candidates:
            candidate.nearness[subject] = fmean(sorted(near[row] for row in candidate.rows)[-3:])
    for candidate in candidates:
        candidate.score += TOPIC * max((candidate.nearness[topic] for topic in pool.topics), default=0)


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
    least = ALIKE_BY_WORDS if pool.texts.vectors is None else ALIKE_WITH_EMBEDDINGS
    for candidate, value, alike in zip(candidates, taste, likeness, strict=True):
        nearest = int((alike * weights * liked).argmax())
        is_liked = value >= CLEAR_TASTE and liked[nearest] and alike[nearest] >= least
        candidate.liked = pool.ratings[nearest].title if is_liked else ""
        candidate.is_disliked = bool(value <= -CLEAR_TASTE and (alike * weights * ~liked).max() >= least)
        candidate.score += TASTE * trust * math.asinh(value)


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
        # The slow second term keeps a feed's archive below this month's items.
        age = max(0.0, (newest - time) / HALF_FRESH) if time else 2.0
        candidate.score += COVERAGE * breadth + FRESHNESS * (0.5**age - math.log1p(age / 5))
        candidate.score += THIN * (not candidate.lead.summary) + CONTINUING * bool(candidate.continues)


def varied(pool: StoryPool, stories: list[Candidate], by_topic: list[str]) -> list[Candidate]:
    """The first of them by maximal marginal relevance."""
    fresh = stories[:VARIED]
    leads = np.array([candidate.rows[0] for candidate in fresh], dtype=np.intp)
    likeness = pool.texts.likeness(leads, leads)
    scores, nearest = np.array([candidate.score for candidate in fresh]), np.zeros(len(fresh))
    outlets, topics = np.array([candidate.lead.outlet for candidate in fresh]), np.array(by_topic[:VARIED])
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
    return order + stories[VARIED:]
