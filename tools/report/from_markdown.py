"""Renders the user's own Markdown as HTML that, like any report's, runs and loads nothing."""

import re
from collections.abc import Sequence
from functools import cache
from html import escape
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from tools.text import printable

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(?:[\w-]+:.*\n)(?:.*\n)*?---[ \t]*\r?$", re.MULTILINE)
# The web, mail, a note in Obsidian, or a file beside the report.
_ALLOWED_TARGET = re.compile(r"(?i)https?://[^/\s]|mailto:|obsidian://open\?|#|\w[^:\\]*$")


def to_html(source: str) -> str:
    """The Markdown as an HTML fragment. HTML in it stays text, and an image becomes a link."""
    return str(_parser().render(_without_front_matter(source))).strip()


def title_of(source: str) -> str:
    tokens = _parser().parse(_without_front_matter(source))
    first = next((text for start, text in pairwise(tokens) if start.tag == "h1"), None)
    return "".join(child.content for child in first.children or []) if first else ""


def _without_front_matter(source: str) -> str:
    return _FRONT_MATTER.sub("", printable(source))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Parser(MarkdownIt):
        def validateLink(self, url: str) -> bool:
            return bool(_ALLOWED_TARGET.match(url))

    parser = Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])
    parser.add_render_rule("link_open", lambda _, tokens, at, *rest: _opening_link_tag(tokens[at].attrs["href"]))
    parser.add_render_rule("image", _image_as_link)
    return parser


def _image_as_link(_: object, tokens: Sequence["Token"], at: int, *rest: Any) -> str:
    return f"{_opening_link_tag(tokens[at].attrs['src'])}{escape(tokens[at].content or 'Image')}</a>"


def _opening_link_tag(target: object) -> str:
    return f'<a href="{escape(str(target))}" rel="noopener noreferrer">'
