"""Holds sentences against their notes both ways: they say no more, and each note can be read back from them."""

import re
from contextlib import suppress

from agents.draft.notes import Notes
from agents.draft.piece import as_sentence, heads_and_tails
from agents.draft.remarks import DENIES, Remarks
from tools.evidence.claims import entailment, log_odds, unsupported_details
from tools.evidence.details import figures_in, with_figures_of
from tools.evidence.language import is_english
from tools.evidence.terms import share_in, terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.text import words

FEW_NEW_WORDS = 0.25  # of a sentence's terms. The entailment model often can't read shorthand, but this little is safe.
SURELY_NOT = -4.0  # in log odds
_PERIOD = re.compile(r"\b(?:an?|per|each|every) (hour|day|week|month|year)\b")


class NotesCheck:
    def __init__(self, notes: Notes, remarks: Remarks, model: Model) -> None:
        self._notes, self._remarks, self._model = notes, remarks, model
        self._is_english = is_english(" ".join(notes.points))

    def sound_part(self, sentence: str, about: list[str], points: list[str]) -> str:
        """The sentence, less any last clauses that are neither in the notes nor a mere remark."""
        # A note such as "so half" leans on the one before it.
        before = points[: points.index(about[0])][-1:]
        premises = dict.fromkeys(" ".join(map(as_sentence, own)) for own in (about, [*before, *about]))
        for head, tail in heads_and_tails(sentence):
            if any(self._rests_on(head, premise) for premise in premises):
                return sentence if tail and self._remarks.allows(tail) else head
        return ""

    def tells(self, text: str, point: str) -> bool:
        """Whether the note follows from the text, figures and all."""
        if not text or not figures_in(point) <= figures_in(text):
            return False
        follows, denied = self._odds(text, as_sentence(point))
        return follows > 0 or (denied < -DENIES and share_in(point, text) == 1)

    def _rests_on(self, claim: str, premise: str) -> bool:
        if unsupported_details(claim, self._notes.text) or _adds_period(claim, premise) or self._remarks.leaks(claim):
            return False
        follows, denied = self._odds(premise, claim)
        is_close = 1 - share_in(claim, f"{self._notes.title} {premise}") <= FEW_NEW_WORDS
        return follows > 0 or (is_close and follows > SURELY_NOT and denied < -DENIES and bool(terms(claim)))

    def _odds(self, premise: str, claim: str) -> tuple[float, float]:
        """That it follows, and that it is denied. The chat model judges where the entailment model can't read."""
        if self._is_english:
            return next(iter(entailment([(premise, with_figures_of(premise, claim))], self._model) or []), (-1, 0))
        with suppress(ModelError):
            odds = log_odds(self._model.chance_of_yes(prompt(__file__, "follows", premise=premise, claim=claim)))
            return odds, -odds
        return -1, 0


def _adds_period(claim: str, notes: str) -> bool:
    """A period is part of its figure, and the entailment model takes "40 days a month" for "40 days"."""
    noted = [word.lstrip("0123456789").removesuffix("s").replace("daily", "day") for word in words(notes)]
    # Notes shorten it by leaving out letters, as in "yr" and "mo".
    spellings = [re.compile(".*".join(map(re.escape, word.removesuffix("ly")))) for word in noted if len(word) > 1]
    return any(not any(one.match(period) for one in spellings) for period in _PERIOD.findall(claim))
