"""A draft's text while it is being made: sentences that know what they rest on."""

from dataclasses import dataclass, field
from typing import Literal

from agents.draft.formats import Format
from tools.evidence.passages import Passage, word_count
from tools.text import shorten

CHECK_MARK = "(unverified)"


@dataclass(frozen=True)
class DraftSentence:
    words: str
    notes: tuple[Passage, ...]
    standing: Literal["checked", "unverified", "quoted"]


@dataclass
class DraftSection:
    heading: str
    sentences: list[DraftSentence]


@dataclass
class Piece:
    title: str
    sections: list[DraftSection] = field(default_factory=list)
    closing: str = ""

    @property
    def sentences(self) -> list[DraftSentence]:
        return [sentence for section in self.sections for sentence in section.sentences]


def quoted(note: Passage, form: Format) -> DraftSentence:
    room = form.most_characters - len(f"“” ({note.document.site}) [1]")
    return DraftSentence(shorten(note.text, max(room, 80)), (note,), "quoted")


def fit(piece: Piece, form: Format) -> None:
    """Drop sentences from the end until the piece is within its format's length. One always stays."""

    def too_long() -> bool:
        parts = [*(f"## {section.heading}" for section in piece.sections if section.heading), piece.closing]
        parts += [printed(sentence, "[1]" * len(sentence.notes)) for sentence in piece.sentences]
        text = "\n\n".join(filter(None, parts))
        return word_count(text) > form.most_words or len(text) > form.most_characters

    while too_long() and len(piece.sentences) > 1:
        piece.sections[-1].sentences.pop()
        piece.sections = [section for section in piece.sections if section.sentences]
    if too_long():
        piece.sections[0].sentences = [quoted(piece.sentences[0].notes[0], form)]


def printed(sentence: DraftSentence, citation: str) -> str:
    """A source's words are always shown as a quotation, so that the author can't take them for their own."""
    if sentence.standing == "quoted":
        inner = sentence.words.replace("“", "‘").replace("”", "’")
        return f"“{inner}” ({sentence.notes[0].document.site}) {citation}"
    return f"{sentence.words} {citation}{f' {CHECK_MARK}' * (sentence.standing == 'unverified')}"
