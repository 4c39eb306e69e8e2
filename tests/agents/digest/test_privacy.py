import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.digest.items import key_of
from memory.database import MIGRATIONS, transaction
from tests.support.stored import everything_kept
from tools.web.private_links import tokens_in, without_credentials

PRIVATE = "/users/pathSECRET/feed.xml"
QUERY = "?feed_token=querySECRET&x=1"
HEADLINE = "Project Falcon layoffs planned"


@pytest.mark.parametrize("works", [True, False])
@pytest.mark.parametrize("way", ["settings", "option", "typo", "list", "web list", "page", "redirect"])
def test_a_feeds_address_is_kept_nowhere(cli, desk, site, home, tmp_path, monkeypatch, way, works):
    address = site.url + PRIVATE + QUERY
    if works:
        entries = desk.entry("story", HEADLINE), {"title": "Canteen closed", "link": "#canteen"}
        site.add(PRIVATE, desk.rss(*entries, title=escape(address)))
    opml = f'<opml><outline text="{escape(address)}" xmlUrl="{escape(address)}"/></opml>'
    (tmp_path / "own.opml").write_text(opml)
    named = {
        "typo": address.replace("://", ":/"),
        "list": str(tmp_path / "own.opml"),
        "web list": site.add("/listSECRET.opml", opml),
        "page": site.add("/", f'<link type="application/rss+xml" href="{escape(address)}">'),
        "redirect": site.add("/old", "", 302, {"Location": address}),
    }.get(way, address)
    desk.settings(digest={"feeds": [] if way in ("option", "typo") else [named]})
    option = ["--feed", named] if way in ("option", "typo") else []
    digest, briefing = cli("digest", *option, "--no-model", "--json"), cli("briefing", "--no-model")
    assert (digest.json["items_read"], digest.code) == ((2, 0) if works else (0, 3))
    assert "SECRET" not in everything_kept(home) + digest.out + digest.err + briefing.out + cli("doctor").out


def test_a_failed_feed_is_told_by_its_server_name_and_place(cli, desk, site, tmp_path):
    (tmp_path / "own.opml").write_text(f'<opml><outline text="Work" xmlUrl="{site.url}{PRIVATE}"/></opml>')
    bare = site.url.removeprefix("http://") + PRIVATE
    desk.settings(digest={"feeds": [str(tmp_path / "own.opml"), site.url + PRIVATE + QUERY, bare, "htp://a/SECRET"]})
    assert [warning.partition(" failed")[0] for warning in desk.run()["warnings"]] == [
        f"The feed {site.url}/… (number 2 in your list)",
        f"The feed {site.url.replace('http', 'https')}/… (number 3 in your list)",
        "The feed with an invalid address (number 4 in your list)",
        f"The feed Work ({site.url}/…, number 1 in own.opml)",
    ]


def test_a_redirected_feed_stays_the_same_feed_when_it_is_unchanged(desk, site):
    feed = desk.rss({"title": HEADLINE})
    site.add(PRIVATE, lambda visit: (304, {}, "") if visit.headers["If-None-Match"] else (200, {"ETag": "1"}, feed))
    desk.feeds["Work"] = site.add("/old", "", 302, {"Location": PRIVATE})
    runs = [desk.run(day=day) for day in range(2)]
    assert [(run["items_read"], run["items_new"]) for run in runs] == [(1, 1), (1, 0)]
    assert site.requests[-1].headers["If-None-Match"] == "1"


def test_redaction_alters_neither_tasks_nor_links(cli, desk, site, home, monkeypatch):
    monkeypatch.setenv("POSTGRES_PASSWORD", "postgres")
    (home / ".env").write_text("DB_PASSWORD=password\nWIFI_KEY=garden-2027")
    title = "Change the postgres password to garden-2027 at https://me@db.example/?token=1"
    (home / "tasks.json").write_text(json.dumps([{"title": title, "due": "2020-01-01"}]))
    link = f"{site.url}/blog/story?id=abc&page=2"
    feed = site.add("/blog", desk.rss({"title": HEADLINE, "link": link}))
    cli("digest", "--feed", feed, "--no-model")
    cli("briefing", "--no-model")
    for name in ("today.html", "editions.atom"):
        page = (home / "output" / name).read_text()
        assert (title in page, escape(link) in page or escape(escape(link)) in page) == (True, True)


TOKEN = "0f3aSECRET77b19c4d2e"


