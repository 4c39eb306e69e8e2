"""A home that Daybreak 0.1.0 wrote must keep working: every later migration has to pass these tests.

`format_1/` is that home, written by commit 87fc4f0 with the clock set to 4 and 6 March 2024, from made-up inputs and
the scripted model. It has a row in every table. Never edit or regenerate it: a new format gets a folder of its own.
"""

import io
import json
import os
import re
import shutil
import socket
import sqlite3
import sys
import time
from contextlib import closing
from datetime import date, datetime
from pathlib import Path

import pytest

from agents.runner.catalog import load_settings
from agents.runner.page.rendering import render
from benchmarks.as_on import morning_of
from memory import database, deliveries, documents, drafts, interactions, items, load_memory, ratings, readings, slots
from tools.text import sha256_of

FIXTURE = Path(__file__).parent / "format_1"
OLD_PORT = 43259
OLD_SITE = f"http://127.0.0.1:{OLD_PORT}"
FIRST_DAY = date(2024, 3, 4)
FIRST_STORIES = {
    "Library opens on Sundays",
    "Orchard plants pear trees",
    "Football final is postponed",
    "Comet visible at dusk",
}
QUESTION = "How many cables were replaced on the harbour bridge?"
OWN_WORDS = "I like the quiet of the new boat, and I take it whenever I can."


