"""Search hits, read into documents."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from pydantic import BaseModel

from tools.evidence.passages import Document
from tools.evidence.terms import terms
from tools.run import Run
from tools.text import plural, printable, shorten
from tools.web.http import FetchError, host_of
from tools.web.pages import fetch_page
from tools.web.search import Hit

FETCHERS = 8
MOST_PAGE_CHARACTERS = 150_000
MOST_SHELL_CHARACTERS = 600


class PagesRead(BaseModel):
    pages: list[Document]
    unread: dict[str, str]  # Why each of these addresses could not be read.


def read_hits(run: Run, hits: Sequence[Hit], most: int) -> PagesRead:
    """The pages of the best `most` hits. One that can't be read is listed with the cause, and the next is read."""
    read, waiting = PagesRead(pages=[], unread={}), list(hits[: 3 * most])
    if waiting:
        run.stage(f"Reading {plural(min(len(waiting), most), 'page')}")
    pool = ThreadPoolExecutor(FETCHERS)
    try:
        while waiting and (lacking := most - len(read.pages)):
            futures, waiting = [(hit, pool.submit(_document_of, hit)) for hit in waiting[:lacking]], waiting[lacking:]
            for hit, future in futures:
                try:
                    read.pages.append(future.result())
                except FetchError as error:
                    read.unread[hit.url] = str(error)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for the queue.
    return read


def _is_shell(text: str, snippet: str) -> bool:
    """Whether the text is a paywall or a script's shell: short, and without the words of the search snippet."""
    seen = set(terms(snippet))
    return len(text) < MOST_SHELL_CHARACTERS and len(seen) > 5 and 4 * len(seen.intersection(terms(text))) < len(seen)


def _document_of(hit: Hit) -> Document:
    title, text, site, published = hit.title, hit.text, hit.publisher or host_of(hit.url), hit.published
    if not text:
        page = fetch_page(hit.url, origin=hit.origin)
        if _is_shell(page.text, hit.snippet):
            raise FetchError("failed", f"the page at {host_of(hit.url)} shows no article; it may be behind a paywall")
        text, site, published = page.text, hit.publisher or page.site, page.published or published
        title = page.title if page.title != page.site else title
    day = published.date() if published else None
    text = printable(text[:MOST_PAGE_CHARACTERS])
    return Document(shorten(title, 200), text, hit.url, shorten(site, 80), day, in_full=hit.text != hit.title)
