"""What a tool gives back."""

from dataclasses import dataclass, field

from agents.market.table import StockRow
from tools.evidence.answers import Answer
from tools.evidence.passages import ANSWER_WORDS, Passage, first_words, word_count
from tools.report.blocks import Block
from tools.report.text import render
from tools.text import one_line

BEST_MATCH = "Best match, which no model has read:"


@dataclass(frozen=True)
class ToolResult:
    answer: str | None
    """For the user: computed, quoted or checked. None is "not found", or a step on the way."""
    quotes: dict[Passage, str] = field(default_factory=dict)
    """Each with what is said on its strength, if that is not the quote itself."""
    blocks: list[Block] = field(default_factory=list)
    """Shown below the answer: a table, a list, a file's text."""
    stocks: list[StockRow] = field(default_factory=list)
    brief: str | None = None
    """Stands above the blocks in the place of an answer that would repeat them."""
    unsourced: bool = False
    """The model's own words, which nothing was checked against."""
    data: str = ""
    """For the model alone: passages, or a query's rows."""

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
