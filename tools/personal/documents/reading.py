"""From a file's bytes to its passages and table rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from tools.html_text import html_blocks, plain_text
from tools.personal.documents.rows import Row, html_rows, make_row
from tools.text import decode, one_line, printable, words

SUFFIXES = (".pdf", ".md", ".markdown", ".txt", ".text", ".rst", ".org", ".html", ".htm", ".xhtml")
WRAPPED_LINE = 50  # a shorter line ends where its author meant it to
_OWN_LINE = re.compile(r"[-*+•>] |\d{1,3}[.)] |[A-Z][\w ]{0,30}: ")
_INLINE_MARKUP = re.compile(r"[*_`<&\[\\]")


@dataclass(frozen=True)
class FileSection:
    page: int
    heading: str
    prose: str
    """A paragraph a line."""
    rows: list[Row]
    is_scanned: bool = False


class _Heading(str):
    """Among a file's paragraphs and rows, the start of a section."""


def read_sections(data: bytes, suffix: str) -> list[FileSection]:
    """Raises PdfError for a PDF that is scanned, locked or damaged."""
    if suffix == ".pdf":
        return _pdf(data)
    if "htm" in suffix:
        return list(_sections(1, _html(decode(data))))
    # Plain text reads as Markdown. A form feed starts a new page.
    sections: list[FileSection] = []
    for number, page in enumerate(decode(data).split("\f"), 1):
        sections += _sections(number, _markdown(page), sections[-1].heading if sections else "")
    return sections


def _pdf(data: bytes) -> list[FileSection]:
    from tools.pdf import read_pdf
    from tools.personal.documents.pdf_tables import pdf_rows

    pdf, sections = read_pdf(data), []
    for number, (text, is_scanned, rows) in enumerate(zip(pdf.pages, pdf.scanned, pdf_rows(data), strict=True), 1):
        # A row without its header would only offer the wrong number.
        printed = {_squeezed(row.printed) for row in rows}
        headers = {word for row in rows for header, _ in row.cells for word in words(header)}
        kept = (line for line in text.splitlines() if _squeezed(line) not in printed and set(words(line)) - headers)
        sections.append(FileSection(number, "", "\n".join(kept), rows, is_scanned))
    return sections


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _sections(page: int, pieces: Iterable[str | Row], heading: str = "") -> Iterator[FileSection]:
    prose: list[str] = []
    rows: list[Row] = []
    bare = ""  # A heading with nothing under it may be all there is to find.
    for piece in chain(pieces, [_Heading()]):
        if isinstance(piece, _Heading):
            yield FileSection(page, heading, "\n".join(prose) or ("" if rows else bare), rows)
            heading = bare = piece[:200]
            prose, rows = [], []
        elif isinstance(piece, Row):
            above = prose[-1].rpartition("\n")[2].strip("* ")[:200] if prose else ""
            rows.append(Row(piece.title or heading or above, piece.cells))
        elif piece:
            prose.append(piece)


def _markdown(text: str) -> Iterator[str | Row]:
    """The parser finds headings and tables. Prose is taken from the file's own lines, to be quoted as it stands."""
    from markdown_it import MarkdownIt

    def shown(markup: str) -> str:
        return plain_text(inline.renderInline(markup)) if _INLINE_MARKUP.search(markup) else one_line(markup)

    lines = printable(text).splitlines()
    inline = MarkdownIt("commonmark", {"html": False})
    tokens = MarkdownIt().enable("table").disable(["inline", "html_block", "reference"]).parse("\n".join(lines))
    done, header, cells = 0, list[str](), list[str]()
    for token, following in pairwise(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open" and "\n" not in following.content:
            yield from (_unwrapped(lines[done:start]), _Heading(shown(following.content)))
            # What stands over a line of dashes may as well be a receipt's last item.
            yield lines[start].strip() if token.markup == "-" else ""
            done = end
        elif token.type == "tr_open" and "|" in lines[start]:
            yield _unwrapped(lines[done:start])
            done, cells = end + (following.type == "th_open"), []
        elif token.type in ("th_open", "td_open") and following.map and following.map[0] < done:
            cells.append(shown(re.sub("<br ?/?>", " ", following.content)))
        elif token.type == "thead_close":
            header, cells = cells, []
        if following.type == "tr_close" and token.type == "td_close" and any(cells):
            yield make_row("", header, cells)
            cells = []
    yield _unwrapped(lines[done:])


def _unwrapped(lines: list[str]) -> str:
    parts, previous = [], ""
    for line in map(one_line, lines):
        runs_on = len(previous) >= WRAPPED_LINE or (line[:1].islower() and previous[-1:] not in ".!?")
        if line:
            parts += [" " if runs_on and not _OWN_LINE.match(line) else "\n", line]
        previous = line
    return "".join(parts).strip()


def _html(html: str) -> list[str | Row]:
    """All of the page: unlike on the web, a saved receipt or manual has no one article to pick out."""
    pieces: list[str | Row] = []
    blocks = html_blocks(html, ["nav"])
    for at, block in enumerate(blocks):
        if block.text:
            pieces.append(_Heading(block.text) if block.is_heading else block.text)
        elif block.lines:
            first = blocks[at - block.lines]
            if rows := html_rows(first.text[:200] if first.tag == "caption" else "", block.cells):
                pieces[-block.lines :] = rows
    return pieces
