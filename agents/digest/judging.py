"""The small models' opinions of the stories that may be printed. Nothing here leaves this process."""

from collections.abc import Iterator

from agents.digest.items import Item
from tools.evidence.claims import entailment
from tools.evidence.language import is_english
from tools.model.client import Model
from tools.model.small.catalog import ENTAILMENT, RANKER
from tools.text import shorten

JUDGED_AT_ONCE = 4  # stories: one verdict keeps only one core busy
# In log odds.
SURELY_BEARS, RANKER_SHARE = 2.0, 0.5
CONTRADICTS = 2.4
BLURB_CHARS = 240  # enough of a feed's text for the slow entailment model
TOUCHES, DENIED = -3.5, -3.0
PREMISE_CHARS = 400  # and of an article


class Judge:
    """A verdict is None where the models can't give one: they are off or missing, or the text is not English."""

    def __init__(self, model: Model) -> None:
        self._model, self._ranker = model, model.small(RANKER)

    @property
    def is_present(self) -> bool:
        return self._ranker is not None

    def aboutness(self, subject: str, text: str) -> float | None:
        """Log odds. The ranker is sure where the words agree, and the entailment model knows that a goal is sport."""
        if (bears := self._bears(subject, text)) is None:
            return None
        return bears if bears >= SURELY_BEARS else RANKER_SHARE * bears + self._entailed(subject, text)

    def touches(self, task: str, item: Item) -> bool | None:
        if (bears := self._bears(task, item.gist)) is None:
            return None
        return bears >= TOUCHES and self._entailed(task, shorten(item.gist, BLURB_CHARS)) >= DENIED

    def are_look_alikes(self, one: Item, other: Item) -> bool:
        """Whether each headline denies the other, as those of two matches do when one pattern made both."""
        if not (self.is_present and is_english(one.gist) and is_english(other.gist)):
            return False
        both_ways = (entailment([pair], self._model) for pair in ((one.title, other.title), (other.title, one.title)))
        return all(odds and odds[0][1] >= CONTRADICTS for odds in both_ways)

    def kinship(self, one: Item, other: Item) -> Iterator[float] | None:
        """The log odds that each one's text is what the other's headline is about. The first often settles it."""
        if not (self._ranker and is_english(one.gist) and is_english(other.gist)):
            return None
        return (self._bears(asked.title, read.gist) or 0.0 for asked, read in ((one, other), (other, one)))

    def _bears(self, query: str, text: str) -> float | None:
        return float(self._ranker.logits([(query, text)])[0, 0]) if self._ranker and is_english(text) else None

    def _entailed(self, subject: str, text: str) -> float:
        """Entailment against contradiction: that model calls most true subjects neutral."""
        if not (checker := self._model.small(ENTAILMENT)):
            return 0.0
        [[no, _, yes]] = checker.logits([(shorten(text, PREMISE_CHARS), f"This news is about {subject}.")])
        return float(yes - no)
