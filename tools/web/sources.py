"""The search sources. Each is a function from a `Query` to a list of `Hit`s, and raises FetchError."""

import re
from base64 import b64encode
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import parse_qs, quote, urlsplit

from lxml import etree

from memory.errors import UsageError
from memory.secrets import keep_secret
from tools.env import base_url, env, is_loopback, local_only
from tools.html_text import plain_text
from tools.outbound import prepare_connections
from tools.text import STOP_WORDS, one_line
from tools.web import network
from tools.web.http import FetchError, HttpReply, host_of, request, wait_for_turn
from tools.web.pacing import Pace
from tools.web.timestamps import timestamp

RECENT = timedelta(days=7)
TAVILY_REFUSALS = {401: "check TAVILY_API_KEY", 432: "the plan's limit is used up", 433: "the plan's limit is used up"}
ENGINE_LABELS = {"duckduckgo": "DuckDuckGo", "yahoo": "Yahoo"}
NO_RESULTS_MARKERS = ("no-results", "We did not find results")
WRAPPED_LINK = re.compile(r"^(?:https:)?//duckduckgo\.com/l/\?uddg=(.*?)(?:&rut=\w*)?$")
ENGINE_PACE = Pace(1, 1.0)
ENGINE_TIMEOUT_SECONDS = 10
WIKIPEDIA_PACE_WITH_CONTACT, WIKIPEDIA_PACE = Pace(200, 60), Pace(10, 60)
WIKI_HEADING = re.compile(r"^=+ (.*) =+$", re.MULTILINE)
ARXIV_PACE = Pace(1, 3.0)
MOST_ARXIV_KEYWORDS = 6
LEAST_POINTS_OF_A_NOTICED_STORY = 3


@dataclass(frozen=True)
class Query:
    text: str
    limit: int = 8
    recent: bool = False  # the last week only, where the source can tell

    def keywords(self) -> list[str]:
        """The query's words without stop words, for engines that demand every word and so fail on a whole question."""
        words = re.findall(r"\w+(?:[.-]\w+)*[+#]*", self.text)
        return [word for word in words if word.lower() not in STOP_WORDS or (word.isupper() and word[1:])] or words

    def recent_since(self) -> datetime:
        return datetime.now(UTC) - RECENT


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str
    source: str  # "web", "news"…
    origin: str  # pass it to fetch_page
    published: datetime | None = None
    text: str = ""  # if set, all there is to read: don't fetch the URL
    publisher: str = ""


def first_that_answers(services: Iterable[Callable[[Query], list[Hit]]], query: Query) -> list[Hit]:
    """The hits of the first service that does not fail. If all do, the FetchError names each one's cause."""
    failures = []
    for service in services:
        try:
            return service(query)
        except FetchError as error:
            failures.append(error)
    raise FetchError(failures[0].kind, "; ".join(map(str, failures)))


def feed_entries(reply: HttpReply) -> list[dict[str, str]]:
    """Each RSS or Atom entry's texts by lower-case field name, without the namespace: Bing's changes with the query."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
    root = etree.fromstring(reply.body, parser) if reply.body.strip() else None
    if root is None or _local_name(root.tag) not in ("rss", "feed"):
        raise FetchError("blocked", f"{host_of(reply.url)} sent a web page instead of results")
    return [
        {_local_name(field.tag): one_line(field.text or "") for field in entry.iterchildren("{*}*")}
        for entry in root.iter("{*}item", "{*}entry")
    ]


def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2].lower()


def search_web(query: Query) -> list[Hit]:
    if env("SEARXNG_URL"):
        return search_searxng(query)
    return _search_tavily(query) if env("TAVILY_API_KEY") else _search_engines(query)


def search_searxng(query: Query, source: str = "web") -> list[Hit]:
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
    return [
        Hit(row.get("title") or "", row["url"], row.get("content") or "", source, origin, timestamp(row.get(date_key)))
        for row in rows
        if row.get("url")
    ]


def _search_engines(query: Query) -> list[Hit]:
    names = (env("WEB_BACKENDS") or ",".join(ENGINE_LABELS)).lower().replace(",", " ").split()
    if not names or set(names) - set(ENGINE_LABELS):
        raise UsageError(f"WEB_BACKENDS may name only {' and '.join(ENGINE_LABELS)}. Correct it in .env.")
    # ddgs has its own HTTP client, whose redirects and proxies we can't check.
    if local_only():
        raise FetchError("blocked", "no search engine was contacted, because LOCAL_ONLY is set; set SEARXNG_URL")
    return first_that_answers([partial(_search_engine, name) for name in names], query)


def _search_engine(name: str, query: Query) -> list[Hit]:
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException

    # Not `DDGS.text`: it reports a block as "no results", and for an unknown name asks every engine that it has.
    label = ENGINE_LABELS[name]
    url = env(f"{name.upper()}_SEARCH_URL") or ENGINES["text"][name].search_url
    prepare_connections()
    proxy = None if is_loopback(url) else env("DDGS_PROXY") or None
    engine = ENGINES["text"][name](proxy, ENGINE_TIMEOUT_SECONDS, verify=env("REQUESTS_CA_BUNDLE") or True)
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


def search_news(query: Query) -> list[Hit]:
    if env("SEARXNG_URL"):
        return search_searxng(query, "news")
    return first_that_answers([_search_bing_news, _search_google_news], query)


def _search_bing_news(query: Query) -> list[Hit]:
    base = base_url("BING_NEWS_URL", "https://www.bing.com")
    params = {"q": query.text, "format": "rss"} | ({"qft": 'interval="8"'} if query.recent else {})
    hits = []
    for item in feed_entries(request(f"{base}/news/search", params=params)):
        url = parse_qs(urlsplit(item["link"]).query).get("url", [item["link"]])[0]
        snippet, published = plain_text(item.get("description", "")), timestamp(item.get("pubdate"))
        hits.append(Hit(item["title"], url, snippet, "news", base, published, publisher=item.get("source", "")))
    return hits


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


def search_wikipedia(query: Query) -> list[Hit]:
    """Wikipedia's articles, the best of them with their whole text. WIKIPEDIA_URL picks the language."""
    base = base_url("WIKIPEDIA_URL", "https://en.wikipedia.org")
    rows = _query_wikipedia(base, list="search", srsearch=" ".join(query.keywords()), srlimit=query.limit)["search"]
    hits = []
    for row in rows:
        url = f"{base}/wiki/{quote(row['title'].replace(' ', '_'), safe='/:,()')}"
        hits.append(Hit(row["title"], url, plain_text(row["snippet"]), "wikipedia", base, publisher="Wikipedia"))
    # A full text costs a request of its own. The other hits can still be read as pages.
    for index, hit in enumerate(hits[: 3 if env("CONTACT") else 1]):
        with suppress(FetchError):
            pages = _query_wikipedia(base, prop="extracts", explaintext=1, redirects=1, titles=hit.title)["pages"]
            text = "".join(page.get("extract", "") for page in pages.values())
            hits[index] = replace(hit, text=WIKI_HEADING.sub(r"\1", text))
    return hits


