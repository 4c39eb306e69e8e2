"""From a file of rough notes to its lines: headings, points, and what is no part of a post."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from markdown_it import MarkdownIt

from memory.errors import DaybreakError
from tools.formats.sections import OFFICE_SUFFIXES, TEXT_SUFFIXES
from tools.html_text import plain_text
from tools.personal.documents.reading import read_sections
from tools.personal.notes.markup import last_tags, without_markup
from tools.personal.notes.outline import ORG_TAGS, Note, split_heading, stated_title
from tools.text import decode, is_wrapped, printable, shorten, words

SUFFIXES = (*TEXT_SUFFIXES, *OFFICE_SUFFIXES, ".mdx", ".pdf", ".eml", ".rtf", ".opml")
LONGEST_TYPED_TITLE_WORDS = 6  # of a first line that was not styled as a heading
SHOWN_CODE_CHARACTERS = 200
_PROSE = ("text", "bullet")
_BULLET = re.compile(r"(?:(?:[-*+]\s+)*[-*+–—]\s+|[•◦▪‣·]\s*|-(?=[^\W\d])|-$)")
_NUMBER = re.compile(r"\(?(\d{1,2})[.)]\s+")
_RULE = re.compile(r"([-=~*_^])(?: ?\1){2,}")
# What Logseq, Obsidian and Org write for themselves: ids, keywords and drawers.
_BOOKKEEPING = re.compile(r"^(?:id|collapsed):: .*|^#\+[A-Za-z_]+(?::.*| ?\w*)$|^:[A-Z_]+:.*|\s\^(?=\d*[a-z])\w{6}$")
_MAY_HAVE_LINKS = re.compile(r"[\[\\&]")
_LINK_PARSER = MarkdownIt("zero").enable(["link", "image", "escape", "entity"])
_PROPERTY = re.compile(r"[\w-]+:: .*")
_BOX = re.compile(r"\[([\WxX])\]\s+")
_QUOTE_MARKS = re.compile(r"^(?:>\s+)+(?:\[!\w+\][-+]?\s*)?")
# Addresses, embedded files and struck-out words.
_SET_ASIDE = re.compile(r"\((https?://[^\s<>()]+)\)|<?(https?://[^\s<>()\[\]]+)>?|!\[\[([^\[\]]+)\]\]|~~([^~]+)~~")


@dataclass(frozen=True)
class NoteLine:
    text: str
    kind: Literal["heading", "bullet", "text", "task", "aside", "gap"]
    depth: int = 0  # a heading's level, or how far a line is indented


def read_lines(data: bytes, suffix: str) -> list[NoteLine]:
    """The lines of a file of notes, each with its kind. Raises DaybreakError if it is damaged or is not text."""
    note = Note("\n".join(printable(_as_text(data, suffix)).splitlines()), is_org=suffix == ".org")
    title = stated_title(note.lines if note.is_org else note.lines[: note.body_start])
    read = list(_with_wrapped_lines_joined(list(_classified_lines(note.lines[note.body_start :], is_org=note.is_org))))
    if note.is_org:
        read = _leaves_as_points(read)
    code = [shorten(block.code, SHOWN_CODE_CHARACTERS) for block in note.code_blocks if block.is_closed]
    read += [NoteLine(f"a block of code: {opening}", "aside") for opening in code]
    return [NoteLine(title, "heading"), *read] if title else read


def _as_text(data: bytes, suffix: str) -> str:
    if suffix == ".opml":
        return _opml_as_bullets(data)
    if suffix in (".pdf", ".eml", *OFFICE_SUFFIXES) or "htm" in suffix:
        return "\n".join(_document_lines(data, suffix))
    if "\0" in (text := decode(data)):
        raise DaybreakError(f"it is not text; save it as one of {', '.join(SUFFIXES)}")
    if suffix == ".rtf":
        from striprtf.striprtf import rtf_to_text

        return str(rtf_to_text(text, errors="replace"))  # type: ignore[no-untyped-call]
    return text


def _document_lines(data: bytes, suffix: str) -> Iterator[str]:
    """A document's text as Markdown lines. Paragraphs become bullets, but not a PDF's lines, which are wrapped."""
    for at, section in enumerate(read_sections(data, suffix, body_only=True)):
        if section.heading and suffix != ".eml":
            yield f"# {section.heading}"
        for number, line in enumerate(section.prose.splitlines() if section.prose != section.heading else []):
            is_title = not at and not number and line[:1].isupper() and len(line.split()) <= LONGEST_TYPED_TITLE_WORDS
            yield line if suffix == ".pdf" or is_title else f"- {line}"
        yield from (f"- {row.labelled}" for row in section.rows)


def _opml_as_bullets(data: bytes) -> str:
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


def _classified_lines(lines: list[str], *, is_org: bool) -> Iterator[NoteLine]:
    lines = _with_rows_as_items(lines)
    endings = Counter(tag for line in lines for tag in last_tags(line.rstrip()).split())
    filing_tags = {tag for tag, count in endings.items() if count > 1}
    numbers = Counter(int(match[1]) for line in lines if (match := _NUMBER.match(line.lstrip("> \t"))))
    for line, following in pairwise([*lines, ""]):
        depth, text = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip()), line.strip()
        if not text or _RULE.fullmatch(text):
            yield NoteLine("", "gap")
        elif heading := split_heading(line.rstrip() if is_org else text.removeprefix("- "), is_org=is_org):
            level, title = heading
            yield from _words_and_asides(ORG_TAGS.sub("", title) if is_org else title, "heading", level, filing_tags)
        elif marker := _BULLET.match(text := _QUOTE_MARKS.sub("", text)) or _list_number(text, numbers):
            yield from _words_and_asides(text[marker.end() :], "bullet", depth, filing_tags)
        elif _RULE.fullmatch(following.strip()) and abs(len(following.strip()) - len(text)) <= len(text) // 2:
            yield from _words_and_asides(text, "heading", 1 if following.strip()[0] == "=" else 2, filing_tags)
        else:
            yield from _words_and_asides(text, "text", depth, filing_tags)


def _with_rows_as_items(lines: list[str]) -> list[str]:
    """The lines with an item for each row of a table. A table that would lose a word that way stays as it is."""
    found: list[str] = []
    for is_table, group in groupby(lines, lambda line: line.lstrip().startswith("|")):
        block, items = list(group), []
        if is_table:
            table = "\n".join(block).replace("-+-", "-|-").encode()
            items = [f"- {row.labelled}" for part in read_sections(table, ".md") for row in part.rows]
        is_whole = items and set(words(without_markup(" ".join(block[1:])))) <= set(words(" ".join(items)))
        found += items if is_whole else block
    return found


def _list_number(text: str, numbers: Counter[int]) -> re.Match[str] | None:
    """The number that begins a line, if other lines count with it. Alone, it is a word, as in "3. March"."""
    if not (match := _NUMBER.match(text)):
        return None
    number = int(match[1])
    return match if numbers[number - 1] or numbers[number + 1] or (number == 1 and numbers[1] > 1) else None


def _words_and_asides(
    text: str, kind: Literal["heading", "bullet", "text"], depth: int, filing_tags: set[str]
) -> Iterator[NoteLine]:
    """The line's words, and then as asides the links, images and tags that were taken out of them."""
    text = _BOOKKEEPING.sub("", text)
    box = _BOX.match(text)
    is_task = (box and box[1] == " ") or text.startswith("TODO")
    text, asides = _without_links(text[box.end() :] if box else text)
    asides += ["".join(groups).rstrip(".,;") for groups in _SET_ASIDE.findall(text)]
    text = without_markup(_SET_ASIDE.sub("", text))
    # A tag is a word of its sentence, unless that has ended or other lines are filed under the tag too.
    tags = text if _PROPERTY.fullmatch(text) else last_tags(text)
    before = text.removesuffix(tags)
    if tags and (kind == "heading" or before[-1:] in ".!?" or filing_tags.issuperset(tags.split())):
        text, asides = before, [*asides, tags.strip()]
    if any(map(str.isalnum, text)):
        yield NoteLine(text, "task" if is_task else kind, depth)
    yield from (NoteLine(aside, "aside") for aside in asides if aside.strip())


