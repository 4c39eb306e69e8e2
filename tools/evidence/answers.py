"""An answer, the best match that stands in for one without a chat model, and quotes as reports cite them."""

import re
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from tools.evidence.language import is_english
from tools.evidence.passages import ANSWER_WORDS, Document, Passage, first_words
from tools.evidence.ranking import rank
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.text import one_line

_LIST_MARK = re.compile(r"^[-*+•] (?:\[ \] )?")


@dataclass(frozen=True)
class Answer:
    text: str
    quotes: list[Passage]
    standing: Literal["checked", "best match"]
    """The model's sentence; or, without a model, a source's words that may not answer."""
    short: str | None = None  # The model's own words, with which the text opens.


def best_match(question: str, shown: list[Passage], model: Model) -> Answer | None:
    """The passages' sentence that best fits the question, as a quoted answer. None if too few words fit."""
    best = list(rank(question, [sentence for passage in shown for sentence in passage.sentences()], model))[:1]
    asked = set(terms(question))
    # Another language's function words count as terms, so there no share can be demanded.
    if not best or (is_english(best[0].text) and 2 * len(asked.intersection(best[0].terms)) < len(asked)):
        return None
    # Quotation marks beside Chinese count as words.
    return Answer(f"“{first_words(_without_list_mark(best[0]), ANSWER_WORDS - 2)}”", best, "best match")


def is_quoted_in(text: str, quote: Passage) -> bool:
    return _without_list_mark(quote) in text


def _without_list_mark(quote: Passage) -> str:
    return _LIST_MARK.sub("", one_line(quote.text))


class Finding(BaseModel):
    text: str  # What the report says on the strength of the quote.
    quote: str
    sources: list[int]
    supporting: list["Finding"] = []  # The same in other sources' own words.


class Citations:
    """Numbers the sources in the order in which a report first cites them."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, int], tuple[int, Document]] = {}

    def number(self, document: Document) -> int:
        key = document.url or f"{document.title} {document.published}", document.page
        return self._numbers.setdefault(key, (len(self._numbers) + 1, document))[0]

    def cite(self, quote: Passage, text: str = "") -> Finding:
        return Finding(text=text or quote.text, quote=quote.text, sources=[self.number(quote.document)])

    @property
    def documents(self) -> dict[int, Document]:
        return dict(self._numbers.values())
