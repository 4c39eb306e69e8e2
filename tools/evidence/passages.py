"""Documents, and the verbatim pieces of them that are ranked, read and quoted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from tools.evidence.terms import terms
from tools.model.tokens import estimate_tokens
from tools.text import CJK, FOOTNOTE_MARK, one_line, sentences, shorten

MOST_SENTENCE_CHARACTERS = 600
PASSAGE_TOKENS = 120
ANSWER_WORDS = 60
# Chinese and Japanese words average two characters.
_WORD = re.compile(rf"[{CJK}]{{1,2}}|[^\s{CJK}]+")
_FOOTNOTES = re.compile(rf"(?<=[.!?\"”)])(?:{FOOTNOTE_MARK})+$")


@dataclass(frozen=True)
class Document:
    title: str
    text: str
    url: str = ""  # Or a file's path.
    site: str = ""
    published: date | None = None
    page: int = 0
    in_full: bool = True  # False where only a search engine's excerpt could be had.


@dataclass(frozen=True)
class Passage:
    text: str
    document: Document
    heading: str = ""

    @cached_property
    def label(self) -> str:
        return ": ".join(shorten(part, 110) for part in (self.document.title, self.heading) if part)

    @cached_property
    def titled(self) -> str:
        """The text behind its label, which often names whom the text calls "he"."""
        return f"{self.label.rstrip('.')}. {self.text}" if self.label else self.text

    @cached_property
    def terms(self) -> list[str]:
        return terms(self.titled)

    @property
    def day(self) -> date:
        """The date to sort by: a page without one counts as the oldest."""
        return self.document.published or date.min

    def sentences(self) -> list["Passage"]:
        return [replace(self, text=_FOOTNOTES.sub("", text)) for text in _bounded_sentences(self.text)]


def passages_of(document: Document) -> list[Passage]:
    return [Passage(text, document) for text in split_passages(document.text)]


def passages_containing(quotes: Sequence[Passage], passages: Sequence[Passage]) -> list[Passage]:
    return [passage for passage in passages if any(quote.text in passage.text for quote in quotes)]


def by_source(passages: Sequence[Passage]) -> list[list[Passage]]:
    """The passages grouped by document and heading, each group in its text's order, the oldest source first."""
    groups: dict[tuple[Document, str], list[Passage]] = {}
    for passage in passages:
        groups.setdefault((passage.document, passage.heading), []).append(passage)
    for group in groups.values():
        group.sort(key=lambda passage: passage.document.text.find(passage.text))
    return sorted(groups.values(), key=lambda group: group[0].day)


def as_source(passages: Sequence[Passage]) -> str:
    """One source's passages as a model reads them, under their title and date."""
    day = passages[0].document.published
    label = passages[0].label + (f" ({day.day} {day:%B %Y})" if day else "")
    return "\n".join(filter(None, [label, *(one_line(passage.text) for passage in passages)]))


def with_labels(passages: Sequence[Passage]) -> str:
    """The passages as text for a prompt, each source's under its title and date."""
    return "\n".join(map(as_source, by_source(passages)))


def split_passages(text: str) -> list[str]:
    """Verbatim slices of about PASSAGE_TOKENS, each made of whole sentences."""
    spans: list[tuple[int, int]] = []
    end = size = 0
    for piece in _bounded_sentences(text):
        start, cost = text.index(piece, end), estimate_tokens(piece)
        end = start + len(piece)
        joins = bool(spans) and size + cost <= PASSAGE_TOKENS
        spans.append((spans.pop()[0] if joins else start, end))
        size = cost + size * joins
    return [text[start:end] for start, end in spans]


def word_count(text: str) -> int:
    """The number of words. Two Chinese or Japanese characters count as one."""
    return len(_WORD.findall(text))


def first_words(text: str, most: int = ANSWER_WORDS) -> str:
    """The text cut to that many words, with an ellipsis if it was longer."""
    found = list(_WORD.finditer(text))
    return text if len(found) <= most else text[: found[most - 1].end()].rstrip(",;:") + "…"


def _bounded_sentences(text: str) -> Iterator[str]:
    """Sentences, with endless ones cut between words."""
    for sentence in sentences(text):
        start = 0
        while len(sentence) - start > MOST_SENTENCE_CHARACTERS:
            limit = start + MOST_SENTENCE_CHARACTERS
            space = sentence.rfind(" ", start + MOST_SENTENCE_CHARACTERS // 2, limit)
            end = space if space > 0 else limit
            if piece := sentence[start:end].strip():
                yield piece
            start = end
        yield sentence[start:].strip()
