"""The readable part of what a feed says about its items."""

import re
from collections import Counter

from tools.digest.items import SUMMARY_CHARS
from tools.text import one_line, shorten
from tools.web.markup import plain_text

_BREAK = re.compile(r"</(?:p|div|li|h\d|figure|blockquote)>|<br ?/?>", re.IGNORECASE)
_UNREADABLE = re.compile(r"<(script|style|figcaption)\b.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_VARYING = re.compile(r"<a\b[^<>]*>[^<>]*|<[^<>]*>|https?://\S+|[\d\W]")
_ADDRESS = re.compile(r"https?://\S+")
_SUMMARY_MARKUP = 4000


def readable(html: str) -> str:
    return plain_text(html) if "<" in html or "&" in html else one_line(html)


def paragraphs(html: str) -> list[str]:
    return [text for block in _blocks(html) if (text := readable(block))]


def summaries(descriptions: list[str]) -> list[str]:
    """Each description as short plain text, less the lines that most of them share: those make all items look alike."""
    blocks = [[(block, _VARYING.sub("", block)) for block in _blocks(html[:_SUMMARY_MARKUP])] for html in descriptions]
    uses = Counter(shape for item in blocks for shape in {shape for _, shape in item})
    limit = max(2, len(descriptions) // 2)
    own = (" ".join(block for block, shape in item if uses[shape] <= limit) for item in blocks)
    return [shorten(one_line(_ADDRESS.sub("", readable(html))), SUMMARY_CHARS) for html in own]


def _blocks(html: str) -> list[str]:
    return _BREAK.split(_UNREADABLE.sub("", html))
