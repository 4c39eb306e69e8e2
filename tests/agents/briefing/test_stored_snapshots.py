"""The migration of the snapshots that the briefing compares a day with."""

import json
import sqlite3
from contextlib import closing

import pytest

from memory import database
from memory.state import load_memory


@pytest.mark.parametrize("name", ["home", "Zoë's home"])
def test_a_list_inside_a_home_of_format_1_gets_its_path_from_there(tmp_path, monkeypatch, name):
    (home := tmp_path / "old" / name).mkdir(parents=True)
    monkeypatch.setenv("DAYBREAK_HOME", str(home))
    days = {"2024-03-04": {"open": {"Café 👍": [None]}}}
    others = {f"tasks {home}2/todo.txt": days, "calendar 0123456789abcdef": days, "tasks /caf\udce9.txt": days}
    stored = {f"tasks {home}/lists/todo.txt": days, **others}
    with closing(sqlite3.connect(home / "agent.db")) as db:
        for script in sorted(database.MIGRATIONS.glob("0001/*.sql")):
            db.executescript(script.read_text("utf-8"))
        db.execute("INSERT INTO agent_state VALUES ('briefing', ?)", [json.dumps(stored)])
        db.executescript("PRAGMA user_version = 1")
    assert load_memory("briefing") == {"tasks lists/todo.txt": days, **others}
