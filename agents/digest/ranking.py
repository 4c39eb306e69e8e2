"""Score stories by the user's topics and ratings, coverage and freshness, and order them with variety."""

import math
from collections import Counter
from collections.abc import Container
from datetime import date, datetime, timedelta
from functools import partial
from statistics import fmean

import numpy as np

from agents.digest.pool import Candidate, StoryPool, mean_by_story
from agents.digest.ratings import is_followed, weight

FOLLOWED_POINTS, TOPIC_POINTS, CONCERN_POINTS = 7.0, 4.5, 3.0
COVERAGE_POINTS, TASTE_POINTS, FRESHNESS_POINTS = 2.0, 1.5, 0.8
UPDATE_POINTS, NO_SUMMARY_POINTS = -0.6, -0.3
# Taken off for each likeness to the stories above.
SAME_SUBJECT_POINTS, SAME_OUTLET_POINTS, SAME_TOPIC_POINTS = 3.0, 0.25, 0.3

LEAST_NEARNESS_OF_A_LIKELY_TOPIC = 0.3
LEAST_SAME_EVENT_OF_A_FOLLOWED_STORY = -0.03  # it is let wander further than a group is
FRESHNESS_HALF_LIFE = timedelta(days=2)
SHORTLISTED_STORIES = 200  # the best, which are judged and ordered for variety

# benchmarks/digest_quality.py scores the order that these give.
DISLIKE_SHARE = 0.7
LEAST_DEVIATION_OF_TASTE = 0.02
RATINGS_FOR_DOUBLE_TRUST = 20  # so many fresh ratings make taste count double
CLEAR_TASTE_DEVIATIONS = 0.8  # among the day's stories
LEAST_LIKENESS_BY_WORDS, LEAST_LIKENESS_WITH_EMBEDDINGS = 0.08, 0.22  # of a story that is "like" a rated one
TASTE_EMBEDDING_SHARE = 0.55


def rank(pool: StoryPool, candidates: list[Candidate], concerns: Container[int], now: datetime) -> list[Candidate]:
    """Scores the stories, and returns them best first.

    It supposes that a story near a topic is on it, and that an item among `concerns` touches something.
    """
    for candidate in candidates:
        candidate.score = CONCERN_POINTS * (candidate.rows[0] in concerns)
    _score_followed(pool, candidates, now.date())
    _score_topics(pool, candidates)
    _score_taste(pool, candidates, now.date())
    _score_news_value(candidates, now)
    ranked = sorted(candidates, key=lambda candidate: (candidate.is_repeat, -candidate.score))
    best = [candidate for candidate in ranked[:SHORTLISTED_STORIES] if not candidate.is_repeat]
    return order_for_variety(pool, best, [_likely_topic(pool, candidate) for candidate in best]) + ranked[len(best) :]


def _likely_topic(pool: StoryPool, candidate: Candidate) -> str:
    near = [topic for topic in pool.topics if candidate.nearness[topic] >= LEAST_NEARNESS_OF_A_LIKELY_TOPIC]
    return max(near, key=candidate.nearness.__getitem__, default="")


def _score_followed(pool: StoryPool, candidates: list[Candidate], today: date) -> None:
    followed = [place for place, rating in enumerate(pool.ratings) if is_followed(rating, today)]
    if not followed:
        return
    ratings = [pool.ratings[place] for place in followed]
    event_scores = mean_by_story(pool.texts.same_event, candidates, pool.rating_rows[followed])
    for candidate, same_event in zip(candidates, event_scores, strict=True):
        earlier = candidate.continues and candidate.continues.url
        candidate.follows = [
            rating.subject
            for rating, closeness in zip(ratings, same_event.tolist(), strict=True)
            if closeness >= LEAST_SAME_EVENT_OF_A_FOLLOWED_STORY or (earlier and earlier == rating.url)
        ]
        candidate.score += FOLLOWED_POINTS * bool(candidate.follows)


def _score_topics(pool: StoryPool, candidates: list[Candidate]) -> None:
    """Sets each story's nearness to each subject, by its three nearest items, and adds points for a topic."""
    for candidate in candidates:
        for subject, near in pool.nearness.items():
            candidate.nearness[subject] = fmean(sorted(near[row] for row in candidate.rows)[-3:])
        candidate.score += TOPIC_POINTS * max((candidate.nearness[topic] for topic in pool.topics), default=0)


