import json
from datetime import UTC, datetime

import pytest

from memory import database, interactions
from tests.support.mail import letter, mbox
from tests.support.routine import add_agent, set_feed
from tests.support.stored import everything_kept

QUOTING = """
from tools import ask_model, recent_mail
print(ask_model(" ".join(mail.text for mail in recent_mail())))
"""


@pytest.fixture
def morning(home, cli, scripted, no_small_models):
    """A day whose briefing has a mail, also beside its sender's meeting, and a story."""
    (home / "Inbox").write_bytes(mbox(letter("plan", "Can you send me the zebra contract?")))
    (home / "tasks.json").write_text(json.dumps([{"title": "Water the fern", "due": "2020-01-01"}]))
    (home / "work.ics").write_text(
        f"BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Review\nDTSTART:{datetime.now(UTC):%Y%m%d}T235800Z\n"
        "DURATION:PT1M\nATTENDEE;CN=Bo Lund:mailto:bo@example.com\nEND:VEVENT\nEND:VCALENDAR\n"
    )
    set_feed(home, "Walrus swims up the river")
    (home / "daybreak.toml").write_text(
        '[mail]\naccounts = ["Inbox"]\n[digest]\nfeeds = ["feed.xml"]\n'
        '[briefing]\ncalendars = ["work.ics"]\nmarkdown = "vault"\n'
    )
    assert cli("morning", "--no-model", "--json").json["events"][0]["mail"]


def delete_inputs_and_listed_files(home, result):
    for name in ["Inbox", "feed.xml", *result.err.splitlines()[1:]]:
        (home / name.strip()).unlink()
    database.close()


@pytest.mark.parametrize(("agent", "gone", "stays"), [("inbox", "zebra", "walrus"), ("digest", "walrus", "zebra")])
def test_an_agents_words_stay_only_in_the_files_that_are_listed(morning, home, cli, agent, gone, stays):
    result = cli("forget", "--agent", agent)
    assert "out of 1 logged briefing" in result.out and len(result.err.splitlines()) == 4
    delete_inputs_and_listed_files(home, result)
    assert gone not in everything_kept(home).lower()
    page = (home / "output" / "today.html").read_text().lower()
    assert (
        "water the fern" in page and stays in page and stays in interactions.latest_written("briefing").output.lower()
    )


def test_a_run_whose_prompt_quoted_mail_goes_and_another_stays(morning, home, cli, scripted):
    scripted.reply("All is well.")
    add_agent(home, "post", QUOTING)
    add_agent(home, "diary")
    assert [cli("run", name).code for name in ("post", "diary")] == [0, 0]
    result = cli("forget", "--agent", "inbox")
    delete_inputs_and_listed_files(home, result)
    assert "Also forgot 1 run of post" in result.out and "zebra" not in everything_kept(home)
    assert interactions.agents() == {"digest", "briefing", "diary"}


def test_newer_briefings_keep_their_part(morning, cli):
    assert cli("forget", "--agent", "inbox", "--older-than", 5).out == "Forgot 0 runs.\n"
    assert "zebra" in interactions.latest_written("briefing").output


def test_with_wrong_settings_the_page_is_listed_too(morning, home, cli):
    (home / "daybreak.toml").write_text("timzone = 1")
    assert "today.html" in cli("forget", "--agent", "inbox").err
