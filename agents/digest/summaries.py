"""One or two checked sentences for each top story, from the article itself."""

import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from threading import Lock

from agents.digest.feed_fields import paragraphs
from agents.digest.items import Item
from agents.digest.passages import best_passage
from agents.digest.pool import Candidate
from tools.evidence.claims import is_supported
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import RANKER
from tools.run import Run
from tools.text import one_line, sentences, shorten
from tools.web.http import FetchError

ARTICLES_TRIED = 2
WHOLE_ARTICLE = 1500  # characters; a feed that gives as much spares the request
SHORT_ENOUGH = 170  # a passage this short is its own summary
QUOTED_CHARS = 280
REPLY_TOKENS = 70
NEW_TERMS = 3  # a summary says at least this much that the headline does not
_MEDIA = re.compile(r"\.(?:mp[34]|m4[av]|ogg|opus|wav|mov|webm|zip|jpe?g|png|gif)(?:\?|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Summary:
    text: str = ""
    quote: str = ""
    url: str = ""


@dataclass(frozen=True)
class _Reading:
    item: Item
    passage: list[str]
    failure: str = ""


def summarise(run: Run, candidates: list[Candidate]) -> list[Summary]:
    """Later articles are fetched while the model works on the first."""
    summaries, unread = [], []
    one_at_a_time = Lock()

    def passage_of(item: Item, text: str, told: str) -> list[str]:
        with one_at_a_time:  # Or each thread would load the ranker for itself.
            return best_passage(text, item.title, item.gist, run.model, told)

    with ThreadPoolExecutor(8) as pool:
        for reading in run.track(pool.map(partial(_read, passage_of), candidates), "Summarising", len(candidates)):
            text = _condense(run.model, reading.item.title, reading.passage)
            summaries.append(Summary(text, " ".join(reading.passage), reading.item.link if text else ""))
            if reading.failure:
                unread.append(reading.item.outlet)
    if unread:
        run.hint(f"Articles from {', '.join(dict.fromkeys(unread))} could not be read, so the feed's words stand in.")
    return summaries


def _read(passage_of: Callable[[Item, str, str], list[str]], candidate: Candidate) -> _Reading:
    failure = ""
    for item in candidate.items[:ARTICLES_TRIED]:
        body = "\n".join(paragraphs(item.body))
        try:
            if passage := passage_of(item, _page_text(item) if len(body) < WHOLE_ARTICLE else body, candidate.told):
                return _Reading(item, passage)
        except FetchError as error:
            failure = str(error)
    for item in candidate.items[:10]:
        if passage := passage_of(item, "\n".join(paragraphs(item.body)), candidate.told):
            return _Reading(item, passage, failure)
    lead = candidate.lead
    blurb = lead.summary or shorten(" ".join(paragraphs(lead.body)), QUOTED_CHARS)
    is_news = len(set(terms(blurb)) - set(terms(f"{lead.title} {candidate.told}"))) > 1
    return _Reading(lead, [blurb] if is_news else [], failure)


def _page_text(item: Item) -> str:
    if not (item.link and item.has_page) or _MEDIA.search(item.link):
        return ""
    from tools.web.pages import fetch_page

    return fetch_page(item.link, origin=item.origin).text


def _condense(model: Model, title: str, passage: list[str]) -> str:
    quote = " ".join(passage)
    if len(quote) <= SHORT_ENOUGH:
        return quote
    own_words = " ".join(passage[:2]) if len(" ".join(passage[:2])) <= QUOTED_CHARS else passage[0]
    if not model.small(RANKER):  # Without the small models, no rewording could pass the check.
        return own_words
    question = prompt(__file__, "summary", passage=quote)
    try:
        reply = model.ask(question, max_tokens=REPLY_TOKENS, stop=["\n"])
    except ModelError:
        return own_words
    whole = [sentence for sentence in sentences(one_line(reply))[:2] if re.search(r"[.!。][\"”’)]?$", sentence)]
    written = " ".join(whole)
    says_more = len(set(terms(written)) - set(terms(title))) >= NEW_TERMS
    is_kept = says_more and is_supported(written, f"{title}\n{quote}", model)
    model.count(is_kept)
    return written if is_kept else own_words
