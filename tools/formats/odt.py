"""Turns an OpenDocument text into HTML: what Writer shows, with tracked changes accepted and without comments."""

import zipfile
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from tools.formats import office
from tools.formats.office import Element, Level, ListCounter, attributes_of, name_of

_UNSHOWN = frozenset({"tracked-changes", "annotation", "note-citation", "number", "placeholder", "ruby-text"})
_UNSHOWN |= {"page-number", "page-count", "binary-data", "desc", "script"}
_CHARACTERS = {"s": " ", "tab": " ", "line-break": "\n"}
_ASIDES = ("note", "frame", "custom-shape", "rect", "g")
_CONTAINERS = ("office:1.0}text", "}body", "}automatic-styles")
_MOST_CELL_REPEATS = 60


@dataclass
class _List:
    style: str = ""
    counter: ListCounter = field(default_factory=ListCounter)
    depth: int = -1
    label: str = ""  # waits for the first paragraph of the item that is being read


def odt_html(archive: zipfile.ZipFile, with_numbers: bool) -> tuple[str, str, str]:
    """The HTML of an .odt file's headers, body and footers. `with_numbers` adds the automatic clause numbers."""
    styles, reader = office.whole_part(archive, "styles.xml"), _OdtReader(with_numbers)
    reader.note_definitions(styles)
    body = reader.blocks_html(office.streamed_children(archive, "content.xml", _CONTAINERS))
    margins = styles.findall("{*}master-styles/{*}master-page/*")

    def margins_html(kind: str) -> str:
        return "".join(dict.fromkeys(reader.blocks_html([part]) for part in margins if name_of(part).startswith(kind)))

    return margins_html("header"), body, margins_html("footer")


class _OdtReader:
    def __init__(self, with_numbers: bool) -> None:
        self._with_numbers = with_numbers
        self._styles: dict[str, dict[str, str]] = {}
        self._levels: dict[str | None, dict[int, Level]] = {}  # by list style; None is that of the headings
        self._values: dict[str, str] = {}  # of a form's controls
        self._outline = ListCounter()
        self._lists: dict[str, ListCounter] = {}  # by id; the latest of each style, and under "" of all

    def note_definitions(self, root: Element) -> None:
        """Keep the styles, list rules and form values under `root`, for the text that refers to them."""
        for element in root.iter("{*}style", "{*}list-style", "{*}outline-style", "{*}form"):
            about = attributes_of(element)
            if (name := name_of(element)) == "style":
                self._styles[about.get("name", "")] = attributes_of(element.find("{*}text-properties")) | about
            elif name == "form":
                self._values |= {attributes_of(child).get("id", ""): _shown_text_of_control(child) for child in element}
            else:
                levels = {int(attributes_of(level).get("level", 1)) - 1: _numbering_level(level) for level in element}
                self._levels[about.get("name", "")] = levels
                if name == "outline-style":
                    self._levels[None] = levels

    def blocks_html(self, elements: Iterable[Element], within: _List | None = None) -> str:
        """The HTML of the paragraphs, lists and tables among or inside these elements. `within` is their list."""
        html = []
        for element in elements:
            name, about = name_of(element), attributes_of(element)
            if name in _UNSHOWN or about.get("display") in ("false", "none"):
                continue
            if name in ("p", "h"):
                html.append(self._paragraph_html(element, within))
            elif name in ("list", "numbered-paragraph"):
                html.append(self._list_html(element, within))
            elif name == "table-row":
                html.append(f"<tr>{self._cells_html(element)}</tr>")
            elif name == "table":
                html.append(f"<table>{self.blocks_html(element)}</table>")
            elif name in ("style", "list-style", "forms"):
                self.note_definitions(element)
            elif name == "control":
                html.append(office.paragraph_html("", self._values.get(about.get("control", ""), "")))
            else:
                html.append(self.blocks_html(element))
        return "".join(html)

    def _paragraph_html(self, element: Element, within: _List | None) -> str:
        about, asides, label = attributes_of(element), list[str](), ""
        is_heading = name_of(element) == "h"
        if within:
            label, within.label = within.label, ""
        elif is_heading and about.get("is-list-header") != "true" and self._setting(element, "list-style-name") != "":
            restart = int(about.get("start-value", 1)) if about.get("restart-numbering") == "true" else None
            depth = int(about.get("outline-level", 1)) - 1
            label = self._outline.next_label(self._levels.get(None, {}), depth, restart)
        text = self._text(element, asides)
        return office.paragraph_html(label if self._with_numbers else "", text, is_heading=is_heading) + "".join(asides)

    def _text(self, element: Element, asides: list[str]) -> str:
        """The text inside a paragraph. The HTML of its footnotes and frames is added to `asides`."""
        texts = [(element.text or "").replace("\n", " ")]
        for child in element:
            name, about = name_of(child), attributes_of(child)
            if name in _CHARACTERS:
                texts.append(_CHARACTERS[name])
            elif name in _ASIDES:
                asides.append(self.blocks_html(child))
            elif name == "control":
                texts.append(f" {self._values.get(about.get('control', ''), '')} ")
            elif name == "fieldmark":
                texts.append(_form_choice(child))
            elif name not in _UNSHOWN and "true" not in (about.get("showing-place-holder"), about.get("is-hidden")):
                texts.append("" if self._setting(child, "display") == "none" else self._text(child, asides))
            texts.append((child.tail or "").replace("\n", " "))
        return "".join(texts)

    def _setting(self, element: Element, key: str) -> str | None:
        """A setting of the element's style, or else of the nearest style that it is based on. None if none has it."""
        name, seen = attributes_of(element).get("style-name"), set()
        while name in self._styles and name not in seen:
            seen.add(name)
            if key in self._styles[name]:
                return self._styles[name][key]
            name = self._styles[name].get("parent-style-name")
        return None

    def _list_html(self, element: Element, within: _List | None) -> str:
        about, is_list = attributes_of(element), name_of(element) == "list"
        if within:
            current = replace(within, depth=within.depth + 1, label="")
        else:
            first = next(element.iter("{*}p", "{*}h"), None)
            style = about.get("style-name") or self._setting(first, "list-style-name") or ""
            earlier = about.get("continue-list") or about.get("list-id")
            earlier = earlier or (style if about.get("continue-numbering") == "true" else None)
            # Writer may name a list to go on from, and leave that id out of it.
            latest = self._lists.get("") if "continue-list" in about else None
            counter = (self._lists.get(earlier, latest) if earlier else None) or ListCounter()
            self._lists |= dict.fromkeys(["", style, about.get("id", ""), about.get("list-id", "")], counter)
            current = _List(style, counter, int(about.get("level", 1)) - 1)
        html = []
        for item in element if is_list else [element]:
            # An item that only holds a deeper list goes on from the item before it.
            if name_of(item) != "list-header" and {"p", "h"}.intersection(map(name_of, item)):
                start = attributes_of(item).get("start-value")
                levels = self._levels.get(current.style, {})
                current.label = current.counter.next_label(levels, current.depth, int(start) if start else None)
            html.append(self.blocks_html(item, current))
        return "".join(html)

    def _cells_html(self, row: Element) -> str:
        html, is_header = [], name_of(row.getparent()) == "table-header-rows"
        for cell in row.iterchildren("{*}table-cell"):
            about, counts = attributes_of(cell), ("columns-spanned", "rows-spanned", "columns-repeated")
            columns, rows, repeats = (int(about.get(f"number-{count}", 1)) for count in counts)
            content = self.blocks_html(cell)
            html += [office.cell_html(content, columns, rows, is_header)] * min(repeats, _MOST_CELL_REPEATS)
        return "".join(html)


