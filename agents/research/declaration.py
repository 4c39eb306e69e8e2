"""What the runner knows of `daybreak research`."""

from pydantic import Field

from agents.runner.declaration import Declaration
from tools.settings import SettingsTable, Texts


class ResearchSettings(SettingsTable):
    sources: Texts = Field(default=["web", "news", "wikipedia", "hackernews", "arxiv"])
    depth: int = Field(default=1, ge=1, le=3)


DECLARATION = Declaration("research", "research_report", ResearchSettings, private=False, on_request=True)
