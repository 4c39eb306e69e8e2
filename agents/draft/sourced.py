"""Holds what the model wrote against its sources: each sentence is cited, marked, let stand as a remark, or removed."""

import re
from dataclasses import replace
from itertools import islice

from rapidfuzz.fuzz import partial_ratio

from agents.draft.material import speaks_as_author
from agents.draft.outline import Section
from agents.draft.piece import DraftSentence, heads_and_tails
from agents.draft.remarks import DENIES, Remarks, likeness, repeats
from agents.draft.tenses import is_all_past
from tools.evidence.claims import SURE, backing_quotes, entailment, support, unsupported_details
from tools.evidence.passages import Passage, with_labels, word_count
from tools.evidence.ranking import closest_sentences
from tools.evidence.retelling import leans_back
from tools.evidence.terms import names, terms
from tools.model.client import Model

COPIED, COPIED_WORDS = 95, 12  # A sentence this long, and this like its source out of 100, is a quotation.
SAME_POINT = 0.75  # the cosine of two sentences
SHORTEST_SENTENCE, LONGEST_HEADING = 4, 10
HEADING_WORDS_KNOWN = 0.65
NEARLY = 0.4  # the support from which a sentence that failed is marked, and not removed
_HE_OR_SHE = re.compile(r"^(?:He|She)\b(?!['’])")


class SourceCheck:
    def __init__(self, remarks: Remarks, model: Model) -> None:
        self._remarks, self._model = remarks, model

    def sound(self, written: list[str], section: Section, said: list[str]) -> list[DraftSentence]:
        kept: list[DraftSentence] = []
        follows_on, subject = True, ""
        for text in written:
            # "He" is checked under its name, and printed so where the sentence before it went.
            claim = _HE_OR_SHE.sub(subject, text) if subject else text
            subject = next((name for name in names(claim)[:1] if claim.startswith(name)), subject)
            so_far = [*said, *(one.words for one in kept)]
            is_new = not (self.says_again(text, so_far) or self._follows_from(claim, so_far))
            sentence = self._admit(claim, section, follows_on=follows_on) if is_new else None
            if sentence and follows_on and sentence.words == claim:
                sentence = replace(sentence, words=text)
            self._model.count(sentence is not None and sentence.standing != "unverified")
            follows_on = sentence is not None
            kept += [sentence] if sentence else []
        return kept if any(one.quotes for one in kept) else []

    def says_again(self, text: str, said: list[str]) -> bool:
        return repeats(text, said) or max(likeness(text, said, self._model), default=0) >= SAME_POINT

    def _follows_from(self, text: str, said: list[str]) -> bool:
        """Such a sentence makes an earlier point again in other words."""
        alike = likeness(text, said, self._model)
        nearest = sorted(sorted(range(len(alike)), key=alike.__getitem__)[-2:])
        odds = nearest and entailment([(" ".join(said[at] for at in nearest), text)], self._model)
        return any(follows >= SURE for follows, _ in odds or [])

    def allows_heading(self, heading: str, text: str) -> bool:
        """Headings carry no citation or mark, so they may only name what their text says."""
        stems = set(terms(heading))
        if not stems or word_count(heading) > LONGEST_HEADING or self._remarks.leaks(heading):
            return False
        known = len(stems.intersection(terms(text))) / len(stems)
        # In a title every word has a capital, and would pass for a name.
        if known < HEADING_WORDS_KNOWN or unsupported_details(heading.lower(), text):
            return False
        odds = entailment([(text, heading)], self._model) or []
        return any(follows > 0 or (known == 1 and denied < -DENIES) for follows, denied in odds)

    def _admit(self, text: str, section: Section, *, follows_on: bool) -> DraftSentence | None:
        nearest = closest_sentences(text, section.sentences, fewest_new=2)
        if self._remarks.leaks(text, by_chance=1) or (not follows_on and leans_back(text)):
            return None
        is_claim = nearest and word_count(text) >= SHORTEST_SENTENCE and not speaks_as_author(text)
        if is_claim and (cited := self._cited(text, nearest, section)):
            return None if section.is_past and not is_all_past(cited.words, self._model) else cited
        return DraftSentence(text, "remark") if follows_on and self._remarks.allows(text) else None

    def _cited(self, text: str, nearest: list[Passage], section: Section) -> DraftSentence | None:
        if word_count(text) >= COPIED_WORDS and partial_ratio(text, nearest[0].text) >= COPIED:
            return as_quotation(nearest[0])
        # With the sentence before it, which says who "she" is.
        pairs = [
            replace(one, text=f"{before.text} {one.text}") if before and before.document is one.document else one
            for before, one in zip([None, *section.sentences], section.sentences, strict=False)
        ]
        for head, _ in islice(heads_and_tails(text), 2):
            quotes = backing_quotes(head, pairs, self._model)
            # A rewording may share more words with another sentence than with its own.
            if not quotes and (alike := likeness(head, [one.text for one in section.sentences], self._model)):
                quotes = backing_quotes(head, [pairs[alike.index(max(alike))]], self._model)
            if quotes:
                return DraftSentence(head, "checked", tuple(quotes))
        is_likely = not self._remarks.leaks(text) and support(text, with_labels(nearest), self._model) >= NEARLY
        return DraftSentence(text, "unverified", tuple(nearest)) if is_likely else None


def as_quotation(sentence: Passage) -> DraftSentence:
    own = as_published(sentence)
    return DraftSentence(own.text, "quoted", (own,))


def as_published(sentence: Passage) -> Passage:
    """The page's own sentence, for one into which dates were put."""
    if sentence.text in sentence.document.text:
        return sentence
    page = Passage(sentence.document.text, sentence.document)
    return next(iter(closest_sentences(sentence.text, [page], 1)), sentence)
