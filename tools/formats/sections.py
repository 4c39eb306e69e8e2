"""Reads a file's bytes, in any document format, as sections of prose and table rows."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from memory.errors import DaybreakError
from tools.formats.rows import Row, html_rows, make_row, spreadsheet_pieces
from tools.formats.scans import MOST_SCANNED_PAGES, scanned_text
from tools.html_text import html_blocks, plain_text
from tools.tables import WORKBOOK_SUFFIXES, ZIP_ERRORS
from tools.text import decode, is_wrapped, one_line, printable, unwrapped, words

OFFICE_SUFFIXES = (".docx", ".odt")
SHEET_SUFFIXES = (".csv", ".tsv", *sorted(WORKBOOK_SUFFIXES))
TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".rst", ".org", ".html", ".htm", ".xhtml")
DOCUMENT_SUFFIXES = (".pdf", *TEXT_SUFFIXES, *OFFICE_SUFFIXES, *SHEET_SUFFIXES)
_OWN_LINE = re.compile(r"[-*+•>] |\d{1,3}[.)] |[A-Z][\w ]{0,30}: ")
_INLINE_MARKUP = re.compile(r"[*_`<&\[\\]")


@dataclass(frozen=True)
class FileSection:
    page: int
    heading: str
    prose: str  # under one heading, or on one page of a PDF; a paragraph a line
    rows: list[Row]
    is_scanned: bool = False  # whether the page is a scan that could not be read

    @property
    def text(self) -> str:
        return "\n".join(filter(None, [self.heading, self.prose, *(row.labelled for row in self.rows)]))


class _Heading(str):
    """A heading's text among a file's paragraphs and rows. It starts a section."""


def read_document(
    data: bytes, name: str, *, most_pages: int | None = None, ocr: bool = True, body_only: bool = False
) -> list[FileSection]:
    """The sections of a file, read by the ending of its name. Raises DaybreakError if it is locked or damaged.

    Of a PDF, only the first `most_pages` are read. Without `ocr`, its scanned pages stay empty.
    With `body_only`, a word processor's headers, footers and automatic numbers are left out.
    """
    suffix = "." + name.lower().rpartition(".")[2]
    if not data and suffix in (".pdf", *OFFICE_SUFFIXES, *WORKBOOK_SUFFIXES):
        raise DaybreakError("it is empty; save or download it again")
    if suffix == ".pdf":
        return _pdf_sections(data, most_pages, ocr)
    if suffix in OFFICE_SUFFIXES:
        return _office_sections(data, suffix, body_only)
    # A CSV file without a table is read as text.
    if suffix in SHEET_SUFFIXES and ((pieces := spreadsheet_pieces(data, suffix)) or suffix in WORKBOOK_SUFFIXES):
        prose = "\n".join(piece for piece in pieces if isinstance(piece, str))
        return [FileSection(1, "", prose, [piece for piece in pieces if isinstance(piece, Row)])]
    if "htm" in suffix:
        return list(_split_at_headings(1, _html_pieces(decode(data))))
    # Plain text reads as Markdown. A form feed starts a new page.
    sections: list[FileSection] = []
    for number, page in enumerate(decode(data).split("\f"), 1):
        sections += _split_at_headings(number, _markdown_pieces(page), sections[-1].heading if sections else "")
    return sections


def _pdf_sections(data: bytes, most_pages: int | None, ocr: bool) -> list[FileSection]:
    from tools.formats.pdf_tables import pdf_rows
    from tools.pdf import read_pdf

    pdf, sections = read_pdf(data, most_pages, may_be_scanned=True), []
    # Where no page has a letter, each is a scan, whatever it is drawn with.
    scanned = pdf.scanned if any(map(str.strip, pdf.pages)) else [True] * len(pdf.pages)
    to_read = [number for number, is_scanned in enumerate(scanned, 1) if is_scanned and ocr][:MOST_SCANNED_PAGES]
    pages = zip(pdf.pages, scanned, pdf_rows(data, len(pdf.pages)), strict=True)
    for number, (text, is_scanned, rows) in enumerate(pages, 1):
        if number in to_read and (seen := scanned_text(data, number - 1)):
            sections.append(FileSection(number, "", seen, []))
            continue
        # A row without its header would only offer the wrong number.
        printed = {"".join(word for _, value in row.cells for word in value.split()) for row in rows}
        headers = {word for row in rows for header, _ in row.cells for word in words(header)}
        lines = (line for line in text.splitlines() if "".join(line.split()) not in printed)
        kept = (line for line in lines if set(words(line)) - headers)
        sections.append(FileSection(number, "", "\n".join(kept), rows, is_scanned))
    return sections


def _office_sections(data: bytes, suffix: str, body_only: bool) -> list[FileSection]:
    from tools.formats.docx import WordFile
    from tools.formats.odt import odt_html

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = odt_html(archive, not body_only) if suffix == ".odt" else WordFile(archive, not body_only).html()
    except (*ZIP_ERRORS, LookupError, SyntaxError):
        raise DaybreakError("it is damaged or locked; save it again, without a password") from None
    shown = [parts[1]] if body_only else filter(None, parts)  # They are the headers, the body and the footers.
    return [section for part in shown for section in _split_at_headings(1, _html_pieces(part))]


def letter_section(heading: str, body: str, *, is_html: bool, last_line: str = "") -> FileSection:
    """A mail's body as one section under `heading`, with `last_line` added. Headings in it become prose."""
    pieces = _html_pieces(body) if is_html else [_unwrapped(body.splitlines())]
    plain = [piece if isinstance(piece, Row) else "".join(piece) for piece in pieces]  # no longer a _Heading
    return list(_split_at_headings(1, [_Heading(heading), *plain, last_line]))[-1]


def _split_at_headings(page: int, pieces: Iterable[str | Row], heading: str = "") -> Iterator[FileSection]:
    """A page's paragraphs and rows as sections, a new one at each heading. `heading` is that of the first."""
    prose: list[str] = []
    rows: list[Row] = []
    bare = ""  # A heading with nothing under it may be all there is to find.
    line_above = ""
    for piece in chain(pieces, [_Heading()]):
        if isinstance(piece, _Heading):
            yield FileSection(page, heading, "\n".join(prose) or ("" if rows else bare), rows)
            heading = bare = piece[:200]
            prose, rows, line_above = [], [], ""
        elif isinstance(piece, Row):
            rows.append(Row(piece.title or heading or line_above, piece.cells))
        elif piece:
            prose.append(piece)
            line_above = piece.rpartition("\n")[2].strip("* ")[:200]


def _markdown_pieces(text: str) -> Iterator[str | Row]:
    # The parser finds headings and tables. Prose is taken from the file's own lines, to be quoted as it stands.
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
    """Lines of plain text, joined so that each paragraph, list item or "Name: value" is one line."""

    def joint(line: str, following: str) -> str:
        runs_on = is_wrapped(line, following) or (following[:1].islower() and line[-1:] not in ".!?")
        return "" if not following else " " if runs_on and not _OWN_LINE.match(following) else "\n"

    return unwrapped("\n".join(map(one_line, lines)), joint).strip()


def _html_pieces(html: str) -> list[str | Row]:
    # Unlike a page on the web, a saved receipt or manual has no one article to pick out.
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
