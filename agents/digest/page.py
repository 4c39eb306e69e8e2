"""The stories on the day's page."""

from datetime import date

from agents.digest.report import BOXES, Story
from agents.runner.page.contents import PagePart
from memory import ratings
from memory.interactions import Interaction
from tools.web.addresses import plain_link


def part(runs: list[Interaction], today: date | None) -> PagePart:
    # A second digest on one day holds only what it added.
    listed = {
        story["key"]: Story.model_validate(story)
        for place in ("stories", "headlines")
        for run in runs
        for story in run.data[place]
    }.values()
    if not listed:
        return PagePart()
    lead = {story["key"] for run in runs for story in run.data["stories"][:1]}
    rated = {(rating.subject, rating.kind) for rating in ratings.load()}
    return PagePart(
        {
            "stories": [story for story in listed if story.summary or story.key in lead],
            "headlines": [story for story in listed if not story.summary and story.key not in lead],
            "ratings": BOXES,
            "is_rated": lambda url, kind: (plain_link(url), kind) in rated,
        }
    )