@pytest.mark.parametrize(
    ("feed", "link", "shown"),
    [
        ("/feed", "/story?token=SECRET", "/story"),
        ("/feed", "/story?id=7&access_token=SECRET&page=2#end", "/story?id=7&page=2#end"),
        ("/feed", "/story?X-Amz-Signature=SECRET&apiKey=SECRET", "/story"),
        (f"/feed?u={TOKEN}", f"/story?id=7&reader={TOKEN}", "/story?id=7"),
        (f"/{TOKEN}/feed", f"/{TOKEN}/story", None),
    ],
)
def test_a_token_in_a_link_opens_the_article_and_is_kept_nowhere(cli, desk, site, home, feed, link, shown):
    text = f"Falcon will close its Leeds office in March, and 40 people will leave. See {site.url}{link} for more."
    site.add(link.partition("?")[0], f"<html><body><article><p>{escape(text)}</p></article></body></html>")
    site.add(feed.partition("?")[0], desk.rss({"title": HEADLINE, "link": site.url + link}))
    first, second = (cli("digest", "--feed", site.url + feed, "--no-model", "--json") for _ in range(2))
    [story] = first.json["stories"]
    assert story["links"] == ([site.url + shown] if shown else []) and "Leeds" in story["summary"]
    assert any("SECRET" in f"{visit.path}{visit.query}" for visit in site.requests if "story" in visit.path)
    if shown:
        assert cli("rate", site.url + (link if feed == "/feed" else shown), "more").code == 0
    assert second.json["items_new"] == 0 and "SECRET" not in everything_kept(home) + first.out


@pytest.mark.parametrize(
    ("feed", "link", "is_kept"),
    [
        (
            f"https://us7.campaign-archive.com/feed?u={TOKEN}&id=1a",
            f"https://us7.campaign-archive.com/?u={TOKEN}",
            True,
        ),
        (f"https://feeds.acast.com/public/shows/{TOKEN}", f"https://shows.acast.com/{TOKEN}/episodes/7", True),
        (f"https://a.example/us7.campaign-archive.com/feed?u={TOKEN}", f"https://a.example/?u={TOKEN}", False),
    ],
)
def test_a_publishers_id_stays_in_a_link(feed, link, is_kept):
    assert (without_credentials(link, tokens_in(feed)) == link) == is_kept


@pytest.mark.parametrize(
    ("private", "public"),
    [
        ("p;jsessionid=SECRET?x=1", "p?x=1"),
        ("p?token=SECRET;id=1#end", "p?id=1#end"),
        ("#/p?token=SECRET", "#/p"),
        ("p?user[token]=SECRET&access%5Ftoken=SECRET", "p"),
        ("p?token=SECRET&amp;id=1&#038;sig=SECRET", "p?id=1"),
        ("go?to=https%3A%2F%2Fb.example%2F%3Ftoken%3DSECRET&id=1", "go?id=1"),
    ],
)
def test_a_credential_leaves_a_link_in_any_place_and_spelling(private, public):
    assert without_credentials(f"https://a.example/{private}") == f"https://a.example/{public}"


PARAMETERS = ["id=7", "token=SECRET", "q=token", "key=news", "Auth=SECRET", "author=bo"]


@given(st.lists(st.sampled_from(PARAMETERS), min_size=1))
def test_only_credentials_leave_a_link(pairs):
    kept = "&".join(pair for pair in pairs if "SECRET" not in pair)
    assert without_credentials(
        f"https://bo:SECRET@a.example/?{'&'.join(pairs)}"
    ) == f"https://a.example/?{kept}".rstrip("?")


def test_only_a_story_that_the_user_chose_is_searched_for(cli, desk, site, monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", site.url)
    site.add("/search", {"results": []})
    desk.publish(desk.entry("falcon", HEADLINE), desk.entry("ferry", "Island ferry goes electric"))
    desk.settings(digest={"feeds": list(desk.feeds.values())}, research={"sources": ["web"]})
    cli("digest", "--no-model")
    assert cli("draft", "--no-model", "--json").json["topic"] is None
    cli("rate", desk.url("ferry"), "more")
    topics = [cli("draft", "--no-model", "--json").json["topic"] for _ in range(2)]
    assert topics == ["Island ferry goes electric", None]
    assert "Falcon" not in str([visit.query for visit in site.requests])


def test_an_upgrade_takes_credentials_out_of_seen_links_and_keeps_their_items_seen(desk):
    queries = ["token=SECRET", "a=1&api_key=SECRET&z=2#end", "X-Amz-Signature=SECRET&user%5Btoken%5D=SECRET"]
    queries += [f"key={TOKEN}", "author=bo&key=news&q=token", "id=7#/p?page=2"]
    desk.publish(*[desk.entry(f"{n}?{query}", f"{HEADLINE} {n}") for n, query in enumerate(queries)])
    desk.run()
    with transaction() as db:
        public = dict(db.execute("SELECT id, link FROM seen_items").fetchall())
        for (number, link), query in zip(public.items(), queries, strict=True):  # As format 3 kept them.
            private = f"{link.partition('?')[0].partition('#')[0]}?{query}"
            db.execute("UPDATE seen_items SET link = ?, link_key = ? WHERE id = ?", [private, key_of(private), number])
    db.executescript((MIGRATIONS / "0006/digest.sql").read_text())
    assert dict(db.execute("SELECT id, link FROM seen_items").fetchall()) == public
    assert desk.run(day=1)["items_new"] == 0
