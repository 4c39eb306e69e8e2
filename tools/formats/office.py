"""What the Word and OpenDocument readers share: the archive of XML parts, and the HTML that both write."""

import re
import zipfile
from collections.abc import Iterator
from html import escape
from typing import Any, TypeAlias

from lxml import etree

from memory.errors import DaybreakError
from tools.tables import MAX_BYTES

Element: TypeAlias = Any  # lxml has no types
TICKED, UNTICKED = "☒", "☐"
LONGEST_HEADING_CHARACTERS = 150
_WINGDINGS = str.maketrans("\uf0fe\uf0fd\uf0a8\uf0fc", f"{TICKED}{TICKED}{UNTICKED}✓")
_SENTENCE_END = re.compile(r"[.;,。]\s*$")


def name_of(element: Element) -> str:
    """An element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]


def attributes_of(element: Element) -> dict[str, str]:
    """An element's attributes, by their names without namespaces. Empty if the element is None."""
    return {} if element is None else {key.rpartition("}")[2]: value for key, value in element.items()}


def whole_part(archive: zipfile.ZipFile, name: str) -> Element:
    """The root of an XML part, which is empty if the archive lacks the part."""
    data = archive.read(_within_limit(archive, name)) if name in archive.NameToInfo else b"<none/>"
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True))


def streamed_children(archive: zipfile.ZipFile, name: str, parents: tuple[str, ...]) -> Iterator[Element]:
    """Each child of the elements in an XML part whose tags end in one of `parents`, dropped from memory after use."""
    with archive.open(_within_limit(archive, name)) as part:
        for _, element in etree.iterparse(part, resolve_entities=False, remove_comments=True):
            if (parent := element.getparent()) is not None and parent.tag.endswith(parents):
                yield element
                element.clear()
                del parent[: parent.index(element)]


def _within_limit(archive: zipfile.ZipFile, name: str) -> str:
    """The part's name, unchanged. Raises DaybreakError if the archive's XML is too large to read."""
    if sum(part.file_size for part in archive.infolist() if part.filename.endswith(("xml", name))) > MAX_BYTES:
        raise DaybreakError(f"its text unpacks to over {MAX_BYTES // 10**6} MB; split it")
    return name


def checkbox_text(is_ticked: bool) -> str:
    """A ticked or an empty box, between spaces."""
    return f" {TICKED if is_ticked else UNTICKED} "


def paragraph_html(label: str, text: str, *, is_heading: bool) -> str:
    """The HTML of a paragraph or heading, with its number `label` in front. Empty if it has no text."""
    # Contracts give whole clauses a heading's style, and those stay paragraphs.
    if not (text := text.strip().translate(_WINGDINGS)):
        return ""
    html = escape(f"{label} {text}".lstrip(), quote=False)
    if is_heading and len(text) <= LONGEST_HEADING_CHARACTERS and not _SENTENCE_END.search(text):
        return f"<h2>{html}</h2>"
    return "<p>" + html.replace("\n", "<br>") + "</p>"


def cell_html(content: str, columns: int, rows: int, *, is_header: bool) -> str:
    """The HTML of a table cell that spans so many columns and rows."""
    # An only paragraph stays on the row's line, so that a form's value stays beside its label.
    content = content.replace("h2>", "p>")
    if content.count("<p>") == 1 and content.startswith("<p>"):
        content = content[3:].replace("</p>", "")
    tag = "th" if is_header else "td"
    return f'<{tag} colspan="{columns}" rowspan="{rows}">{content}</{tag}>'
