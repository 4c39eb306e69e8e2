"""From a file of rough notes to its lines: headings, points, and what is no part of a post."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from memory.errors import DaybreakError
from tools.formats.sections import OFFICE_SUFFIXES, TEXT_SUFFIXES
from tools.html_text import plain_text
from tools.personal.documents.reading import read_sections
from tools.personal.notes.markup import without_comments, without_markup
from tools.personal.notes.outline import front_matter_lines
from tools.text import decode, printable

SUFFIXES = (*TEXT_SUFFIXES, *OFFICE_SUFFIXES, ".mdx", ".pdf", ".eml", ".rtf", ".opml")
WRAPPED = 55  # characters: no editor wraps a paragraph narrower
TYPED_TITLE = 6  # words, of a first line that was not styled as a heading
_BULLET = re.compile(r"(?:[-*+–—]\s+|[•◦▪‣·]\s*|-(?=[^\W\d])|\(?\d{1,2}[.)]\s+)")
_TITLE = re.compile(r"^(?:#\+)?title:[ \t]*[\"']?(.+?)[\"']?[ \t]*$", re.IGNORECASE | re.MULTILINE)
_RULE = re.compile(r"([-=~*_^])(?: ?\1){2,}")
_FENCE = re.compile(r"```|~~~[a-z]*$|#\+(?:begin|end)_(?:src|example)", re.IGNORECASE)
# Properties of Logseq and Org, embedded files, and lines of tags.
_APPARATUS = re.compile(r"[\w-]+:: .*|#\+.*|:\w+:.*|!\[.*[\])]|(?:#[^\s#]+\s*)+")
_TRAILING = re.compile(r"(?:\s+#[^\W\d][\w/-]*)+$|\s+\^[\w-]+$|\s+:[\w@:]+:$")
_BOX = re.compile(r"\[(.)\]\s+")
_QUOTE_MARKS = re.compile(r"^(?:>\s+)+(?:\[!\w+\][-+]?\s*)?")
_ADDRESS = re.compile(r"https?://[^\s<>()\[\]]+")


@dataclass(frozen=True)
class NoteLine:
    text: str
    kind: Literal["heading", "bullet", "text", "task", "aside", "gap"]
    depth: int = 0
    """A heading's level, or how far a line is indented."""


def read_lines(data: bytes, suffix: str) -> list[NoteLine]:
    """Raises DaybreakError for a file that is damaged or is not text."""
    text = without_comments("\n".join(printable(_as_text(data, suffix)).splitlines()))
    lines, first = text.split("\n"), front_matter_lines(text)
    title = _TITLE.search(text if suffix == ".org" else "\n".join(lines[:first]))
    read = list(_unwrapped(list(_lines(lines[first:], is_org=suffix == ".org"))))
    if suffix == ".org":
        read = _leaves_as_points(read)
    return [NoteLine(title[1], "heading"), *read] if title else read


def _as_text(data: bytes, suffix: str) -> str:
    if suffix == ".opml":
        return _opml(data)
    if suffix in (".pdf", ".eml", *OFFICE_SUFFIXES) or "htm" in suffix:
        return "\n".join(_document(data, suffix))
    if "\0" in (text := decode(data)):
        raise DaybreakError(f"it is not text; save it as one of {', '.join(SUFFIXES)}")
    if suffix == ".rtf":
        from striprtf.striprtf import rtf_to_text

        return str(rtf_to_text(text, errors="replace"))  # type: ignore[no-untyped-call]
    return text


def _document(data: bytes, suffix: str) -> Iterator[str]:
    """A PDF's lines end with the page's width. Those of the others are whole paragraphs, and become items."""
    for at, section in enumerate(read_sections(data, suffix, body_only=True)):
        if section.heading and suffix != ".eml":
            yield f"# {section.heading}"
        for number, line in enumerate(section.prose.splitlines() if section.prose != section.heading else []):
            is_title = not at and not number and line[:1].isupper() and len(line.split()) <= TYPED_TITLE
            yield line if suffix == ".pdf" or is_title else f"- {line}"
        yield from (f"- {row.labelled}" for row in section.rows)


