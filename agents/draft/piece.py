"""A draft's text, and how its sentences are printed."""

import re
from dataclasses import dataclass, field, replace

from agents.draft.formats import SOCIAL_CHARACTERS
from tools.text import short_date, shorten
from tools.writer.piece import Paragraph, Sentence

CHECK_MARK = "(unverified)"


@dataclass
class Piece:
    title: str
    paragraphs: list[Paragraph]
    left_out: list[str] = field(default_factory=list)
    """The words of the notes that are not in it."""


def as_sentence(point: str) -> str:
    """The note with a capital at its start and a stop at its end."""
    first = point.split()[0]
    text = point[0].upper() + point[1:] if first.islower() else point
    return text if re.search(r"[.!?…。！？][\"”’)]?$", text) else f"{text.rstrip(',;:')}."


def as_heading(text: str) -> str:
    """The text with a capital at its start and no full stop."""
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
