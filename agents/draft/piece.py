"""The kinds of draft, how a draft's sentences are printed, and how its prose is read back from Markdown."""

import re
from dataclasses import dataclass, field, replace
from itertools import pairwise

from markdown_it import MarkdownIt

from agents.research.overview import Shape
from tools.text import one_line, short_date, shorten
from tools.writer.piece import Paragraph, Sentence

SOCIAL_CHARACTERS = 280
SOCIAL = Shape("social media post", 1, 20, 45)
FORMATS = {"blog": Shape("blog post", 4, 350, 600), "newsletter": Shape("newsletter", 3, 200, 400), "social": SOCIAL}
BACKGROUND = Shape("background for a blog post", 1, 60, 180)
"""What --web adds to a post from notes."""
CHECK_MARK = "(unverified)"
LONGEST_TEXT = 100_000
SOURCES_HEADING, REVIEW_HEADING = "Sources", "Your review"
_FRONT_MATTER = re.compile(r"\A\s*(---|\+\+\+)[ \t]*\n.*?\n\1[ \t]*$", re.DOTALL | re.MULTILINE)
_APPARATUS = re.compile(rf" ?(?:“[^“”]*” \([^()]*\) (?=\[\d)|\[\d{{1,3}}\]|{re.escape(CHECK_MARK)})")
# What Daybreak puts around a draft: notes, quotations, sources, boxes and the footer.
_NOT_PROSE = re.compile(r"(?:Warning|Note): |“.*” \(.*\)$|\[.?\] |.* · [\d.]+ s$")


@dataclass
class Piece:
    title: str
    paragraphs: list[Paragraph]
    left_out: list[str] = field(default_factory=list)


def as_sentence(point: str) -> str:
    first = point.split()[0]
    text = point[0].upper() + point[1:] if first.islower() else point
    return text if re.search(r"[.!?…。！？][\"”’)]?$", text) else f"{text.rstrip(',;:')}."


def as_heading(text: str) -> str:
    return text and as_sentence(text).removesuffix(".")


def as_social_post(sentences: list[Sentence]) -> list[Paragraph]:
    """As many of the first sentences as fit the limit with their citations. A first that is too long is cut short."""

    def excess(kept: list[Sentence]) -> int:
        citations = ("[1]" * len({quote.document for quote in line.quotes}) for line in kept)
        return len(" ".join(map(printed, kept, citations))) - SOCIAL_CHARACTERS

    kept = list(sentences)
    while kept[1:] and excess(kept) > 0:
        kept.pop()
    if excess(kept) > 0:
        kept = [replace(kept[0], text=shorten(kept[0].text, max(len(kept[0].text) - excess(kept), 2)))]
    return [Paragraph(kept)] if kept else []


def printed(sentence: Sentence, citation: str) -> str:
    """The sentence as the draft shows it, with its citation and any mark of doubt.

    A source's own words name their publisher, so that the author can't take them for their own.
    """
    if sentence.is_copied and sentence.quotes:
        page = sentence.quotes[0].document
        return f"{sentence.text} ({page.site}{f', {short_date(page.published)}' if page.published else ''}) {citation}"
    return " ".join(filter(None, [sentence.text, citation, CHECK_MARK if sentence.fault else ""]))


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
