"""Works out from a Word file's styles and lists whether a paragraph is a heading, and what its number is."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

from tools.formats.numbering import DEEPEST_LEVEL, Level, ListCounter
from tools.formats.office import Element, attributes_of, name_of

_HEADING_NAME = re.compile(r"(?i)heading ?\d|title")
_NUMBER_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_BODY_TEXT = "9"  # as an outline level


def settings_of(element: Element) -> dict[str, str]:
    """The `val` attribute of each child element, by the child's name. A child without one is a switch that is on."""
    return {name_of(child): attributes_of(child).get("val", "1") for child in (() if element is None else element)}


def is_on(value: str | None) -> bool:
    """Whether the value of one of Word's switches means "on"."""
    return value in ("1", "true", "on")


@dataclass
class _List:
    """A numbered list's rules for each depth, and its counter."""

    counter: ListCounter
    levels: dict[int, Level]
    depth_of_style: dict[str, int]
    restarts: dict[int, int]
    """By depth, the number that its first item there takes."""


class WordStyles:
    """A Word file's paragraph styles and lists, with the count that each list has reached."""

    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = _by_id(styles, "style", "styleId")
        self._definitions = _by_id(numbering, "abstractNum", "abstractNumId")
        self._lists = _by_id(numbering, "num", "numId")
        self._counters: dict[str, ListCounter] = defaultdict(ListCounter)  # Lists of one definition count together.
        self._style, self._list = cache(self._read_style), cache(self._read_list)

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

    def _read_style(self, style_id: str) -> dict[str, str]:
        """A style's paragraph settings, with those that it inherits."""
        settings: dict[str, str] = {}
        seen = set()
        while style_id and style_id not in seen:
            seen.add(style_id)
            style = self._styles.get(style_id)
            about = settings_of(style)
            if style is not None:
                settings = _paragraph_settings(style.find("{*}pPr")) | settings
            if _HEADING_NAME.fullmatch(about.get("name", style_id)):
                settings.setdefault("outlineLvl", "0")
            style_id = about.get("basedOn", "")
        return settings

    def _read_list(self, list_id: str) -> _List:
        """The rules of the list with that id: those of its definition, with the list's own overrides."""
        definition_id = settings_of(self._lists[list_id]).get("abstractNumId", "")
        if style := settings_of(self._definitions.get(definition_id)).get("numStyleLink"):
            linked = self._lists.get(self._style(style).get("numId", ""))
            definition_id = settings_of(linked).get("abstractNumId", "")
        numbered = _List(self._counters[definition_id], {}, {}, {})
        for holder in (self._definitions.get(definition_id), self._lists[list_id]):
            for element in () if holder is None else holder.iter("{*}lvl", "{*}lvlOverride"):
                depth, settings = int(attributes_of(element).get("ilvl", 0)), settings_of(element)
                if "startOverride" in settings:
                    numbered.restarts[depth] = int(settings["startOverride"])
                if name_of(element) == "lvl":
                    numbered.levels[depth] = _numbering_level(settings)
                if "pStyle" in settings:
                    numbered.depth_of_style[settings["pStyle"]] = depth
        return numbered


def _by_id(root: Element, name: str, key: str) -> dict[str, Element]:
    """The root's children of that name, by the value of their attribute `key`."""
    return {attributes_of(element).get(key, ""): element for element in root.iterfind("{*}" + name)}


def _paragraph_settings(properties: Element) -> dict[str, str]:
    """The settings in a paragraph's or style's properties element, with those of its numbering."""
    return {} if properties is None else settings_of(properties) | settings_of(properties.find("{*}numPr"))


def _numbering_level(settings: dict[str, str]) -> Level:
    """The numbering rule that the settings of one level of a Word list give."""
    style, template = settings.get("numFmt", ""), settings.get("lvlText", "")
    return Level(
        "" if style == "bullet" else re.sub(r"%\d", "", template) if style == "none" else template,
        _NUMBER_STYLES.get(style, "1"),
        int(settings.get("start", 0)),
        int(settings.get("lvlRestart", DEEPEST_LEVEL)),
        is_on(settings.get("isLgl")),
    )