def _score_taste(pool: StoryPool, candidates: list[Candidate], today: date) -> None:
    """Adds points for likeness to liked stories and takes some for disliked ones, relative to today's others."""
    if not pool.ratings:
        return
    weights = np.array([weight(rating, today) for rating in pool.ratings])
    liked = np.array([rating.kind != "less" for rating in pool.ratings])
    same_subject = partial(pool.texts.likeness, embedding_share=TASTE_EMBEDDING_SHARE)
    likeness = mean_by_story(same_subject, candidates, pool.rating_rows)
    shares = np.where(liked, 1 / max(1, weights[liked].sum()), -DISLIKE_SHARE / max(1, weights[~liked].sum()))
    trust = weights.max() * (1 + min(1, weights.sum() / RATINGS_FOR_DOUBLE_TRUST))
    taste = likeness @ (weights * shares)
    taste = (taste - np.median(taste)) / max(LEAST_DEVIATION_OF_TASTE, float(taste.std()))
    least = LEAST_LIKENESS_BY_WORDS if pool.texts.vectors is None else LEAST_LIKENESS_WITH_EMBEDDINGS
    for candidate, value, alike in zip(candidates, taste, likeness, strict=True):
        nearest = int((alike * weights * liked).argmax())
        is_liked = value >= CLEAR_TASTE_DEVIATIONS and liked[nearest] and alike[nearest] >= least
        candidate.liked = pool.ratings[nearest].title if is_liked else ""
        candidate.is_disliked = bool(value <= -CLEAR_TASTE_DEVIATIONS and (alike * weights * ~liked).max() >= least)
        candidate.score += TASTE_POINTS * trust * math.asinh(value)


def _score_news_value(candidates: list[Candidate], now: datetime) -> None:
    """Adds points for the number of outlets and for freshness, and takes some off updates and bare headlines."""
    # A time far in the future is a mistake, and counts as none.
    times = [[item.published for item in candidate.items if item.published] for candidate in candidates]
    latest = [max((time for time in story if time - now < FRESHNESS_HALF_LIFE), default=None) for story in times]
    newest = min(now, max(filter(None, latest), default=now))
    is_one_feed = len({candidate.lead.outlet for candidate in candidates}) == 1
    widest = max(6, *(len(candidate.outlets) for candidate in candidates))
    for candidate, time in zip(candidates, latest, strict=True):
        outlets = len(candidate.outlets)
        # One outlet's many pieces on a subject are not coverage, unless a single feed brings everything.
        breadth = math.log(outlets + is_one_feed * 0.2 * math.log(len(candidate.rows))) / math.log(widest)
        # The slow second term keeps a feed's archive below this month's items.
        age = max(0.0, (newest - time) / FRESHNESS_HALF_LIFE) if time else 2.0
        candidate.score += COVERAGE_POINTS * breadth + FRESHNESS_POINTS * (0.5**age - math.log1p(age / 5))
        candidate.score += NO_SUMMARY_POINTS * (not candidate.lead.summary) + UPDATE_POINTS * bool(candidate.continues)


def order_for_variety(pool: StoryPool, stories: list[Candidate], topic_of_each: list[str]) -> list[Candidate]:
    """The shortlisted stories by maximal marginal relevance: each loses points for being like those above it."""
    shortlist = stories[:SHORTLISTED_STORIES]
    leads = np.array([candidate.rows[0] for candidate in shortlist], dtype=np.intp)
    likeness = pool.texts.likeness(leads, leads)
    scores, nearest = np.array([candidate.score for candidate in shortlist]), np.zeros(len(shortlist))
    outlets, topics = np.array([story.lead.outlet for story in shortlist]), np.array(topic_of_each[: len(shortlist)])
    picked: Counter[str] = Counter()
    order = []
    for _ in shortlist:
        best = int((scores - SAME_SUBJECT_POINTS * nearest).argmax())
        order.append(shortlist[best])
        nearest = np.maximum(nearest, likeness[best])
        # Each further repeat costs less, or variety would outweigh all that the user asked for.
        for labels, cost in ((outlets, SAME_OUTLET_POINTS), (topics, SAME_TOPIC_POINTS)):
            if label := labels[best]:
                picked[label] += 1
                scores[labels == label] -= cost / math.sqrt(picked[label])
        scores[best] = -math.inf
    return order + stories[SHORTLISTED_STORIES:]
