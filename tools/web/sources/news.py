"""News: the user's SearXNG if set, else Bing News, and Google News when Bing fails."""

from urllib.parse import parse_qs, urlsplit

from tools.env import base_url, env
from tools.html_text import plain_text
from tools.web.http import FetchError, request
from tools.web.sources import searxng
from tools.web.sources.base import Hit, Query
from tools.web.sources.xml_feed import entries
from tools.web.timestamps import timestamp


def search(query: Query) -> list[Hit]:
    if env("SEARXNG_URL"):
        return searxng.search(query, "news")
    try:
        return _bing(query)
    except FetchError as first:
        try:
            return _google(query)
        except FetchError as second:
            raise FetchError(first.kind, f"{first}; {second}") from None


def _bing(query: Query) -> list[Hit]:
    base = base_url("BING_NEWS_URL", "https://www.bing.com")
    params = {"q": query.text, "format": "rss"} | ({"qft": 'interval="8"'} if query.recent else {})
    return [
        Hit(
            item["title"],
            parse_qs(urlsplit(item["link"]).query).get("url", [item["link"]])[0],
            plain_text(item.get("description", "")),
            "news",
            base,
            timestamp(item.get("pubdate")),
            publisher=item.get("source", ""),
        )
        for item in entries(request(f"{base}/news/search", params=params))
    ]


def _google(query: Query) -> list[Hit]:
    """Its links open only in a browser and its items have no text, so the headline is all there is to read."""
    base = base_url("GOOGLE_NEWS_URL", "https://news.google.com")
    params = {"q": query.text + (" when:7d" if query.recent else ""), "hl": "en-US", "gl": "US", "ceid": "US:en"}
    hits = []
    for item in entries(request(f"{base}/rss/search", params=params)):
        publisher = item.get("source", "")
        title = item["title"].removesuffix(f" - {publisher}")
        hits.append(Hit(title, item["link"], "", "news", base, timestamp(item.get("pubdate")), title, publisher))
    return hits
