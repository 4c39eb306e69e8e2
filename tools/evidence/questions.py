"""What kind of reply a question wants."""

from contextlib import suppress
from enum import StrEnum

from tools.judge.verdicts import chances
from tools.model.client import Model
from tools.model.errors import ModelError


class Wanted(StrEnum):
    FACT = "fact"
    VERDICT = "whether"
    COMPARISON = "comparison"
    LATEST = "latest"
    STEPS = "steps"
    OVERVIEW = "report"


DESCRIPTIONS: dict[str, str] = {
    Wanted.FACT: "one name, number, date or place",
    Wanted.VERDICT: "yes or no, on a matter of fact",
    Wanted.COMPARISON: "which of two things has more of something",
    Wanted.LATEST: "the newest state of something that changes",
    Wanted.STEPS: "instructions",
    Wanted.OVERVIEW: "several paragraphs: an overview, reasons, opinions or advice",
}
LEAST_CHANCE_OF_A_REPORT = 0.15  # In doubt it is a report, whose lead answers too.


def wanted_by(question: str, model: Model) -> Wanted:
    """The kind of answer that the model says the question wants. Without a model it is a fact."""
    with suppress(ModelError):
        found = chances(model, f'Someone searches for: "{question}"\n\nWhat kind of answer do they need?', DESCRIPTIONS)
        is_report = found[Wanted.OVERVIEW] >= LEAST_CHANCE_OF_A_REPORT
        return Wanted.OVERVIEW if is_report else Wanted(max(found, key=found.__getitem__))
    return Wanted.FACT