def _without_links(text: str) -> tuple[str, list[str]]:
    """The text with only the words of Markdown's links, and the addresses and images that it had."""
    if not _MAY_HAVE_LINKS.search(text):
        return text, []
    kept, asides = [], []
    for token in _LINK_PARSER.parseInline(text)[0].children or []:
        if token.type == "image":
            asides.append(f"an image: {token.content or token.attrs['src']}")
        elif token.type == "link_open":
            asides.append(f"{token.attrs['href']} {token.attrs.get('title', '')}".strip())
        else:
            kept.append(token.content)
    return "".join(kept), asides


def _leaves_as_points(lines: list[NoteLine]) -> list[NoteLine]:
    """An Org file's lines, with each headline that has nothing under it turned into a bullet."""
    lines = [line for line in lines if line.kind != "gap"]
    return [
        NoteLine(line.text, "bullet") if line.kind == after.kind == "heading" and after.depth <= line.depth else line
        for line, after in pairwise([*lines, NoteLine("", "heading")])
    ]


def _with_wrapped_lines_joined(lines: list[NoteLine]) -> Iterator[NoteLine]:
    """The lines, with the wrapped ones of a bullet or a paragraph joined, and the asides first.

    Notes often have a long point on each line. So lines join only if they hang under a bullet or end as a sentence.
    """
    blocks: list[list[NoteLine]] = []
    for line in lines:
        above = blocks[-1][-1] if blocks else NoteLine("", "gap")
        if line.kind == "aside":
            yield line
        elif line.kind == "text" and above.kind in _PROSE and is_wrapped(above.text, line.text, any_margin=True):
            blocks[-1].append(line)
        else:
            blocks.append([line])
    for first, *rest in blocks:
        hangs = first.kind == "bullet" and all(line.depth > first.depth for line in rest)
        if rest and (hangs or rest[-1].text.rstrip('"”’)').endswith((".", "!", "?"))):
            yield NoteLine(" ".join(line.text for line in [first, *rest]), first.kind, first.depth)
        else:
            yield from (first, *rest)
