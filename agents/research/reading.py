"""Searches, and fetches what was found."""

from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from agents.research.state import Documents, Fetched, Result, Results
from tools.run import Run
from tools.text import plural, printable, shorten
from tools.web.http import FetchError, host_of
from tools.web.pages import fetch_page
from tools.web.search import search

FETCHERS = 8
LONGEST_TEXT = 150_000


def look_up(run: Run, queries: list[str], sources: Sequence[str], limit: int) -> Results:
    run.stage(f"Searching {', '.join(sources)}: {shorten('; '.join(queries), 100)}")
    searched = search(queries, sources, limit=limit)
    hits = [Result(**asdict(hit)) for hit in searched.hits]
    return Results(queries=queries, hits=hits, states=dict(searched.states), warnings=searched.warnings)


def read(run: Run, results: Results, tried: Collection[str], most: int) -> Documents:
    """The best hits that were not tried before. A page that can't be had is named, and never quoted."""
    hits = [hit for hit in results.hits if hit.url not in tried][:most]
    if hits:
        run.stage(f"Reading {plural(len(hits), 'page')}")
    documents = Documents(pages=[], unread={})
    pool = ThreadPoolExecutor(FETCHERS)
    try:
        for hit, future in [(hit, pool.submit(_read, hit)) for hit in hits]:
            try:
                documents.pages.append(future.result())
            except FetchError as error:
                documents.unread[hit.url] = str(error)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for the queue.
    return documents


def _read(hit: Result) -> Fetched:
    title, text, site, published = hit.title, hit.text, hit.publisher or host_of(hit.url), hit.published
    if not text:
        page = fetch_page(hit.url, origin=hit.origin)
        text, site, published = page.text, hit.publisher or page.site, page.published or published
        title = page.title if page.title != page.site else title
    return Fetched(
        url=hit.url,
        title=shorten(title, 200),
        site=shorten(site, 80),
        published=published,
        text=printable(text[:LONGEST_TEXT]),
        in_full=hit.text != hit.title,
    )
