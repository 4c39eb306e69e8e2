"""A draft's text while it is being made: sentences that know what they rest on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Literal

from agents.draft.formats import Format
from tools.evidence.passages import Passage, word_count
from tools.text import STOP_WORDS, short_date, shorten, words

CHECK_MARK = "(unverified)"
SHORTEST_HEAD = 4
_BEFORE_ITS_VERB = re.compile(r"[A-Z]\S*(?: [A-Z]\S*)*, [^,]+")  # as in "Ada Lovelace, a poet's daughter"
_CLAUSE_END = re.compile(r"[,;] | [-–—] |—")


@dataclass(frozen=True)
class DraftSentence:
    words: str
    standing: Literal["checked", "unverified", "quoted", "remark", "as noted"]
    quotes: tuple[Passage, ...] = ()
    """What it cites. A sentence from the user's notes cites nothing."""
    as_of: date | None = None


@dataclass
class DraftParagraph:
    sentences: list[DraftSentence]
    heading: str = ""

    @property
    def words(self) -> str:
        return " ".join(sentence.words for sentence in self.sentences)


@dataclass
class Piece:
    title: str
    paragraphs: list[DraftParagraph] = field(default_factory=list)

    @property
    def sentences(self) -> list[DraftSentence]:
        return [sentence for paragraph in self.paragraphs for sentence in paragraph.sentences]

    @property
    def said(self) -> list[str]:
        return [sentence.words for sentence in self.sentences]

    def add(self, sentences: list[DraftSentence], heading: str = "") -> None:
        if sentences:
            self.paragraphs.append(DraftParagraph(sentences, heading))


def as_sentence(point: str) -> str:
    """The user's own words, with a capital and a stop."""
    first = point.split()[0]
    text = point[0].upper() + point[1:] if first.islower() else point
    return text if re.search(r"[.!?…。！？][\"”’)]?$", text) else f"{text.rstrip(',;:')}."


def as_heading(text: str) -> str:
    return text and as_sentence(text).removesuffix(".")


def heads_and_tails(sentence: str) -> Iterator[tuple[str, str]]:
    """The sentence whole, then cut before each clause from the last. A small model adds its inventions at the end."""
    yield sentence, ""
    for end in reversed(list(_CLAUSE_END.finditer(sentence))):
        head, tail = sentence[: end.start()], sentence[end.end() :]
        is_long = word_count(head) >= max(SHORTEST_HEAD, word_count(sentence) // 3)
        if is_long and tail.strip() and not (_BEFORE_ITS_VERB.fullmatch(head) and words(head)[0] not in STOP_WORDS):
            yield f"{head}.", as_sentence(tail.strip())


def fit(piece: Piece, form: Format) -> None:
    """Drop sentences from the end until the piece is within its format's length. One always stays."""

    def too_long() -> bool:
        headings = [f"## {paragraph.heading}" for paragraph in piece.paragraphs if paragraph.heading]
        text = "\n\n".join([*headings, *(printed(one, "[1]" * len(one.quotes)) for one in piece.sentences)])
        return word_count(text) > form.most_words or len(text) > form.most_characters

    while too_long() and len(piece.sentences) > 1:
        piece.paragraphs[-1].sentences.pop()
        piece.paragraphs = [paragraph for paragraph in piece.paragraphs if paragraph.sentences]
    while too_long() and len((last := piece.sentences[0]).words) > 1:
        piece.paragraphs[0].sentences = [replace(last, words=shorten(last.words, len(last.words) - 1))]


def printed(sentence: DraftSentence, citation: str) -> str:
    """A source's words are always shown as a quotation, so that the author can't take them for their own."""
    if sentence.standing == "quoted":
        inner, page = sentence.words.replace("“", "‘").replace("”", "’"), sentence.quotes[0].document
        return f"“{inner}” ({page.site}{f', {short_date(page.published)}' if page.published else ''}) {citation}"
    text = f"{sentence.words[:-1]} (as of {short_date(sentence.as_of)})." if sentence.as_of else sentence.words
    return " ".join(filter(None, [text, citation, CHECK_MARK * (sentence.standing == "unverified")]))
