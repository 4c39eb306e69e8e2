"""The ranker's second look at the grouping of the stories that may be printed."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

from agents.digest.items import Item
from agents.digest.judging import SmallJudge
from agents.digest.pool import Candidate, StoryPool
from tools.evidence.terms import share_in
from tools.model.small.encoder import WORKERS

STORIES_SETTLED = 40  # of the best
MEMBERS_DOUBTED = 4  # of each story's least typical
# An item's mean `Texts.same_event` with the rest of its story.
SAME_EVENT_OF_A_WEAK_MEMBER, SAME_EVENT_OF_A_SURE_MEMBER = 0.15, 0.35
LEAST_SHARE_OF_A_PATTERN = 0.3  # of a headline's terms in a look-alike. A large morning checks no others.
MEMBERS_COMPARED = 3  # of the most typical
PAIRS_DOUBTED, LEAST_SAME_EVENT_OF_A_DOUBTED_PAIR = 40, -0.03
MOST_LOG_ODDS_OF_A_STRANGER, LEAST_LOG_ODDS_OF_ONE_STORY = -10.5, 6.0  # the ranker's


def settle(pool: StoryPool, ranked: list[Candidate], judge: SmallJudge) -> list[Candidate]:
    """Corrects the grouping of the best stories: unrelated items are split off, and halves of one story joined."""
    with ThreadPoolExecutor(WORKERS) as threads:
        parts = threads.map(
            lambda candidate: _split_off_strangers(pool, candidate.rows, judge), ranked[:STORIES_SETTLED]
        )
        stories = [rows for part in parts for rows in part]
    return [pool.candidate(rows) for rows in _join_halves(pool, stories, judge)] + ranked[STORIES_SETTLED:]


def _split_off_strangers(pool: StoryPool, rows: list[int], judge: SmallJudge) -> list[list[int]]:
    """A story's items without those that do not belong, then each of those as a story of its own."""
    # Shared names, or a site's stock phrase, can bring such a stranger in.
    if len(rows) == 1:
        return [rows]
    same_event = pool.texts.same_event(np.array(rows), np.array(rows))
    typical = (same_event.sum(axis=1) - same_event.diagonal()) / (len(rows) - 1)
    order = np.argsort(-typical, kind="stable").tolist()

    def is_stranger(place: int) -> bool:
        item = pool.items[rows[place]]
        members = [pool.items[rows[member]] for member in order if member != place][:MEMBERS_COMPARED]
        verdicts = (judge.same_story_log_odds(item, member) for member in members)
        are_unrelated = (odds and all(way < MOST_LOG_ODDS_OF_A_STRANGER for way in odds) for odds in verdicts)
        if typical[place] < SAME_EVENT_OF_A_SURE_MEMBER and all(are_unrelated):
            return True
        is_weak = len(rows) <= MEMBERS_COMPARED and typical[place] < SAME_EVENT_OF_A_WEAK_MEMBER
        if pool.is_large and any(share_in(item.title, member.title) < LEAST_SHARE_OF_A_PATTERN for member in members):
            return False
        return is_weak and all(judge.are_look_alikes(item, member) for member in members)

    strangers = [rows[place] for place in order[1:][-MEMBERS_DOUBTED:] if is_stranger(place)]
    return [[rows[place] for place in order if rows[place] not in strangers], *([row] for row in strangers)]


def _join_halves(pool: StoryPool, stories: list[list[int]], judge: SmallJudge) -> list[list[int]]:
    """The stories, with pairs that tell one event joined."""
    # They are compared by their most typical texts, and each joins one other at most, so that no chain forms.
    typical = np.array([rows[0] for rows in stories])
    same_event = pool.texts.same_event(typical, typical)
    near = np.argwhere(np.triu(same_event > LEAST_SAME_EVENT_OF_A_DOUBTED_PAIR, 1)).tolist()
    joined = dict(enumerate(stories))
    for first, second in sorted(near, key=lambda pair: -same_event[*pair])[:PAIRS_DOUBTED]:
        are_unjoined = joined.get(first) is stories[first] and joined.get(second) is stories[second]
        if are_unjoined and _tell_one_story(pool.items[typical[first]], pool.items[typical[second]], judge):
            larger, smaller = sorted((joined[first], joined.pop(second)), key=len, reverse=True)
            joined[first] = larger + smaller
    return list(joined.values())


def _tell_one_story(first: Item, second: Item, judge: SmallJudge) -> bool:
    """Whether the small models are sure that two items are about the same event."""
    odds = judge.same_story_log_odds(first, second)
    is_sure = odds is not None and all(way >= LEAST_LOG_ODDS_OF_ONE_STORY for way in odds)
    return is_sure and not judge.are_look_alikes(first, second)
