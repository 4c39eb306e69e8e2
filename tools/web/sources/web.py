"""General web search: the user's SearXNG if set, else Tavily if it has a key, else the engines behind ddgs."""

import re
from functools import partial
from typing import Any

from memory.errors import UsageError
from tools.env import base_url, env, is_loopback, local_only
from tools.outbound import prepare_connections
from tools.web import network
from tools.web.http import FetchError, request, wait_for_turn
from tools.web.pacing import Pace
from tools.web.sources.base import Hit, Query, first_that_answers
from tools.web.timestamps import timestamp

TAVILY_REFUSALS = {401: "check TAVILY_API_KEY", 432: "the plan's limit is used up", 433: "the plan's limit is used up"}
ENGINE_LABELS = {"duckduckgo": "DuckDuckGo", "yahoo": "Yahoo"}
NO_RESULTS_MARKERS = ("no-results", "We did not find results")
WRAPPED_LINK = re.compile(r"^(?:https:)?//duckduckgo\.com/l/\?uddg=(.*?)(?:&rut=\w*)?$")
ENGINE_PACE = Pace(1, 1.0)
ENGINE_TIMEOUT_SECONDS = 10


def search_web(query: Query) -> list[Hit]:
    if env("SEARXNG_URL"):
        return search_searxng(query)
    if env("TAVILY_API_KEY"):
        return _search_tavily(query)
    return _search_engines(query)


def search_searxng(query: Query, source: str = "web") -> list[Hit]:
    """The hits of the user's own SearXNG. `source` is "web" or "news"."""
    base = base_url("SEARXNG_URL").removesuffix("/search")
    # A word that starts with ! or : would pick another engine or language.
    words = " ".join(word.lstrip("!:") for word in query.text.split())
    params = {"q": words, "format": "json"}
    if source == "news":
        params["categories"] = "news"
    if query.recent:
        params["time_range"] = "week"
    try:
        answer = request(f"{base}/search", params=params).json()
    except FetchError as error:
        if error.http_status == 403:
            raise FetchError("blocked", f"{error}; add json to search.formats in SearXNG's settings.yml") from None
        raise
    if not answer["results"] and (down := answer.get("unresponsive_engines")):
        raise FetchError("failed", f"SearXNG's engines did not answer ({', '.join(name for name, *_ in down)})")
    return _hits_from_json(answer["results"], source, base, date_key="publishedDate")


def _search_tavily(query: Query) -> list[Hit]:
    base = base_url("TAVILY_URL", "https://api.tavily.com")
    body = {"query": query.text, "search_depth": "basic", "max_results": min(query.limit, 20)}
    if query.recent:
        body["time_range"] = "week"
    headers = {"Authorization": f"Bearer {env('TAVILY_API_KEY')}"}
    try:
        answer = request(f"{base}/search", method="POST", json=body, headers=headers).json()
    except FetchError as error:
        if error.http_status in TAVILY_REFUSALS:
            raise FetchError("blocked", f"Tavily refused the request: {TAVILY_REFUSALS[error.http_status]}") from None
        raise
    return _hits_from_json(answer["results"], "web", base, date_key="published_date")


def _hits_from_json(rows: list[dict[str, Any]], source: str, origin: str, *, date_key: str) -> list[Hit]:
    """The hits in the results of SearXNG or Tavily, which differ only in the key of the date."""
    return [
        Hit(row.get("title") or "", row["url"], row.get("content") or "", source, origin, timestamp(row.get(date_key)))
        for row in rows
        if row.get("url")
    ]


def _search_engines(query: Query) -> list[Hit]:
    """The hits of the first public search engine that answers, in the order of WEB_BACKENDS."""
    names = (env("WEB_BACKENDS") or ",".join(ENGINE_LABELS)).lower().replace(",", " ").split()
    if not names or set(names) - set(ENGINE_LABELS):
        raise UsageError(f"WEB_BACKENDS may name only {' and '.join(ENGINE_LABELS)}. Correct it in .env.")
    # ddgs has its own HTTP client, whose redirects and proxies we can't check.
    if local_only():
        raise FetchError("blocked", "no search engine was contacted, because LOCAL_ONLY is set; set SEARXNG_URL")
    return first_that_answers([partial(_search_engine, name) for name in names], query)


def _search_engine(name: str, query: Query) -> list[Hit]:
    """The hits of one of ddgs's engines, by its name.

    `DDGS.text` is not used: it reports a block as "no results" and, given a name it doesn't know, sends the query to
    every engine it has.
    """
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException

    label = ENGINE_LABELS[name]
    url = env(f"{name.upper()}_SEARCH_URL") or ENGINES["text"][name].search_url
    prepare_connections()
    proxy = None if is_loopback(url) else env("DDGS_PROXY") or None
    engine = ENGINES["text"][name](
        proxy=proxy, timeout=ENGINE_TIMEOUT_SECONDS, verify=env("REQUESTS_CA_BUNDLE") or True
    )
    params = engine.build_payload(query.text, "us-en", "moderate", "w" if query.recent else None, 1)
    if not is_loopback(url):
        wait_for_turn(label, ENGINE_PACE)
    try:
        reply = engine.http_client.get(url, params=params)
    except DDGSException as error:
        network.unreachable(url, error)
        raise FetchError("unreachable", f"{label} could not be reached") from None
    network.reached()
    if reply.status_code >= 500:
        raise FetchError("failed", f"{label} answered with an error (HTTP {reply.status_code})")
    readable = reply.status_code == 200 and reply.text.strip()
    found = engine.extract_results(reply.text) if readable else []
    for result in found:  # ddgs would cut a wrapped link at its first `&`, and let a wrapped advert through.
        vars(result)["href"] = WRAPPED_LINK.sub(r"\1", result.href)
    found = engine.post_extract_results(found)
    hits = [Hit(result.title, result.href, result.body, "web", "") for result in found if result.href]
    if hits:
        return hits
    if reply.status_code != 200 or "anomaly-modal" in reply.text:
        raise FetchError("blocked", f"{label} took the search for a robot's; this can last an hour")
    if not any(marker in reply.text for marker in NO_RESULTS_MARKERS):
        raise FetchError("failed", f"{label} sent a page without results; updating ddgs may help")
    return []