def _opml(data: bytes) -> str:
    from lxml import etree

    try:
        root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise DaybreakError(f"it is not valid OPML ({error.msg}); export it again") from None
    return "\n".join(
        f"{' ' * len(list(item.iterancestors('outline')))}- {plain_text(item.get(key, ''))}"
        for item in root.iter("outline")
        for key in ("text", "_note")
    )


def _lines(lines: list[str], *, is_org: bool) -> Iterator[NoteLine]:
    heading = re.compile(r"(\*+)\s+(.*)" if is_org else r"(#{1,6})\s+(.*?)[ #]*")
    fenced = False
    for is_table, group in groupby(lines, lambda line: line.lstrip().startswith("|")):
        own = list(group)
        if is_table and not fenced:
            table = "\n".join(own).replace("-+-", "-|-").encode()
            own = [f"- {row.labelled}" for part in read_sections(table, ".md") for row in part.rows] or own
        for line, following in zip(own, [*own[1:], ""], strict=True):
            depth, text = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip()), line.strip()
            if _FENCE.match(text.lstrip("- ")):
                fenced = not fenced
                yield NoteLine("a block of code", "aside") if fenced else NoteLine("", "gap")
            elif fenced:
                continue
            elif not text or _RULE.fullmatch(text):
                yield NoteLine("", "gap")
            elif match := heading.fullmatch(line.rstrip() if is_org else text.removeprefix("- ")):
                yield from _line(match[2], "heading", len(match[1]))
            elif _BULLET.match(text := _QUOTE_MARKS.sub("", text)) or text == "-":
                yield from _line(re.sub(rf"^(?:{_BULLET.pattern})+", "", text), "bullet", depth)
            elif _RULE.fullmatch(following.strip()) and abs(len(following.strip()) - len(text)) <= len(text) // 2:
                yield from _line(text, "heading", 1 if following.strip()[0] == "=" else 2)
            else:
                yield from _line(text, "text", depth)


def _line(text: str, kind: Literal["heading", "bullet", "text"], depth: int) -> Iterator[NoteLine]:
    if _APPARATUS.fullmatch(text):
        return
    box = _BOX.match(text)
    is_task = (box and box[1] == " ") or text.startswith("TODO")
    words = without_markup(_TRAILING.sub("", text[box.end() :] if box else text))
    words = " ".join(re.sub(rf"[(<]?{_ADDRESS.pattern}[)>]?", "", words).split())
    if any(map(str.isalnum, words)):
        yield NoteLine(words, "task" if is_task else kind, depth)
    yield from (NoteLine(address.rstrip(".,;"), "aside") for address in _ADDRESS.findall(text))


def _leaves_as_points(lines: list[NoteLine]) -> list[NoteLine]:
    """In Org, a headline with nothing under it is a note."""
    lines = [line for line in lines if line.kind != "gap"]
    return [
        NoteLine(line.text, "bullet") if line.kind == after.kind == "heading" and after.depth <= line.depth else line
        for line, after in pairwise([*lines, NoteLine("", "heading")])
    ]


def _unwrapped(lines: list[NoteLine]) -> Iterator[NoteLine]:
    """A long line runs on into an indented one under a bullet, or within a paragraph that ends as a sentence does."""
    blocks: list[list[NoteLine]] = []
    for line in lines:
        if line.kind == "aside":
            yield line
        elif blocks and line.kind == "text" and blocks[-1][-1].kind in ("text", "bullet") and _is_full(blocks[-1]):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    for first, *rest in blocks:
        hangs = first.kind == "bullet" and all(line.depth > first.depth for line in rest)
        if rest and (hangs or rest[-1].text.rstrip('"”’)').endswith((".", "!", "?"))):
            yield NoteLine(" ".join(line.text for line in [first, *rest]), first.kind, first.depth)
        else:
            yield from (first, *rest)


def _is_full(block: list[NoteLine]) -> bool:
    return len(block[-1].text) >= WRAPPED
