"""A line's own words, without the markup of the note that it stands in."""

import re

_LINKS = (
    re.compile(r"\[\[[^\[\]]+\]\[([^\[\]]+)\]\]"),  # org
    re.compile(r"!?\[\[(?:[^\[\]|]+\|)?([^\[\]|]+)\]\]"),  # wiki
    re.compile(r"!?\[([^\[\]]+)\]\([^()\s]+\)"),
)
_EMPHASIS = re.compile(r"(?<!\w)(\*\*|__|==|~~|\*|_|`)(?=\S)([^*_=~`]+)(?<=\S)\1(?!\w)")
_LAST_TAGS = re.compile(r"(?:(?:^|\s)#[^\W\d][\w/-]*){1,20}$")
# Inline code is matched so that it is skipped.
_COMMENT = re.compile(r"`[^`\n]*`|(<!--.{0,5000}?-->|%%.{0,5000}?%%)", re.DOTALL)


def without_comments(text: str) -> str:
    """The text without its HTML and Obsidian comments. Their line breaks stay, so lines keep their numbers."""
    return _COMMENT.sub(lambda match: "\n" * match[1].count("\n") if match[1] else match[0], text)


def without_markup(title: str) -> str:
    """The text on one line, with links reduced to their words and without marks of emphasis."""
    for link in _LINKS if "[" in title else ():
        title = link.sub(r"\1", title)
    return " ".join(_EMPHASIS.sub(r"\2", title).split())


def last_tags(text: str) -> str:
    """The #tags at the end of the text, with the space before them."""
    return match[0] if "#" in text and (match := _LAST_TAGS.search(text)) else ""
