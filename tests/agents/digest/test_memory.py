import subprocess
from datetime import date
from pathlib import Path

import pytest

from benchmarks.as_on import command
from memory import items

OTTERS = "Otters return to the Thames after sixty years"
BRIDGE = "Harbour bridge closes for urgent repairs"
COMET = "Bright comet visible at dusk"
A, B = "https://example.com/a", "https://example.com/b"
MONDAY, TUESDAY = "2024-03-04", "2024-03-05"
LONG_ID = "tag:example.com,2024:post-81"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"link": A}, {"link": A}),
        ({"link": A, "pubDate": MONDAY}, {"link": A, "pubDate": TUESDAY}),
        ({"link": A}, {"link": "http://www.example.com/a/?utm_source=rss"}),
        ({"link": A, "guid": "1", "pubDate": MONDAY}, {"link": A, "guid": "2", "pubDate": MONDAY}),
        ({"link": A, "guid": LONG_ID, "pubDate": MONDAY}, {"link": B, "guid": LONG_ID, "pubDate": MONDAY}),
        ({"link": A, "guid": LONG_ID}, {"link": B, "guid": LONG_ID}),
        ({"guid": "7"}, {"guid": "7"}),
        ({"description": "Seen near Kew."}, {"description": "Seen near Kew."}),
    ],
)
def test_an_edited_headline_is_not_new(desk, first, second):
    desk.publish({"title": OTTERS, **first})
    desk.run("--all")
    desk.publish({"title": "London has its river hunters back", **second})
    assert desk.run(day=1)["items_new"] == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"link": A, "guid": "1"}, {"link": B, "guid": "1"}),
        ({"link": A, "guid": "1", "pubDate": MONDAY}, {"link": B, "guid": "1", "pubDate": MONDAY}),
        ({"link": A, "guid": LONG_ID, "pubDate": MONDAY}, {"link": B, "guid": LONG_ID, "pubDate": TUESDAY}),
        ({"link": A, "guid": "1", "pubDate": MONDAY}, {"link": A, "guid": "2", "pubDate": TUESDAY}),
        ({"link": "https://example.com/"}, {"link": "https://example.com/"}),
        ({"link": f"{A}#v1"}, {"link": f"{A}#v2"}),
        ({"link": f"{A}?id=1"}, {"link": f"{A}?id=2"}),
        ({}, {}),
    ],
)
def test_careless_ids_lose_no_item(desk, first, second):
    desk.publish({"title": OTTERS, **first}, {"title": BRIDGE, **second})
    assert desk.run("--date", MONDAY)["items_new"] == 2
    desk.publish({"title": OTTERS, **first})
    desk.run()
    desk.publish({"title": BRIDGE, **second})
    assert desk.titles(day=1) == [BRIDGE]
    desk.publish({"title": OTTERS, **first}, {"title": BRIDGE, **second})
    assert desk.run(day=2)["items_new"] == 0


def test_one_link_in_two_feeds_is_one_item(desk):
    desk.publish(desk.entry("a", OTTERS))
    desk.publish(desk.entry("a?utm_medium=feed", "Otters!"), outlet="Aggregator")
    data = desk.run()
    assert (data["items_read"], data["items_new"]) == (2, 1)


def test_nothing_new_is_short_and_calls_no_model(desk, scripted):
    desk.publish(desk.entry("a", OTTERS))
    desk.run()
    assert desk.titles(day=1, model=True) == []
    assert scripted.site.requests == []
    assert "Nothing new" in desk.file.read_text()
    assert len(desk.file.read_text()) < 200


def test_a_second_run_adds_to_the_file_and_keeps_ticks(desk):
    desk.publish(desk.entry("a", OTTERS))
    desk.tick(desk.run()["stories"][0], "more")
    desk.publish(desk.entry("b", BRIDGE))
    assert desk.titles() == [BRIDGE]
    assert desk.titles() == []
    text = desk.file.read_text()
    assert (desk.file.name, text.count(OTTERS), text.count(BRIDGE)) == ("digest_20240304.md", 1, 1)
    assert text.count("- [x] more") == 1
    assert [story.title for story in items.top_stories(date(2024, 3, 4), 5)] == [OTTERS, BRIDGE]


