"""A task's own words, without the markup of the note that it stands in."""

import re

_LINKS = (
    re.compile(r"\[\[[^\[\]]+\]\[([^\[\]]+)\]\]"),  # org
    re.compile(r"!?\[\[(?:[^\[\]|]+\|)?([^\[\]|]+)\]\]"),  # wiki
    re.compile(r"!?\[([^\[\]]+)\]\([^()\s]+\)"),
)
_EMPHASIS = re.compile(r"(?<!\w)(\*\*|__|==|~~|\*|_|`)(?=\S)([^*_=~`]+)(?<=\S)\1(?!\w)")


def without_markup(title: str) -> str:
    for link in _LINKS:
        title = link.sub(r"\1", title)
    return " ".join(_EMPHASIS.sub(r"\2", title).split())
