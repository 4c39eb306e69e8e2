"""How a story ended: the sentences of its reports that the chat model takes for its outcome."""

from contextlib import suppress
from datetime import timedelta

from agents.draft.material import is_prose
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import rank
from tools.evidence.retelling import whole_sentences
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt

SAME_STAGE = timedelta(days=1)
WITHIN, WEIGHED = 12, 20  # sentences: from a report's start, and in all
SETTLES, MAY_SETTLE = 0.6, 0.25


def ending_of(subject: str, reports: list[list[Passage]], model: Model) -> list[Passage]:
    """From the newest stage that has a sure one, in the order given. Empty if none has."""
    chances = _chances(subject, [one for report in reports for one in report[:WITHIN]], model)
    if not (sure := [one.day for one, chance in chances.items() if chance >= SETTLES]):
        return []
    return [one for one, chance in chances.items() if chance >= MAY_SETTLE and abs(one.day - max(sure)) <= SAME_STAGE]


def _chances(subject: str, sentences: list[Passage], model: Model) -> dict[Passage, float]:
    # Without their titles, which would make every sentence of a report seem near the subject.
    prose = [Passage(one.text, Document("", "")) for one in sentences if whole_sentences(one) and is_prose(one, model)]
    nearest, chances = [one.text for one in rank(subject, prose, model)][:WEIGHED], {}
    with suppress(ModelError):
        for one in (one for one in sentences if one.text in nearest):
            chances[one] = model.chance_of_yes(prompt(__file__, "ending", subject=subject, sentence=one.text))
    return chances