@pytest.fixture(autouse=True)
def released_home(home):
    shutil.copytree(FIXTURE / "home", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (home / "agents" / "garden.py.txt").rename(home / "agents" / "garden.py")  # Kept out of the linter's reach.
    dump = (FIXTURE / "agent.sql").read_text("utf-8")
    with closing(sqlite3.connect(home / "agent.db")) as db:
        db.executescript(dump.replace("@HOME@", str(home).replace("'", "''")))


@pytest.fixture(autouse=True)
def old_site(site, monkeypatch):
    """Stored hashes hold the port of the site that the home knew, so connections to it are led to this test's site."""
    connect = socket.socket.connect

    def redirected(self, address):
        return connect(self, site.server.server_address if address == ("127.0.0.1", OLD_PORT) else address)

    monkeypatch.setattr(socket.socket, "connect", redirected)
    monkeypatch.setenv("SEARXNG_URL", OLD_SITE)
    site.add("/search", {"results": []})
    site.add("/feed.xml", lambda visit: (304 if visit.headers["If-None-Match"] == '"5-items"' else 500, {}, ""))


def embedded(scripted):
    return [text for visit in scripted.site.requests if visit.path == "/api/embed" for text in visit.json["input"]]


def test_the_database_is_sound_and_the_settings_load(cli):
    assert cli("status").code == 0
    database.check()


def test_every_run_is_in_the_log(cli):
    runs = cli("history", "--json", "--limit", 100).json[::-1]
    assert [run["id"] for run in runs] == list(range(1, 20))
    assert " ".join(run["agent"] for run in runs) == (
        "digest market draft briefing garden research draft draft draft ask ask chat chat "
        "digest market draft briefing broken digest"
    )
    assert [runs[at]["status"] for at in (0, 3, 17)] == ["complete", "degraded", "failed"]
    assert [Path(run["file"]).is_file() for run in runs if run["file"]] == [True] * 13


@pytest.mark.parametrize(
    ("agent", "run", "words"),
    [
        ("digest", 1, "Library opens on Sundays"),
        ("market", 2, "AAA rose 10.00%"),
        ("briefing", 4, "Book the café"),
        ("garden", 5, "The beans are sown."),
        ("research", 6, "212 rusted cables"),
        ("draft", 7, "switched to batteries"),
        ("ask", 10, "940 euros"),
    ],
)
def test_a_run_is_found_and_shown(cli, agent, run, words):
    assert run in [found["id"] for found in cli("history", "--json", "--agent", agent, "--search", words).json]
    shown = cli("history", run).out
    assert words in shown and "2024-03-04" in shown


def test_research_keeps_its_sources_stages_and_model_calls(cli):
    run = cli("history", 6, "--json").json
    assert run["data"]["sources"][0]["url"] == f"{OLD_SITE}/bridge"
    assert "212 rusted cables" in json.dumps(run["stages"])
    assert any(QUESTION in call["prompt"] and "212" in call["reply"] for call in run["calls"])


def test_slots_stay_filled_or_missed():
    for agent, first, last in [("digest", 1, 14), ("market", 2, 15), ("draft", 3, 16), ("briefing", 4, 17)]:
        found = [slots.latest(agent, datetime(2024, 3, day, 12)) for day in (4, 5, 6)]
        assert [(slot.state, slot.run) for slot in found] == [("done", first), ("missed", None), ("done", last)]
        assert found[0].caught_up and found[0].late
        assert slots.watches()[agent].since.date() == FIRST_DAY


def test_a_failure_that_no_briefing_has_told_is_still_reported(cli):
    assert "the shed is locked" in " ".join(cli("status", "--json").json["problems"])


def test_the_cached_feed_is_read_and_only_the_killed_runs_item_is_new(cli):
    """The site only ever answers "not modified", so the five items come from the cache."""
    digest = cli("digest", "--no-model", "--json").json
    assert (digest["items_read"], digest["items_new"]) == (5, 1)
    assert [story["title"] for story in digest["stories"]] == ["Night tram starts running"]


def test_the_killed_runs_item_outlasts_the_feed(cli, site):
    site.add("/feed.xml", '<rss version="2.0"><channel><title>Gazette</title></channel></rss>')
    stories = cli("digest", "--no-model", "--json").json["stories"]
    assert [story["title"] for story in stories] == ["Night tram starts running"]
    assert cli("history", 19, "--json").json["status"] == "interrupted"


def test_stories_keep_their_vectors():
    stories = items.delivered_on(FIRST_DAY)
    assert {story.title for story in stories} == FIRST_STORIES
    for story in stories:
        assert "scripted-embed" in story.embedder
        assert any(story.vector)


def test_cached_vectors_are_not_asked_for_again(cli, scripted):
    """On that day the ratings still count, and the vectors of the three rated stories are in the cache."""
    cli("digest", "--date", "2024-03-06")
    asked = {text.split()[0] for text in embedded(scripted)}
    assert "Night" in asked and not asked & {"Library", "Orchard", "Football"}


def test_ratings_are_kept():
    """`taste` would drop them, as they are over a year old."""
    assert {(rating.kind, rating.title, rating.day) for rating in ratings.load()} == {
        ("more", "Library opens on Sundays", FIRST_DAY),
        ("follow", "Orchard plants pear trees", FIRST_DAY),
        ("less", "Football final is postponed", FIRST_DAY),
    }


def test_of_three_ticked_boxes_only_the_unread_one_counts_anew(cli, home):
    os.utime(home / "output" / "digest_20240304.md", (time.time(),) * 2)  # Only files touched lately are read.
    fresh = [row for row in cli("taste", "--json").json["ratings"] if row["date"] != str(FIRST_DAY)]
    assert [(row["rating"], row["title"]) for row in fresh] == [("more", "Comet visible at dusk")]


def test_drafts_keep_their_verdicts(cli):
    cli("draft", "lighthouses", "--no-model")  # This reads the boxes again.
    verdicts = {run["data"]["topic"]: run["approved"] for run in cli("history", "--json", "--agent", "draft").json}
    assert [verdicts[topic] for topic in ("harbour bridge", "island ferry", "bridge tolls")] == [0, 1, -1]


def test_an_approved_edit_outlasts_its_file(cli, home):
    (home / "output" / "draft_20240304_island-ferry.md").unlink()
    cli("draft", "lighthouses", "--no-model")
    assert [(draft.approved, OWN_WORDS in draft.edited) for draft in drafts.written() if draft.run == 7] == [(1, True)]


def test_a_chat_goes_on(cli, monkeypatch, scripted):
    assert re.search(r"2024-03-04 +2 turns +What is 12 \* 7\?", cli("chat", "--list").out)
    scripted.reply(lambda body: {"expression": "168 * 10"} if "format" in body else "A")
    monkeypatch.setattr(sys, "stdin", io.StringIO("Multiply that by 10\n"))
    # The calculator takes 168 only because the stored turn has it.
    assert re.search(r"168 \* 10 = 1,?680", cli("chat", "--resume").out)


def test_a_fact_is_recalled(cli, monkeypatch):
    assert "my bicycle is green" in cli("ask", "What colour is my bicycle?", "--no-model").out
    monkeypatch.setattr(sys, "stdin", io.StringIO("/facts\n"))
    assert "my bicycle is green" in cli("chat", "--no-model").out


def test_documents_are_searched_without_being_indexed_again(cli, home, scripted):
    assert list(documents.known()) == [str(home / "papers" / "lease.md")]
    by_words = cli("ask", "What is the area of the Kitchen?", "--documents", home / "papers", "--no-model")
    assert "Area (m2): 12" in by_words.out
    scripted.reply({"answer": "The monthly rent is 940 euros."})
    answer = cli("ask", "What is the monthly rent?", "--documents", home / "papers", "--json").json
    assert answer["findings"][0]["quote"] == "The monthly rent is 940 euros."
    asked = embedded(scripted)
    assert asked and not [text for text in asked if "Bedroom" in text]


def test_an_own_agent_runs_with_its_memory(cli, home, scripted):
    assert load_memory("garden") == {"seen": ["The beans are sown."]}
    (home / "workspace" / "garden.txt").write_text("The beans are sown.\nThe peas are up.\n")
    scripted.reply("The peas are up.")
    report = cli("run", "garden", "--json").json["text"]
    assert "peas" in report and "beans" not in report
    assert load_memory("garden") == {"seen": ["The beans are sown.", "The peas are up."]}


def test_the_briefing_knows_what_changed(cli, home):
    (home / "tasks.json").write_text(json.dumps([{"title": "Book the café", "due": "2024-03-08"}]))
    changes = cli("briefing", "--date", "2024-03-07", "--no-model", "--json").json["changes"]
    assert [(change["kind"], change["title"]) for change in changes] == [("removed", "Renew the passport")]


def test_a_file_as_daybreak_left_it_is_replaced_and_an_edited_one_is_not(cli, home):
    def rewritten():
        with morning_of(FIRST_DAY):
            return Path(cli("market", "--no-model", "--json").json["file"])

    file = home / "output" / "market_20240304.md"
    released = file.read_text("utf-8")
    assert rewritten() == file
    file.write_text(f"{released}\nA note of mine.\n", "utf-8")
    assert rewritten() != file


def test_what_waited_goes_only_to_the_address_that_had_refused_it(cli, home, site, monkeypatch):
    assert [message.run for message in deliveries.waiting()] == [14, 15, 16, 17, 18]
    urls = [f"json://127.0.0.1:{OLD_PORT}{path}" for path in ("/up", "/down")]
    monkeypatch.setenv("NOTIFY_URLS", ",".join(urls))
    site.add("/up", "ok"), site.add("/down", "ok")
    (home / "daybreak.toml").write_text("[schedule]\n")  # So that nothing is due, whatever the hour.
    cli("catch-up", "--no-model")
    [sent] = [visit for visit in site.requests if visit.method == "POST"]
    assert sent.path == "/down" and "briefing" in sent.json["title"]
    assert deliveries.waiting() == []


def test_the_released_page_is_replaced_and_a_home_moved_before_the_upgrade_keeps_its_ticks(cli, home, monkeypatch):
    (home / "output" / "today.html").write_text("<title>Daybreak · Wednesday, 6 March 2024</title>")
    os.utime(home / "output" / "digest_20240304.md", (time.time(),) * 2)
    monkeypatch.setenv("DAYBREAK_HOME", str(moved := home.rename(home.with_name("moved"))))
    assert "Comet visible at dusk" in cli("taste").out
    cli("briefing", "--no-model")
    assert [page.name for page in moved.glob("output/*.html")] == ["today.html"]


def test_a_page_of_the_users_in_place_of_the_released_one_stays(cli, home):
    (home / "output" / "today.html").write_text("<title>My day</title>")
    cli("briefing", "--no-model")
    assert sorted(page.name for page in home.glob("output/*.html")) == ["today.html", "today_2.html"]


def test_snapshots_come_to_be_named_by_their_paths_from_the_home(home):
    def key(path):
        return f"calendar {sha256_of(str(path))[:16]}"

    (home / "daybreak.toml").write_text("[briefing]\ncalendars = ['shared/work.ics', '/elsewhere.ics']")
    old = [f"tasks {home}/tasks.json", "tasks /elsewhere.txt", key(home / "shared/work.ics"), key("/elsewhere.ics")]
    with closing(sqlite3.connect(home / "agent.db")) as db, db:
        db.execute("UPDATE agent_state SET data = ? WHERE agent = 'briefing'", [json.dumps(dict.fromkeys(old, 1))])
    assert list(load_memory("briefing")) == ["tasks tasks.json", old[1], key("shared/work.ics"), old[3]]


@pytest.mark.parametrize("stored_format", [1, 2])
@pytest.mark.parametrize("named", ["in the settings", "by their real paths", "on the command line"])
@pytest.mark.parametrize("link", ["none", "the home", "a folder in it"])
def test_changes_in_sources_inside_the_home_outlast_the_upgrade(cli, home, stored_format, named, link):
    if link == "the home":
        home.symlink_to(home.rename(home.with_name("real")))
    if link == "a folder in it":
        home.with_name("vault").mkdir()
        (home / "day").symlink_to(home.with_name("vault"))
    (home / "day").mkdir(exist_ok=True)
    folder = (home / "day").resolve() if named == "by their real paths" else home / "day"
    tasks, calendar = folder / "todo.txt", folder / "work.ics"
    tasks.write_text("Water the beans\n")
    calendar.write_text("BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")
    options = ["--tasks", tasks, "--calendar", calendar] if named == "on the command line" else []
    (home / "tasks.json").unlink()
    (home / "daybreak.toml").write_text(
        "" if options else f"[briefing]\ntasks = ['{tasks}']\ncalendars = ['{calendar}']"
    )
    listed = {"open": {"Water the beans": [None], "Oil the gate": [None]}, "done": {}, "cancelled": {}, "whole": True}
    booked = {"events": [["id", "Dentist", "2024-03-08", "10:00"]], "whole": True}
    old = {
        f"tasks {tasks}": {"2024-03-06": listed},
        f"calendar {sha256_of(str(calendar))[:16]}": {"2024-03-06": booked},
    }
    with closing(sqlite3.connect(home / "agent.db")) as db, db:
        if stored_format == 2:
            db.executescript((database.MIGRATIONS / "0002/rejected_topics.sql").read_text("utf-8"))
            db.execute("PRAGMA user_version = 2")
        db.execute("UPDATE agent_state SET data = ? WHERE agent = 'briefing'", [json.dumps(old)])
        if options:
            db.execute("UPDATE interactions SET input = ? WHERE id = 17", [json.dumps({"calendars": [str(calendar)]})])
    changes = cli("briefing", *options, "--date", "2024-03-07", "--no-model", "--json").json["changes"]
    assert [(change["kind"], change["title"]) for change in changes] == [
        ("event removed", "Dentist"),
        ("removed", "Oil the gate"),
    ]


@pytest.mark.parametrize("settings", ["[briefing", "briefing = 1\noutput = 2", 'output = "\\u0000"'])
def test_wrong_settings_do_not_stop_the_upgrade(home, settings):
    (home / "daybreak.toml").write_text(settings)
    assert len(interactions.recent(limit=100)) == 19


def test_a_home_of_format_2_keeps_its_rows_and_gains_the_readings(home):
    with closing(sqlite3.connect(home / "agent.db")) as db:
        db.executescript((database.MIGRATIONS / "0002/rejected_topics.sql").read_text("utf-8"))
        db.executescript("INSERT INTO rejected_topics VALUES ('tolls'); PRAGMA user_version = 2")
    readings.update({"/vault/a.md": ("stamp", "[]")}, gone=[])
    assert list(readings.under("/vault")) == ["/vault/a.md"]
    assert (list(drafts.rejected_topics()), len(interactions.recent(limit=100))) == (["tolls"], 19)


def test_a_released_briefing_is_shown_on_the_page():
    assert "Book the café" in render(load_settings(), FIRST_DAY)