def test_a_rehearsal_moves_no_memory_and_keeps_the_days_stories(desk):
    desk.publish(desk.entry("a", OTTERS))
    desk.run()
    desk.publish(desk.entry("b", BRIDGE))
    assert desk.titles("--date", MONDAY) == desk.titles("--date", MONDAY) == [BRIDGE]
    assert OTTERS in desk.file.read_text()
    assert desk.titles(day=1) == [BRIDGE]


@pytest.mark.parametrize("next_day", [0, 1])
@pytest.mark.parametrize("kill", ["before-write", "after-write"])
def test_a_killed_run_loses_nothing_and_repeats_nothing(desk, home, kill, next_day):
    desk.publish(desk.entry("a", OTTERS), desk.entry("b", BRIDGE))
    killed = command(date(2024, 3, 4), "digest", "--no-model", "--feed", desk.feeds["Gazette"], kill=kill)
    assert subprocess.run(killed, cwd=Path(__file__).parents[3], check=False).returncode < 0
    desk.publish(desk.entry("b", BRIDGE), desk.entry("c", COMET))
    desk.run(day=next_day)
    desk.run(day=2)
    delivered = "".join(path.read_text() for path in (home / "output").glob("digest_*"))
    assert [delivered.count(f"## {title}") for title in (OTTERS, BRIDGE, COMET)] == [1, 1, 1]


def test_an_item_is_remembered_while_a_feed_has_it(desk):
    desk.settings(digest={"stories": 1})
    old = [{"title": f"{chr(97 + n) * 5} {chr(97 + n) * 3}x", "link": f"{A}{n}"} for n in range(15)]
    desk.publish(*old)
    desk.run()
    for day in (100, 200):
        desk.publish(*old, desk.entry(f"new{day}", f"Issue {day}"))
        assert desk.run(day=day)["items_new"] == 1


def test_a_story_continues_with_only_what_is_new(desk):
    news = "Otters have returned to the Thames near Kew after sixty years, the river trust said."
    desk.publish(desk.entry("a", OTTERS, news))
    desk.run()
    desk.publish(desk.entry("copy", OTTERS, news), outlet="Wire")
    assert desk.titles(day=1) == []
    update = "Wardens counted 3 cubs in a holt on the Thames."
    desk.publish(desk.entry("cubs", "Thames otters at Kew have cubs", f"{news} {update}"))
    (story,) = desk.run(day=2)["stories"]
    assert (story["summary"], story["links"], story["why"]) == (update, [desk.url("cubs")], "Update since 4 Mar")


def test_an_unprinted_story_surfaces_when_it_gains_coverage(desk):
    desk.settings(digest={"stories": 1})
    others = [{"title": f"{chr(97 + n) * 5} {chr(97 + n) * 3}x", "pubDate": MONDAY} for n in range(12)]
    desk.publish(*others, desk.entry("a", OTTERS, pubDate="2024-02-01"))
    desk.run()
    assert OTTERS not in desk.file.read_text()
    desk.publish(desk.entry("c", COMET), desk.entry("b", "After sixty years, otters are in the Thames"), outlet="Wire")
    (story,) = desk.run(day=1)["stories"]
    assert (story["why"], story["links"]) == ("Gaining coverage, now in 2 outlets", [desk.url("b"), desk.url("a")])


def test_forgetting_makes_items_new_again(desk):
    desk.publish(desk.entry("a", OTTERS))
    desk.run()
    items.forget("research", None)
    assert desk.titles(day=1) == []
    items.forget("digest", None)
    assert desk.titles(day=2) == [OTTERS]