def _query_wikipedia(base: str, **params: str | int) -> Any:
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
    return [hit for hit in hits if not (query.recent and hit.published and hit.published < query.recent_since())]


def search_hackernews(query: Query) -> list[Hit]:
    base = base_url("HACKERNEWS_URL", "https://hn.algolia.com")
    params: dict[str, str | int] = {"query": " ".join(query.keywords()), "tags": "story", "hitsPerPage": 30}
    if query.recent:
        params["numericFilters"] = f"created_at_i>{int(query.recent_since().timestamp())}"
    stories = [row for row in request(f"{base}/api/v1/search", params=params).json()["hits"] if row.get("title")]
    # The service has refused filters on points, so stories that nobody noticed go last here.
    stories.sort(key=lambda row: (row.get("points") or 0) < LEAST_POINTS_OF_A_NOTICED_STORY)
    hits = []
    for row in stories:
        post = plain_text(row.get("story_text") or "")
        url = row.get("url") or f"https://news.ycombinator.com/item?id={row['objectID']}"
        text = "" if row.get("url") else post
        hits.append(Hit(row["title"], url, post, "hackernews", base, timestamp(row.get("created_at")), text))
    return hits


def search_reddit(query: Query) -> list[Hit]:
    """Reddit posts, found with the user's own OAuth keys: it refuses anonymous requests."""
    headers = {"Authorization": f"Bearer {_reddit_access_token()}"}
    base = base_url("REDDIT_API_URL", "https://oauth.reddit.com")
    params: dict[str, str | int] = {"q": " ".join(query.keywords()), "limit": query.limit, "type": "link"}
    params |= {"sort": "relevance", "t": "week" if query.recent else "all", "raw_json": 1}
    hits = []
    for child in request(f"{base}/search", params=params, headers=headers).json()["data"]["children"]:
        post = child["data"]
        if post.get("over_18"):
            continue
        body, published = post.get("selftext") or "", datetime.fromtimestamp(post["created_utc"], UTC)
        if post.get("is_self"):
            url, forum = f"https://www.reddit.com{post['permalink']}", f"r/{post['subreddit']}"
            hits.append(Hit(post["title"], url, body, "reddit", base, published, body or post["title"], forum))
        else:
            hits.append(Hit(post["title"], post["url"], body, "reddit", base, published))
    return hits


def _reddit_access_token() -> str:
    client, secret = env("REDDIT_CLIENT_ID"), env("REDDIT_CLIENT_SECRET")
    if not (client and secret):
        raise FetchError("blocked", "Reddit is off until REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET are in .env")
    url = f"{base_url('REDDIT_URL', 'https://www.reddit.com')}/api/v1/access_token"
    headers = {"Authorization": f"Basic {b64encode(f'{client}:{secret}'.encode()).decode()}"}
    answer = request(url, method="POST", data={"grant_type": "client_credentials"}, headers=headers).json()
    if "access_token" not in answer:
        raise FetchError("blocked", "Reddit did not accept REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET")
    keep_secret(answer["access_token"])
    return str(answer["access_token"])
