"""Turns a Word file into HTML: what Word shows, with tracked changes accepted and without comments."""

import posixpath
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from tools.formats import office
from tools.formats.office import DEEPEST_LEVEL, TICKED, UNTICKED, Element, Level, ListCounter, attributes_of, name_of

_UNSHOWN = frozenset({"del", "moveFrom", "pPr", "rPr", "sdtPr", "tcPr", "rt"})
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# By font, the last two digits of the codes of boxes, ticks and signs.
_SYMBOLS = {
    "Wingdings": {"FE": TICKED, "FD": TICKED, "78": TICKED, "FC": "✓", "A8": UNTICKED, "6F": UNTICKED, "71": UNTICKED},
    "Wingdings 2": {"52": TICKED, "53": TICKED, "54": TICKED, "50": "✓", "A3": UNTICKED},
    "Symbol": {"2D": "−", "B1": "±", "A3": "≤", "B3": "≥", "3C": "<", "3E": ">", "B0": "°", "B4": "×", "6D": "µ"},
}
_PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b")
_HEADING_NAME = re.compile(r"(?i)heading ?\d|title")
_NUMBER_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_BODY_TEXT = "9"  # as an outline level


@dataclass
class _Paragraph:
    texts: list[str] = field(default_factory=list)
    asides: list[str] = field(default_factory=list)  # the HTML of its footnotes and text boxes
    hides_result: bool = False  # of a field that is already told, or is a page's number


class WordFile:
    def __init__(self, archive: zipfile.ZipFile, with_numbers: bool) -> None:
        self._archive, self._with_numbers = archive, with_numbers  # the automatic numbers of clauses
        self._main = self._relations("").get("officeDocument", "word/document.xml")
        self._parts = self._relations(self._main)
        self._styles = _StylesAndLists(self._part("styles"), self._part("numbering"))
        self._notes = {
            (f"{kind}Reference", attributes_of(note).get("id")): note
            for kind in ("footnote", "endnote")
            for note in self._part(f"{kind}s")
        }

    def html(self) -> tuple[str, str, str]:
        """The HTML of the headers, the body and the footers."""
        body: list[str] = []
        shown: dict[str, list[str]] = {"headerReference": [], "footerReference": []}
        # A section has the headers of the one before, unless it names its own.
        current: dict[tuple[str, str], str] = {}
        has_even_pages = _is_on(_settings_of(self._part("settings")).get("evenAndOddHeaders"))
        for element in office.streamed_children(self._archive, self._main, ("}body",)):
            body.append(self._blocks_html([element]))
            for section in element.iter("{*}sectPr"):
                for reference in section.iterchildren("{*}headerReference", "{*}footerReference"):
                    about = attributes_of(reference)
                    current[name_of(reference), about.get("type", "default")] = about.get("id", "")
                is_used = {"first": _is_on(_settings_of(section).get("titlePg")), "even": has_even_pages}
                for (kind, pages), part in current.items():
                    if is_used.get(pages, True):
                        shown[kind].append(part)
        margins = ((self._blocks_html(self._part(part)) for part in dict.fromkeys(parts)) for parts in shown.values())
        headers, footers = ("".join(dict.fromkeys(html)) for html in margins)
        return headers, "".join(body), footers

    def _relations(self, part: str) -> dict[str, str]:
        """The archive's names of the parts that this part refers to, by relation id and by kind."""
        folder, name = posixpath.split(part)
        return {
            key: posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
            for relation in office.whole_part(self._archive, posixpath.join(folder, "_rels", f"{name}.rels"))
            for key in (relation.get("Id"), posixpath.basename(relation.get("Type", "")))
        }

    def _part(self, key: str) -> Element:
        """The XML root of the part with that relation id or kind, such as "styles". It is empty if there is none."""
        return office.whole_part(self._archive, self._parts.get(key, f"word/{key}.xml"))

    def _blocks_html(self, elements: Iterable[Element]) -> str:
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
        properties, paragraph = element.find("{*}pPr"), _Paragraph()
        self._read_runs(element, paragraph)
        text = "".join(paragraph.texts)
        if not text and properties is not None and _UNSHOWN & _settings_of(properties.find("{*}rPr")).keys():
            return ""  # A deleted clause takes no number.
        label, is_heading = self._styles.next_paragraph(properties)
        html = office.paragraph_html(label if self._with_numbers else "", text, is_heading=is_heading)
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
                paragraph.texts.append(office.checkbox_text(_is_on(_settings_of(box).get("checked"))))
            elif name == "txbxContent":
                paragraph.asides.append(self._blocks_html(element))
            elif name in ("footnoteReference", "endnoteReference"):
                note = self._notes.pop((name, attributes_of(element).get("id")), ())
                paragraph.asides.append(self._blocks_html(note))
            else:
                self._read_runs(_shown_children(element, name), paragraph)

    def _table_html(self, table: Element) -> str:
        rows: list[tuple[bool, list[_Cell]]] = []
        above: dict[int, _Cell] = {}
        for row in _children_named(table, "tr"):
            if "del" in (about := _settings_of(row.find("{*}trPr"))):
                continue
            column = int(about.get("gridBefore", 0))
            cells = [_Cell("", column)] if column else []
            for cell in _children_named(row, "tc"):
                settings = _settings_of(cell.find("{*}tcPr"))
                width = int(settings.get("gridSpan", 1))
                if settings.get("vMerge", "restart") != "restart" and column in above:
                    above[column].rows += 1
                else:
                    is_prompt = _shows_its_prompt(cell.getparent().getparent())
                    above[column] = _Cell("" if is_prompt else self._blocks_html(cell), width)
                    cells.append(above[column])
                column += width
            rows.append((_is_on(about.get("tblHeader")), cells))
        lines = ("".join(office.cell_html(c.html, c.columns, c.rows, is_top) for c in row) for is_top, row in rows)
        return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


