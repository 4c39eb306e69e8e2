"""Each source through real HTTP. Bodies not read with `recorded` are made up after the services' documentation."""

import threading
from urllib.parse import quote

import pytest

from memory.errors import UsageError
from tools.web.http import FetchError
from tools.web.search import SOURCES, search, web_search

SERVICES = ["TAVILY", "BING_NEWS", "GOOGLE_NEWS", "WIKIPEDIA", "HACKERNEWS", "ARXIV", "REDDIT", "REDDIT_API"]


@pytest.fixture(autouse=True)
def all_on_loopback(site, monkeypatch):
    for service in SERVICES:
        monkeypatch.setenv(f"{service}_URL", site.url)
    for engine in ("duckduckgo", "yahoo"):
        monkeypatch.setenv(f"{engine.upper()}_SEARCH_URL", f"{site.url}/{engine}")
    for name in ("LOCAL_ONLY", "CONTACT", "WEB_BACKENDS", "DDGS_PROXY"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def recorded(shared_data):
    return lambda name: (shared_data / "recordings" / name).read_bytes()


@pytest.fixture
def searxng(site, monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", site.url)


def ask(source, query="What is Python?", **options):
    return search([query], [source], **options)


def test_duckduckgo(site, recorded):
    site.add("/duckduckgo", recorded("duckduckgo/html_results.html"))
    hits = web_search("golang", limit=10)
    assert len(hits) == 10
    assert hits[0].url == "https://go.dev/"
    assert all(hit.title and hit.snippet and "duckduckgo" not in hit.url for hit in hits)
    assert [visit.path for visit in site.requests] == ["/duckduckgo"]


@pytest.mark.parametrize(
    ("status", "body", "state"),
    [
        (202, "<p>wait</p>", "blocked"),
        (200, '<div class="anomaly-modal"></div>', "blocked"),
        (200, '<div class="no-results"></div>', "empty"),
        (200, "<p>a new layout</p>", "failed"),
        (200, "", "failed"),
        (500, "", "failed"),
    ],
)
def test_duckduckgo_empty_blocked_and_failed_differ(site, monkeypatch, status, body, state):
    monkeypatch.setenv("WEB_BACKENDS", "DuckDuckGo")
    site.add("/duckduckgo", body, status=status)
    found = ask("web")
    assert found.states == {"web": state}
    assert bool(found.warnings) == (state != "empty")
    assert len(site.requests) == 1


def test_yahoo_answers_when_duckduckgo_blocks(site):
    site.add("/duckduckgo", "", status=202)
    site.add(
        "/yahoo", '<div><div class="compTitle"><a href="https://a.test/"><h3>A</h3></a></div><div>Text</div></div>'
    )
    assert [(hit.title, hit.url) for hit in web_search("a")] == [("A", "https://a.test/")]


def test_a_misspelt_backend_or_source_contacts_nobody(site, monkeypatch):
    monkeypatch.setenv("WEB_BACKENDS", "duckduckg")
    with pytest.raises(UsageError, match="WEB_BACKENDS"):
        ask("web")
    with pytest.raises(UsageError, match="Did you mean 'wikipedia'"):
        search(["a"], ["news", "wikipeda"])
    assert site.requests == []


def test_local_only_holds_for_every_source(site, monkeypatch):
    """Outside names, with our own server as the proxy: whatever got out, through ddgs too, would land there."""
    monkeypatch.setattr("socket.getaddrinfo", lambda *args, **options: pytest.fail("looked a name up"))
    for name in [*SERVICES, "DUCKDUCKGO_SEARCH", "YAHOO_SEARCH"]:
        monkeypatch.setenv(f"{name}_URL", "http://outside.test")
    for name in ("DDGS_PROXY", "http_proxy"):
        monkeypatch.setenv(name, site.url)
    for name in ("LOCAL_ONLY", "REDDIT_CLIENT_ID", "REDDIT_CLIENT_SECRET"):
        monkeypatch.setenv(name, "1")
    found = search(["anything"], list(SOURCES))
    assert found.states == dict.fromkeys(SOURCES, "blocked")
    assert all("LOCAL_ONLY" in warning for warning in found.warnings)
    for name, value in (("TAVILY_API_KEY", "key"), ("SEARXNG_URL", "http://outside.test")):
        monkeypatch.setenv(name, value)
        with pytest.raises(FetchError, match="LOCAL_ONLY"):
            web_search("anything")
    assert site.requests == []


def test_searxng_alone_answers_when_set(site, searxng, recorded, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "key")
    site.add("/search", recorded("searxng/results.json"))
    found = ask("web", "!!g python", limit=5, recent=True)
    assert (len(found.hits), found.hits[0].url, found.hits[0].origin) == (5, "https://www.python.org/", site.url)
    assert [visit.query for visit in site.requests] == [{"q": "g python", "format": "json", "time_range": "week"}]


@pytest.mark.parametrize(
    ("status", "body", "state", "cause"),
    [
        (200, {"results": [], "unresponsive_engines": []}, "empty", ""),
        (200, {"results": [], "unresponsive_engines": [["bing", "timeout"]]}, "failed", "(bing)"),
        (403, "", "blocked", "search.formats"),
        (200, "<html>", "failed", "JSON"),
        (200, [], "failed", "expected form"),
        (200, {"results": [{"url": "https://a.test", "title": 7}]}, "failed", "expected form"),
    ],
)
def test_searxng_troubles(site, searxng, status, body, state, cause):
    site.add("/search", body, status=status)
    found = ask("web")
    assert found.states == {"web": state}
    assert cause in "".join(found.warnings)


def test_tavily(site, recorded, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", "key")
    site.add("/search", recorded("tavily/results_include_domains.json"))
    assert [hit.url.split("/")[2] for hit in web_search("attention " * 100)] == ["arxiv.org"] * 2
    assert site.requests[0].headers["Authorization"] == "Bearer key"
    assert len(site.requests[0].json["query"]) <= 400
    site.add("/search", {"detail": {"error": "limit"}}, status=432)
    assert ask("web").states == {"web": "blocked"}


def test_bing_news_gives_the_publishers_link(site, recorded):
    site.add("/news/search", recorded("bing_news/search_2021.xml"))
    (hit,) = ask("news").hits
    assert hit.url.startswith("https://www.dailymail.co.uk/sport/football/article-9554407/")
    assert (hit.publisher, str(hit.published.date()), hit.text) == ("Daily Mail", "2021-05-07", "")
    assert hit.snippet.startswith("The three European giants")


def test_google_news_steps_in_with_headlines_only(site, recorded):
    site.add("/news/search", "<html><body>Are you a robot?</body></html>")
    site.add("/rss/search", recorded("google_news/world_2026_one_item.xml"))
    (hit,) = ask("news", "world", recent=True).hits
    assert hit.publisher and not hit.title.endswith(hit.publisher)
    assert hit.text == hit.title
    assert site.requests[1].query["q"] == "world when:7d"


def test_an_itemless_feed_is_empty(site):
    site.add("/news/search", "<rss><channel/></rss>")
    assert ask("news").states == {"news": "empty"}


@pytest.mark.parametrize("extract", ["extract", "page_missing", "search_error_http200"])
def test_wikipedia(site, recorded, monkeypatch, extract):
    monkeypatch.setenv("CONTACT", "reader@example.org")
    site.add("/w/api.php", lambda visit: recorded(f"wikipedia/{'search' if 'list' in visit.query else extract}.json"))
    hit = ask("wikipedia").hits[0]
    assert hit.url == f"{site.url}/wiki/Python_(programming_language)"
    assert hit.snippet.startswith("Python is a high-level")
    assert (len(hit.text) > 10_000) == (extract == "extract")
    assert site.requests[0].query["srsearch"] == "Python"
    assert "reader@example.org" in site.requests[0].headers["User-Agent"]


def test_wikipedia_errors(site, recorded):
    site.add("/w/api.php", recorded("wikipedia/search_error_http200.json"))
    assert ask("wikipedia").warnings == ['The source wikipedia failed: Wikipedia says: "title" search is disabled.']
    site.add("/w/api.php", "", status=429, headers={"Retry-After": "60"})
    assert "CONTACT" in ask("wikipedia").warnings[0]


def test_hacker_news(site, recorded):
    site.add("/api/v1/search", recorded("hn_algolia/search_by_date_comments_2018.json"))
    assert ask("hackernews").states == {"hackernews": "empty"}
    stories = [
        {"objectID": "1", "title": "Unnoticed", "url": "https://a.test/", "points": None},
        {"objectID": "2", "title": "Ask HN: Why?", "story_text": "It&#x27;s odd", "points": 50},
    ]
    site.add("/api/v1/search", {"hits": stories})
    assert [(hit.url, hit.text) for hit in ask("hackernews", recent=True).hits] == [
        ("https://news.ycombinator.com/item?id=2", "It's odd"),
        ("https://a.test/", ""),
    ]
    assert site.requests[1].query["tags"] == "story"
    assert "points" not in site.requests[1].query["numericFilters"]


def test_arxiv(site, recorded):
    site.add("/api/query", recorded("arxiv/results.xml"))
    hit = ask("arxiv", 'testing (of "GPT-4').hits[0]
    assert hit.url == "https://arxiv.org/abs/2202.12139v1"
    assert hit.text.startswith("Deep Learning (DL) has")
    assert site.requests[0].query["search_query"] == 'all:"testing" AND all:"GPT-4"'
    assert site.requests[0].headers["Accept"] == "application/atom+xml"


@pytest.mark.parametrize(
    ("name", "status", "state"),
    [("empty", 200, "empty"), ("error_http400", 400, "failed"), ("empty", 406, "blocked"), ("empty", 429, "blocked")],
)
def test_arxiv_troubles(site, recorded, name, status, state):
    site.add("/api/query", recorded(f"arxiv/{name}.xml"), status=status)
    found = ask("arxiv")
    assert (found.states, found.hits) == ({"arxiv": state}, [])


def test_reddit_is_off_without_keys(site, recorded, monkeypatch):
    assert "REDDIT_CLIENT_ID" in ask("reddit").warnings[0]
    assert site.requests == []
    monkeypatch.setenv("REDDIT_CLIENT_ID", "id")
    monkeypatch.setenv("REDDIT_CLIENT_SECRET", "secret")
    site.add("/api/v1/access_token", {"access_token": "short-lived"})
    site.add("/search", recorded("reddit/oauth_listing.json"))
    hits = ask("reddit").hits
    assert (len(hits), hits[0].publisher, hits[0].text) == (3, "r/AskReddit", hits[0].title)
    assert [visit.headers["Authorization"] for visit in site.requests] == ["Basic aWQ6c2VjcmV0", "Bearer short-lived"]


def test_sources_run_side_by_side_and_one_may_fail(site, searxng):
    together = threading.Barrier(3, timeout=15)

    def results(visit):
        together.wait()
        word = visit.query["q"]
        urls = [f"https://{word}.test/", f"https://both.test/?utm_source={word}", "file:///notes.txt"]
        return {"results": [{"url": url} for url in urls]}

    site.add("/search", results)
    site.add("/api/query", lambda visit: (500, {}, str("one" in visit.query["search_query"] and together.wait())))
    found = search(["one", "two", " "], ["web", "arxiv"])
    assert [hit.title for hit in found.hits] == ["both.test", "one.test", "two.test"]
    assert found.states == {"web": "found", "arxiv": "failed"}
    assert len(found.warnings) == 1


def test_a_wrapped_link_stays_whole_and_a_wrapped_advert_goes(site):
    def result(target):
        link = f"//duckduckgo.com/l/?uddg={quote(target, safe='')}&amp;rut=0a1b"
        return f'<div class="result__body"><h2>Title</h2><a href="{link}">Text</a></div>'

    site.add("/duckduckgo", result("https://duckduckgo.com/y.js?ad=1") + result("https://a.test/?id=5&page=2"))
    assert [hit.url for hit in web_search("a")] == ["https://a.test/?id=5&page=2"]
