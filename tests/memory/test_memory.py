import sqlite3
from contextlib import closing

import pytest

from memory import database, interactions, load_memory, log_interaction, save_memory
from memory.errors import DaybreakError
from memory.secrets import keep_secret, redact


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