@dataclass
class _Cell:
    html: str
    columns: int  # that it spans
    rows: int = 1


def _shown_children(element: Element, name: str) -> Iterable[Element]:
    """An element's children. Empty if it is deleted, hidden, a page's number or an empty field's prompt."""
    if name == "AlternateContent":  # Each child is the same drawing, for another version of Word.
        return list(element[:1])
    is_unshown = (
        name in _UNSHOWN
        or (name == "r" and len(element) > 1 and _is_on(_settings_of(element.find("{*}rPr")).get("vanish")))
        or (name == "sdt" and _shows_its_prompt(element))
        or (name == "fldSimple" and _PAGE_FIELD.match(attributes_of(element).get("instr", "")))
    )
    return () if is_unshown else element


def _shows_its_prompt(element: Element) -> bool:
    # Such as "Click here". The name is asked first, since `find` would go through every row of a table.
    return name_of(element) == "sdt" and _is_on(_settings_of(element.find("{*}sdtPr")).get("showingPlcHdr"))


def _children_named(parent: Element, name: str) -> list[Element]:
    """A table's rows ("tr") or a row's cells ("tc"), also those inside a content control."""
    return [part for child in parent for part in ([child] if name_of(child) == name else _children_named(child, name))]


def _form_choice(start: Element) -> str:
    """The tick or the chosen list entry of the form field that starts here. Empty for a field of another kind."""
    if (box := start.find("{*}ffData/{*}checkBox")) is not None:
        settings = _settings_of(box)
        return office.checkbox_text(_is_on(settings.get("checked", settings.get("default"))))
    settings = _settings_of(start.find("{*}ffData/{*}ddList"))
    entries = [attributes_of(entry).get("val", "") for entry in start.iter("{*}listEntry")]
    return "".join(entries[int(settings.get("result", settings.get("default", 0))) :][:1])


def _settings_of(element: Element) -> dict[str, str]:
    """The `val` attribute of each child element, by the child's name. A child without one is a switch that is on."""
    return {name_of(child): attributes_of(child).get("val", "1") for child in (() if element is None else element)}


