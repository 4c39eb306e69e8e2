import json
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.digest.feed_formats import FeedError, feed_date, parse_feed, parse_opml, summaries
from agents.digest.feeds import FeedAddress, locate, read_source


def test_every_public_sample_reads_right(shared_data):
    for expected in json.loads((shared_data / "feeds/expected.json").read_text()):
        path = shared_data / "feeds" / expected["file"]
        read = read_source(FeedAddress(str(path)))
        if expected["kind"] == "opml":
            found = (len(read), read[0].name, read[0].address)
        else:
            read = parse_feed(path.read_text(), expected["feed_url"]) if "feed_url" in expected else read
            found = (len(read.items), read.items[0].title, read.items[0].link or None)
            assert not read.cut_short
        link = expected.get("first_link_resolved", expected["first_link"])
        assert found == (expected["items"], expected["first_title"], link), path.name


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Wed, 16 Nov 2022 00:38:15 +0100", "2022-11-15 23:38"),
        ("Wed, 16 Nov 2022 08:00:00 EST", "2022-11-16 13:00"),
        ("mar, 17 gen 2023 10:00:00 +0100", "2023-01-17 09:00"),
        ("Mo, 02 Okt 2023 10:00:00 GMT", "2023-10-02 10:00"),
        ("2023-10-02T10:00:00.5-02:00", "2023-10-02 12:00"),
        ("October 2nd, 2023", "2023-10-02 00:00"),
        ("25.12.2023 10:00", "2023-12-25 10:00"),
        ("12/25/2023", "2023-12-25 00:00"),
        *[(text, None) for text in ("", "yesterday", "03/04/2024", "31 Feb 2023", "2 Nov", "1 Jan 1970 00:00", "12")],
    ],
)
def test_dates(text, expected):
    assert (moment := feed_date(text)) is expected or f"{moment:%Y-%m-%d %H:%M}" == expected


@given(st.datetimes(datetime(1991, 1, 1), datetime(2100, 1, 1), timezones=st.just(UTC)))
def test_both_standard_date_forms_round_trip(moment):
    moment = moment.replace(microsecond=0)
    assert feed_date(format_datetime(moment)) == feed_date(moment.isoformat()) == moment


PIECES = ["<rss>", "<feed>", "<channel>", "<item>", "</item>", "<entry>", "<title>", "</title>", "<link>", "</link>"]
PIECES += ["http://[", "&#xD800;", "&#99999999999;", "<![CDATA[", "<![x[", '{"items":[', '{"id":', "]}", "<pubDate>"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)))
def test_any_text_is_a_feed_or_not_or_a_named_fault(pieces):
    with suppress(FeedError):
        feed = parse_feed("".join(pieces), "https://example.com/feed")
        assert feed is None or all(item.link == "" or item.link.startswith("http") for item in feed.items)
    assert isinstance(parse_opml("<opml>" + "".join(pieces)), dict)


def test_links_resolve_and_only_web_links_stay(desk):
    entries = [{"title": "A", "link": "../a b"}, {"title": "B", "link": "javascript:x"}, {"title": "C", "guid": "17"}]
    feed = parse_feed(desk.rss(*entries), "https://me:password@example.com/blog/feed.xml")
    assert [item.link for item in feed.items] == ["https://example.com/a%20b", "", ""]


@pytest.mark.parametrize(("title", "encoding"), [("Новости науки", "windows-1251"), ("Café à Zürich", "utf-16")])
def test_declared_encodings(desk, tmp_path, title, encoding):
    text = desk.rss({"title": title}).replace('"1.0"?', f'"1.0" encoding="{encoding}"?')
    (tmp_path / "feed.xml").write_bytes(text.encode(encoding))
    assert read_source(FeedAddress(str(tmp_path / "feed.xml"))).items[0].title == title


def test_lines_under_every_item_are_not_its_summary():
    footer = '<p>The post <a href="/{0}">{0}</a> appeared first on The Blog.</p><p>Points: {1}</p>'
    texts = ["Otters return", "Bridge closes", "Rain due"]
    assert summaries([f"<p>{text}</p>{footer.format(text, n)}" for n, text in enumerate(texts)]) == texts


def test_opml_keeps_bare_ampersands():
    opml = '<OPML><body><outline\xa0title="R & D" XMLURL=" https://example.com/?a=1&region=eu&amp;b=2 "></body>'
    assert parse_opml(opml) == {"https://example.com/?a=1&region=eu&b=2": "R & D"}


