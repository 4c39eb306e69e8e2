import json
from datetime import date, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.digest import grouping
from agents.digest.items import Item
from agents.digest.personal_matches import task_concerns
from agents.digest.similarity import Texts
from agents.runner.catalog import load_settings
from tools.model.client import Model

QUAKES = [
    "Earthquake of magnitude 6.1 strikes off Sumatra, Indonesia",
    "Strong earthquake hits Sumatra in Indonesia",
    "Earthquake of magnitude 4.6 strikes near Napa, California",
    "Napa shaken as earthquake hits northern California",
]
FIRST = ["Telescope finds water on distant planet", "Striker scores twice in football cup final"]
NEXT = ["Football league fines striker", "Bakery wins bread prize", "Rocket will carry telescope into orbit"]
TODAY = date.today()


def publish(desk, titles):
    desk.publish(*[desk.entry(title.split()[0].lower(), title) for title in titles])


def ratings(cli):
    return [(row["rating"], row["title"]) for row in cli("taste", "--json").json["ratings"]]


def test_look_alike_events_stay_apart():
    assert grouping.group(Texts(QUAKES + NEXT), 7) == [[0, 1], [2, 3], [4], [5], [6]]


def test_real_embeddings_group_and_rank(desk, ollama):
    desk.settings(digest={"topics": ["astronomy"], "sources": [], "stories": 1})
    titles = [*QUAKES, "Bakery wins bread prize", "Telescope spots a distant galaxy"]
    desk.publish(*[desk.entry(str(n), title) for n, title in enumerate(titles)])
    data = desk.run("--all", model=True)
    assert data["stories"][0]["title"] == titles[-1]
    assert sorted(len(story["links"]) for story in data["stories"]) == [1, 1, 2, 2]


def test_two_close_knit_stories_are_not_joined_by_one_word():
    stories = [[f"American {what} {word}" for word in "abcd"] for what in ("Eagle profit falls", "Airlines ends pact")]
    same = np.array([[1, 0.3], [0.3, 1]], np.float32)
    vectors = np.repeat(np.linalg.cholesky(same), 4, axis=0)
    found = grouping.group(Texts(stories[0] + stories[1], vectors), 8)
    assert sorted(map(sorted, found)) == [[0, 1, 2, 3], [4, 5, 6, 7]]


def test_one_shared_word_does_not_give_a_text_the_meaning_of_another():
    texts = Texts(["telescope spots galaxy", "bakery wins prize", "dentist spots decay in old teeth"])
    galaxy, bakery = np.eye(2, dtype=np.float32)
    assert 0 < texts.estimate_vectors({0: galaxy, 1: bakery}, None)[2] @ galaxy < 0.24


@given(st.lists(st.lists(st.sampled_from(["Kew", "otter", "bridge", "the", "7", "河川"])).map(" ".join), min_size=1))
def test_every_text_is_in_exactly_one_story_with_or_without_blocks(texts):
    for block in (2500, 4):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(grouping, "BLOCK_TEXTS", block)
            stories = grouping.group(Texts(texts), len(texts))
        assert sorted(text for story in stories for text in story) == list(range(len(texts)))
    likeness = Texts(texts).likeness(np.arange(len(texts)), np.arange(len(texts)))
    assert np.allclose(likeness, likeness.T, atol=1e-5)
    assert likeness.max() < 1.001


def test_a_story_survives_the_edge_of_a_block(monkeypatch):
    monkeypatch.setattr(grouping, "BLOCK_TEXTS", 16)
    texts = [QUAKES[0], NEXT[1]] * 20
    assert sorted(map(len, grouping.group(Texts(texts), 40)))[-1] > 16


def test_coverage_and_freshness_rank_and_a_bad_date_is_not_today(desk):
    desk.publish(
        desk.entry("undated", NEXT[0], pubDate="soon"),
        desk.entry("fresh", NEXT[1], pubDate="2024-03-04"),
        desk.entry("quake", QUAKES[0], pubDate="2024-03-03"),
    )
    desk.publish(desk.entry("quake2", QUAKES[1], pubDate="2024-03-03"), outlet="Wire")
    told = [(story["why"], story["published"]) for story in desk.run()["stories"]]
    assert told == [
        ("Covered by 2 outlets", "2024-03-03"),
        ("New in your feeds", "2024-03-04"),
        ("New in your feeds", None),
    ]


