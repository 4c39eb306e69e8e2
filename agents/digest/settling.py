"""The ranker's second look at the grouping of the stories that may be printed."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from agents.digest.judging import JUDGED_AT_ONCE, Judge
from agents.digest.pool import Candidate, StoryPool

SETTLED = 40  # of the best stories
MEMBERS_DOUBTED = 4  # of each story's least typical
WEAK_MEMBER, SURE_MEMBER = 0.15, 0.35
TYPICAL_COMPARED = 3
PAIRS_DOUBTED, NEAR_MISS = 40, -0.03
STRANGER, TWIN = -10.5, 6.0  # the ranker's log odds


def settle(pool: StoryPool, ranked: list[Candidate], judge: Judge) -> list[Candidate]:
    """The stories in much the same order, with strangers put out and halves of one story joined."""
    with ThreadPoolExecutor(JUDGED_AT_ONCE) as threads:
        parts = threads.map(lambda candidate: _without_strangers(pool, candidate.rows, judge), ranked[:SETTLED])
        stories = [rows for own in parts for rows in own]
    return [pool.candidate(rows) for rows in _joined(pool, stories, judge)] + ranked[SETTLED:]


def _without_strangers(pool: StoryPool, rows: list[int], judge: Judge) -> list[list[int]]:
    """The story, and each text that was put out of it. Shared names, or a site's stock phrase, can bring one in."""
    if len(rows) == 1:
        return [rows]
    same_event = pool.texts.same_event(np.array(rows), np.array(rows))
    typical = (same_event.sum(axis=1) - same_event.diagonal()) / (len(rows) - 1)
    order = np.argsort(-typical, kind="stable").tolist()

    def is_stranger(place: int) -> bool:
        item = pool.items[rows[place]]
        others = [pool.items[rows[other]] for other in order if other != place][:TYPICAL_COMPARED]
        verdicts = (judge.kinship(item, other) for other in others)
        if typical[place] < SURE_MEMBER and all(odds and all(one < STRANGER for one in odds) for odds in verdicts):
            return True
        is_weak = len(rows) <= TYPICAL_COMPARED and typical[place] < WEAK_MEMBER
        return is_weak and all(judge.are_look_alikes(item, other) for other in others)

    strangers = [rows[place] for place in order[1:][-MEMBERS_DOUBTED:] if is_stranger(place)]
    return [[rows[place] for place in order if rows[place] not in strangers], *([row] for row in strangers)]


def _joined(pool: StoryPool, stories: list[list[int]], judge: Judge) -> list[list[int]]:
    """Stories are compared by their most typical texts, and each joins one other at most, so that no chain forms."""
    typical = np.array([rows[0] for rows in stories])
    same_event = pool.texts.same_event(typical, typical)
    near = sorted(np.argwhere(np.triu(same_event > NEAR_MISS, 1)).tolist(), key=lambda pair: -same_event[*pair])
    joined = dict(enumerate(stories))
    for one, other in near[:PAIRS_DOUBTED]:
        if joined.get(one) is stories[one] and joined.get(other) is stories[other]:
            pair = pool.items[typical[one]], pool.items[typical[other]]
            if (
                (odds := judge.kinship(*pair))
                and all(each >= TWIN for each in odds)
                and not judge.are_look_alikes(*pair)
            ):
                larger, smaller = sorted((joined[one], joined.pop(other)), key=len, reverse=True)
                joined[one] = larger + smaller
    return list(joined.values())
