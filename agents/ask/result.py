"""What a tool gives back."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from agents.market.table import StockRow
from tools.report.blocks import Block


class FileSource(BaseModel, frozen=True):
    title: str
    file: str
    page: int


class WebSource(BaseModel, frozen=True):
    title: str
    url: str
    reliability: float


@dataclass(frozen=True)
class Evidence:
    text: str
    quote: str
    source: FileSource | WebSource


@dataclass(frozen=True)
class ToolResult:
    answer: str | None
    """Computed, quoted or checked. None is "not found"."""
    evidence: list[Evidence] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    """Shown below the answer: a table, a list, a file's text."""
    numbers: list[str] = field(default_factory=list)
    """What "it" stands for in "multiply it by 3", where the answer's text would not tell."""
    exact: bool = False
    """Whether each of those is a value that was asked for, rather than one that a quote happens to hold."""
    stocks: list[StockRow] = field(default_factory=list)
    brief: str | None = None
    """Stands above the blocks in the place of an answer that would repeat them."""
