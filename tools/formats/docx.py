"""Turns a Word file into HTML: what Word shows, with tracked changes accepted and without comments."""

import posixpath
import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field

from tools.formats.docx_styles import WordStyles, is_on, settings_of
from tools.formats.office import (
    TICKED,
    UNTICKED,
    Element,
    attributes_of,
    cell_html,
    checkbox_text,
    name_of,
    paragraph_html,
    streamed_children,
    whole_part,
)

_UNSHOWN = frozenset({"del", "moveFrom", "pPr", "rPr", "sdtPr", "tcPr", "rt"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# By font, the last two digits of the codes of boxes, ticks and signs.
_SYMBOLS = {
    "Wingdings": {"FE": TICKED, "FD": TICKED, "78": TICKED, "FC": "✓", "A8": UNTICKED, "6F": UNTICKED, "71": UNTICKED},
    "Wingdings 2": {"52": TICKED, "53": TICKED, "54": TICKED, "50": "✓", "A3": UNTICKED},
    "Symbol": {"2D": "−", "B1": "±", "A3": "≤", "B3": "≥", "3C": "<", "3E": ">", "B0": "°", "B4": "×", "6D": "µ"},
}
_PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b")


@dataclass
class _Paragraph:
    """What has been read so far of one paragraph."""

    texts: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)
    """The HTML of its footnotes and text boxes, which follows it."""
    hides_result: bool = False
    """Whether the text is that of a field which is already told, or is a page's number."""


def docx_html(archive: zipfile.ZipFile, *, with_numbers: bool) -> tuple[str, str, str]:
    """The HTML of a Word file's headers, body and footers. `with_numbers` adds the automatic clause numbers."""
    return _WordFile(archive, with_numbers).html()


class _WordFile:
    """An open Word file, with its styles and footnotes loaded."""

    def __init__(self, archive: zipfile.ZipFile, with_numbers: bool) -> None:
        self._archive, self._with_numbers = archive, with_numbers
        self._main = self._relations("").get("officeDocument", "word/document.xml")
        self._parts = self._relations(self._main)
        self._styles = WordStyles(self._part("styles"), self._part("numbering"))
        self._notes = {
            (f"{kind}Reference", attributes_of(note).get("id")): note
            for kind in ("footnote", "endnote")
            for note in self._part(f"{kind}s")
        }

    def html(self) -> tuple[str, str, str]:
        """The HTML of the headers, the body and the footers. Each header or footer that is shown comes once."""
        body: list[str] = []
        shown: dict[str, list[str]] = {"headerReference": [], "footerReference": []}
        # A section has the headers of the one before, unless it names its own.
        current: dict[tuple[str, str], str] = {}
        has_even_pages = is_on(settings_of(self._part("settings")).get("evenAndOddHeaders"))
        for element in streamed_children(self._archive, self._main, ("}body",)):
            body.append(self._blocks_html([element]))
            for section in element.iter("{*}sectPr"):
                for reference in section.iterchildren("{*}headerReference", "{*}footerReference"):
                    about = attributes_of(reference)
                    current[name_of(reference), about.get("type", "default")] = about.get("id", "")
                is_used = {"first": is_on(settings_of(section).get("titlePg")), "even": has_even_pages}
                for (kind, pages), part in current.items():
                    if is_used.get(pages, True):
                        shown[kind].append(part)
        headers, footers = (
            "".join(dict.fromkeys(self._blocks_html(self._part(part)) for part in dict.fromkeys(parts)))
            for parts in shown.values()
        )
        return headers, "".join(body), footers

    def _relations(self, part: str) -> dict[str, str]:
        """The archive's names of the parts that this part refers to, by relation id and by kind."""
        folder, name = posixpath.split(part)
        return {
            key: posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
            for relation in whole_part(self._archive, posixpath.join(folder, "_rels", f"{name}.rels"))
            for key in (relation.get("Id"), posixpath.basename(relation.get("Type", "")))
        }

    def _part(self, key: str) -> Element:
        """The XML root of the part with that relation id or kind, such as "styles". It is empty if there is none."""
        return whole_part(self._archive, self._parts.get(key, f"word/{key}.xml"))

    def _blocks_html(self, elements: Iterable[Element]) -> str:
        """The HTML of the paragraphs and tables that are among or inside these elements."""
        html = []
        for element in elements:
            if (name := name_of(element)) == "p":
                html.append(self._paragraph_html(element))
            elif name == "tbl":
                html.append(self._table_html(element))
            else:
                html.append(self._blocks_html(_shown_children(element, name)))
        return "".join(html)

    def _paragraph_html(self, element: Element) -> str:
        """The HTML of a paragraph with its automatic number, followed by its footnotes and text boxes."""
        properties, paragraph = element.find("{*}pPr"), _Paragraph()
        self._read_runs(element, paragraph)
        text = "".join(paragraph.texts)
        if not text and properties is not None and _UNSHOWN & settings_of(properties.find("{*}rPr")).keys():
            return ""  # A deleted clause takes no number.
        label, is_heading = self._styles.next_paragraph(properties)
        html = paragraph_html(label if self._with_numbers else "", text, is_heading=is_heading)
        return html + "".join(paragraph.asides)

    def _read_runs(self, elements: Iterable[Element], paragraph: _Paragraph) -> None:
        """Add to `paragraph` the text, symbols, form values, footnotes and text boxes that these elements show."""
        for element in elements:
            if (name := name_of(element)) == "t":
                paragraph.texts.append("" if paragraph.hides_result else element.text or "")
            elif name in _CHARACTERS:
                paragraph.texts.append(_CHARACTERS[name])
            elif name == "sym":
                symbol = attributes_of(element)
                paragraph.texts.append(_SYMBOLS.get(symbol.get("font", ""), {}).get(symbol["char"][-2:].upper(), ""))
            elif name == "fldChar" and attributes_of(element).get("fldCharType") != "separate":
                paragraph.texts.append(choice := _form_choice(element))
                paragraph.hides_result = bool(choice)
            elif name == "instrText":
                paragraph.hides_result |= bool(_PAGE_FIELD.match(element.text or ""))
            elif name == "sdt" and (box := element.find("{*}sdtPr/{*}checkbox")) is not None:
                paragraph.texts.append(checkbox_text(is_on(settings_of(box).get("checked"))))
            elif name == "txbxContent":
                paragraph.asides.append(self._blocks_html(element))
            elif name in ("footnoteReference", "endnoteReference"):
                note = self._notes.pop((name, attributes_of(element).get("id")), ())
                paragraph.asides.append(self._blocks_html(note))
            else:
                self._read_runs(_shown_children(element, name), paragraph)

    def _table_html(self, table: Element) -> str:
        """The HTML of a table, with its merged cells and without deleted rows."""
        rows: list[tuple[bool, list[_Cell]]] = []
        above: dict[int, _Cell] = {}
        for row in _children_named(table, "tr"):
            if "del" in (about := settings_of(row.find("{*}trPr"))):
                continue
            column = int(about.get("gridBefore", 0))
            cells = [_Cell("", column)] if column else []
            for cell in _children_named(row, "tc"):
                settings = settings_of(cell.find("{*}tcPr"))
                width = int(settings.get("gridSpan", 1))
                if settings.get("vMerge", "restart") != "restart" and column in above:
                    above[column].rows += 1
                else:
                    is_prompt = _is_empty_control(cell.getparent().getparent())
                    above[column] = _Cell("" if is_prompt else self._blocks_html(cell), width)
                    cells.append(above[column])
                column += width
            rows.append((is_on(about.get("tblHeader")), cells))
        lines = ("".join(cell_html(c.html, c.columns, c.rows, is_header=is_top) for c in row) for is_top, row in rows)
        return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


@dataclass
class _Cell:
    """A table cell's content, and how many columns and rows it spans."""

    html: str
    columns: int
    rows: int = 1


def _shown_children(element: Element, name: str) -> Iterable[Element]:
    """An element's children. Empty if it is deleted, hidden, a page's number or an empty field's prompt."""
    if name == "AlternateContent":  # Each child is the same drawing, for another version of Word.
        return list(element[:1])
    is_unshown = (
        name in _UNSHOWN
        or (name == "r" and len(element) > 1 and is_on(settings_of(element.find("{*}rPr")).get("vanish")))
        or (name == "sdt" and _is_empty_control(element))
        or (name == "fldSimple" and _PAGE_FIELD.match(attributes_of(element).get("instr", "")))
    )
    return () if is_unshown else element


def _is_empty_control(element: Element) -> bool:
    """Whether the element is a content control that still shows its prompt, such as "Click here"."""
    # The name is asked first, since `find` would go through every row of a table.
    return name_of(element) == "sdt" and is_on(settings_of(element.find("{*}sdtPr")).get("showingPlcHdr"))


def _children_named(parent: Element, name: str) -> list[Element]:
    """A table's rows ("tr") or a row's cells ("tc"), also those inside a content control."""
    return [part for child in parent for part in ([child] if name_of(child) == name else _children_named(child, name))]


def _form_choice(start: Element) -> str:
    """The tick or the chosen list entry of the form field that starts here. Empty for a field of another kind."""
    if (box := start.find("{*}ffData/{*}checkBox")) is not None:
        settings = settings_of(box)
        return checkbox_text(is_on(settings.get("checked", settings.get("default"))))
    settings = settings_of(start.find("{*}ffData/{*}ddList"))
    entries = [attributes_of(entry).get("val", "") for entry in start.iter("{*}listEntry")]
    return "".join(entries[int(settings.get("result", settings.get("default", 0))) :][:1])
