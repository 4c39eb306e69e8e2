"""The small models' opinions of the stories that may be printed. Nothing here leaves this process."""

from collections.abc import Iterator

from agents.digest.items import Item
from tools.evidence.claims import entailment
from tools.evidence.language import is_english
from tools.model.client import Model
from tools.model.small.catalog import ENTAILMENT, RANKER
from tools.text import shorten

SURE_RELEVANCE_LOG_ODDS, RELEVANCE_WEIGHT = 2.0, 0.5
LEAST_CONTRADICTION_LOG_ODDS = 2.4
LEAST_TASK_RELEVANCE_LOG_ODDS, LEAST_TASK_ENTAILMENT_LOG_ODDS = -3.5, -3.0
BLURB_CHARS = 240  # enough of a feed's text for the slow entailment model
PREMISE_CHARS = 400  # and of an article


class SmallJudge:
    """Asks the ranker and the entailment model. They can't judge if they are missing, or a text is not English."""

    def __init__(self, model: Model) -> None:
        self._model, self._ranker = model, model.small(RANKER)
        self.has_models = self._ranker is not None

    def subject_log_odds(self, subject: str, text: str) -> float | None:
        # The ranker is sure where the words agree, and the entailment model knows that a goal is sport.
        if not self.can_read(text):
            return None
        if (relevance := self.relevance_log_odds(subject, text)) >= SURE_RELEVANCE_LOG_ODDS:
            return relevance
        return RELEVANCE_WEIGHT * relevance + self._entailment(subject, text)

    def touches_task(self, task: str, item: Item) -> bool | None:
        if not self.can_read(item.gist):
            return None
        is_relevant = self.relevance_log_odds(task, item.gist) >= LEAST_TASK_RELEVANCE_LOG_ODDS
        return is_relevant and self._entailment(task, shorten(item.gist, BLURB_CHARS)) >= LEAST_TASK_ENTAILMENT_LOG_ODDS

    def are_look_alikes(self, first: Item, second: Item) -> bool:
        """Whether each headline denies the other, as those of two matches do when one pattern made both."""
        if not self.can_read(first.gist, second.gist):
            return False
        titles = first.title, second.title
        both_ways = (entailment([pair], self._model) for pair in (titles, titles[::-1]))
        return all(odds and odds[0][1] >= LEAST_CONTRADICTION_LOG_ODDS for odds in both_ways)

    def same_story_log_odds(self, first: Item, second: Item) -> Iterator[float] | None:
        """For each of two items, the log odds that the other's text is what its headline is about.

        They are computed as they are asked for, since the first often settles the question.
        """
        if not self.can_read(first.gist, second.gist):
            return None
        return (self.relevance_log_odds(asked.title, read.gist) for asked, read in ((first, second), (second, first)))

    def can_read(self, *texts: str) -> bool:
        return self.has_models and all(map(is_english, texts))

    def relevance_log_odds(self, query: str, text: str) -> float:
        """The ranker's log odds that a text bears on the query. Check `can_read` first."""
        assert self._ranker
        return float(self._ranker.logits([(query, text)])[0, 0])

    def _entailment(self, subject: str, text: str) -> float:
        """The log odds that "This news is about `subject`" follows from a text rather than contradicts it."""
        # Its third answer is left out, because the entailment model calls most true subjects neutral.
        if not (checker := self._model.small(ENTAILMENT)):
            return 0.0
        [[no, _, yes]] = checker.logits([(shorten(text, PREMISE_CHARS), f"This news is about {subject}.")])
        return float(yes - no)
