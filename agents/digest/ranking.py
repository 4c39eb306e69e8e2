"""Score stories by the user's topics and ratings, coverage and freshness, and order them with variety."""

import math
from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime, timedelta

import numpy as np

from agents.digest.pool import Candidate, StoryPool, mean_by_story
from agents.digest.ratings import is_followed, weight

# A point is what twice as many outlets are worth.
POINTS_PER_NEARNESS, CONCERN_POINTS, POINTS_PER_TASTE_DEVIATION = 12, 4, 3
SAME_SUBJECT_POINTS, SAME_OUTLET_OR_TOPIC_POINTS = 4, 0.4  # taken off for a likeness to the stories above
AGE_THAT_COSTS_A_POINT = timedelta(days=3)
SHORTLISTED_STORIES = 200  # the best, which are judged and ordered for variety

SHARE_OF_MARGIN_WHEN_FOLLOWED = 0.5  # A followed story is let wander further than an update is.
LEAST_LIKENESS_TO_A_RATED_STORY = 0.18


def rank(pool: StoryPool, candidates: list[Candidate], concerns: Mapping[int, str], now: datetime) -> list[Candidate]:
    """Scores the stories, and returns them best first. `concerns` has what items touch, by their position."""
    for candidate in candidates:
        candidate.concern = concerns.get(candidate.rows[0], "")
        candidate.nearness = {subject: float(near[candidate.rows].max()) for subject, near in pool.nearness.items()}
        nearness = max((candidate.nearness[topic] for topic in pool.topics), default=0)
        candidate.score = POINTS_PER_NEARNESS * nearness + CONCERN_POINTS * bool(candidate.concern)
    _mark_followed(pool, candidates, now.date())
    _score_taste(pool, candidates, now.date())
    _score_news_value(candidates, now)
    ranked = sorted(candidates, key=lambda story: (story.is_repeat, -story.score, -len(story.rows)))
    best = [story for story in ranked[:SHORTLISTED_STORIES] if not story.is_repeat]
    varied = _order_for_variety(pool, best) + ranked[len(best) :]
    return sorted(varied, key=lambda story: (story.is_repeat, not story.follows))


def _mark_followed(pool: StoryPool, candidates: list[Candidate], today: date) -> None:
    followed = [place for place, rating in enumerate(pool.ratings) if is_followed(rating, today)]
    if not followed:
        return
    ratings = [pool.ratings[place] for place in followed]
    for candidate, related in pool.carried_on(candidates, pool.rating_rows[followed], SHARE_OF_MARGIN_WHEN_FOLLOWED):
        earlier = candidate.continues and candidate.continues.url
        candidate.follows = [
            rating.subject for at, rating in enumerate(ratings) if at in related or (earlier and earlier == rating.url)
        ]


def _score_taste(pool: StoryPool, candidates: list[Candidate], today: date) -> None:
    """Adds points for likeness to liked stories and takes some for disliked ones, relative to today's others."""
    if not pool.ratings:
        return
    weights = np.array([weight(rating, today) for rating in pool.ratings])
    liked = np.array([rating.kind != "less" for rating in pool.ratings])
    likeness = mean_by_story(pool.texts.likeness, candidates, pool.rating_rows)
    shares = np.where(liked, 1 / max(1, weights[liked].sum()), -1 / max(1, weights[~liked].sum()))
    taste = likeness @ (weights * shares)
    deviations = (taste - np.median(taste)) / (taste.std() or 1)
    clear = math.sqrt(math.log(len(candidates)))  # The more stories there are, the further chance takes one.
    for candidate, value, alike in zip(candidates, deviations, likeness, strict=True):
        nearest = int((alike * weights * liked).argmax())
        is_alike = alike >= LEAST_LIKENESS_TO_A_RATED_STORY
        candidate.liked = pool.ratings[nearest].title if value >= clear and (is_alike & liked).any() else ""
        candidate.is_disliked = bool(value <= -clear and (is_alike & ~liked).any())
        candidate.score += POINTS_PER_TASTE_DEVIATION * weights.max() * math.asinh(value)


def _score_news_value(candidates: list[Candidate], now: datetime) -> None:
    """Adds points for the number of outlets, and takes some off for age, and one off an update."""
    # A time far in the future is a mistake, and counts as none.
    times = [[item.published for item in candidate.items if item.published] for candidate in candidates]
    latest = [max((time for time in story if time - now < AGE_THAT_COSTS_A_POINT), default=None) for story in times]
    newest = min(now, max(filter(None, latest), default=now))
    for candidate, time in zip(candidates, latest, strict=True):
        age = max(0, (newest - time) / AGE_THAT_COSTS_A_POINT) if time else 1
        candidate.score += math.log2(len(candidate.outlets) / (1 + age)) - bool(candidate.continues)


def _order_for_variety(pool: StoryPool, stories: list[Candidate]) -> list[Candidate]:
    """The stories by maximal marginal relevance: each loses points for being like those above it."""
    leads = np.array([story.rows[0] for story in stories], dtype=np.intp)
    likeness = pool.texts.likeness(leads, leads)
    scores, nearest = np.array([story.score for story in stories]), np.zeros(len(stories))
    outlets = np.array([story.lead.outlet for story in stories])
    topics = np.array([max(pool.topics, key=story.nearness.__getitem__, default="") for story in stories])
    picked: Counter[str] = Counter()
    order = []
    for _ in stories:
        best = int((scores - SAME_SUBJECT_POINTS * nearest).argmax())
        order.append(stories[best])
        nearest = np.maximum(nearest, likeness[best])
        # Each further repeat costs less, or variety would outweigh all that the user asked for.
        for labels in (outlets, topics):
            picked[labels[best]] += 1
            scores[labels == labels[best]] -= SAME_OUTLET_OR_TOPIC_POINTS / math.sqrt(picked[labels[best]])
        scores[best] = -math.inf
    return order
