"""What a sentence does: tell what happened, what is still open or what always holds, or only remark on it."""

from enum import StrEnum
from pathlib import Path

from tools.evidence.classifier import classify
from tools.evidence.language import is_english
from tools.evidence.passages import first_words, word_count
from tools.model.client import Model

EXAMPLES = Path(__file__).with_name("sentence_kinds.txt")
MAIN_CLAUSE = 12  # words
CLEARLY = 0.45  # A fact that passes for a remark goes unchecked.


class Kind(StrEnum):
    HAPPENED = "happened"
    PENDING = "pending"
    LASTING = "lasting"
    REMARK = "remark"


def kind_of(sentence: str, model: Model) -> Kind:
    """LASTING where the classifier can't tell: such a sentence needs a source, and is not told as an event."""
    kind = _likeliest(sentence, model)
    # A long sentence nearly always has something past in it. Its tense is that of its start.
    if kind is Kind.HAPPENED and word_count(sentence) > MAIN_CLAUSE:
        return Kind.PENDING if _likeliest(first_words(sentence, MAIN_CLAUSE), model) is Kind.PENDING else kind
    return kind


def _likeliest(text: str, model: Model) -> Kind:
    scores = classify(text, EXAMPLES, model) if is_english(text) else {}
    if scores.get(Kind.REMARK, 0) < CLEARLY:
        scores.pop(Kind.REMARK, None)
    return Kind(next(iter(scores), Kind.LASTING))
