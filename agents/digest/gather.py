"""Feeds, newsletters and standing topics, read at the same time."""

from concurrent.futures import ThreadPoolExecutor
from html import escape

from agents.digest.declaration import DigestSettings
from agents.digest.feeds import read_feeds
from agents.digest.items import SUMMARY_CHARS, Item, packed
from agents.digest.newsletters import newsletter_items
from agents.research.declaration import ResearchSettings
from tools.model.small.catalog import SMALL_MODELS
from tools.run import Run
from tools.settings import Settings
from tools.text import shorten
from tools.web.http import host_of

HITS_PER_SOURCE = 10


def gather(run: Run, feeds: list[str], topics: list[str]) -> list[Item]:
    sources = _sources(run.settings)
    with ThreadPoolExecutor(4) as pool:
        # Topics need all the small models, which can load while the feeds are awaited.
        pool.submit(lambda: [run.model.small(one) for one in SMALL_MODELS if topics and one.is_fetched])
        searches = [pool.submit(_search, topic, sources) for topic in topics if sources]
        items = read_feeds(run, feeds) + newsletter_items(run)
        for search in searches:
            found, warnings = search.result()
            items += found
            for warning in warnings:
                run.warn(warning)
    return items


def _sources(settings: Settings) -> list[str]:
    """The digest's own, or else the research sources. An encyclopedia has no news."""
    if (own := settings.of(DigestSettings).sources) is not None:
        return own
    usual = settings.of(ResearchSettings).sources
    return [name for name in usual if name.lower() != "wikipedia"] or settings.of(ResearchSettings).sources


def _search(topic: str, sources: list[str]) -> tuple[list[Item], list[str]]:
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
