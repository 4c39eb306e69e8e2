"""Tie today's stories to those of the last days: what continues, what only repeats, what gains coverage."""

import re
from functools import lru_cache
from itertools import count

from agents.digest.items import Item
from agents.digest.judging import Judge
from agents.digest.pool import DELIVERED_COMPARED, Candidate, StoryPool
from agents.digest.report import Story
from memory.items import StoredStory
from tools.evidence.terms import names, terms

STORIES_AT_ONCE = 2000
TIES_JUDGED = 60
SAME_STORY = (-9.0, -1.0)  # the ranker's log odds, the lower and the higher way round
LEAST_NEWS = 0.3  # the share of an item's words that must be new, unless it has a new name or number


def connect(pool: StoryPool, candidates: list[Candidate], judge: Judge) -> None:
    """`candidates` come best first, since only the first ties are judged."""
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
                _continue(candidate, delivered)
            elif passed := next((story for story in stories if story.key not in taken), None):
                taken.add(passed.key)
                candidate.absorbed, candidate.earlier = passed, Story.model_validate_json(passed.story).articles


def _is_same_story(item: Item, story: StoredStory, judge: Judge) -> bool:
    earlier = Item(story.title, summary=story.gist)
    odds = sorted(judge.kinship(item, earlier) or [])
    return not odds or (
        odds[0] >= SAME_STORY[0] and odds[1] >= SAME_STORY[1] and not judge.are_look_alikes(item, earlier)
    )


def _continue(candidate: Candidate, delivered: list[StoredStory]) -> None:
    candidate.continues = max(delivered, key=lambda story: story.day)
    texts, term_sets = zip(*map(_told, delivered), strict=True)
    candidate.told, known = "\n".join(texts), frozenset().union(*term_sets)
    news = next((place for place, item in enumerate(candidate.items) if _has_news(item, known)), None)
    candidate.is_repeat = news is None
    if news:
        candidate.rows.insert(0, candidate.rows.pop(news))
        candidate.items.insert(0, candidate.items.pop(news))


@lru_cache(maxsize=DELIVERED_COMPARED)
def _told(stored: StoredStory) -> tuple[str, frozenset[str]]:
    story = Story.model_validate_json(stored.story)
    text = "\n".join([stored.gist, story.summary, *(article.title for article in story.articles[1:20])])
    return text, frozenset(terms(text))


def _has_news(item: Item, known: frozenset[str]) -> bool:
    said = set(terms(item.gist))
    new = said - known
    if not new or len(new) >= LEAST_NEWS * len(said):
        return bool(new) or not said
    headline = set(terms(item.title))
    details = terms(" ".join([*names(item.gist), *re.findall(r"\w*\d\w*", item.gist)]))
    return len(new & headline) >= LEAST_NEWS * len(headline) or not new.isdisjoint(details)
