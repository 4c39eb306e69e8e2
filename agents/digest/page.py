"""The stories on the day's page."""

from datetime import date, timedelta
from functools import cache

from agents.digest import ratings
from agents.digest.report import BOXES, Story, by_section
from agents.runner.page.contents import PagePart
from memory.interactions import Interaction
from memory.ratings import Kind, Rating


def part(runs: list[Interaction], today: date | None) -> PagePart:
    if not (listed := stories_in(runs)):
        return PagePart()
    leading = {story["key"] for run in runs for story in run.data["stories"][:1]}
    top = {story.key: story for story in listed if story.summary or story.section or story.key in leading}

    @cache
    def ratings_and_day() -> tuple[list[Rating], date]:
        """The current ratings and today's date. They are read only for a page with buttons."""
        day = today or ratings.today_at_home()
        # Checking a year's files would slow each view, and an earlier tick shows here only on a followed story.
        since = date.fromisoformat(runs[0].data["date"]) - timedelta(days=2 * ratings.FOLLOW_DAYS)
        return ratings.current_ratings(day, remember=False, since=since), day

    def ratings_given(story: Story) -> set[Kind]:
        known, day = ratings_and_day()
        return {ratings.kind_now(rating, day) for rating in ratings.ratings_of(story, known)}

    return PagePart(
        {
            "sections": by_section(list(top.values())),
            "headlines": [story for story in listed if story.key not in top],
            "ratings": BOXES,
            "given": ratings_given,
        },
        is_whole=True,
    )


def stories_in(runs: list[Interaction]) -> list[Story]:
    """The stories and further headlines of a day's digest runs, each once. A run holds only what it added."""
    found = {story["key"]: story for place in ("stories", "headlines") for run in runs for story in run.data[place]}
    return list(map(Story.model_validate, found.values()))
