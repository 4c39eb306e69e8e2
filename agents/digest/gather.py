"""Feeds, newsletters and standing topics, read at the same time."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from html import escape

from agents.digest.declaration import DigestSettings
from agents.digest.feeds import read_feeds
from agents.digest.items import SUMMARY_CHARS, Item, key_of, packed, subject_terms
from agents.research.declaration import ResearchSettings
from memory.items import NEWSLETTER_FEED
from tools.run import Run
from tools.text import shorten
from tools.web.http import host_of

HITS_PER_SOURCE = 10
HEADLINE_CHARS = 80
OLDEST_NEWSLETTER = timedelta(days=7)
MAIL_FRESH_FOR = timedelta(hours=1)  # The inbox has usually just asked the server.


def gather(run: Run, feeds: list[str], topics: list[str]) -> list[Item]:
    if (sources := run.settings.of(DigestSettings).sources) is None:
        usual = run.settings.of(ResearchSettings).sources
        sources = [name for name in usual if name.lower() != "wikipedia"] or usual  # An encyclopedia has no news.
    with ThreadPoolExecutor(4) as pool:
        searches = [pool.submit(_search_topic, topic, sources) for topic in topics if sources]
        items = read_feeds(run, feeds) + _newsletter_items(run)
        for search in searches:
            found, warnings = search.result()
            items += found
            for warning in warnings:
                run.warn(warning)
    return items


def _search_topic(topic: str, sources: list[str]) -> tuple[list[Item], list[str]]:
    """The recent hits for a topic as items, and the search's warnings."""
    from tools.web.search import search

    searched = search([topic], sources, limit=HITS_PER_SOURCE, recent=True)
    items = [
        Item(
            title=hit.title,
            link=hit.url,
            summary=shorten(hit.snippet, SUMMARY_CHARS),
            outlet=hit.publisher or host_of(hit.url).removeprefix("www."),
            published=hit.published,
            feed="search",
            packed_body=packed(escape(hit.text or hit.snippet)),
            origin=hit.origin,
            topic=topic,
            has_page=not hit.text,
        )
        for hit in searched.hits
    ]
    return items, searched.warnings


def _newsletter_items(run: Run) -> list[Item]:
    """The items of the last week's newsletters. Only a local model reads them, and no link is fetched."""
    # Without the model there are none, since nothing could tell news from adverts. They then stay new.
    if run.model.off or not (run.settings.of(DigestSettings).newsletters and run.settings.mail.accounts):
        return []
    from tools.personal.mail.accounts import read_mailbox

    quiet_run = replace(run, warnings=[], hints=[])
    messages = read_mailbox(quiet_run, fresh_for=MAIL_FRESH_FOR).messages
    if quiet_run.warnings:
        run.hint("Some mail could not be read, so newsletters may be missing. `daybreak inbox` says why.")
    return [
        Item(
            # Under their dates, the greetings of several newsletters would pass for one big story.
            title=piece.title if subject_terms(piece.title) else shorten(piece.text, HEADLINE_CHARS) or piece.title,
            link=piece.link,
            summary=shorten(piece.text, SUMMARY_CHARS),
            outlet=str(mail.sender),
            published=mail.sent,
            feed=f"{NEWSLETTER_FEED}{key_of(mail.sender.address):x}",
            guid=f"{key_of(mail.id, at):x}",
            packed_body=packed(escape(piece.text)),
            has_page=False,
            label=piece.label,
        )
        for mail in messages
        if not mail.outgoing and run.now - mail.sent <= OLDEST_NEWSLETTER
        for at, piece in enumerate(mail.items)
    ]