def _is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


@dataclass
class _List:
    counter: ListCounter
    levels: dict[int, Level]
    depth_of_style: dict[str, int]
    restarts: dict[int, int]  # by depth, the number that its first item there takes


class _StylesAndLists:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = _children_by_attribute(styles, "style", "styleId")
        self._definitions = _children_by_attribute(numbering, "abstractNum", "abstractNumId")
        self._lists = _children_by_attribute(numbering, "num", "numId")
        self._counters: dict[str, ListCounter] = defaultdict(ListCounter)  # Lists of one definition count together.
        self._style, self._list = cache(self._inherited_settings), cache(self._list_with_overrides)

    def next_paragraph(self, properties: Element) -> tuple[str, bool]:
        """Count the next paragraph, which has these properties. Returns its number, and whether it is a heading."""
        direct = _paragraph_settings(properties)
        settings = self._style(direct.get("pStyle", "")) | direct
        is_heading = settings.get("outlineLvl", _BODY_TEXT) != _BODY_TEXT
        if (list_id := settings.get("numId")) not in self._lists:
            return "", is_heading
        found = self._list(list_id)
        by_style = found.depth_of_style.get(direct.get("pStyle", ""), settings.get("ilvl", 0))
        depth = min(int(direct.get("ilvl", by_style)), DEEPEST_LEVEL)
        return found.counter.next_label(found.levels, depth, found.restarts.pop(depth, None)), is_heading

    def _inherited_settings(self, style_id: str) -> dict[str, str]:
        settings: dict[str, str] = {}
        seen = set()
        while style_id and style_id not in seen:
            seen.add(style_id)
            style = self._styles.get(style_id)
            about = _settings_of(style)
            if style is not None:
                settings = _paragraph_settings(style.find("{*}pPr")) | settings
            if _HEADING_NAME.fullmatch(about.get("name", style_id)):
                settings.setdefault("outlineLvl", "0")
            style_id = about.get("basedOn", "")
        return settings

    def _list_with_overrides(self, list_id: str) -> _List:
        definition_id = _settings_of(self._lists[list_id]).get("abstractNumId", "")
        if style := _settings_of(self._definitions.get(definition_id)).get("numStyleLink"):
            linked = self._lists.get(self._style(style).get("numId", ""))
            definition_id = _settings_of(linked).get("abstractNumId", "")
        numbered = _List(self._counters[definition_id], {}, {}, {})
        for holder in (self._definitions.get(definition_id), self._lists[list_id]):
            for element in () if holder is None else holder.iter("{*}lvl", "{*}lvlOverride"):
                depth, settings = int(attributes_of(element).get("ilvl", 0)), _settings_of(element)
                if "startOverride" in settings:
                    numbered.restarts[depth] = int(settings["startOverride"])
                if name_of(element) == "lvl":
                    numbered.levels[depth] = _numbering_level(settings)
                if "pStyle" in settings:
                    numbered.depth_of_style[settings["pStyle"]] = depth
        return numbered


def _children_by_attribute(root: Element, name: str, attribute: str) -> dict[str, Element]:
    return {attributes_of(element).get(attribute, ""): element for element in root.iterfind("{*}" + name)}


def _paragraph_settings(properties: Element) -> dict[str, str]:
    return {} if properties is None else _settings_of(properties) | _settings_of(properties.find("{*}numPr"))


def _numbering_level(settings: dict[str, str]) -> Level:
    style, template = settings.get("numFmt", ""), settings.get("lvlText", "")
    template = {"bullet": "", "none": re.sub(r"%\d", "", template)}.get(style, template)
    start, restarts_below = int(settings.get("start", 0)), int(settings.get("lvlRestart", DEEPEST_LEVEL))
    return Level(template, _NUMBER_STYLES.get(style, "1"), start, restarts_below, _is_on(settings.get("isLgl")))
