"""What a tool gives back."""

from dataclasses import dataclass, field

from agents.market.table import StockRow
from tools.evidence.passages import Passage
from tools.report.blocks import Block


@dataclass(frozen=True)
class ToolResult:
    answer: str | None
    """Computed, quoted or checked. None is "not found"."""
    quotes: dict[Passage, str] = field(default_factory=dict)
    """Each with what is said on its strength, if that is not the quote itself."""
    blocks: list[Block] = field(default_factory=list)
    """Shown below the answer: a table, a list, a file's text."""
    numbers: list[str] = field(default_factory=list)
    """What "it" stands for in "multiply it by 3", where the answer's text would not tell."""
    exact: bool = False
    """Whether each of those is a value that was asked for, rather than one that a quote happens to hold."""
    stocks: list[StockRow] = field(default_factory=list)
    brief: str | None = None
    """Stands above the blocks in the place of an answer that would repeat them."""
