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
from agents.ask.found import Found
from agents.ask.result import ToolResult
from tools.personal.documents.index import DocumentIndex
from tools.run import Run
from tools.text import shorten
from tools.workspace import searched_folders


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, Any]

    def __str__(self) -> str:
        given = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in self.arguments.items())
        return f"{self.name}({', '.join(given)})"


@dataclass(frozen=True)
class Step:
    call: ToolCall
    result: ToolResult | None
    error: str = ""
    refused: bool = False

    @property
    def text(self) -> str:
        return self.result.in_full if self.result else f"Error: {self.error}"


@dataclass
class Session:
    run: Run
    request: str
    conversation: Conversation = field(default_factory=Conversation)
    named_documents: list[Path] = field(default_factory=list)
    on_call: Callable[[str], None] | None = None
    on_text: Callable[[str], None] | None = None
    web_option: bool = False
    steps: list[Step] = field(default_factory=list)
    found: Found | None = None
    """None until the user's own things have been looked at."""
    question: str = ""
    """The request, worded so that it stands alone."""
    in_english: str = ""

    def __post_init__(self) -> None:
        self.question = self.in_english = self.question or self.request

    @property
    def offline(self) -> bool:
        """With --documents, nothing is sent to the web."""
        return bool(self.named_documents)

    @property
    def web_is_on(self) -> bool:
        return self.web_option or self.run.settings.of(AskSettings).web

    @property
    def wants_web(self) -> bool:
        return not self.offline and (self.web_is_on or bool(told_to_search(self.request)))

    @cached_property
    def library(self) -> DocumentIndex:
        return DocumentIndex(self.run, self.named_documents or searched_folders(self.run.settings))

    @property
    def results(self) -> list[ToolResult]:
        return [step.result for step in self.steps if step.result and step.result.answer]

    def show(self, call: object) -> None:
        (self.on_call or self.run.stage)(f"→ {shorten(str(call), 200)}")
