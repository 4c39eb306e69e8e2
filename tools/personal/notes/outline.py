"""A note as a tree of its headings, and of the bullets that have others below them."""

import re
from dataclasses import dataclass, field

BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t]+(.*)|$)")
_MARKDOWN_HEADING = re.compile(r"(#{1,6})[ \t]+(.*)")
ORG_HEADING = re.compile(r"(\*+)[ \t]+(.*)")
_ORG_TAGS = re.compile(r"\s:[\w@#%:]+:\s*$")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n.*?\n(?:---|\.\.\.)[ \t]*(?=\n|$)", re.DOTALL)
_BULLET_LEVEL = 100  # below every heading


@dataclass
class Part:
    """It holds the lines from `start`, which is its own, to before `end`. The whole note starts at -1."""

    heading: str
    level: int
    start: int
    end: int
    parts: list["Part"] = field(default_factory=list)

    @property
    def is_bullet(self) -> bool:
        return self.level >= _BULLET_LEVEL


def front_matter_lines(text: str) -> int:
    return match[0].count("\n") + 1 if (match := _FRONT_MATTER.match(text)) else 0


def outline(lines: list[str], first: int, *, is_org: bool) -> Part:
    """`first` is the line after the front matter."""
    heading = ORG_HEADING if is_org else _MARKDOWN_HEADING
    opened = [Part("", 0, -1, len(lines))]
    fenced = False
    for number in range(first, len(lines)):
        line = lines[number]
        fenced ^= line.lstrip(" \t-").startswith(("```", "~~~"))
        if fenced or not line.strip():
            continue
        part = None
        if match := heading.match(line):
            part = Part(_ORG_TAGS.sub("", match[2]).strip(" #"), len(match[1]), number, len(lines))
        elif match := BULLET.match(line):
            depth = _BULLET_LEVEL + len(match[1].expandtabs(4))
            part = Part(re.sub(r"^#+ ", "", match[2] or "").strip(), depth, number, len(lines))
        elif line[0] in " \t":
            continue
        while opened[-1].level >= (part.level if part else _BULLET_LEVEL):
            opened.pop().end = number
        if part:
            opened[-1].parts.append(part)
            opened.append(part)
    return opened[0]


def headings_above(root: Part) -> dict[int, list[str]]:
    """For the line of each part, the headings and bullets that it stands under, the nearest first."""
    above: dict[int, list[str]] = {root.start: []}
    waiting = [root]
    while waiting:
        parent = waiting.pop()
        chain = [parent.heading, *above[parent.start][:8]] if parent.heading else above[parent.start]
        above |= {part.start: chain for part in parent.parts}
        waiting += parent.parts
    return above


def parent_bullets(root: Part) -> dict[int, Part]:
    """For the line of each indented bullet, the bullet that it stands under."""
    parents: dict[int, Part] = {}
    waiting = [root]
    while waiting:
        parent = waiting.pop()
        parents |= {part.start: parent for part in parent.parts if parent.is_bullet}
        waiting += parent.parts
    return parents
