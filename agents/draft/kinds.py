"""What a sentence does: tell what happened, what is still open or what always holds, or only remark on it."""

from enum import StrEnum
from pathlib import Path

from agents.draft.tenses import is_all_past
from tools.evidence.classifier import classify
from tools.evidence.language import is_english
from tools.model.client import Model

EXAMPLES = Path(__file__).with_name("sentence_kinds.txt")
SURELY = 0.55  # A reporter's long sentence nearly always has something open in it.
CLEARLY = 0.45  # A fact that passes for a remark goes unchecked.


class Kind(StrEnum):
    HAPPENED = "happened"
    PENDING = "pending"
    LASTING = "lasting"
    REMARK = "remark"


def kind_of(sentence: str, model: Model) -> Kind:
    """LASTING where the classifier can't tell: such a sentence needs a source."""
    if not (scores := classify(sentence, EXAMPLES, model) if is_english(sentence) else {}):
        return Kind.LASTING
    if next(iter(scores)) == Kind.REMARK and scores[Kind.REMARK] >= CLEARLY:
        return Kind.REMARK
    if is_all_past(sentence, model):
        return Kind.HAPPENED
    if scores[Kind.PENDING] >= SURELY:
        return Kind.PENDING
    return Kind.LASTING if scores[Kind.LASTING] > max(scores[Kind.HAPPENED], scores[Kind.PENDING]) else Kind.HAPPENED
