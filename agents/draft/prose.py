"""The running text of a Markdown file, without anything that is not the author's own sentences."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt

from agents.draft.piece import CHECK_MARK
from tools.text import one_line

LONGEST_TEXT = 100_000
SOURCES_HEADING, REVIEW_HEADING = "Sources", "Your review"
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n.*?\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
_APPARATUS = re.compile(rf" ?(?:“[^“”]*” \([^()]*\) (?=\[\d)|\[\d{{1,3}}\]|{re.escape(CHECK_MARK)})")
# What Daybreak puts around a draft: notes, quotations, sources, boxes and the footer.
_NOT_PROSE = re.compile(r"(?:Warning|Note): |“.*” \(.*\)$|\[.?\] |.* · [\d.]+ s$")


def prose_of(markdown: str, *, with_headings: bool = False) -> str:
    """The Markdown's prose, a paragraph a line, without front matter, title, code, quotations and citations."""
    text = _FRONT_MATTER.sub("", "\n".join(markdown[:LONGEST_TEXT].splitlines()))
    tokens = MarkdownIt().enable("table").parse(text)
    paragraphs, quoting, apparatus = [], 0, False
    for before, token in pairwise(tokens):
        quoting += {"blockquote_open": 1, "blockquote_close": -1}.get(before.type, 0)
        if before.type == "heading_open":
            apparatus = token.content in (SOURCES_HEADING, REVIEW_HEADING)
            paragraphs += [f"## {token.content}"] if with_headings and before.tag != "h1" and not apparatus else []
        elif before.type == "paragraph_open" and not quoting and not apparatus:
            parts = (
                " " if child.type.endswith("break") else child.content
                for child in token.children or []
                if child.type in ("text", "code_inline", "softbreak", "hardbreak")
            )
            paragraphs.append(one_line(_APPARATUS.sub("", "".join(parts))))
    return "\n".join(paragraph for paragraph in paragraphs if paragraph and not _NOT_PROSE.match(paragraph))
