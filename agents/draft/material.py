"""Which of a source's sentences a draft may be written from."""

import re
from dataclasses import replace
from datetime import date, timedelta

from agents.digest.judging import Judge
from agents.digest.passages import news_sentences
from agents.draft.dating import QUOTED, with_dates
from agents.draft.kinds import Kind, kind_of
from tools.evidence.passages import Passage
from tools.evidence.retelling import leans_back
from tools.model.client import Model
from tools.model.tokens import estimate_tokens

PARAGRAPH_SHARE = 0.55  # of the evidence for one answer
_SPEAKER = re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur|me|us)\b")


class Material:
    """Hands out sentences that can still be told: none that later news may have overtaken, and no reporter's own."""

    def __init__(self, newest: date, fresh_for: timedelta, model: Model) -> None:
        self.newest, self._fresh_for, self._model = newest, fresh_for, model

    def take(self, passages: list[Passage], *, settled: bool = False) -> list[Passage]:
        """Enough for one paragraph. After a gap, none is taken that needs the one before it.

        `settled` ones are known to tell an outcome, whatever else they say.
        """
        found: list[Passage] = []
        follows_on, tokens = False, self._model.budget.evidence * PARAGRAPH_SHARE
        for sentence in dict.fromkeys(one for passage in passages for one in passage.sentences()):
            held = (
                self._held(sentence, is_first=not found, settled=settled)
                if follows_on or not leans_back(sentence.text)
                else None
            )
            follows_on = held is not None
            if held:
                tokens -= estimate_tokens(held.text)
                if tokens < 0 and len(found) > 1:
                    break
                found.append(held)
        return found

    def is_old(self, passage: Passage) -> bool:
        return bool(passage.document.published) and self.newest - passage.day > self._fresh_for

    def _held(self, sentence: Passage, *, is_first: bool, settled: bool) -> Passage | None:
        """As it can be told today, if it can. The first stays in any case, since it says what the rest is about."""
        if speaks_as_author(sentence.text) or not is_prose(sentence, self._model):
            return None
        is_pending = not settled and kind_of(sentence.text, self._model) is Kind.PENDING
        if is_pending and self.is_old(sentence) and not is_first:
            return None
        day = sentence.document.published
        return replace(sentence, text=with_dates(sentence.text, day)) if day and not is_pending else sentence


def is_prose(sentence: Passage, model: Model) -> bool:
    """Whether it is a whole sentence of the article, and no caption or plea to subscribe."""
    return bool(news_sentences(sentence.text, sentence.document.title)) and not Judge(model).is_debris(sentence.text)


def speaks_as_author(text: str) -> bool:
    """Retold, a reporter's or an interviewee's "I" would become the user's."""
    return bool(_SPEAKER.search(QUOTED.sub("", text)))
