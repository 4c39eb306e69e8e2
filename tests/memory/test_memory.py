import json
import sqlite3
import subprocess
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pytest

from memory import database, interactions, load_memory, log_interaction, save_memory
from memory.errors import DaybreakError
from memory.secrets import keep_secret, redact
from tests.support.routine import daily, set_feed, set_schedule


def write_database(home, script):
    with closing(sqlite3.connect(home / "agent.db")) as db:
        db.executescript(script)


def test_a_new_database_is_private_and_uses_wal(home):
    assert database.connection().execute("PRAGMA journal_mode").fetchone()[0] == "wal"
    assert (home / "agent.db").stat().st_mode & 0o777 == 0o600


def test_an_older_scripts_database_keeps_its_rows(home, cli):
    write_database(
        home,
        "CREATE TABLE interactions (id INTEGER PRIMARY KEY, agent TEXT, timestamp TEXT, input TEXT, output TEXT,"
        " approved INTEGER); INSERT INTO interactions VALUES (7, 'old', '2024-01-02 08:00:00', 'in', 'Grüße', 1),"
        " (8, 'old', 'last Tuesday', NULL, NULL, NULL)",
    )
    assert log_interaction("new", "a", "b") == 9
    assert (interactions.get(7).output, interactions.get(7).approved) == ("Grüße", 1)
    assert "last Tuesday" in cli("history").out
    assert [row["id"] for row in cli("history", "--search", "GRÜSSE", "--json").json] == [7]
    assert cli("forget", "--older-than", 30).out == "Forgot 1 run.\n"


def test_a_newer_database_is_refused_untouched(home):
    write_database(home, "PRAGMA user_version = 999")
    before = (home / "agent.db").read_bytes()
    with pytest.raises(DaybreakError, match="newer Daybreak"):
        load_memory("any")
    assert (home / "agent.db").read_bytes() == before


def test_a_file_that_is_no_database_is_named(home, cli):
    (home / "agent.db").write_text("my shopping list " * 100)
    result = cli("history")
    assert result.code == 1 and "agent.db" in result.err and "move it away" in result.err


def test_a_failed_migration_changes_nothing(home, tmp_path, monkeypatch):
    for version, script in [("0001", "CREATE TABLE a (x);"), ("0002", "CREATE TABLE b (x); NONSENSE;")]:
        (tmp_path / "migrations" / version).mkdir(parents=True)
        (tmp_path / "migrations" / version / "step.sql").write_text(script)
    monkeypatch.setattr(database, "MIGRATIONS", tmp_path / "migrations")
    with pytest.raises(sqlite3.OperationalError):
        database.connection()
    with closing(sqlite3.connect(home / "agent.db")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (1,)
        assert db.execute("SELECT name FROM sqlite_master").fetchall() == [("a",)]


def test_a_failed_transaction_keeps_nothing():
    save_memory("mine", {"count": 1})
    with pytest.raises(ZeroDivisionError), database.transaction():
        save_memory("mine", {"count": 2})
        raise ZeroDivisionError
    assert load_memory("mine") == {"count": 1}


def test_approve_and_reject(cli):
    run = log_interaction("draft", "in", "out")
    assert cli("approve", run).code == 0 and interactions.get(run).approved == 1
    assert cli("reject", run).code == 0 and interactions.get(run).approved == -1
    unknown = cli("approve", 10**30)
    assert unknown.code == 2 and "daybreak history" in unknown.err


def test_forgotten_text_leaves_the_disk(home, cli):
    log_interaction("chat", "the safe's code is 4711", "noted")
    log_interaction("digest", "in", "out")
    save_memory("chat", {"note": "the safe's code"})
    assert cli("forget").code == 2
    assert cli("forget", "--agent", "chat").code == 0
    assert [row.agent for row in interactions.recent()] == ["digest"]
    assert not any(b"safe's code" in file.read_bytes() for file in home.glob("agent.db*"))


def test_secrets_are_hidden_in_every_spelling():
    keep_secret("webcal://cal.example/me%40x/private-0123456789/basic.ics")
    keep_secret("sk-abcdefgh")
    assert redact("https://cal.example/me%40x/private-0123456789/basic.ics failed") == "https://cal.example/… failed"
    assert redact("with url: /me@x/private-0123456789/basic.ics") == "with url: /…"
    assert redact("bad key sk-abcdefgh") == "bad key …"
    assert redact("https://me:pw@feeds.example/a?token=abc&x=1") == "https://feeds.example/a?token=…&x=1"


def test_a_copy_of_the_file_alone_is_whole_while_other_connections_are_open(home, cli, tmp_path):
    set_feed(home, "Library opens on Sundays")
    cli("digest", "--feed", home / "feed.xml", "--no-model")
    subprocess.run(["cp", home / "agent.db", tmp_path], check=True)  # Opening it here would drop SQLite's locks.
    with closing(sqlite3.connect(tmp_path / "agent.db")) as copy:
        assert copy.execute("SELECT agent, status FROM interactions").fetchall() == [("digest", "complete")]


@pytest.mark.parametrize("table", ["interactions", "agent_state", "outputs", "slots", "troubles", "stories"])
def test_a_damaged_page_gives_a_message(home, cli, table):
    set_schedule(home, briefing=daily(minutes=10))
    cli("catch-up", "--no-model")
    [page] = database.connection().execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table]).fetchone()
    database.close()
    with (home / "agent.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xa5" * 4096)
    commands = ["briefing --no-model", "history", "status", "catch-up", "taste", "forget --older-than 0"]
    results = [cli(*command.split()) for command in commands]
    assert all("damaged" in result.err for result in results if result.code)
    assert any(result.code == 1 for result in results)


