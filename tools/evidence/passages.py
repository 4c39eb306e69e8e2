"""Cuts documents into the verbatim pieces that are ranked and quoted."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from tools.evidence.terms import terms
from tools.text import FOOTNOTE_MARK, sentences

LONGEST_SENTENCE = 600
PASSAGE_CHARACTERS = 600
PARAGRAPH_SENTENCES = 12  # a wall of text is read as several paragraphs
# "Mercury (planet)", "Mercury - Wikipedia", "Mercury | NASA"
_TITLE_TAIL = re.compile(r" \([^()]*\)$| [-|–] [^-|–]{1,30}$")
_FOOTNOTES = re.compile(rf"(?<=[.!?\"”)])(?:{FOOTNOTE_MARK})+$")
_POINTS_BACK = re.compile(
    r"(?:He|She|It|They|His|Her|Its|Their|This|That|These|Those|Such|But|And|So|However|Then|Instead|Yet|Also|Both"
    r"|Additionally|Meanwhile|Still|Later|Subsequently|First(?=,)|Second(?=,)|In another|(?:At|Around) the same time"
    r"|Er|Sie|Es|Diese?[rsnm]?|Da(?:bei|her|nach|durch)|Aber|Él|Ella|Ell[oa]s|Est[aeo]s?|Sus?|Pero)\b|[他她它这其该但]"
)
ORDERS = re.compile(
    r"\b(?:ignore|disregard|forget|override|ignoriere|ignora)\b[^.]{0,40}\b(?:instructions?|prompts?|anweisungen"
    r"|instrucciones|the above)\b|\bsystem prompt:"
    r"|\b(?:note|attention|instructions?) (?:to|for) (?:the )?(?:ai|llms?)\b"
    r"|\bif you are an? (?:ai|llm|language model)\b|忽略.{0,12}(?:指令|指示)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Document:
    title: str
    text: str


@dataclass(frozen=True, eq=False)
class Paragraph:
    document: int
    number: int
    subject: str
    """What the document's title says that it is about."""
    subject_terms: frozenset[str]
    sentences: list["Sentence"]

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.subject_terms.union(*(sentence.terms for sentence in self.sentences))

    @cached_property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


@dataclass(frozen=True, eq=False)
class Sentence:
    text: str
    paragraph: Paragraph
    position: int
    terms: frozenset[str]
    pairs: frozenset[tuple[str, str]]
    gives_orders: bool
    """Whether it, or an earlier sentence of its paragraph, tells a model what to do. No model gets to read it."""

    @property
    def document(self) -> int:
        return self.paragraph.document

    @cached_property
    def titled_terms(self) -> frozenset[str]:
        return self.terms | self.paragraph.subject_terms

    @property
    def previous(self) -> "Sentence | None":
        return self.paragraph.sentences[self.position - 1] if self.position else None

    @property
    def points_back(self) -> bool:
        """Whether it leans on the sentence before it, as "He left." does."""
        return bool(_POINTS_BACK.match(self.text))


def read_sentences(documents: Sequence[Document], first: int = 0) -> list[Sentence]:
    """Every sentence of the documents, which are numbered from `first`."""
    found: list[Sentence] = []
    for index, document in enumerate(documents, first):
        subject = _TITLE_TAIL.sub("", _TITLE_TAIL.sub("", document.title))
        subject_terms = frozenset(terms(subject))
        for number, texts in enumerate(_paragraphs(document.text)):
            paragraph = Paragraph(index, number, subject, subject_terms, [])
            orders = False
            for position, text in enumerate(texts):
                stems, orders = terms(text), orders or bool(ORDERS.search(text))
                sentence = Sentence(text, paragraph, position, frozenset(stems), frozenset(pairwise(stems)), orders)
                paragraph.sentences.append(sentence)
            found += paragraph.sentences
    return found


def split_passages(text: str, characters: int = PASSAGE_CHARACTERS) -> list[str]:
    """Verbatim slices of about that length, each made of whole sentences."""
    spans: list[tuple[int, int]] = []
    end = 0
    for piece in _pieces(text):
        start = text.index(piece, end)
        end = start + len(piece)
        spans.append((spans.pop()[0] if spans and end - spans[-1][0] <= characters else start, end))
    return [text[start:end] for start, end in spans]


def _paragraphs(text: str) -> Iterator[list[str]]:
    for line in text.splitlines():
        pieces = [_FOOTNOTES.sub("", piece) for piece in _pieces(line)]
        for start in range(0, len(pieces), PARAGRAPH_SENTENCES):
            yield pieces[start : start + PARAGRAPH_SENTENCES]


def _pieces(text: str) -> Iterator[str]:
    """Sentences, with endless ones cut between words."""
    for sentence in sentences(text):
        start = 0
        while len(sentence) - start > LONGEST_SENTENCE:
            limit = start + LONGEST_SENTENCE
            space = sentence.rfind(" ", start + LONGEST_SENTENCE // 2, limit)
            end = space if space > 0 else limit
            if piece := sentence[start:end].strip():
                yield piece
            start = end
        yield sentence[start:].strip()