def _numbering_level(element: Element) -> Level:
    about = attributes_of(element)
    if not about.get("num-format"):  # a bullet
        return Level()
    depth = min(int(about.get("level", 1)), 10)
    places = ".".join(f"%{at}" for at in range(max(1, depth + 1 - int(about.get("display-levels", 1))), depth + 1))
    template = about.get("num-list-format") or about.get("num-prefix", "") + places + about.get("num-suffix", "")
    style = about["num-format"].partition(",")[0]
    return Level(template, style, int(about.get("start-value", 1)), is_all_digits=about.get("is-legal") == "true")


def _shown_text_of_control(control: Element) -> str:
    about = attributes_of(control)
    if name_of(control) in ("checkbox", "radio"):
        state = about.get("current-state") or about.get("current-selected") or about.get("state")
        return office.checkbox_text(state in ("checked", "true")) + about.get("label", "")
    if name_of(control) == "listbox":
        options = [attributes_of(option) for option in control.iterchildren("{*}option")]
        chosen = [option for option in options if option.get("current-selected") == "true"]
        chosen = chosen or [option for option in options if option.get("selected") == "true"]
        return ", ".join(option.get("label", "") for option in chosen)
    if name_of(control) in ("password", "hidden", "button"):
        return ""
    return about.get("current-value") or about.get("value") or about.get("label", "")


def _form_choice(mark: Element) -> str:
    """The tick or the chosen entry of a field that came from a Word form."""
    pairs = [(about.get("name"), about.get("value", "")) for about in map(attributes_of, mark)]
    if attributes_of(mark).get("type", "").endswith("CHECKBOX"):
        return office.checkbox_text(dict(pairs).get("Checkbox_Checked") == "true")
    entries = [value for name, value in pairs if name == "Dropdown_ListEntry"]
    return "".join(entries[int(dict(pairs).get("Dropdown_Selected", 0)) :][:1])
