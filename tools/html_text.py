"""HTML as text, read in one pass and without a tree, so that no length or depth makes it slow."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from tools.text import one_line, printable

_INVISIBLE_TAGS = frozenset({"script", "style", "noscript", "template", "svg"})
_HEADING_TAGS = frozenset({"title", "h1", "h2", "h3", "h4", "h5", "h6"})
_BLOCK_TAGS = _HEADING_TAGS | {"p", "div", "br", "hr", "li", "ul", "ol", "dt", "dd", "pre", "blockquote", "section"}
_BLOCK_TAGS |= {"article", "header", "footer", "figure", "figcaption", "summary", "table", "caption", "tr"}


@dataclass(slots=True)
class HtmlCell:
    is_header: bool
    rows: int  # that it spans
    columns: int
    parts: list[str] = field(default_factory=list)  # of its text


@dataclass(slots=True)
class HtmlBlock:
    """A paragraph, heading or table row. After a table's rows comes one block without text, for the whole table."""

    text: str
    tag: str = ""
    cells: list[list[HtmlCell]] = field(default_factory=list)
    lines: int = 0  # how many blocks before it belong to the table

    @property
    def is_heading(self) -> bool:
        return self.tag in _HEADING_TAGS


def plain_text(html: str) -> str:
    """The visible text of HTML, or of plain text, on one line."""
    return " ".join(html_lines(html)) if "<" in html or "&" in html else one_line(html)


def html_lines(html: str, skipped: Collection[str] = ()) -> list[str]:
    """The visible text of HTML, a paragraph or table row a line, without the elements named in `skipped`."""
    return [block.text for block in html_blocks(html, skipped) if block.text]


def html_blocks(html: str, skipped: Collection[str] = ()) -> list[HtmlBlock]:
    from lxml import etree

    parser = etree.HTMLParser(target=_BlockCollector(_INVISIBLE_TAGS.union(skipped)), encoding="utf-8", huge_tree=True)
    blocks: list[HtmlBlock] = etree.fromstring(printable(html).encode() or b" ", parser)
    return blocks


class _BlockCollector:
    """Builds the blocks from the events of lxml's parser, in which every element that starts also ends."""

    def __init__(self, skipped: Collection[str]) -> None:
        self._skipped, self._skipped_depth = skipped, 0
        self._blocks: list[HtmlBlock] = []
        self._parts: list[str] = []
        self._heading = ""
        self._table: list[list[HtmlCell]] | None = None  # the innermost, since one that holds another lays out the page
        self._table_start = 0
        self._cell: HtmlCell | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._skipped_depth or tag in self._skipped or "hidden" in attributes:
            self._skipped_depth += 1
            return
        if tag in _BLOCK_TAGS:
            self._end_block()
        if tag in _HEADING_TAGS or tag == "caption":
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
        elif tag in _BLOCK_TAGS:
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
    """The number of rows or columns that a rowspan or colspan attribute covers. 0 stands for all the rest."""
    digits = (value or "").strip()[:6]
    return (int(digits) or 10**6) if digits.isdecimal() else 1
