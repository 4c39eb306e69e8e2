"""Settles what belongs together: within and among today's best stories, and between those and the last days'."""

import operator
import re
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import count

import numpy as np

from agents.digest.items import Item
from agents.digest.judging import SmallJudge
from agents.digest.passages import LEAST_SHARE_OF_NEW_TERMS, says_more
from agents.digest.pool import DELIVERED_STORIES_COMPARED, Candidate, StoryPool, mean_by_story
from agents.digest.report import Story
from memory.items import StoredStory
from tools.evidence.terms import names, share_in, terms
from tools.model.small.encoder import WORKERS

STORIES_SETTLED = 40  # of the best
MEMBERS_DOUBTED = 4  # of each story's least typical
# An item's mean `Texts.same_event` with the rest of its story.
SAME_EVENT_OF_A_WEAK_MEMBER, SAME_EVENT_OF_A_SURE_MEMBER = 0.15, 0.35
LEAST_SHARE_OF_A_PATTERN = 0.3  # of a headline's terms in a look-alike. A large morning checks no others.
MEMBERS_COMPARED = 3  # of the most typical
PAIRS_DOUBTED, LEAST_SAME_EVENT_OF_A_DOUBTED_PAIR = 40, -0.03
MOST_LOG_ODDS_OF_A_STRANGER, LEAST_LOG_ODDS_OF_ONE_STORY = -10.5, 6.0  # the ranker's
STORIES_AT_ONCE = 2000
TIES_JUDGED = 60  # by the small models
LEAST_LOG_ODDS_OF_THE_SAME_STORY = (-9.0, -1.0)  # the ranker's, the lower and the higher way round


def settle(pool: StoryPool, ranked: list[Candidate], judge: SmallJudge) -> list[Candidate]:
    """Corrects the grouping of the best stories: unrelated items are split off, and halves of one story joined."""
    with ThreadPoolExecutor(WORKERS) as threads:
        parts = threads.map(lambda story: _split_off_strangers(pool, story.rows, judge), ranked[:STORIES_SETTLED])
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
        if are_unjoined and _are_surely_one_story(pool.items[typical[first]], pool.items[typical[second]], judge):
            larger, smaller = sorted((joined[first], joined.pop(second)), key=len, reverse=True)
            joined[first] = larger + smaller
    return list(joined.values())


def _are_surely_one_story(first: Item, second: Item, judge: SmallJudge) -> bool:
    odds = judge.same_story_log_odds(first, second)
    is_sure = odds is not None and all(way >= LEAST_LOG_ODDS_OF_ONE_STORY for way in odds)
    return is_sure and not judge.are_look_alikes(first, second)


def connect(pool: StoryPool, candidates: list[Candidate], judge: SmallJudge) -> None:
    """Ties each story to the recent one that it continues, whether that was printed or not."""
    taken: set[str] = set()
    ties = count()
    for start in range(0, len(candidates) if pool.past else 0, STORIES_AT_ONCE):
        batch = candidates[start : start + STORIES_AT_ONCE]
        event_scores = mean_by_story(pool.texts.same_event, batch, pool.past_rows)
        for place in (event_scores.max(axis=1) > 0).nonzero()[0]:
            candidate, same_event = batch[place], event_scores[place]
            margins = (pool.texts.margins[candidate.rows[0]] + pool.texts.margins[pool.past_rows]) / 2
            related = (same_event >= margins / len(candidate.rows)).nonzero()[0]
            stories = [pool.past[row] for row in sorted(related, key=lambda row: -same_event[row])[:5]]
            if stories and next(ties) < TIES_JUDGED:
                stories = [story for story in stories if _is_same_story(candidate.lead, story, judge)]
            if delivered := [story for story in stories if story.place != "passed"]:
                _mark_as_update(candidate, delivered)
            elif passed := next((story for story in stories if story.key not in taken), None):
                taken.add(passed.key)
                candidate.absorbed, candidate.earlier = passed, Story.model_validate_json(passed.story).articles


def _is_same_story(item: Item, story: StoredStory, judge: SmallJudge) -> bool:
    """Whether the small models take an item for part of an earlier story. True where they can't tell."""
    earlier = Item(story.title, summary=story.gist)
    if (odds := judge.same_story_log_odds(item, earlier)) is None:
        return True
    is_related = all(map(operator.ge, sorted(odds), LEAST_LOG_ODDS_OF_THE_SAME_STORY))
    return is_related and not judge.are_look_alikes(item, earlier)


def _mark_as_update(candidate: Candidate, delivered: list[StoredStory]) -> None:
    """Ties a story to the printed ones that it continues. Its first item with news leads it, or it is a repeat."""
    candidate.continues = max(delivered, key=lambda story: story.day)
    candidate.told = "\n".join(map(_text_told, delivered))
    news = next((place for place, item in enumerate(candidate.items) if _has_news(item, candidate.told)), None)
    candidate.is_repeat = news is None
    if news:
        candidate.rows.insert(0, candidate.rows.pop(news))
        candidate.items.insert(0, candidate.items.pop(news))


@lru_cache(maxsize=DELIVERED_STORIES_COMPARED)
def _text_told(stored: StoredStory) -> str:
    """What the reader has seen of a printed story: its gist, its summary and its other headlines."""
    story = Story.model_validate_json(stored.story)
    return "\n".join([stored.gist, story.summary, *(article.title for article in story.articles[1:20])])


def _has_news(item: Item, told: str) -> bool:
    """Whether an item adds to what was told: many new words in its text or headline, or a new name or number."""
    if not terms(item.gist) or any(says_more(text, told, LEAST_SHARE_OF_NEW_TERMS) for text in (item.gist, item.title)):
        return True
    return says_more(" ".join([*names(item.gist), *re.findall(r"\w*\d\w*", item.gist)]), told)
