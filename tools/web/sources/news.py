"""News search: the user's SearXNG if set, else Bing News, and Google News when Bing fails."""

from urllib.parse import parse_qs, urlsplit

from tools.env import base_url, env
from tools.html_text import plain_text
from tools.web.http import request
from tools.web.sources.base import Hit, Query, feed_entries, first_that_answers
from tools.web.sources.web import search_searxng
from tools.web.timestamps import timestamp


def search_news(query: Query) -> list[Hit]:
    if env("SEARXNG_URL"):
        return search_searxng(query, "news")
    return first_that_answers([_search_bing_news, _search_google_news], query)


def _search_bing_news(query: Query) -> list[Hit]:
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
        for item in feed_entries(request(f"{base}/news/search", params=params))
    ]


def _search_google_news(query: Query) -> list[Hit]:
    """Google News's hits, with the headline as their text: its items have none, and its links need a browser."""
    base = base_url("GOOGLE_NEWS_URL", "https://news.google.com")
    params = {"q": query.text + (" when:7d" if query.recent else ""), "hl": "en-US", "gl": "US", "ceid": "US:en"}
    hits = []
    for item in feed_entries(request(f"{base}/rss/search", params=params)):
        publisher = item.get("source", "")
        title = item["title"].removesuffix(f" - {publisher}")
        hits.append(Hit(title, item["link"], "", "news", base, timestamp(item.get("pubdate")), title, publisher))
    return hits
