"""One request while the assistant works on it: its calls, and what its tools give back."""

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
from agents.market.table import StockRow
from tools.evidence.answers import Answer
from tools.evidence.passages import ANSWER_WORDS, Passage, first_words, word_count
from tools.personal.documents.index import DocumentIndex
from tools.personal.documents.sheets import Sheet
from tools.report.blocks import Block
from tools.report.text import render
from tools.run import Run
from tools.text import one_line, shorten
from tools.workspace import searched_folders

BEST_MATCH = "Best match, which no model has read:"
# The calls that are the model's reply to the user, and run nothing.
ANSWER, NOT_FOUND, CANNOT, TALK = REPLIES = "answer", "not_found", "cannot", "talk"


@dataclass(frozen=True)
class ToolResult:
    answer: str | None  # For the user: computed, quoted or checked. None is "not found", or a step on the way.
    quotes: dict[Passage, str] = field(default_factory=dict)
    """Each with what is said on its strength, if that is not the quote itself."""
    blocks: list[Block] = field(default_factory=list)  # Shown below the answer: a table, a list, a file's text.
    stocks: list[StockRow] = field(default_factory=list)
    brief: str | None = None  # Stands above the blocks in the place of an answer that would repeat them.
    unsourced: bool = False  # The model's own words, which nothing was checked against.
    data: str = ""  # For the model alone: passages, or a query's rows.

    @property
    def in_full(self) -> str:
        """The whole result as text, as the model reads it."""
        whole = self.answer if self.brief is None or not self.answer else f"{self.brief}\n{render(self.blocks)}".strip()
        return self.data or whole or self.brief or "Not found."


def joined_to_fit(items: list[str], between: str, used: int = 0) -> str:
    """The first items, joined, that fit in an answer of which `used` words are taken, and a count of the rest."""
    shown = items[:ANSWER_WORDS]
    while len(shown) > 1 and used + word_count(between.join(shown)) > ANSWER_WORDS - 3 * (shown != items):
        shown.pop()
    return between.join(shown) + (f" and {len(items) - len(shown):,} more" if shown != items else "")


def as_tool_result(answer: Answer) -> ToolResult:
    """An answer from the evidence as a tool's result. A mere best match is quoted, and labelled as one."""
    text = answer.text
    if answer.standing == "best match":
        quote = first_words(one_line(answer.quotes[0].text), ANSWER_WORDS - word_count(BEST_MATCH))
        text = f"{BEST_MATCH} “{quote}”"
    return ToolResult(text, dict.fromkeys(answer.quotes, answer.short or ""))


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
    asks_consent: Callable[[str, str], bool] | None = None
    """Puts a reason and an action to the user, where they are not at a terminal."""
    steps: list[Step] = field(default_factory=list)
    question: str = ""  # The request, worded so that it stands alone. No source of this turn has had a say in it.
    has_searched: bool = False
    sources: list[Passage] = field(default_factory=list)  # The passages that the model has been given, numbered from 1.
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
        return bool(self.asks_consent) or self.run.interactive

    @property
    def web_is_on(self) -> bool:
        return self.web_option or self.run.settings.of(AskSettings).web

    @property
    def wants_web(self) -> bool:
        return not self.offline and (self.web_is_on or bool(told_to_search(self.request)))

    @cached_property
    def library(self) -> DocumentIndex:
        return DocumentIndex(self.run, self.named_documents or searched_folders(self.run.settings))

    @cached_property
    def holdings(self) -> Holdings:
        return Holdings(self.run, self.library, files_only=self.offline)

    @property
    def results(self) -> list[ToolResult]:
        return [step.result for step in self.steps if step.result and step.result.answer]

    @property
    def workings(self) -> list[ToolResult]:
        """The results that tools have computed or fetched: all but searches and the model's own words."""
        ran = [step.result for step in self.steps if step.result and step.call.name not in REPLIES]
        return [result for result in ran if result.answer or result.quotes]

    def show(self, call: object) -> None:
        (self.on_call or self.run.stage)(f"→ {shorten(str(call), 200)}")
