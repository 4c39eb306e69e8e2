"""Paragraphs whose sentences know their sources, and how a model's reply is read into them."""

import re
from dataclasses import dataclass, replace

from tools.evidence.details import figures_in
from tools.evidence.passages import Passage, word_count
from tools.evidence.terms import share_in
from tools.text import STOP_WORDS, one_line, sentences, words

LEAST_SHARE_OF_TERMS_SAID = 0.75
FEWEST_WORDS_OF_A_REPEAT = 5
_CITATION = re.compile(r"[ \t]*\[(\d{1,3}(?:, ?\d{1,3})*)\]")
_HEADING = re.compile(r"#+ (.+)|\*\*([^*]+?):?\*\*:?")
_MARKUP = re.compile(r"^(?:[-*•>]+|\d{1,2}[.)]) |\*+|`")
_FINISHED = re.compile(r"[.!?…。！？][\"”’)]?(?:\[\d+\])*$")
_WHOLE = re.compile(r"[^\Wa-z].*[.。][\"”’»)]?")
_LEANING = STOP_WORDS - {"the", "a", "an", "on", "in", "at", "by", "after", "during"}
_PRONOUNS, PRONOUN_WITHIN_WORDS = {"he", "she", "they", "his", "her", "their", "it", "its"}, 3


@dataclass(frozen=True)
class Sentence:
    text: str
    quotes: tuple[Passage, ...] = ()  # The sentences of the sources that it rests on.
    cited: tuple[int, ...] = ()  # The numbers that the model gave for its sources.
    fault: str = ""  # Why the check refuses it, as a clause.
    is_copied: bool = False  # Whether code took it from a source word for word, in the place of the model's writing.


@dataclass(frozen=True)
class Paragraph:
    sentences: list[Sentence]
    heading: str = ""

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


def sentences_of(paragraphs: list[Paragraph]) -> list[Sentence]:
    return [sentence for paragraph in paragraphs for sentence in paragraph.sentences]


def read_reply(reply: str) -> list[Paragraph]:
    """The reply's paragraphs, without markup, a preamble, or a last sentence that the limit on tokens cut short."""
    reply = _CITATION.sub(lambda found: "".join(f"[{n.strip()}]" for n in found[1].split(",")), reply)
    paragraphs, heading = [], ""
    lines = list(filter(None, map(one_line, reply.splitlines())))
    for at, line in enumerate(lines, 1):
        if found := _HEADING.fullmatch(line):
            heading = _MARKUP.sub("", _CITATION.sub("", found[1] or found[2]))
            continue
        texts = sentences(_MARKUP.sub("", line))
        is_preamble = at == 1 and line.endswith(":")
        if texts and (is_preamble or (at == len(lines) and not _FINISHED.search(texts[-1]))):
            texts.pop()
        parsed = [Sentence(_CITATION.sub("", text), cited=tuple(map(int, _CITATION.findall(text)))) for text in texts]
        if parsed := [sentence for sentence in parsed if any(map(str.isalnum, sentence.text))]:
            paragraphs.append(Paragraph(parsed, heading))
            heading = ""
    return paragraphs


def without_faults(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """The paragraphs without refused sentences, and without those whose pronoun pointed to one."""
    kept, heading = [], ""
    for paragraph in paragraphs:
        passed, follows_a_cut = [], False
        for sentence in paragraph.sentences:
            follows_a_cut = bool(sentence.fault) or (follows_a_cut and has_early_pronoun(sentence.text))
            passed += [] if follows_a_cut else [sentence]
        heading = paragraph.heading or heading
        if passed:
            kept.append(replace(paragraph, sentences=passed, heading=heading))
            heading = ""
    return kept


def is_said_by(text: str, other: str) -> bool:
    """Whether the other text has all of this one's figures, and most of its terms."""
    return share_in(text, other) >= LEAST_SHARE_OF_TERMS_SAID and figures_in(text) <= figures_in(other)


def repeats(text: str, earlier: list[str]) -> bool:
    """Whether a sentence adds nothing to one of the earlier ones. A very short one must be the same."""
    is_long = word_count(text) >= FEWEST_WORDS_OF_A_REPEAT
    return text in earlier or (is_long and any(is_said_by(text, other) for other in earlier))


def has_early_pronoun(text: str) -> bool:
    return bool(_PRONOUNS.intersection(words(text)[:PRONOUN_WITHIN_WORDS]))


def leans_back(text: str) -> bool:
    """Whether the sentence opens with a small word that needs the one before it, as "He" or "But" does."""
    return bool(_LEANING.intersection(words(text)[:1])) or has_early_pronoun(text)


def whole_sentences(passage: Passage) -> list[Passage]:
    """The passage's sentences, without headings, captions and halves of quotations."""

    def is_whole(text: str) -> bool:
        paired = text.count("“") == text.count("”") and text.count('"') % 2 == 0 and text.count("(") == text.count(")")
        return paired and bool(_WHOLE.fullmatch(text)) and 7 <= word_count(text) <= 60

    return [sentence for sentence in passage.sentences() if is_whole(sentence.text)]


def as_quotation(sentence: Passage) -> Sentence:
    return Sentence(f"“{sentence.text}”", (sentence,), is_copied=True)
