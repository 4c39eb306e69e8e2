"""Read a story's best articles, or else what the feeds say of them."""

import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import timedelta

from agents.digest.feed_fields import paragraphs
from agents.digest.items import Item
from agents.digest.passages import Sentence, best_passage
from agents.digest.pool import SAME_STATE, Candidate
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.tokens import estimate_tokens
from tools.text import shorten
from tools.web.http import FetchError

PAGES_TRIED, FEED_TEXTS_TRIED = 3, 10
WHOLE_ARTICLE = 1500  # characters; a feed that gives as much spares the request
BUDGET_SHARE = 0.35  # of the evidence for one answer, since a digest has many stories
SECOND_SHARE = 0.3  # of that, for what a second article adds
BLURB_CHARS = 280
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


def read(candidate: Candidate, model: Model, models_lock: AbstractContextManager[object]) -> Reading:
    """For a thread of its own. Without the lock, each would load the small models for itself."""
    unread = ""

    def excerpt(item: Item, text: str, share: float, told: str) -> list[Excerpt]:
        with models_lock:
            passage = best_passage(text, item, model, share * BUDGET_SHARE * model.budget.evidence, told)
        return [Excerpt(item, passage)] if passage else []

    def from_page(item: Item, share: float, told: str) -> list[Excerpt]:
        nonlocal unread
        body = _feed_text(item)
        try:
            return excerpt(item, _page_text(item) if len(body) < WHOLE_ARTICLE else body, share, told)
        except FetchError:
            unread = unread or item.outlet
            return []

    pages = candidate.items[:PAGES_TRIED]
    for place, item in enumerate(pages):
        second = next((other for other in pages[place + 1 :] if _tells_same_state(item, other)), None)
        if first := from_page(item, 1 - SECOND_SHARE * bool(second), candidate.told):
            more = from_page(second, SECOND_SHARE, f"{candidate.told} {first[0].text}") if second else []
            room = BUDGET_SHARE * model.budget.evidence - estimate_tokens(first[0].text)
            return Reading(first + [one for one in more if estimate_tokens(one.text) <= room])
    for item in candidate.items[:FEED_TEXTS_TRIED]:
        if found := excerpt(item, _feed_text(item), 1, candidate.told):
            return Reading(found, unread)
    lead = candidate.lead
    blurb = lead.summary or shorten(_feed_text(lead), BLURB_CHARS)
    is_news = len(set(terms(blurb)) - set(terms(f"{lead.title} {candidate.told}"))) > 1
    return Reading([Excerpt(lead, [Sentence(blurb, 0, 0)])] if is_news else [], unread)


def _tells_same_state(item: Item, other: Item) -> bool:
    """An older article may have been overtaken."""
    older_by = item.published - other.published if item.published and other.published else timedelta()
    return older_by <= SAME_STATE


def _feed_text(item: Item) -> str:
    return "\n".join(paragraphs(item.body))


def _page_text(item: Item) -> str:
    if not (item.link and item.has_page) or _MEDIA.search(item.link):
        return ""
    from tools.web.pages import fetch_page

    return fetch_page(item.link, origin=item.origin).text
