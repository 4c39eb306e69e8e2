"""Splits a list's mail into items by its layout. Whether an item is news, an advert or a footer is not decided here."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import NamedTuple

from lxml import etree

from memory.message import ListItem
from tools.text import WRAPPED_LINE_CHARACTERS, one_line, sentences, shorten

MOST_ITEMS, MOST_CHARACTERS_READ, MOST_CHARACTERS_OF_AN_ITEM = 40, 500_000, 1500
MOST_WORDS_OF_A_HEADING, MOST_WORDS_OF_A_BOLD_HEADING, MOST_WORDS_OF_A_BUTTON = 16, 32, 4
FEWEST_WORDS_OF_A_TITLE, FEWEST_WORDS_OF_AN_ITEM = 3, 8
_ADDRESS = re.compile(r"[(<\[]? ?(https?://[^\s<>()\]]+) ?[)>\]]?")
_BULLET = re.compile(r"(?:[-*•>]+|\d{1,2}[.)]) ")
_FULL_STOP = re.compile(r"[.。][\"”’)]?$")
_STYLED_BOLD = re.compile(r"font-weight: ?(?:bold|[6-9]00)|font-size: ?(?:19|[2-9]\d)px")
_HIDDEN = re.compile(r"display: ?none")
_BOLD_TAGS = {"b", "strong", "h1", "h2", "h3", "h4", "h5", "h6"}
_BOX_TAGS = {"td", "li", "hr", "section", "article", "footer"}
_LINE_TAGS = _BOX_TAGS | {"br", "p", "div", "tr", "blockquote"} | (_BOLD_TAGS - {"b", "strong"})


class Line(NamedTuple):
    """A line of a newsletter, with its first link. A line without text and link stands for the edge of a box."""

    text: str = ""
    link: str = ""
    is_bold: bool = False
    follows_bold: bool = False

    @property
    def is_heading(self) -> bool:
        """Whether the line is short, and either bold or without a full stop."""
        is_short = len(self.text.split()) <= (MOST_WORDS_OF_A_BOLD_HEADING if self.is_bold else MOST_WORDS_OF_A_HEADING)
        return is_short and not self.follows_bold and (self.is_bold or not _FULL_STOP.search(self.text))


@dataclass
class Box:
    """The lines that the layout sets apart as one item."""

    label: str = ""
    headings: list[Line] = field(default_factory=list)
    body: list[Line] = field(default_factory=list)


def items_in(body: str, *, is_html: bool) -> tuple[ListItem, ...]:
    """A newsletter's items, each with its headline, text, first link and label, such as "Sponsored"."""
    lines = (_html_lines if is_html else _plain_lines)(body[:MOST_CHARACTERS_READ])
    items = (_item(box) for box in _boxes(lines) if box.body)
    long_enough = (item for item in items if len(f"{item.title} {item.text}".split()) >= FEWEST_WORDS_OF_AN_ITEM)
    return tuple(islice(long_enough, MOST_ITEMS))


def _boxes(lines: Iterable[Line]) -> list[Box]:
    """Group the lines into boxes. After body text, an edge or a heading begins a new one."""
    boxes, is_at_edge = [Box()], False
    for line, following in pairwise([*lines, Line()]):
        box = boxes[-1]
        opens_text = (is_at_edge or line.is_bold) and following.text and not following.is_heading
        is_button = line.link and line.is_heading and len(line.text.split()) <= MOST_WORDS_OF_A_BUTTON
        if is_button and box.body and not (opens_text or (is_at_edge and line.is_bold)):
            box.body.append(Line(link=line.link))
        elif line.text:
            if box.body and (is_at_edge or line.is_heading):
                boxes.append(box := Box())
            elif is_at_edge and line.is_heading and box.headings:
                box.label, box.headings = box.headings[-1].text, []
            (box.headings if line.is_heading else box.body).append(line)
        is_at_edge = line == Line() or (is_at_edge and not line.text)
    return boxes


