"""An answer, and those that can be given in the source's words without the chat model."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from tools.evidence.language import is_english
from tools.evidence.passages import ANSWER_WORDS, Passage, first_words, word_count
from tools.evidence.questions import Wanted
from tools.evidence.ranking import BEARS, rank
from tools.evidence.selection import read_closely
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.text import one_line

READER_IS_SURE = 8.0  # in its log odds
_LIST_MARK = re.compile(r"^[-*+•] (?:\[ \] )?")


@dataclass(frozen=True)
class Answer:
    text: str
    """At most 60 words."""
    quotes: list[Passage]
    standing: Literal["checked", "quoted", "best match"]
    """The model's sentence; the source's words, which answer; or, without a model, words that may not."""
    short: str | None = None
    """The model's own words, with which the text opens."""


def extracted(question: str, wanted: Wanted, shown: list[Passage], model: Model) -> Answer | None:
    """The reader's own answer, where it is sure of one that the chat model did not give."""
    scores = rank(question, shown, model) if wanted is Wanted.FACT else {}
    # Asked "when", it finds a day in a text on any subject.
    english = [passage for passage, score in scores.items() if score >= BEARS and is_english(passage.text)]
    spans = read_closely(question, [passage.titled for passage in english], model)
    for (words, odds), passage in sorted(zip(spans, english, strict=True), key=lambda found: -found[0][1]):
        if odds >= READER_IS_SURE and (holders := [one for one in passage.sentences() if words in one.text]):
            return quoted(holders[:1], words)
    return None


def best_match(question: str, shown: list[Passage], model: Model) -> Answer | None:
    best = list(rank(question, [sentence for passage in shown for sentence in passage.sentences()], model))[:1]
    asked = set(terms(question))
    # Another language's function words count as terms, so there no share can be demanded.
    if not best or (is_english(best[0].text) and 2 * len(asked.intersection(best[0].terms)) < len(asked)):
        return None
    return replace(quoted(best, None), standing="best match")


def quoted(quotes: list[Passage], short: str | None) -> Answer:
    """The first quote, behind the few words that answer."""
    short = short and first_words(f"{short[0].upper()}{short[1:]}".rstrip(".,;"), ANSWER_WORDS // 2)
    room = ANSWER_WORDS - word_count(short or "") - 2  # quotation marks beside Chinese count as words
    quote = f"“{first_words(_bare(quotes[0]), room)}”"
    return Answer(f"{short}. {quote}" if short else quote, quotes, "quoted", short)


def is_quoted_in(text: str, quote: Passage) -> bool:
    return _bare(quote) in text


def _bare(quote: Passage) -> str:
    return _LIST_MARK.sub("", one_line(quote.text))
