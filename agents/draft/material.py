"""Which of a source's sentences a draft may be written from."""

import re
from dataclasses import replace
from datetime import date, timedelta

from agents.draft.dating import QUOTED, with_dates
from agents.draft.kinds import Kind, kind_of
from agents.draft.remarks import DENIES, likeness, repeats
from tools.evidence.claims import entailment
from tools.evidence.passages import Passage
from tools.evidence.retelling import whole_sentences
from tools.evidence.selection import OVERTAKEN, within
from tools.model.client import Model
from tools.text import STOP_WORDS, words

# Cosines: a sentence belongs to its subject; two sources report the same thing.
BELONGS, SAME_NEWS = 0.35, 0.75
_LEANING = STOP_WORDS - {"the", "a", "an", "on", "in", "at", "by", "after", "during"}
_PRONOUNS, PRONOUN_WITHIN = {"he", "she", "they", "his", "her", "their", "it", "its"}, 3
_SPEAKER = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur|me|us)\b")


class Material:
    """Hands out each sentence once, and none that later news may have overtaken."""

    def __init__(self, subject: str, newest: date, fresh_for: timedelta, model: Model) -> None:
        self._subject, self._newest, self._fresh_for, self._model = subject, newest, fresh_for, model
        self._used: list[str] = []
        self.latest: list[Passage] = []
        """Where a story stands. Older news that denies it is overtaken, whatever its tense."""

    def take(self, passages: list[Passage], *, is_past: bool = False, most: int = 6) -> list[Passage]:
        """Enough for one paragraph. With `is_past`, only what happened."""
        found: list[Passage] = []
        last: Passage | None = None
        for sentence in (one for passage in passages for one in whole_sentences(passage)):
            follows_on = last is not None and _is_next(sentence, last)
            if len(found) == most or (leans_back(sentence.text) and not follows_on):
                continue
            used = [*self._used, *(one.text for one in found)]
            if self._adds(sentence, used, follows_on=follows_on) and (held := self._held(sentence, is_past=is_past)):
                found.append(held)
                last = sentence
        found = within(found, self._model.budget.evidence // 3)
        self._used += [sentence.text for sentence in found]
        return found

    def is_old(self, passage: Passage) -> bool:
        return bool(passage.document.published) and self._newest - passage.day > self._fresh_for

    def _held(self, sentence: Passage, *, is_past: bool) -> Passage | None:
        """As it can be told today, if it can."""
        kind, day = kind_of(sentence.text, self._model), sentence.document.published
        if self._denies_latest(sentence):
            return None
        if kind is Kind.HAPPENED:
            return replace(sentence, text=with_dates(sentence.text, day)) if day else sentence
        is_current = kind is Kind.LASTING or (kind is Kind.PENDING and not self.is_old(sentence))
        return sentence if is_current and not is_past else None

    def _denies_latest(self, sentence: Passage) -> bool:
        if not self.latest or not sentence.document.published or self.latest[0].day - sentence.day <= OVERTAKEN:
            return False
        odds = entailment([(" ".join(one.text for one in self.latest), sentence.text)], self._model)
        return any(denied >= DENIES for _, denied in odds or [])

    def _adds(self, sentence: Passage, used: list[str], *, follows_on: bool) -> bool:
        if speaks_as_author(sentence.text) or repeats(sentence.text, used):
            return False
        alike = likeness(sentence.text, [self._subject, sentence.document.title, *used], self._model)
        return not alike or ((follows_on or max(alike[:2]) >= BELONGS) and max(alike[2:], default=0) < SAME_NEWS)


def leans_back(text: str) -> bool:
    """Whether it opens with a small word that needs the sentence before it, as "He" or "But" does."""
    first = words(text)[:PRONOUN_WITHIN]
    return bool(_LEANING.intersection(first[:1]) or _PRONOUNS.intersection(first))


def _is_next(sentence: Passage, last: Passage) -> bool:
    text = sentence.document.text
    return sentence.document is last.document and text.partition(last.text)[2].lstrip().startswith(sentence.text)


def speaks_as_author(text: str) -> bool:
    """Retold, a reporter's or an interviewee's "I" would become the user's."""
    return bool(_SPEAKER.search(QUOTED.sub("", text)))
