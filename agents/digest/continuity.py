"""Tie today's stories to those of the last days: what continues, what only repeats, what gains coverage."""

import operator
import re
from functools import lru_cache
from itertools import count

from agents.digest.items import Item
from agents.digest.judging import SmallJudge
from agents.digest.passages import LEAST_SHARE_OF_NEW_TERMS, says_more
from agents.digest.pool import DELIVERED_STORIES_COMPARED, Candidate, StoryPool
from agents.digest.report import Story
from memory.items import StoredStory
from tools.evidence.terms import names, terms

STORIES_AT_ONCE = 2000
TIES_JUDGED = 60
LEAST_LOG_ODDS_OF_THE_SAME_STORY = (-9.0, -1.0)  # the ranker's, the lower and the higher way round


def connect(pool: StoryPool, candidates: list[Candidate], judge: SmallJudge) -> None:
    """Ties each story to the recent one that it continues, whether that was printed or not.

    Only the first ties are judged by the small models.
    """
    taken: set[str] = set()
    ties = count()
    for start in range(0, len(candidates) if pool.past else 0, STORIES_AT_ONCE):
        batch = candidates[start : start + STORIES_AT_ONCE]
        event_scores = pool.same_event(batch, pool.past_rows)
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
