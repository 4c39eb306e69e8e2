"""What the runner knows of `daybreak draft`."""

from typing import Literal

from pydantic import Field

from agents.runner.declaration import Declaration, Push
from memory.interactions import Interaction
from tools.settings import Settings, SettingsTable, Texts


class DraftSettings(SettingsTable):
    notes: str = ""
    topics: Texts = Field(default=[])
    voice: str = ""
    format: Literal["blog", "newsletter", "social"] = "blog"


def _runs_with_the_morning(settings: Settings) -> bool:
    table = settings.of(DraftSettings)
    return bool(table.notes or table.topics) and "draft" not in settings.schedule


def _push(run: Interaction) -> Push:
    if not run.data["text"]:
        return Push("nothing to write about")
    return Push("one waits for you", private=[run.data["title"]])


def _replaces(later: Interaction, earlier: Interaction) -> bool:
    """Whether the later draft may overwrite the earlier one's file. Another text is kept to choose from."""
    is_on_its_topic = earlier.data["topic"] == later.data["topic"] or not earlier.data["topic"]
    return is_on_its_topic and earlier.data["text"] in later.data["text"]


DECLARATION = Declaration(
    "draft",
    "content_drafter",
    DraftSettings,
    in_morning=_runs_with_the_morning,
    push=_push,
    replaces=_replaces,
    has_page=True,
    without_small_models="a draft only quotes its notes or sources",
)
