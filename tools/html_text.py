"""HTML as text, read in one pass and without a tree, so that no length or depth makes it slow."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from tools.text import one_line, printable

_UNSEEN = frozenset({"script", "style", "noscript", "template", "svg"})
_HEADINGS = frozenset({"title", "h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCKS = _HEADINGS | {"p", "div", "br", "hr", "li", "ul", "ol", "dt", "dd", "pre", "blockquote", "section", "article"}
_BLOCKS |= {"header", "footer", "figure", "figcaption", "summary", "table", "caption", "tr"}


@dataclass(slots=True)
class HtmlCell:
    is_header: bool
    rows: int
    columns: int
    parts: list[str] = field(default_factory=list)


@dataclass(slots=True)
class HtmlBlock:
    """A paragraph, heading or table row. A table's cells come in a block without text, behind its `lines`."""

    text: str
    tag: str = ""
    cells: list[list[HtmlCell]] = field(default_factory=list)
    lines: int = 0

    @property
    def is_heading(self) -> bool:
        return self.tag in _HEADINGS


def plain_text(html: str) -> str:
    return " ".join(html_lines(html)) if "<" in html or "&" in html else one_line(html)


def html_lines(html: str, skipped: Collection[str] = ()) -> list[str]:
    """What a reader sees, less the `skipped` elements: a paragraph or table row a line."""
    return [block.text for block in html_blocks(html, skipped) if block.text]


def html_blocks(html: str, skipped: Collection[str] = ()) -> list[HtmlBlock]:
    from lxml import etree

    parser = etree.HTMLParser(target=_BlockCollector(_UNSEEN.union(skipped)), encoding="utf-8", huge_tree=True)
    blocks: list[HtmlBlock] = etree.fromstring(printable(html).encode() or b" ", parser)
    return blocks


class _BlockCollector:
    """Receives the parser's events, in which every element that starts also ends."""

    def __init__(self, skipped: Collection[str]) -> None:
        self._skipped, self._skipped_depth = skipped, 0
        self._blocks: list[HtmlBlock] = []
        self._parts: list[str] = []
        self._heading = ""
        # Of the innermost table only: one that holds another lays out the page.
        self._table: list[list[HtmlCell]] | None = None
        self._table_start = 0
        self._cell: HtmlCell | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._skipped_depth or tag in self._skipped or "hidden" in attributes:
            self._skipped_depth += 1
            return
        if tag in _BLOCKS:
            self._end_block()
        if tag in _HEADINGS or tag == "caption":
            self._heading = tag
        elif tag == "table":
            self._table, self._table_start = [], len(self._blocks)
        elif tag == "tr" and self._table is not None:
            self._table.append([])
        elif tag in ("td", "th") and self._table:
            self._cell = HtmlCell(tag == "th", _span(attributes.get("rowspan")), _span(attributes.get("colspan")))
            self._table[-1].append(self._cell)

    def end(self, tag: str) -> None:
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif tag in ("td", "th"):
            self._parts.append(" ")
            self._cell = None
        elif tag in _BLOCKS:
            self._end_block()
            self._heading = "" if tag == self._heading else self._heading
            if tag == "table" and self._table is not None:
                self._blocks.append(HtmlBlock("", tag, self._table, len(self._blocks) - self._table_start))
                self._table = None

    def data(self, text: str) -> None:
        if not self._skipped_depth:
            self._parts.append(text)
            if self._cell:
                self._cell.parts.append(text)

    def close(self) -> list[HtmlBlock]:
        self._end_block()
        return self._blocks

    def _end_block(self) -> None:
        self.data(" ")
        if text := one_line("".join(self._parts)):
            self._blocks.append(HtmlBlock(text, self._heading))
        self._parts = []


def _span(value: str | None) -> int:
    """0 means all the rest."""
    digits = (value or "").strip()[:6]
    return (int(digits) or 10**6) if digits.isdecimal() else 1
