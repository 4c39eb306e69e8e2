"""Settles what belongs together: within today's best stories, and between those and the last days'."""

import re
from functools import lru_cache
from itertools import count

from agents.digest.items import Item
from agents.digest.judging import are_different_stories
from agents.digest.passages import LEAST_SHARE_OF_NEW_TERMS, says_more
from agents.digest.pool import DELIVERED_STORIES_COMPARED, Candidate, StoryPool
from agents.digest.report import Story
from memory.items import StoredStory
from tools.evidence.terms import names, terms

STORIES_SETTLED, TIES_JUDGED = 40, 60  # by the small models
EARLIER_STORIES_TIED = 5


def split_false_pairs(pool: StoryPool, ranked: list[Candidate]) -> list[Candidate]:
    """The stories, with the best ones split if they are two items that only share names or a site's stock phrase."""
    settled = []
    for story in ranked[:STORIES_SETTLED]:
        is_false = len(story.items) == 2 and are_different_stories(pool.model, *story.items)
        settled += [pool.candidate([row]) for row in story.rows] if is_false else [story]
    return settled + ranked[STORIES_SETTLED:]


def connect(pool: StoryPool, candidates: list[Candidate]) -> None:
    """Ties each story to the recent one that it continues, whether that was printed or not."""
    taken: set[str] = set()
    ties = count()
    for candidate, related in pool.carried_on(candidates, pool.past_rows) if pool.past else ():
        stories = [pool.past[row] for row in related[:EARLIER_STORIES_TIED]]
        if stories and next(ties) < TIES_JUDGED:
            stories = [story for story in stories if _may_continue(pool, candidate, story)]
        if delivered := [story for story in stories if story.place != "passed"]:
            _mark_as_update(candidate, delivered)
        elif passed := next((story for story in stories if story.key not in taken), None):
            taken.add(passed.key)
            candidate.absorbed, candidate.earlier = passed, Story.model_validate_json(passed.story).articles


def _may_continue(pool: StoryPool, candidate: Candidate, story: StoredStory) -> bool:
    return not are_different_stories(pool.model, candidate.lead, Item(story.title, summary=story.gist))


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
