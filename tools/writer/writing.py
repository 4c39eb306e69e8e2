"""Has the model write from passages, and holds each sentence against them. docs/checking.md explains it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from pydantic import BaseModel

from tools.evidence.claims import contradicts
from tools.evidence.details import unsupported_details
from tools.evidence.language import ENGLISH
from tools.evidence.passages import Passage, as_source, by_source, with_labels
from tools.evidence.ranking import closest_sentences
from tools.evidence.terms import share_in
from tools.guide.writing import corrected, is_borne_out
from tools.judge.profile import profile_of
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import ENTAILMENT
from tools.writer import piece
from tools.writer.piece import Paragraph, Sentence, read_reply, repeats, sentences_of

TOKENS_PER_WORD = 2  # with room for citations, and for a piece that runs a little long
JUDGE_TOKENS = 400
LEAST_SHARE_OF_TERMS_IN_A_QUOTATION = 0.25
NOT_BORNE_OUT = "the text does not say this"


class Fault(BaseModel):
    sentence: int
    reason: str


class Faults(BaseModel):
    faults: list[Fault]


@dataclass
class Writer:
    """Writes one piece, in one call or in several."""

    model: Model
    language: str = ENGLISH
    voice: str = ""  # How to write, as a system prompt.
    question: str = ""  # A pointed question that the piece answers, on which the reader can give a further opinion.
    keeps_doubtful: bool = False
    """Whether a sentence that a capable judge refuses twice stays, with its fault, for the author to look at."""
    quotes_refused: bool = False  # Whether the source's own sentence is quoted where a guided model's is refused twice.
    said: list[str] = field(default_factory=list)  # The piece's sentences so far, which a guided model tends to repeat.

    @cached_property
    def is_capable(self) -> bool:
        with suppress(ModelError):
            return not self.model.off and profile_of(self.model).is_capable
        return False

    @property
    def can_write(self) -> bool:
        """Whether anything can check the model's sentences."""
        return self.is_capable or bool(self.model.small(ENTAILMENT))

    def write(self, task: str, passages: Sequence[Passage], words: int) -> list[Paragraph]:
        """The model's paragraphs, of about `words` at most, without what fails the check. Empty if the model fails."""
        with suppress(ModelError):
            if passages and self.can_write:
                return self.mended(self.draft(task, passages, words), task, passages, words)
        return []

    def draft(self, task: str, passages: Sequence[Passage], words: int) -> list[Paragraph]:
        """The model's text, unchecked. Raises ModelError."""
        sources = list(map(as_source, by_source(passages)))
        # A guided model cites the wrong number more often than not, so its words show where they come from.
        is_numbered = self.is_capable and len(sources) > 1
        asked = prompt(__file__, "write", sources=sources, is_numbered=is_numbered, task=task, language=self.language)
        return read_reply(self.model.ask(asked, system=self.voice, max_tokens=TOKENS_PER_WORD * words))

    def mended(self, draft: list[Paragraph], task: str, passages: Sequence[Passage], words: int) -> list[Paragraph]:
        """The draft after its failures have gone back once, without what still fails. Raises ModelError."""
        if self.is_capable:
            draft = self._judged(draft, task, passages)
            if any(sentence.fault for sentence in sentences_of(draft)):
                again = prompt(__file__, "again", task=task, draft=draft)
                draft = self._judged(self.draft(again, passages, words), task, passages)
        else:
            draft = [replace(part, sentences=self._mended_singly(part.sentences, passages)) for part in draft]
        # A heading's capitals tell nothing of names, so only its figures are checked.
        draft = [replace(part, heading="") if _missing(part.heading.lower(), passages) else part for part in draft]
        for sentence in sentences_of(draft):
            self.model.count(kept=not (sentence.fault or sentence.is_copied))
        return draft if self.keeps_doubtful and self.is_capable else piece.without_faults(draft)

    def _mended_singly(self, written: list[Sentence], passages: Sequence[Passage]) -> list[Sentence]:
        """A guided model's sentences, each checked and, if refused, corrected by itself."""
        mended = []
        for sentence in written:
            if repeats(sentence.text, self.said):
                continue
            sentence = self._checked(sentence, passages)
            if sentence.fault and sentence.quotes:
                reply = corrected(self.model, sentence.text, sentence.fault, passages, self.question)
                for again in sentences_of(read_reply(reply))[:1]:
                    if again.text != sentence.text and not repeats(again.text, self.said):
                        sentence = self._checked(again, passages)
            if sentence.fault and self.quotes_refused:
                sentence = self.quotation_for(sentence)
            mended.append(sentence)
            self.said += [] if sentence.fault else [sentence.text]
        return mended

    def quotation_for(self, refused: Sentence) -> Sentence:
        """The closest sentence of the sources that stands alone and is new, or else the refused one."""
        for quote in sorted(refused.quotes, key=lambda quote: -share_in(refused.text, quote.text)):
            is_new = not (repeats(quote.text, self.said) or any(repeats(text, [quote.text]) for text in self.said))
            is_on_its_point = share_in(refused.text, quote.text) >= LEAST_SHARE_OF_TERMS_IN_A_QUOTATION
            if is_new and is_on_its_point and piece.whole_sentences(quote) and not piece.has_early_pronoun(quote.text):
                return piece.as_quotation(quote)
        return refused

    def _checked(self, sentence: Sentence, passages: Sequence[Passage]) -> Sentence:
        """A guided model's sentence with its closest quotes, and with a fault if the check refuses it."""
        quotes = tuple(closest_sentences(sentence.text, passages, fewest_new=2))
        fault = _missing(sentence.text, passages)
        if not (fault or (quotes and is_borne_out(self.model, sentence.text, passages, self.question))):
            fault = NOT_BORNE_OUT
        return replace(sentence, quotes=quotes, fault=fault)

    def _judged(self, draft: list[Paragraph], task: str, passages: Sequence[Passage]) -> list[Paragraph]:
        """A capable model's draft with its faults. Code finds missing details, and the model judges the rest."""
        sources = by_source(passages)
        written = [self._with_quotes(sentence, sources) for sentence in sentences_of(draft)]
        if not written:
            return []
        denied = [contradicts(with_labels(line.quotes), line.text, self.model) for line in written]
        doubted = [n for n, is_denied in enumerate(denied, 1) if is_denied]
        asked = prompt(__file__, "judge", sources=map(as_source, sources), every=written, task=task, doubted=doubted)
        found = self.model.ask(asked, Faults, max_tokens=JUDGE_TOKENS, temperature=0).faults
        reasons = {fault.sentence: fault.reason or NOT_BORNE_OUT for fault in found}
        judged = (replace(line, fault=line.fault or reasons.get(n, "")) for n, line in enumerate(written, 1))
        return [replace(paragraph, sentences=[next(judged) for _ in paragraph.sentences]) for paragraph in draft]

    def _with_quotes(self, sentence: Sentence, sources: list[list[Passage]]) -> Sentence:
        """The sentence with the closest words of each source that it cites, and a fault if they lack a detail."""
        cited = [sources[n - 1] for n in sentence.cited if 0 < n <= len(sources)] if sources[1:] else sources
        quotes = [quote for source in cited for quote in closest_sentences(sentence.text, source, 2, 2) or source[:1]]
        fault = _missing(sentence.text, [passage for source in cited or sources for passage in source])
        return replace(sentence, quotes=tuple(quotes), fault=fault)


def _missing(text: str, passages: Sequence[Passage]) -> str:
    """The fault of a text with figures, dates or names that the passages lack. Empty if it has none."""
    missing = unsupported_details(text, with_labels(passages))
    return f"its source does not have “{'”, “'.join(missing)}”" if missing else ""
