"""From a file's bytes to its passages and table rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tools.personal.documents.rows import Row, pipe_tables
from tools.text import decode, one_line, printable, words

SUFFIXES = (".pdf", ".md", ".markdown", ".txt", ".text", ".rst", ".org", ".html", ".htm", ".xhtml")
WRAPPED_LINE = 50  # a shorter line ends where its author meant it to
_HEADING = re.compile(r"^#{1,6} +(.+)$", re.MULTILINE)
_OWN_LINE = re.compile(r"[-*+•>] |\d{1,3}[.)] |[A-Z][\w ]{0,30}: ")
_HTML_BLOCKS = ["p", "div", "li", "br", "tr", "pre", "blockquote", "dt", "dd", "section", "article"]


@dataclass(frozen=True)
class FileSection:
    page: int
    heading: str
    prose: str
    """A paragraph a line."""
    rows: list[Row]


def read_sections(data: bytes, suffix: str) -> list[FileSection]:
    """Raises PdfError for a PDF that is scanned, locked or damaged."""
    if suffix == ".pdf":
        return _pdf(data)
    return list(_markdown(_html_as_markdown(data) if "htm" in suffix else decode(data)))


def _pdf(data: bytes) -> list[FileSection]:
    from tools.pdf import pdf_pages
    from tools.personal.documents.pdf_tables import pdf_rows

    sections = []
    for number, (text, rows) in enumerate(zip(pdf_pages(data), pdf_rows(data), strict=True), 1):
        # A row without its header would only offer the wrong number.
        printed = {_squeezed(row.printed) for row in rows}
        headers = {word for row in rows for header, _ in row.cells for word in words(header)}
        kept = (line for line in text.splitlines() if _squeezed(line) not in printed and set(words(line)) - headers)
        prose = "\n".join(kept)
        sections.append(FileSection(number, "", prose, rows))
    return sections


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _markdown(text: str) -> Iterator[FileSection]:
    """Plain text reads as Markdown without headings. A form feed starts a new page."""
    heading = ""
    for number, page in enumerate(text.split("\f"), 1):
        for at, part in enumerate(_HEADING.split(printable("\n".join(page.splitlines())))):
            if at % 2:
                heading = one_line(part).strip("# ")[:200]
            else:
                prose, rows = pipe_tables(part, heading)
                yield FileSection(number, heading, _unwrapped(prose) or ("" if rows or not at else heading), rows)


def _unwrapped(text: str) -> str:
    parts, previous = [], ""
    for line in map(one_line, text.splitlines()):
        runs_on = len(previous) >= WRAPPED_LINE or (line[:1].islower() and previous[-1:] not in ".!?")
        if line:
            parts += [" " if runs_on and not _OWN_LINE.match(line) else "\n", line]
        previous = line
    return "".join(parts).strip()


def _html_as_markdown(data: bytes) -> str:
    """All of the page: unlike on the web, a saved receipt or manual has no one article to pick out."""
    from bs4 import BeautifulSoup

    page = BeautifulSoup(decode(data), "lxml")
    for unseen in page.select("script, style, noscript, template, nav, svg, [hidden]"):
        unseen.extract()
    for text in page.find_all(string=re.compile("\n")):
        text.replace_with(type(text)(text.replace("\n", " ")))
    for table in page.find_all("table"):
        lines = [[one_line(cell.text) for cell in row.find_all(["th", "td"])] for row in table.find_all("tr")]
        if (
            len(lines) > 1
            and not table.find("table")
            and (len(lines[0]) > 2 or len(table.select("tr:first-of-type th")) > 1)
        ):
            caption = one_line(table.caption.text) if table.caption else ""
            body = [" | ".join(["", *(cell.replace("|", "\\|") for cell in line), ""]).strip() for line in lines]
            table.replace_with("\n".join(["", f"# {caption}" if caption else "", body[0], "|-|", *body[1:], "", ""]))
    for heading in page.find_all(["title", "h1", "h2", "h3", "h4", "h5", "h6"]):
        heading.replace_with(f"\n# {one_line(heading.text)}\n" if heading.text.strip() else "")
    for block in page.find_all(_HTML_BLOCKS):
        block.insert(0, "\n\n")
        block.append("\n\n")
    for cell in page.find_all(["th", "td"]):
        cell.append(" ")
    return page.text