def test_addresses_as_people_type_them(tmp_path):
    assert locate("example.com/blog", tmp_path) == locate("feed://example.com/blog", tmp_path)
    assert locate(" example.com/blog ", tmp_path) == "https://example.com/blog"
    assert locate("feed:http://example.com/a", tmp_path) == "http://example.com/a"
    assert locate("missing.opml", tmp_path) == str(tmp_path / "missing.opml")


def test_a_list_a_site_and_a_json_feed_are_read_together(desk, site):
    site.add("/blog/", '<html><link rel="alternate" type="application/rss+xml" href="posts.xml"></html>')
    site.add("/blog/posts.xml", desk.rss({"title": "Otters return to the river", "link": "otters"}))
    site.add("/quiet/", "<html>No link here</html>")
    site.add("/quiet/rss.xml", desk.rss({"title": "Bridge closes for repairs"}))
    site.add("/feed.json", {"items": [{"id": 1, "url": "/comet", "content_text": "A comet <b> is visible"}]})
    outlines = "".join(f'<outline xmlUrl="{path}"/>' for path in ("/blog/", "/quiet/", "/feed.json", "/blog/"))
    data = desk.run("--feed", site.add("/list.opml", f"<opml>{outlines}</opml>"))
    assert (data["items_read"], data["warnings"]) == (3, [])
    assert {story["title"]: story["links"] for story in data["stories"]} == {
        "Otters return to the river": [f"{site.url}/blog/otters"],
        "Bridge closes for repairs": [],
        "A comet <b> is visible": [f"{site.url}/comet"],
    }


def test_a_list_from_the_web_cannot_name_a_local_file(desk, site, tmp_path):
    (tmp_path / "own.xml").write_text(desk.rss({"title": "Private"}))
    opml = f'<opml><outline xmlUrl="file://{tmp_path}/own.xml"/><outline xmlUrl="{tmp_path}/own.xml"/></opml>'
    data = desk.run("--feed", site.add("/list.opml", opml))
    assert (data["items_read"], len(data["warnings"])) == (0, 2)


def test_broken_feeds_are_named_and_the_rest_arrives(desk, site, tmp_path):
    desk.publish(desk.entry("a", "Otters return"))
    broken = {
        site.add("/down.xml", "", status=500): "HTTP 500",
        site.add("/refused.xml", "", status=403): "is blocked",
        site.add("/page", "<html>Moved</html>"): "not a feed",
        site.add("/bad.json", '{"items": ['): "JSON is damaged",
        site.add("/cut.xml", desk.rss({"title": "Bridge closes"})[:-12]): "breaks off after 1 item",
        str(tmp_path / "gone.xml"): "does not exist",
    }
    data = desk.run(*[part for address in broken for part in ("--feed", address)])
    assert (desk.code, len(data["stories"])) == (3, 2)
    for number, (warning, (address, cause)) in enumerate(zip(data["warnings"], broken.items(), strict=True), 2):
        assert (f"{site.url}/… (number {number} in your list)" if "://" in address else address) in warning
        assert cause in warning


def test_silence_is_judged_by_the_feeds_habit(desk):
    desk.publish(*[{"title": f"Day {n}", "pubDate": f"2024-01-0{n}"} for n in range(1, 7)], outlet="Daily")
    desk.publish(*[{"title": f"Month {n}", "pubDate": f"2023-{n}-28"} for n in range(8, 13)], outlet="Monthly")
    assert desk.run()["hints"] == ["Silent for far longer than usual: Daily (since 6 Jan 2024)."]


def test_requests_are_conditional(desk, site):
    def feed(visit):
        fresh = visit.headers.get("If-None-Match") != "v1"
        return (200, {"ETag": "v1"}, desk.rss({"title": "Otters return"})) if fresh else (304, {}, "")

    url = site.add("/feed.xml", feed)
    desk.run("--feed", url)
    assert desk.run("--feed", url, day=1)["items_read"] == 1
    assert site.requests[-1].headers["If-None-Match"] == "v1"


def test_a_feed_that_robots_txt_closes_is_not_called_no_feed(site, home, cli):
    site.add("/robots.txt", "User-agent: *\nDisallow: /feeds/")
    page = site.add("/channel", '<link rel="alternate" type="application/rss+xml" href="/feeds/videos.xml">')
    (home / "daybreak.toml").write_text(f'[digest]\nfeeds = ["{page}"]')
    assert "robots.txt forbids" in str(cli("digest", "--no-model", "--json").json["warnings"])
