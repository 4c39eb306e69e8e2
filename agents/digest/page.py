"""The stories on the day's page."""

from datetime import date
from functools import cache

from agents.digest import ratings
from agents.digest.report import BOXES, Story, by_section
from agents.runner.page.contents import PagePart
from memory.interactions import Interaction
from memory.ratings import Kind, Rating


def part(runs: list[Interaction], today: date | None) -> PagePart:
    if not (listed := stories_in(runs)):
        return PagePart()
    lead = {story["key"] for run in runs for story in run.data["stories"][:1]}

    @cache
    def current() -> tuple[list[Rating], date]:
        """Only a page with buttons asks."""
        day = today or ratings.today_at_home()
        return ratings.current_ratings(day, remember=False), day

    def given(story: Story) -> set[Kind]:
        known, day = current()
        return {ratings.kind_now(rating, day) for rating in ratings.ratings_of(story, known)}

    return PagePart(
        {
            "sections": by_section([story for story in listed if story.summary or story.section or story.key in lead]),
            "headlines": [story for story in listed if not (story.summary or story.section or story.key in lead)],
            "ratings": BOXES,
            "given": given,
        },
        is_whole=True,
    )


def stories_in(runs: list[Interaction]) -> list[Story]:
    """A second digest on one day holds only what it added."""
    found = {story["key"]: story for place in ("stories", "headlines") for run in runs for story in run.data[place]}
    return list(map(Story.model_validate, found.values()))
