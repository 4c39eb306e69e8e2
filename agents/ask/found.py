"""What a look at the user's own things has turned up."""

from dataclasses import dataclass, field
from typing import Literal

from tools.evidence.passages import Document, Passage
from tools.personal.documents.table import DataTable

TOLD, AGENDA = Document("What you told me", ""), Document("Calendar and tasks", "")


@dataclass(frozen=True)
class Found:
    passages: list[Passage] = field(default_factory=list)
    """As many as the model is to read, best first."""
    tables: list[DataTable] = field(default_factory=list)
    best: Literal["prose", "table", "agenda", None] = None
    score: float = -float("inf")
    """The ranker's, for the best of all."""
    translation: str = ""
    """Of the question, where some of the passages are in another language."""
