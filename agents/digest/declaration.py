"""What the runner knows of `daybreak digest`."""

from datetime import date

from pydantic import Field

from agents.runner.declaration import MOST_PUSH_LINES, Declaration, Push, says_all_of
from memory.interactions import Interaction
from memory.items import top_stories
from tools.settings import Settings, SettingsTable, Texts
from tools.text import plural

ALL_STORIES = 1000


class DigestSettings(SettingsTable):
    feeds: Texts = Field(default=[])
    topics: Texts = Field(default=[])
    mute: Texts = Field(default=[])
    stories: int = Field(default=10, ge=1, le=100)
    sources: Texts | None = None
    newsletters: bool = True


def _has_feeds_or_topics(settings: Settings) -> bool:
    return bool(settings.of(DigestSettings).feeds or settings.of(DigestSettings).topics)


def _push(run: Interaction) -> Push:
    # The whole day's, since a retry's own report has only what it added.
    stories = top_stories(date.fromisoformat(run.data["date"]), ALL_STORIES)
    headlines = [story.title for story in stories if not story.has_newsletter]
    return Push(plural(len(stories), "new story", "new stories"), private=headlines[:MOST_PUSH_LINES])


DECLARATION = Declaration(
    "digest",
    "research_digest",
    DigestSettings,
    private=False,
    in_morning=_has_feeds_or_topics,
    push=_push,
    # A real run's file holds the day's earlier stories too.
    replaces=lambda later, earlier: not later.rehearsal or says_all_of(later, earlier),
    without_small_models="topics are matched by their words, and summaries only quote",
    has_page=True,
)
