"""One request, while the assistant works on it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from agents.ask.conversation import Conversation
from agents.ask.declaration import AskSettings
from agents.ask.result import ToolResult
from agents.ask.wording import told_to_search
from tools.model.provider import ToolCall
from tools.personal.documents.index import DocumentIndex
from tools.report import text
from tools.run import Run
from tools.workspace import document_folders

MOST_STEPS = 5


@dataclass(frozen=True)
class Step:
    call: ToolCall
    result: ToolResult | None
    error: str = ""
    refused: bool = False

    @property
    def text(self) -> str:
        """As the model is told it."""
        if self.result is None:
            return f"Error: {self.error}"
        quotes = [quote.text for quote in self.result.quotes]
        return "\n".join([self.result.answer or "Not found.", *quotes, text.render(self.result.blocks)]).strip()


@dataclass
class Session:
    run: Run
    request: str
    conversation: Conversation = field(default_factory=Conversation)
    named_documents: list[Path] = field(default_factory=list)
    on_call: Callable[[str], None] | None = None
    on_sentence: Callable[[str], None] | None = None
    web_option: bool = False
    steps: list[Step] = field(default_factory=list)
    task: str = ""
    """The part of the request in hand, worded so that it stands alone."""
    question: str = ""
    """The last task that looked something up."""

    def __post_init__(self) -> None:
        self.task = self.task or self.request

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

    @property
    def out_of_steps(self) -> bool:
        return len(self.steps) >= MOST_STEPS

    @cached_property
    def library(self) -> DocumentIndex:
        return DocumentIndex(self.run, self.named_documents or document_folders(self.run.settings))

    @property
    def results(self) -> list[ToolResult]:
        return [step.result for step in self.steps if step.result and step.result.answer]
