"""What the Word and OpenDocument readers share: the archive of XML parts, the HTML that both write, and clause numbers.

A word processor's files hold only the rules for the numbers that it prints before clauses.
"""

import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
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
DEEPEST_LEVEL = 9
_PLACE = re.compile(r"%(10|[1-9])%?")
_ROMAN_DIGITS = ["", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"]
_ROMAN_LETTERS = ("m??", "cdm", "xlc", "ivx")


def name_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attributes_of(element: Element) -> dict[str, str]:
    return {} if element is None else {key.rpartition("}")[2]: value for key, value in element.items()}


def whole_part(archive: zipfile.ZipFile, name: str) -> Element:
    """The root of an XML part, which is empty if the archive lacks the part."""
    data = archive.read(_checked_for_size(archive, name)) if name in archive.NameToInfo else b"<none/>"
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, remove_comments=True))


def streamed_children(archive: zipfile.ZipFile, name: str, parents: tuple[str, ...]) -> Iterator[Element]:
    """Each child of the elements in an XML part whose tags end in one of `parents`, dropped from memory after use."""
    with archive.open(_checked_for_size(archive, name)) as part:
        for _, element in etree.iterparse(part, resolve_entities=False, remove_comments=True):
            if (parent := element.getparent()) is not None and parent.tag.endswith(parents):
                yield element
                element.clear()
                del parent[: parent.index(element)]


def _checked_for_size(archive: zipfile.ZipFile, name: str) -> str:
    if sum(part.file_size for part in archive.infolist() if part.filename.endswith(("xml", name))) > MAX_BYTES:
        raise DaybreakError(f"its text unpacks to over {MAX_BYTES // 10**6} MB; split it")
    return name


def checkbox_text(is_ticked: bool) -> str:
    return f" {TICKED if is_ticked else UNTICKED} "


def paragraph_html(number: str, text: str, *, is_heading: bool = False) -> str:
    # Contracts give whole clauses a heading's style, and those stay paragraphs.
    if not (text := text.strip().translate(_WINGDINGS)):
        return ""
    html = escape(f"{number} {text}".lstrip(), quote=False)
    if is_heading and len(text) <= LONGEST_HEADING_CHARACTERS and not _SENTENCE_END.search(text):
        return f"<h2>{html}</h2>"
    return "<p>" + html.replace("\n", "<br>") + "</p>"


def cell_html(content: str, columns: int, rows: int, is_header: bool) -> str:
    # An only paragraph stays on the row's line, so that a form's value stays beside its label.
    content = content.replace("h2>", "p>")
    if content.count("<p>") == 1 and content.startswith("<p>"):
        content = content[3:].replace("</p>", "")
    tag = "th" if is_header else "td"
    return f'<{tag} colspan="{columns}" rowspan="{rows}">{content}</{tag}>'


@dataclass(frozen=True)
class Level:
    """The rule by which the items at one depth of a list are numbered."""

    template: str = ""  # As in "%1.%2)", where %1 is the top level's number. Empty for a bullet.
    style: str = "1"  # the first number as it is written: 1, 01, a, A, i or I
    start: int = 1
    restarts_below: int = DEEPEST_LEVEL  # It restarts after an item of a higher level whose depth is below this.
    is_all_digits: bool = False  # for the higher levels too, as in "Article II" with "Section 2.1"


class ListCounter:
    def __init__(self) -> None:
        self._counts: dict[int, int] = {}  # of one list's items, by depth from 0

    def next_label(self, levels: Mapping[int, Level], depth: int, restart: int | None = None) -> str:
        """Count an item at that depth, and return its number as people cite it: "(b)" under clause 3 is "3(b)"."""
        level = levels.get(depth, Level())
        for other in [other for other in self._counts if other > depth]:
            if depth < levels.get(other, Level()).restarts_below:
                del self._counts[other]
        self._counts[depth] = self._counts.get(depth, level.start - 1) + 1 if restart is None else restart
        label = self._current_label(levels, depth)
        # A longer number's full stop would end a sentence, and part it from its clause.
        return label if re.fullmatch(r"\d\d?\.|[A-Za-z]\.", label) else label.removesuffix(".")

    def _current_label(self, levels: Mapping[int, Level], depth: int) -> str:
        """The number of the latest item at that depth, behind its parents' numbers where its template lacks them."""
        level = levels.get(depth, Level())

        def number(place: re.Match[str]) -> str:
            shown = levels.get(at := int(place[1]) - 1, Level())
            in_digits = level.is_all_digits and shown.style.isalpha()
            return _number_in_style(self._counts.setdefault(at, shown.start), "1" if in_digits else shown.style)

        label = _PLACE.sub(number, level.template[:100]).strip()
        above = min([depth + 1, *(int(place) for place in _PLACE.findall(level.template))]) - 2
        if not label or above not in self._counts or not (parent := self._current_label(levels, above).rstrip(".")):
            return label
        return parent + ("" if label[0] == "(" else "." if _PLACE.match(level.template) else " ") + label


def _number_in_style(number: int, style: str) -> str:
    """A number in digits, letters or Roman numerals, by how the style writes 1: "1", "01", "a", "A", "i" or "I"."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number).zfill(2 if style == "01" else 1)
    if style in "aA":
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    places = zip(f"{number:04}", _ROMAN_LETTERS, strict=True)
    roman = "".join(_ROMAN_DIGITS[int(digit)].translate(str.maketrans("ivx", letters)) for digit, letters in places)
    return roman.upper() if style == "I" else roman