@pytest.mark.parametrize("value", ["'{\"cut'", "x'789c00'", "CAST(x'ff' AS TEXT)"])
def test_a_damaged_value_gives_a_message(cli, value):
    log_interaction("mine", "in", "out")
    database.connection().execute(f"UPDATE interactions SET data = {value}")
    assert "damaged" in cli("history").err


def test_a_lock_is_waited_for_once(home, cli, monkeypatch):
    cli("briefing", "--no-model")
    monkeypatch.setattr(database, "BUSY_SECONDS", 1)
    statements = []
    database.connection().set_trace_callback(statements.append)
    with closing(sqlite3.connect(home / "agent.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        result = cli("briefing", "--no-model")
    assert result.code == 1 and "keeps it locked" in result.err
    waits = [wait for wait, then in pairwise(statements) if then == "BEGIN IMMEDIATE"]
    assert waits[:2] == ["PRAGMA busy_timeout = 1000", "PRAGMA busy_timeout = 0"]


def test_a_long_task_list_adds_little_to_the_log(home, cli):
    tasks = [{"title": f"Answer letter {number * 7919}", "due": "2020-01-01"} for number in range(2000)]
    (home / "tasks.json").write_text(json.dumps(tasks))
    sizes = []
    for _ in range(5):
        cli("briefing", "--no-model")
        sizes.append((home / "agent.db").stat().st_size)
    assert (sizes[4] - sizes[1]) / 3 < 40_000
    assert len(interactions.recent()[0].data["overdue"]) == 2000


def test_forgetting_everything_leaves_no_private_word(home, cli, site, monkeypatch, papers):
    monkeypatch.setenv("SEARXNG_URL", site.url)
    site.add("/search", {"results": []})
    (home / "daybreak.toml").write_text("[research]\nsources = 'web'")
    (home / "tasks.json").write_text('[{"title": "Feed the ostrich", "due": "2020-01-01"}]')
    (papers / "secret.md").write_text("The ostrich is called Ostrich.")
    set_feed(home, "Ostrich seen in town")
    cli("briefing", "--no-model"), cli("research", "ostrich lawyers", "--no-model")
    cli("digest", "--feed", home / "feed.xml", "--no-model")
    cli("ask", "What is the ostrich called?", "--documents", papers, "--no-model")
    assert cli("forget", "--older-than", 0).out == "Forgot 4 runs.\n"
    assert not any(b"strich" in file.read_bytes() for file in home.glob("agent.db*"))


def test_forget_refuses_an_unknown_agent(cli):
    result = cli("forget", "--agent", "breifing")
    assert result.code == 2 and "Did you mean 'briefing'?" in result.err


@pytest.mark.parametrize("by_box", [False, True])
def test_a_rejected_topic_outlasts_forget(home, cli, site, monkeypatch, by_box):
    fact = "The harbour ferries were built in 1987 by the shipyard at Kiel, and cross the bay twelve times a day. "
    page = site.add("/ferries", f"<title>Harbour ferries</title><article><p>{fact * 3}</p></article>")
    site.add("/search", {"results": [{"url": page, "title": "Harbour ferries", "content": fact}]})
    monkeypatch.setenv("SEARXNG_URL", site.url)
    (home / "daybreak.toml").write_text("[research]\nsources = 'web'\n[draft]\ntopics = ['harbour ferries', 'Kiel']")
    draft = cli("draft", "--no-model", "--json").json
    if by_box:
        file = Path(draft["file"])
        file.write_text(file.read_text().replace("[ ] Reject", "[x] Reject"))
    else:
        cli("reject", draft["id"])
    assert "Kept 1 rejected topic" in cli("forget", "--older-than", 0).out
    assert cli("draft", "--no-model", "--json").json["topic"] == "Kiel"
    cli("forget", "--agent", "draft")
    assert cli("draft", "--no-model", "--json").json["topic"] == "harbour ferries"
