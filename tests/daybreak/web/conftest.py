import json
import socket
import threading
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from html import escape

import pytest
import requests
import uvicorn

from benchmarks.as_on import morning_of
from daybreak.web.app import create_app
from daybreak.web.guard import Guard
from tests.support import sample_day
from tests.support.browser import chromium
from tests.support.routine import HOSTILE

FACT = "The harbour ferry was built in 1987 by the shipyard at Kiel."
ARTICLE = f"<html><title>The harbour ferry</title><article><h1>The harbour ferry</h1><p>{FACT} It crosses the bay "
ARTICLE += "twelve times a day, and carries bicycles and a few cars. In winter the last crossing is at six, "
ARTICLE += "and in summer at ten. Tickets are sold on board, and children travel free.</p></article></html>"


@dataclass
class Served:
    guard: Guard
    url: str

    def request(self, method, path, token=False, **options):
        headers = ({"Authorization": f"Bearer {self.guard.token}"} if token else {}) | options.pop("headers", {})
        with requests.Session() as session:
            session.trust_env = False
            return session.request(method, self.url + path, headers=headers, timeout=120, **options)


@pytest.fixture(scope="module")
def server(request):
    """Each request goes to the home of the test that makes it. It always listens on loopback, whatever host a test
    names for its guard to believe in."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        guard = Guard(getattr(request, "param", "127.0.0.1"), listener.getsockname()[1])
        running = uvicorn.Server(uvicorn.Config(create_app(guard), log_config=None))
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        yield Served(guard, f"http://127.0.0.1:{guard.port}")
        running.should_exit = True
        thread.join()


@pytest.fixture
def web(home, site, monkeypatch):
    """A search engine that knows one page."""
    page = site.add("/ferry", ARTICLE, headers={"Content-Type": "text/html"})
    site.add("/search", {"results": [{"url": page, "title": "The harbour ferry", "content": FACT}]})
    monkeypatch.setenv("SEARXNG_URL", site.url)
    (home / "daybreak.toml").write_text("[research]\nsources = 'web'")
    return site


@pytest.fixture
def edition(home, cli):
    (home / "tasks.json").write_text(
        json.dumps([{"title": f"Pay the dentist {HOSTILE}", "due": str(date.today() - timedelta(2))}])
    )
    item = f"<title>Ferry returns {escape(escape(HOSTILE))}</title><link>https://example.org/ferry</link>"
    (home / "feed.xml").write_text(f"<rss><channel><title>News</title><item>{item}</item></channel></rss>")
    cli("digest", "--feed", home / "feed.xml", "--no-model")
    return cli("briefing", "--no-model", "--json").json


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        context.set_default_timeout(60_000)
        yield context.new_page()


def days_ago(days):
    return datetime.now(UTC).date() - timedelta(days)


@pytest.fixture
def run(cli):
    def run(*args, ago=0):
        with morning_of(days_ago(ago)):
            result = cli(*args, "--no-model", "--json")
        assert result.code in (0, 3), result.err
        return result.json

    return run


@pytest.fixture
def sample(home, web):
    sample_day.set_out(home, days_ago(0))


@pytest.fixture
def visit(server, page):
    page.goto(f"{server.url}/docs?token={server.guard.token}")
    return lambda path="/": page.goto(server.url + path)


def press(place, label):
    with place.page.expect_navigation():
        place.get_by_role("button", name=label, exact=True).click()
