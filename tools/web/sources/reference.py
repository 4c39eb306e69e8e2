"""Searches Wikipedia and arXiv, whose hits come with their text."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from tools.env import base_url, env
from tools.html_text import plain_text
from tools.web.http import FetchError, request
from tools.web.pacing import Pace
from tools.web.sources.base import Hit, Query, feed_entries
from tools.web.timestamps import timestamp

WIKIPEDIA_PACE_WITH_CONTACT, WIKIPEDIA_PACE = Pace(200, 60), Pace(10, 60)
WIKI_HEADING = re.compile(r"^=+ (.*) =+$", re.MULTILINE)
ARXIV_PACE = Pace(1, 3.0)
MOST_ARXIV_KEYWORDS = 6


def search_wikipedia(query: Query) -> list[Hit]:
    """Wikipedia's articles, the best of them with their whole text. WIKIPEDIA_URL picks the language."""
    base = base_url("WIKIPEDIA_URL", "https://en.wikipedia.org")
    rows = _query_wikipedia(base, list="search", srsearch=" ".join(query.keywords()), srlimit=query.limit)["search"]
    hits = [
        Hit(
            row["title"],
            _article_url(base, row["title"]),
            plain_text(row["snippet"]),
            "wikipedia",
            base,
            publisher="Wikipedia",
        )
        for row in rows
    ]
    # A full text costs a request of its own. The other hits can still be read as pages.
    for index, hit in enumerate(hits[: 3 if env("CONTACT") else 1]):
        with suppress(FetchError):
            hits[index] = replace(hit, text=_article_text(base, hit.title))
    return hits


def _article_url(base: str, title: str) -> str:
    return f"{base}/wiki/{quote(title.replace(' ', '_'), safe='/:,()')}"


def _article_text(base: str, title: str) -> str:
    pages = _query_wikipedia(base, prop="extracts", explaintext=1, redirects=1, titles=title)["pages"]
    return WIKI_HEADING.sub(r"\1", "".join(page.get("extract", "") for page in pages.values()))


def _query_wikipedia(base: str, **params: str | int) -> Any:
    """The `query` object that Wikipedia's API answers to these parameters."""
    pace = WIKIPEDIA_PACE_WITH_CONTACT if env("CONTACT") else WIKIPEDIA_PACE
    try:
        answer = request(f"{base}/w/api.php", params={"action": "query", "format": "json", **params}, pace=pace).json()
    except FetchError as error:
        if error.kind == "blocked" and error.http_status and not env("CONTACT"):
            raise FetchError("blocked", f"{error}; it allows more once CONTACT in .env has your mail address") from None
        raise
    if problem := answer.get("error"):
        limited = problem.get("code") == "ratelimited"
        raise FetchError("blocked" if limited else "failed", f"Wikipedia says: {problem.get('info')}")
    return answer["query"]


def search_arxiv(query: Query) -> list[Hit]:
    """arXiv's papers, with the abstract as their text."""
    base = base_url("ARXIV_URL", "https://export.arxiv.org")
    # Bare phrases can hang the service, and stray brackets draw an error.
    terms = " AND ".join(f'all:"{word}"' for word in query.keywords()[:MOST_ARXIV_KEYWORDS])
    params: dict[str, str | int] = {"search_query": terms, "start": 0, "max_results": query.limit}
    params |= {"sortBy": "submittedDate" if query.recent else "relevance", "sortOrder": "descending"}
    try:
        reply = request(f"{base}/api/query", params=params, headers={"Accept": "application/atom+xml"}, pace=ARXIV_PACE)
    except FetchError as error:
        if error.http_status == 406:
            raise FetchError("blocked", "arXiv is limiting requests (HTTP 406)") from None
        if error.http_status != 400 or not error.reply:
            raise
        reply = error.reply
    hits = []
    for paper in feed_entries(reply):
        if "/api/errors" in paper["id"]:
            raise FetchError("failed", f"arXiv says: {paper['summary']}")
        url, abstract = paper["id"].replace("http://", "https://"), paper["summary"]
        hits.append(Hit(paper["title"], url, abstract, "arxiv", base, timestamp(paper["published"]), abstract, "arXiv"))
    return [hit for hit in hits if not (query.recent and hit.published and hit.published < query.since())]
