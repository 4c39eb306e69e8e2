"""`daybreak done`, `not-today` and `reply`, and marking in a chat."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.as_on import morning_of
from tests.agents.ask.conftest import says  # noqa: F401
from tests.support import sample_day

TODAY = datetime.now(UTC).date()


@pytest.fixture
def morning(cli, home):
    """Gives the titles of the focus, that many days from now."""
    sample_day.set_out(home, TODAY)

    def run(ahead=0):
        with morning_of(TODAY + timedelta(ahead)):
            cli("inbox", "--no-model", "--json")
            return [item["title"] for item in cli("briefing", "--no-model", "--json").json["focus"]]

    return run


def listed(cli, home, *tasks):
    (home / "tasks.json").write_text(json.dumps(tasks))
    return [(task["title"], task["due"]) for task in cli("briefing", "--no-model", "--json").json["overdue"]]


@pytest.mark.parametrize("command", ["done", "not-today"])
def test_an_item_is_named_by_its_number_or_words_and_can_be_undone(morning, cli, command):
    focus = morning()
    assert focus[0] in cli(command, "1").out and "Your enquiry" in cli(command, "harbour HALL").out
    assert not {focus[0], "Your enquiry"} & set(morning())
    for words in (focus[0], "enquiry"):
        assert "is open again" in cli(command, words, "--undo").out
    assert morning() == focus


@pytest.mark.parametrize(("typed", "cause"), [("the", "fit “the”"), ("moon", "No open task"), ("9", "No open task")])
def test_words_that_fit_several_or_none_mark_nothing(morning, cli, typed, cause):
    focus, result = morning(), cli("done", typed)
    assert (result.code, cause in result.err, morning()) == (2, True, focus)


def test_a_task_that_is_written_again_or_dated_anew_is_open(cli, home):
    first, second = ({"title": "Pay rent", "due": str(TODAY - timedelta(back))} for back in (9, 2))
    listed(cli, home, first)
    cli("done", "rent")
    assert listed(cli, home, first, second) == [("Pay rent", second["due"])]
    listed(cli, home, second)
    assert len(listed(cli, home, first, second)) == 2


def test_a_mark_outlasts_an_unreadable_list_and_forgotten_mail(cli, home):
    task = {"title": f"Pay rent by {TODAY - timedelta(2)}"}
    assert listed(cli, home, task)
    cli("done", "1")
    (home / "tasks.json").write_text("{")
    cli("briefing", "--no-model")
    cli("forget", "--agent", "inbox")
    assert listed(cli, home, task) == []


@pytest.mark.parametrize(("verdict", "answer"), [("yes", "Marked “Renew passport”"), ("no", "Nothing was marked")])
def test_a_guided_model_marks_what_it_confirms(morning, cli, says, verdict, answer):  # noqa: F811
    says("mark_item", mark_item={"title": "passport", "choice": "done"}).word = lambda *_: verdict
    assert answer in cli("ask", "mark the passport as done").out
    assert ("Renew passport" in morning()) == (verdict == "no")


@pytest.mark.parametrize(
    ("replies", "text"),
    [
        (["Yes, there are 30 of us. We will pay today."], "Yes, there are 30 of us."),
        (["Yes, the small hall suits 30 of us.", "Yes, and there are 30 of us."], "Yes, and there are 30 of us."),
        (["Yes, there are 50 of us."], "Yes, 30 of us"),
    ],
)
def test_a_reply_keeps_the_users_figures_or_their_own_words_stand_in(morning, cli, scripted, replies, text):
    morning()
    scripted.reply(*replies)
    reply = cli("reply", "harbour hall", "yes, 30 of us", "--json").json
    assert (reply["text"], reply["to"], reply["is_as_typed"]) == (text, "1@example.net", text == "Yes, 30 of us")
