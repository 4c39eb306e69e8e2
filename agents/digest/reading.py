"""Read a story's best articles, or else what the feeds say of them."""

import re
import time
from dataclasses import dataclass
from datetime import timedelta
from threading import Lock

from agents.digest.feed_fields import paragraphs
from agents.digest.items import Item
from agents.digest.passages import Sentence, best_passage, news_sentences
from agents.digest.pool import SAME_STATE, Candidate
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.tokens import estimate_tokens
from tools.text import sentences, shorten
from tools.web.http import FetchError

PAGES_TRIED, FEED_TEXTS_TRIED = 3, 10
WHOLE_ARTICLE = 1500  # characters; a feed that gives as much spares the request
BUDGET_SHARE = 0.55  # of the evidence for one answer, since a digest has many stories
SECOND_SHARE = 0.3  # of that, for what a second article adds
BLURB_CHARS = 280
OPENINGS_READ, OPENINGS_SECONDS, OPENING_CHARS = 20, 60, 1100
_MEDIA = re.compile(r"\.(?:mp[34]|m4[av]|ogg|opus|wav|mov|webm|zip|jpe?g|png|gif)(?:\?|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Excerpt:
    item: Item
    sentences: list[Sentence]

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


@dataclass(frozen=True)
class Reading:
    excerpts: list[Excerpt]
    unread: str = ""
    """The outlet whose page failed, where its feed's words stand in."""


class Articles:
    """One run's pages, each fetched once."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._texts: dict[Item, str | None] = {}
        self._models_lock = Lock()  # Or each thread would settle the budget for itself.
        self._seconds_waited = 0.0

    def opening(self, item: Item) -> str:
        """The article's first whole sentences, for a closer look at what it is about. A run takes only so many."""
        if item not in self._texts and (len(self._texts) >= OPENINGS_READ or self._seconds_waited > OPENINGS_SECONDS):
            return ""
        started, text = time.monotonic(), self._text(item)
        self._seconds_waited += time.monotonic() - started
        return shorten(" ".join(sentence.text for sentence in news_sentences(text or "", item.title)), OPENING_CHARS)

    def read(self, candidate: Candidate) -> Reading:
        """What to summarise. Several threads may call this at once."""
        pages, told = candidate.items[:PAGES_TRIED], candidate.told
        if candidate.lead.is_newsletter and not told:  # Its editor has already cut it down to the news.
            own = sentences(_feed_text(candidate.lead))
            return Reading(
                [Excerpt(candidate.lead, [Sentence(text, at, 0) for at, text in enumerate(own)])] if own else []
            )
        for place, item in enumerate(pages):
            second = next((other for other in pages[place + 1 :] if _tells_same_state(item, other)), None)
            if first := self._excerpt(item, self._text(item), 1 - SECOND_SHARE * bool(second), told):
                told += f" {first[0].text}"
                more = self._excerpt(second, self._text(second), SECOND_SHARE, told) if second else []
                fits = estimate_tokens(" ".join(one.text for one in first + more)) <= self._tokens
                return Reading(first + more if fits else first)
        unread = next((item.outlet for item in pages if self._text(item) is None), "")
        for item in candidate.items[:FEED_TEXTS_TRIED]:
            if found := self._excerpt(item, _feed_text(item), 1, told):
                return Reading(found, unread)
        lead = candidate.lead
        blurb = lead.summary or shorten(_feed_text(lead), BLURB_CHARS)
        is_news = len(set(terms(blurb)) - set(terms(f"{lead.title} {told}"))) > 1
        return Reading([Excerpt(lead, [Sentence(blurb, 0, 0)])] if is_news else [], unread)

    @property
    def _tokens(self) -> float:
        with self._models_lock:
            return BUDGET_SHARE * self._model.budget.evidence

    def _excerpt(self, item: Item, text: str | None, share: float, told: str) -> list[Excerpt]:
        tokens = share * self._tokens
        with self._models_lock:
            passage = best_passage(text or "", item, self._model, tokens, told)
        return [Excerpt(item, passage)] if passage else []

    def _text(self, item: Item) -> str | None:
        """None where the page failed."""
        if item not in self._texts:
            body = _feed_text(item)
            try:
                self._texts[item] = _page_text(item) if len(body) < WHOLE_ARTICLE else body
            except FetchError:
                self._texts[item] = None
        return self._texts[item]


def _tells_same_state(item: Item, other: Item) -> bool:
    """An older article may have been overtaken."""
    older_by = item.published - other.published if item.published and other.published else timedelta()
    return older_by <= SAME_STATE


def _feed_text(item: Item) -> str:
    return "\n".join(paragraphs(item.body))


def _page_text(item: Item) -> str:
    link = item.private_link or item.link
    if not (link and item.has_page) or _MEDIA.search(link):
        return ""
    from tools.web.pages import fetch_page

    return fetch_page(link, origin=item.origin, secret=bool(item.private_link)).text
