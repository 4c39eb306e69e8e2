"""Feeds and standing topics, read at the same time."""

from concurrent.futures import ThreadPoolExecutor
from html import escape

from tools.digest.feeds import read_feeds
from tools.digest.items import SUMMARY_CHARS, Item, packed
from tools.runtime.run import Run
from tools.runtime.settings import Settings
from tools.text import shorten
from tools.web.http import host_of

HITS_PER_SOURCE = 10


def gather(run: Run, feeds: list[str], topics: list[str]) -> list[Item]:
    sources = _sources(run.settings)
    with ThreadPoolExecutor(4) as pool:
        searches = [pool.submit(_search, topic, sources) for topic in topics if sources]
        items = read_feeds(run, feeds)
        for search in searches:
            found, warnings = search.result()
            items += found
            for warning in warnings:
                run.warn(warning)
    return items


def _sources(settings: Settings) -> list[str]:
    """The digest's own, or else the research sources. An encyclopedia has no news."""
    if settings.digest.sources is not None:
        return settings.digest.sources
    return [name for name in settings.research.sources if name.lower() != "wikipedia"] or settings.research.sources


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