def _item(box: Box) -> ListItem:
    """The item in a box. Its title is the likeliest heading, or else the first sentence."""

    def fitness_as_title(line: Line) -> tuple[bool, bool]:
        return len(line.text.split()) >= FEWEST_WORDS_OF_A_TITLE, line.is_bold or not line.text.isupper()

    text = one_line(" ".join(line.text for line in box.body))
    title = max(reversed(box.headings), key=fitness_as_title, default=Line(next(iter(sentences(text)), "")))
    labels = [box.label, *(line.text for line in box.headings if line is not title)][-2:]
    link = next((line.link for line in [title, *box.body] if line.link), "")
    text = shorten(text, MOST_CHARACTERS_OF_AN_ITEM)
    return ListItem(shorten(title.text.rstrip(".:"), 200), text, link, shorten(" ".join(labels), 100))


def _plain_lines(text: str) -> Iterator[Line]:
    """The lines of a plain-text newsletter, unwrapped, with an edge after each paragraph and before each bullet."""
    for paragraph in re.split(r"\n[ \t\r]*\n", text):
        lines: list[Line] = []
        for written in map(str.strip, paragraph.splitlines()):
            words = one_line(_ADDRESS.sub(" ", _BULLET.sub("", written, 1) if _BULLET.match(written) else written))
            link = found[1] if (found := _ADDRESS.search(written)) else ""
            line = Line(words.strip("#*_= ") if any(map(str.isalnum, words)) else "", link)
            before = lines[-1] if lines else Line()
            was_full = len(before.text) > WRAPPED_LINE_CHARACTERS.start
            if _BULLET.match(written):
                lines += [Line(), line]
            elif was_full and words and not (before.is_heading and words[0].isupper()):
                lines[-1] = Line(f"{before.text} {line.text}", before.link or line.link)
            else:
                lines.append(line)
        yield from [*lines, Line()]


def _html_lines(html: str) -> list[Line]:
    """The visible lines of an HTML newsletter, with an edge at each table cell, list item, rule and section."""
    parser = etree.HTMLParser(encoding="utf-8", target=_LineCollector())
    return list(etree.fromstring(html.encode(errors="replace") or b" ", parser))


class _Style(NamedTuple):
    link: str = ""
    is_bold: bool = False
    is_hidden: bool = False


class _LineCollector:
    """Collects the lines of a page from lxml's parser. A line's bold opening becomes a line of its own."""

    def __init__(self) -> None:
        self._lines: list[Line] = []
        self._runs: list[Line] = []
        self._styles = [_Style()]

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        """Take an opening tag, and note the link and style of the text inside it."""
        self._break_at(tag)
        outer, style, link = self._styles[-1], attributes.get("style", "").lower(), attributes.get("href", "").strip()
        is_bold = outer.is_bold or tag in _BOLD_TAGS or bool(_STYLED_BOLD.search(style))
        is_hidden = outer.is_hidden or tag in ("head", "style", "script") or bool(_HIDDEN.search(style))
        is_web_link = link.startswith(("http://", "https://"))
        self._styles.append(_Style(link if is_web_link else outer.link, is_bold, is_hidden))

    def end(self, tag: str) -> None:
        """Take a closing tag, and return to the style around it."""
        del self._styles[max(1, len(self._styles) - 1) :]
        self._break_at(tag)

    def data(self, text: str) -> None:
        """Add a run of visible text to the current line."""
        if not (style := self._styles[-1]).is_hidden:
            self._runs.append(Line(text, style.link, style.is_bold))

    def close(self) -> list[Line]:
        """End the last line, and return all lines."""
        self._break_at("br")
        return self._lines

    def _break_at(self, tag: str) -> None:
        """End the current line if the tag breaks lines, and add an edge if it bounds a box."""
        if tag not in _LINE_TAGS:
            return
        runs, self._runs = self._runs, []
        at = next((at for at, run in enumerate(runs) if not run.is_bold and re.search(r"[^\W\d]", run.text)), len(runs))
        bold, rest = _joined(runs[:at]), _joined(runs[at:])
        # A bold name that a sentence runs on from is no headline.
        if bold.text and rest.text[:1].islower():
            self._lines += [Line(), _joined(runs)]
        else:
            rest = rest._replace(text=rest.text.lstrip(".:–—- "), follows_bold=bool(bold.text))
            self._lines += [line for line in (bold._replace(is_bold=True), rest) if line.text]
        if tag in _BOX_TAGS:
            self._lines.append(Line())


def _joined(runs: list[Line]) -> Line:
    """The runs of text as one line, with their first link. Text without a letter is dropped."""
    text = one_line("".join(run.text for run in runs))
    return Line(text if any(map(str.isalpha, text)) else "", next((run.link for run in runs if run.link), ""))
