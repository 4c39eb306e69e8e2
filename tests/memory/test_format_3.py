"""A home of format 3 keeps its mail, ticks and reports, and has its mail read again.

`format_3/` is that home, written by commit 96ee0d9 with the clock set to 6 and 7 May 2024, from made-up mail and the
scripted model. An answer was deleted between the two runs. Never edit or regenerate it.
"""

import shutil
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from agents.runner.catalog import load_settings
from agents.runner.delivery.compose import push
from agents.runner.page.rendering import render
from benchmarks.as_on import morning_of
from memory import database, interactions
from tools.personal.mail.folder import key_of
from tools.personal.problems import shown_path

FIXTURE = Path(__file__).parent / "format_3"


@pytest.fixture(autouse=True)
def released_home(home):
    shutil.copytree(FIXTURE / "home", home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    # These hashes hold the home's path.
    account = key_of(str(home / "mail"))
    values = {"HOME": str(home).replace("'", "''"), "ACCOUNT": account}
    values |= {
        name.upper(): key_of(account, shown_path(home / "mail" / name), name.lower()) for name in ("Inbox", "Sent")
    }
    dump = (FIXTURE / "agent.sql").read_text("utf-8")
    for name, value in values.items():
        dump = dump.replace(f"@{name}@", value)
    with closing(sqlite3.connect(home / "agent.db")) as db:
        db.executescript(dump)


def next_report(cli):
    with morning_of(date(2024, 5, 8)):
        return cli("inbox", "--no-model", "--json").json


def test_every_row_is_kept_and_the_old_reports_open():
    database.check()
    counts = {"mail": 6, "mail_folders": 2, "marks": 2, "interactions": 2}
    assert {
        name: database.connection().execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in counts
    } == counts
    assert "Can you send me the plan?" in render(load_settings(), date(2024, 5, 7))
    assert "1 for you, 0 awaited, 0 dated" in push(interactions.recent(limit=1), titles=False)


def test_mail_is_read_again_and_ticks_and_a_deleted_answer_hold(cli):
    report = next_report(cli)
    assert [item["subject"] for item in report["needs_reply"]] == ["plan", "form"]
    assert (report["waiting"], report["muted"], report["messages"], report["warnings"]) == ([], 1, 6, [])


def test_the_old_copy_serves_until_the_account_can_be_read(cli, home):
    shutil.rmtree(home / "mail")
    report = next_report(cli)
    assert [item["subject"] for item in report["needs_reply"]] == ["plan"]
    assert "Its copy of 2024-05-07" in report["gaps"][0]
