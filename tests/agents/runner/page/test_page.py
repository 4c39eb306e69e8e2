import json
from datetime import UTC, datetime, timedelta

import feedparser
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.briefing.parts import ListedEvent
from agents.briefing.timeline import lay_out
from agents.digest.ratings import rate
from agents.runner.catalog import load_settings
from agents.runner.page.rendering import render
from memory import interactions
from tests.support.browser import chromium
from tools.outputs import is_own_output

HOSTILE = "<img src=x onerror=document.title=1></style><script>document.title=1</script>"
QUOTE = "The regional railway will run sleeper trains along the coast again from April."


@pytest.fixture
def edition(cli, home, site):
    """The page as the runner leaves it after a real briefing, digest and market report."""
    today = datetime.now(UTC).date()
    tasks = [{"title": HOSTILE, "due": str(today)}, {"title": "W" * 300, "due": "2020-01-01"}]
    tasks += [{"title": f"Old task {number}", "due": str(today - timedelta(2))} for number in range(20)]
    (home / "tasks.json").write_text(json.dumps(tasks))
    event = f'SUMMARY:" onclick="x {HOSTILE}\nDTSTART:{today:%Y%m%d}T100000\nDURATION:PT2H'
    (home / "a.ics").write_text(f"BEGIN:VCALENDAR\nBEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR")
    (home / "AAA.csv").write_text("Date,Close\n" + "".join(f"{today - timedelta(n)},{100 + n}\n" for n in range(12)))
    item = {"id": "1", "title": f"Night trains return {HOSTILE}", "url": f"{site.url}/story", "content_text": QUOTE}
    site.add("/feed", {"version": "https://jsonfeed.org/version/1", "title": "Courier", "items": [item]})
    cli("digest", "--no-model", "--feed", f"{site.url}/feed")
    cli("market", "AAA", "--no-model", "--prices", home)
    cli("briefing", "--no-model", "--calendar", home / "a.ics", "--calendar", home / "gone.ics")
    return home / "output" / "today.html"


@pytest.fixture
def page():
    with chromium() as browser:
        yield browser.new_page()


def test_in_a_browser(edition, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(edition.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [edition.as_uri()]

    assert HOSTILE in page.inner_text("#tasks")
    assert HOSTILE in page.inner_text("#agenda")
    assert page.locator("script, form, [onerror], [onclick]").count() == 0
    assert "gone.ics" in page.inner_text(".notice")
    assert "briefing" in page.inner_text("#status")
    assert page.evaluate("document.querySelector('figure img').naturalWidth") > 0

    assert not page.is_visible("blockquote")
    page.click("#stories summary")
    assert QUOTE in page.inner_text("blockquote")

    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

    def brightness():
        return int(page.evaluate("getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]"))

    assert brightness() > 200
    page.emulate_media(color_scheme="dark")
    assert brightness() < 50
    assert "Old task 19" not in page.inner_text("#tasks")
    page.emulate_media(media="print")
    assert brightness() == 255
    assert "Old task 19" in page.inner_text("#tasks")


def test_the_feed_has_one_entry_a_day_and_keeps_its_id(edition, cli, home):
    path = edition.with_name("editions.atom")
    [before] = feedparser.parse(path.read_bytes()).entries
    cli("briefing", "--no-model", "--calendar", home / "a.ics")
    cli("briefing", "--no-model", "--date", datetime.now(UTC).date() - timedelta(1))
    feed = feedparser.parse(path.read_bytes(), sanitize_html=False)
    [entry] = feed.entries
    assert (feed.bozo, feed.version, entry.id) == (False, "atom10", before.id)
    content = entry.content[0].value
    assert (content.count("MORNING BRIEFING"), "Night trains" in content, "<script" in content) == (1, True, False)
    assert is_own_output(edition)


def test_a_second_digest_with_nothing_new_keeps_the_stories(edition, cli, site):
    cli("digest", "--no-model", "--feed", f"{site.url}/feed")
    assert QUOTE in edition.read_text(encoding="utf-8")


def test_controls_show_the_current_rating(edition, site):
    rate(f"{site.url}/story", "more")
    page = render(load_settings(), controls=True)
    assert page.count('name="undo" value="more"') == page.count('name="set" value="less"') == 1


def test_until_todays_edition_the_page_says_that_it_is_an_earlier_one(cli, home):
    assert "Nothing has been written" in render(load_settings())
    cli("briefing", "--no-model", "--date", "2020-03-11")
    page = (home / "output" / "today.html").read_text(encoding="utf-8")
    assert "This is the edition of Wednesday, 11 March 2020" in page


def test_a_failed_run_is_at_the_top(edition):
    interactions.finish(interactions.begin("digest", {}, rehearsal=False), "failed", "The disk is full.", seconds=0)
    assert "Digest: The disk is full." in render(load_settings())


@given(
    st.lists(st.lists(st.times().map("{:%H:%M}".format), min_size=2, max_size=2).map(sorted), min_size=1, max_size=8)
)
def test_bars_stay_on_the_strip_and_off_each_other(spans):
    bars = lay_out([ListedEvent(title="A", start=start, end=end) for start, end in spans], []).bars
    for index, bar in enumerate(bars):
        assert 0 <= bar.left < bar.left + bar.width <= 100.02
        assert all(later.left >= bar.left + bar.width - 0.02 for later in bars[index + 1 :] if later.lane == bar.lane)


def test_a_draft_waits_in_the_briefing_and_on_the_page_until_it_is_judged(edition, cli, home, site, monkeypatch):
    article = (
        f"<article><h1>Night trains</h1><p>{QUOTE}</p><p>Night trains will leave the coast at 22:10.</p></article>"
    )
    url = site.add("/article", f"<html><body>{article}</body></html>", headers={"Content-Type": "text/html"})
    site.add("/search", {"results": [{"url": url, "title": "Night trains", "content": QUOTE}]})
    monkeypatch.setenv("SEARXNG_URL", site.url)
    (home / "daybreak.toml").write_text('[research]\nsources = ["web"]')
    draft = cli("draft", "night trains", "--no-model", "--json").json

    briefing = cli("briefing", "--no-model", "--json").json
    assert [waiting["title"] for waiting in briefing["drafts"]] == [draft["title"]]
    assert briefing["stories"][0]["url"] == f"{site.url}/story"
    assert f"daybreak approve {draft['id']}" in edition.read_text(encoding="utf-8")

    cli("approve", draft["id"])
    assert cli("briefing", "--no-model", "--json").json["drafts"] == []
    assert "waiting for your review" not in edition.read_text(encoding="utf-8")
