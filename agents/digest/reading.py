"""Read a story's best articles, or else what the feeds say of them."""

import re
from dataclasses import dataclass
from datetime import timedelta
from threading import Lock

from agents.digest.items import Item
from agents.digest.passages import Sentence, best_passage, says_more
from agents.digest.pool import SAME_STAGE_WITHIN, Candidate
from tools.html_text import html_lines
from tools.model.client import Model
from tools.model.tokens import estimate_tokens
from tools.text import sentences, shorten
from tools.web.http import FetchError

PAGES_TRIED, FEED_TEXTS_TRIED = 3, 10
WHOLE_ARTICLE_CHARS = 1500  # a feed that gives as much spares the request
BUDGET_SHARE = 0.55  # of the evidence for one answer, since a digest has many stories
SECOND_ARTICLE_SHARE = 0.3  # of that, for what a second article adds
BLURB_CHARS = 280
_MEDIA = re.compile(r"\.(?:mp[34]|m4[av]|ogg|opus|wav|mov|webm|zip|jpe?g|png|gif)(?:\?|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Excerpt:
    item: Item
    sentences: list[Sentence]

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)


class Articles:
    """Reads the articles of one run's stories, and fetches each page once."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._texts: dict[Item, str | None] = {}
        self._models_lock = Lock()  # Or each thread would settle the budget for itself.

    def read(self, candidate: Candidate) -> tuple[list[Excerpt], str]:
        """The excerpts to summarise a story from: of one or two articles, or else of the feeds' text.

        Beside them is the outlet whose page failed, if a feed's text stands in for it. Threads may call this at once.
        """
        lead, pages, told = candidate.lead, candidate.items[:PAGES_TRIED], candidate.told
        if lead.is_newsletter and not told:  # Its editor has already cut it down to the news.
            whole = [Sentence(text, at, 0) for at, text in enumerate(sentences(_text_in_feed(lead)))]
            return [Excerpt(lead, whole)] if whole else [], ""
        for place, item in enumerate(pages):
            second = next((later for later in pages[place + 1 :] if _tells_same_stage(item, later)), None)
            if first := self._excerpt(item, self._article_text(item), 1 - SECOND_ARTICLE_SHARE if second else 1, told):
                told += f" {first[0].text}"
                more = self._excerpt(second, self._article_text(second), SECOND_ARTICLE_SHARE, told) if second else []
                fits = estimate_tokens(" ".join(excerpt.text for excerpt in first + more)) <= self._tokens_per_story
                return first + more if fits else first, ""
        unread = next((item.outlet for item in pages if self._article_text(item) is None), "")
        for item in candidate.items[:FEED_TEXTS_TRIED]:
            if found := self._excerpt(item, _text_in_feed(item), 1, told):
                return found, unread
        blurb = lead.summary or shorten(_text_in_feed(lead), BLURB_CHARS)
        is_news = says_more(blurb, f"{lead.title} {told}", least_terms=2)
        return [Excerpt(lead, [Sentence(blurb, 0, 0)])] if is_news else [], unread

    @property
    def _tokens_per_story(self) -> float:
        with self._models_lock:
            return BUDGET_SHARE * self._model.budget.evidence

    def _excerpt(self, item: Item, text: str | None, share: float, told: str) -> list[Excerpt]:
        """The best passage of an item's text, within that share of a story's tokens, as a list of one or none."""
        tokens = share * self._tokens_per_story
        with self._models_lock:
            passage = best_passage(text or "", item, self._model, tokens, told)
        return [Excerpt(item, passage)] if passage else []

    def _article_text(self, item: Item) -> str | None:
        """An item's article, from its feed if that has it whole and else from its page. None if the page failed."""
        if item not in self._texts:
            body = _text_in_feed(item)
            try:
                self._texts[item] = _fetch_page_text(item) if len(body) < WHOLE_ARTICLE_CHARS else body
            except FetchError:
                self._texts[item] = None
        return self._texts[item]


def _tells_same_stage(item: Item, second: Item) -> bool:
    """Whether the second item is recent enough to be read beside the first. An old one may be overtaken."""
    older_by = item.published - second.published if item.published and second.published else timedelta()
    return older_by <= SAME_STAGE_WITHIN


def _text_in_feed(item: Item) -> str:
    return "\n".join(html_lines(item.body, ["figcaption"]))


def _fetch_page_text(item: Item) -> str:
    """The text of the page that an item links to. Empty if it has none, or links to a media file."""
    link = item.private_link or item.link
    if not (link and item.has_page) or _MEDIA.search(link):
        return ""
    from tools.web.pages import fetch_page

    return fetch_page(link, origin=item.origin, secret=bool(item.private_link)).text
