"""The structure of a Markdown or Org note: its front matter, its code blocks, and its tree of headings and bullets.

markdown-it finds the code blocks. Headings and bullets are read a line at a time: people indent notes in ways that
Markdown does not allow, and a large vault would take several times as long to parse.
"""

import re
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import TYPE_CHECKING, NamedTuple

from tools.personal.notes.markup import without_comments

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+(.*)|$)")
ORG_HEADING = re.compile(r"(\*+)[ \t]+(.*)")
ORG_TAGS = re.compile(r"\s:[\w@#%:]+:\s*$")
_MARKDOWN_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
# Without a key below them, dashes at the top are a rule.
_FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=\s*+(?:#.*+\s++)*+[\w\"'][\w \"'-]{0,30}:(?!\d))(?s:.*?)\n(?:---|\.\.\.)[ \t]*(?=\n|$)"
)
_TITLE_FIELD = re.compile(r"(?:#\+)?title::?[ \t]*(.+)", re.IGNORECASE)
_ORG_CODE = re.compile(r"(?im)^[ \t-]*+#\+begin_(src|example).*\n((?:(?![ \t]*+#\+begin_|\*+ ).*\n)*?)[ \t]*+#\+end_\1")
_TILDE_RULE = re.compile(r"^~{4,}[ \t]*$", re.MULTILINE)  # more often an underline than a fence
_BULLET_LEVEL = 100  # below every heading
_MOST_PARENTS = 9


class CodeBlock(NamedTuple):
    start: int  # the line of its opening fence, from 0
    end: int
    code: str
    is_closed: bool


@dataclass
class Part:
    """A heading or bullet with all that stands under it: the lines from `start`, which is its own, to before `end`."""

    heading: str
    level: int
    start: int
    end: int
    parent_start: int = -1
    parts: list["Part"] = field(default_factory=list)

    @property
    def is_bullet(self) -> bool:
        return self.level >= _BULLET_LEVEL


@dataclass
class Note:
    """A note's text with its structure, of which each piece is worked out on first use. Lines count from 0."""

    text: str
    is_org: bool = False

    @cached_property
    def body_start(self) -> int:
        """The number of the first line after the front matter."""
        return match[0].count("\n") + 1 if (match := _FRONT_MATTER.match(self.text)) else 0

    @cached_property
    def code_blocks(self) -> list[CodeBlock]:
        """The fenced blocks, and Org's source and example blocks, which Logseq also writes in Markdown."""
        return _fenced_blocks(self.text) + _org_blocks(self.text)

    @cached_property
    def lines(self) -> list[str]:
        """The lines, blank where they are code or comment. A block that is never closed loses only its fence."""
        lines = self.text.split("\n")
        for start, end, _, is_closed in self.code_blocks:
            for number in range(start, end if is_closed else start + 1):
                lines[number] = ""
        has_comments = not self.is_org and ("%%" in self.text or "<!--" in self.text)
        return without_comments("\n".join(lines)).split("\n") if has_comments else lines

    @cached_property
    def parts(self) -> dict[int, Part]:
        """Each heading and bullet by its line, in order. The whole note is the part at line -1."""
        lines, heading_mark = self.lines, "*" if self.is_org else "#"
        opened = [Part("", 0, -1, len(lines))]
        parts = {-1: opened[0]}
        for number, line in enumerate(lines[self.body_start :], self.body_start):
            if not line:
                continue
            part = None
            if line[0] == heading_mark and (heading := split_heading(line, is_org=self.is_org)):
                part = Part(ORG_TAGS.sub("", heading[1]).strip(), heading[0], number, len(lines))
            elif match := BULLET.match(line):
                level = _BULLET_LEVEL + len(match[1].expandtabs(4))
                part = Part(re.sub(r"^#+ ", "", match[2] or "").strip(), level, number, len(lines))
            elif line[0] in " \t":
                continue
            while opened[-1].level >= (part.level if part else _BULLET_LEVEL):
                opened.pop().end = number
            if part:
                parts[number], part.parent_start = part, opened[-1].start
                opened[-1].parts.append(part)
                opened.append(part)
        return parts

    def parents_of(self, line: int) -> list[Part]:
        """The headings and bullets that the heading or bullet on that line stands under, the nearest first."""
        parents: list[Part] = []
        part = self.parts.get(line)
        while part and part.parent_start >= 0 and len(parents) < _MOST_PARENTS:
            parents.append(part := self.parts[part.parent_start])
        return parents


def split_heading(line: str, *, is_org: bool) -> tuple[int, str] | None:
    """The level and text of a heading, or None for any other line. Closing hashes go, but not that of "C#"."""
    if not (match := (ORG_HEADING if is_org else _MARKDOWN_HEADING).match(line)):
        return None
    text = match[2].strip()
    before, _, last_word = text.rpartition(" ")
    return len(match[1]), text if last_word.strip("#") else before.rstrip()


def stated_title(lines: list[str]) -> str:
    """The value of the first title field among the lines, as front matter, Logseq or Org write it; else empty."""
    return next((match[1].strip("\"' \t") for line in lines if (match := _TITLE_FIELD.match(line))), "")


def _fenced_blocks(text: str) -> list[CodeBlock]:
    if "```" not in text and "~~~" not in text:
        return []
    lines = _TILDE_RULE.sub("", text).removesuffix("\n").split("\n")
    # Parsing is slow, so it begins at the last unindented line up to the first fence.
    first = next((at for at, line in enumerate(lines) if "```" in line or "~~~" in line), 0)
    while first and not lines[first][:1].strip():
        first -= 1
    blocks = []
    for token in _block_parser().parse("\n".join(lines[first:]) + "\n"):
        if token.type == "fence" and token.map:
            start, end = first + token.map[0], first + token.map[1]
            blocks.append(CodeBlock(start, end, token.content, token.content.count("\n") == end - start - 2))
    return blocks


def _org_blocks(text: str) -> list[CodeBlock]:
    blocks, line, counted_to = [], 0, 0
    for match in _ORG_CODE.finditer(text) if "#+" in text else ():
        line, counted_to = line + text.count("\n", counted_to, match.start()), match.start()
        blocks.append(CodeBlock(line, line + match[0].count("\n") + 1, match[2], is_closed=True))
    return blocks


@cache
def _block_parser() -> "MarkdownIt":
    """A Markdown parser for finding fences. People indent tasks freely, so indentation alone makes no code."""
    from markdown_it import MarkdownIt

    return MarkdownIt("zero", {"maxNesting": 100}).enable(["fence", "list", "blockquote", "heading"]).disable("inline")
