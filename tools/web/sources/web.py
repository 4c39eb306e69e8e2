"""General web search: the user's SearXNG if set, else Tavily if it has a key, else the engines behind ddgs."""

from tools.env import env
from tools.web.sources import engines, searxng, tavily
from tools.web.sources.base import Hit, Query


def search(query: Query) -> list[Hit]:
    if env("SEARXNG_URL"):
        return searxng.search(query)
    if env("TAVILY_API_KEY"):
        return tavily.search(query)
    return engines.search(query)
