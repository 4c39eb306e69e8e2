"""The small models' opinions. Nothing here leaves this process, and they read only English."""

from agents.digest.items import Item
from tools.evidence.claims import entailment
from tools.evidence.language import is_english
from tools.evidence.terms import share_in
from tools.model.client import Model
from tools.model.small.catalog import ENTAILMENT, RANKER
from tools.text import shorten

LEAST_LOG_ODDS_OF_THE_SAME_STORY = -1.0  # the ranker's, either way round
LEAST_SHARE_OF_A_PATTERN = 0.3  # of a headline's terms, in another that may be made to the same pattern
LEAST_CONTRADICTION_LOG_ODDS = 2.4
BLURB_CHARS = 240  # enough of a feed's text for the slow entailment model


def relevance_log_odds(model: Model, query: str, text: str) -> float | None:
    """The ranker's log odds that a text bears on the query. None if it can't tell."""
    ranker = model.small(RANKER)
    return float(ranker.logits([(query, text)])[0, 0]) if ranker and is_english(text) else None


def is_about(model: Model, subject: str, item: Item) -> bool | None:
    """Whether an item rather implies than denies "This news is about `subject`". None if no model can tell."""
    if not (is_english(item.gist) and (checker := model.small(ENTAILMENT))):
        return None
    # Its third answer is left out, because the entailment model calls most true subjects neutral.
    [[no, _, yes]] = checker.logits([(shorten(item.gist, BLURB_CHARS), f"This news is about {subject}.")])
    return bool(yes > no)


def are_different_stories(model: Model, first: Item, second: Item) -> bool:
    """Whether two items that share words tell different stories. False where the small models can't tell."""
    for asked, read in ((first, second), (second, first)):
        if (odds := relevance_log_odds(model, asked.title, read.gist)) is None:
            return False
        if odds >= LEAST_LOG_ODDS_OF_THE_SAME_STORY:
            return _are_look_alikes(model, first.title, second.title)
    return True


def _are_look_alikes(model: Model, first: str, second: str) -> bool:
    """Whether each headline denies the other, as those of two matches do when one pattern made both."""
    both_ways = (entailment([pair], model) for pair in ((first, second), (second, first)))
    is_pattern = share_in(first, second) >= LEAST_SHARE_OF_A_PATTERN
    return is_pattern and all(odds and odds[0][1] >= LEAST_CONTRADICTION_LOG_ODDS for odds in both_ways)
