"""What kind of reply a question wants."""

from enum import StrEnum
from pathlib import Path

from tools.evidence.classifier import classify
from tools.model.client import Model

EXAMPLES = Path(__file__).with_name("question_kinds.txt")
CLEARLY = 0.5


class Wanted(StrEnum):
    FACT = "fact"
    VERDICT = "yes or no"
    COMPARISON = "comparison"
    LATEST = "latest"
    STEPS = "how-to"
    OVERVIEW = "overview"


def wanted_by(question: str, model: Model) -> Wanted:
    kind, score = next(iter(classify(question, EXAMPLES, model).items()), (Wanted.FACT, 0))
    # A yes to "what did he say" is nonsense, while a doubtful case read as a fact still gets one from the chat model.
    return Wanted.FACT if kind == Wanted.VERDICT and score < CLEARLY else Wanted(kind)
