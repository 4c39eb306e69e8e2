"""One request, while the assistant works on it."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from agents.ask.commands import told_to_search
from agents.ask.conversation import Conversation
from agents.ask.declaration import AskSettings
from agents.ask.holdings import Holdings
from agents.ask.result import ToolResult
from tools.evidence.passages import Passage
from tools.personal.documents.index import DocumentIndex
from tools.personal.documents.sheets import Sheet
from tools.run import Run
from tools.text import shorten
from tools.workspace import searched_folders

# The calls that are the model's reply to the user, and run nothing.
ANSWER, NOT_FOUND, CANNOT, TALK = REPLIES = "answer", "not_found", "cannot", "talk"


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        given = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items())
        return f"{self.name}({', '.join(given)})"


@dataclass(frozen=True)
class Step:
    """A call that was made, with its result or its error. `refused` means that it lacked the user's consent."""

    call: ToolCall
    result: ToolResult | None
    error: str = ""
    refused: bool = False

    @property
    def text(self) -> str:
        """The step's result or error, as the model reads it."""
        return self.result.in_full if self.result else f"Error: {self.error}"


@dataclass
class Session:
    """One request with its options, and the steps and sources that it has gathered so far."""

    run: Run
    request: str
    conversation: Conversation = field(default_factory=Conversation)
    named_documents: list[Path] = field(default_factory=list)
    on_call: Callable[[str], None] | None = None
    on_text: Callable[[str], None] | None = None
    web_option: bool = False
    asks_consent: Callable[[str, str], bool] | None = None
    """Puts a reason and an action to the user, where they are not at a terminal."""
    steps: list[Step] = field(default_factory=list)
    question: str = ""
    """The request, worded so that it stands alone. No source of this turn has had a say in it."""
    has_searched: bool = False
    sources: list[Passage] = field(default_factory=list)
    """The passages that the model has been given, numbered from 1."""
    sheets: dict[Passage, Sheet] = field(default_factory=dict)
    """The table of each row that a search has found, likeliest first."""

    def __post_init__(self) -> None:
        self.question = self.request

    @property
    def offline(self) -> bool:
        """Whether --documents was given, with which nothing is sent to the web."""
        return bool(self.named_documents)

    @property
    def is_attended(self) -> bool:
        """Whether someone is there to say yes."""
        return bool(self.asks_consent) or self.run.interactive

    @property
    def web_is_on(self) -> bool:
        """Whether --web or the setting allows web searches without asking."""
        return self.web_option or self.run.settings.of(AskSettings).web

    @property
    def wants_web(self) -> bool:
        """Whether the web is on, or the request itself commands a search of it."""
        return not self.offline and (self.web_is_on or bool(told_to_search(self.request)))

    @cached_property
    def library(self) -> DocumentIndex:
        """The index of the files named with --documents, or else of the folders in the settings."""
        return DocumentIndex(self.run, self.named_documents or searched_folders(self.run.settings))

    @cached_property
    def holdings(self) -> Holdings:
        return Holdings(self.run, self.library, files_only=self.offline)

    @property
    def results(self) -> list[ToolResult]:
        """The results so far that have an answer."""
        return [step.result for step in self.steps if step.result and step.result.answer]

    @property
    def workings(self) -> list[ToolResult]:
        """The results that tools have computed or fetched: all but searches and the model's own words."""
        ran = [step.result for step in self.steps if step.result and step.call.name not in REPLIES]
        return [result for result in ran if result.answer or result.quotes]

    def show(self, call: object) -> None:
        """Tell the user of a call that is about to run."""
        (self.on_call or self.run.stage)(f"→ {shorten(str(call), 200)}")