def test_topics_are_searched_and_private_texts_are_matched_locally(desk, site, home, scripted, monkeypatch):
    hit = {"url": desk.url("hit"), "title": "Otters return to the river", "content": "Seen near Kew."}
    site.add("/search", {"results": [hit]})
    monkeypatch.setenv("SEARXNG_URL", site.url)
    desk.settings(digest={"topics": ["otters"]}, research={"sources": ["web"]}, market={"tickers": ["NVDA"]})
    (home / "tasks.json").write_text(json.dumps([{"title": "Renew the secretive Zendesk contract"}]))
    publish(
        desk, ["Bakery wins bread prize", "Zendesk contract renewals will cost more", "Chipmaker NVDA beats forecasts"]
    )
    whys = {story["title"].split()[0]: story["why"] for story in desk.run(model=True)["stories"]}
    assert whys == {
        "Otters": "On your topic “otters”",
        "Zendesk": "Touches your task “Renew the secretive Zendesk contract”",
        "Chipmaker": "Touches your ticker NVDA",
    }
    assert "secretive" not in str([(visit.query, visit.body) for visit in site.requests + scripted.site.requests])


def test_a_topic_is_known_by_its_initials(desk):
    desk.settings(digest={"topics": ["artificial intelligence"], "sources": []})
    publish(desk, ["Air fares rise again", "Lawmakers agree on AI rules"])
    assert [story["why"] for story in desk.run()["stories"]] == ["On your topic “artificial intelligence”"]


def test_a_story_that_touches_todays_meeting_is_marked(desk, home):
    event = "BEGIN:VEVENT\nUID:{0}\nDTSTART:2024030{0}T100000Z\nSUMMARY:{1}\nEND:VEVENT\n"
    events = event.format(4, "Call with Acme") + event.format(5, "Call with Zendesk")
    (home / "work.ics").write_text(f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n")
    desk.settings(briefing={"calendars": ["work.ics"]})
    publish(desk, ["Zendesk raises its prices", "Acme buys a rival"])
    whys = [story["why"] for story in desk.run()["stories"]]
    assert whys == ["Touches today's meeting “Call with Acme”", "New in your feeds"]


@pytest.mark.parametrize(
    ("subject", "headline", "touches"),
    [
        ("Acme sync", "Acme buys a rival", True),
        ("Get quotes for heat pump", "Heat pump grants double", True),
        ("Upgrade Postgres on staging", "Postgres 17 is out", True),
        ("Call Sam", "Jury convicts Sam Example", False),
        ("Review budget", "Review: the new phone", False),
        ("Pay the water bill on Friday", "Water found on Friday by rover", False),
    ],
)
def test_what_touches_a_task(subject, headline, touches):
    models = (Model("digest", load_settings(), private=False, off=off) for off in (False, True))
    judged, by_words = (task_concerns([("your task", subject)], [Item(headline)], model) for model in models)
    assert bool(judged) is touches
    assert touches or not by_words


@pytest.mark.parametrize("rehearsed", [[], ["--date", str(TODAY)]])
def test_ticks_teach_the_next_run(desk, rehearsed):
    publish(desk, FIRST)
    for story, kind in zip(desk.run(*rehearsed, day=TODAY)["stories"], ("more", "less"), strict=True):
        desk.tick(story, kind, "X")
    publish(desk, NEXT)
    assert desk.titles("--all", "--date", TODAY + timedelta(days=1)) == NEXT[::-1]
    assert desk.titles(day=TODAY + timedelta(days=1)) == NEXT[:0:-1]


def test_rate_taste_and_reset(desk, cli):
    publish(desk, FIRST)
    planet, final = desk.run(day=TODAY)["stories"]
    assert cli("rate", desk.url("telescope?utm_source=mail"), "LESS").out == f"Less like “{FIRST[0]}”.\n"
    cli("rate", desk.url("telescope"), "more")
    desk.tick(final, "less")
    assert ratings(cli) == [("less", FIRST[1]), ("more", FIRST[0])]
    desk.tick(final, "less", " ")
    assert ratings(cli) == [("more", FIRST[0])]
    desk.tick(planet, "follow")
    assert f"{FIRST[0]} ({TODAY}, counts 100%)" in " ".join(cli("taste").out.split())
    assert cli("taste", "--reset").out == "Forgot 2 ratings.\n"
    desk.run(day=TODAY)
    assert ratings(cli) == []


def test_rating_a_link_that_no_digest_had(desk, cli, site):
    url = site.add("/post", "<html><title>Otters return</title><p>Seen near Kew.</p></html>")
    assert cli("rate", url, "more").out == "More like “Otters return”.\n"
    assert (cli("rate", desk.url("nothing"), "more").code, cli("rate", "otters", "more").code) == (1, 2)
    assert cli("rate", url, "love").code == 2


def test_a_followed_story_leads_and_old_ratings_fade(desk, cli):
    desk.publish(desk.entry("quake", QUAKES[0]))
    desk.run(day=TODAY)
    cli("rate", desk.url("quake"), "follow")
    desk.publish(desk.entry("aid", "Aid reaches Sumatra after Indonesia earthquake"), desk.entry("b", NEXT[1]))
    desk.publish(desk.entry("b2", "Bread prize goes to village bakery"), outlet="Wire")

    def first(days):
        return desk.run("--date", TODAY + timedelta(days=days))["stories"][0]["why"]

    assert first(1).startswith("You follow this story")
    assert first(300) == "Covered by 2 outlets"
