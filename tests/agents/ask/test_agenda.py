import json
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.ask.toolbox.days import ANY_TIME, SPAN, named_time, span_of
from memory.errors import DaybreakError

MONDAY = date(2026, 3, 2)
NO_TIME = {"words": "", "when": ANY_TIME}
EVENTS = [
    ("Dentist", "20260303T093000Z", "20260303T100000Z", "LOCATION:High Street"),
    ("Board meeting", "20260311T140000Z", "20260311T150000Z", "ATTENDEE;CN=Mira Holt:mailto:mira@example.org"),
    ("Kickoff", "20260224T140000Z", "20260224T150000Z", "ATTENDEE;CN=Mira Holt:mailto:mira@example.org"),
]


@pytest.fixture
def ask(cli, home, settings):
    settings('[briefing]\ncalendars = ["own.ics"]')
    (home / "tasks.json").write_text(json.dumps([{"title": "Renew the passport", "due": "2026-03-01"}]))
    events = "".join(
        f"BEGIN:VEVENT\nUID:{title}\nSUMMARY:{title}\nDTSTART:{start}\nDTEND:{end}\n{more}\nEND:VEVENT\n"
        for title, start, end, more in EVENTS
    )
    (home / "own.ics").write_text(f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n")
    return lambda request, *options: cli("ask", request, "--date", MONDAY, "--json", *options)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("which of my tasks are late", "Overdue: “Renew the passport”"),
        ("what have i got tomorrow", "1 event on Tuesday 3 March: 09:30–10:00 Dentist (High Street)"),
        ("when is my dentist appointment", "Tuesday 3 March, 09:30–10:00 Dentist"),
        ("when is my next meeting", "Dentist"),
        ("when do i next see mira", "11 March, 14:00–15:00 Board meeting, with Mira Holt. Last: Tuesday 24 February"),
        ("what meetings did i have last week", "Kickoff"),
        ("am i free tomorrow morning", "Tuesday 3 March: free 08:00–09:30, 10:00–12:00."),
    ],
)
def test_code_finds_the_entries_though_the_model_names_no_time(ask, says, question, answer):
    says(picks="calendar", get_agenda=NO_TIME)
    assert answer in ask(question).json["answer"]


def test_an_event_that_is_not_there_is_not_found(ask, says):
    says(picks="calendar", get_agenda={"words": "haircut", "when": "today"})
    assert ask("when is the haircut").json["answer"] is None


@pytest.mark.parametrize(("question", "found"), [("dentist", "Tuesday 3 March"), ("tomorrow?", "Dentist")])
def test_without_a_model_a_title_or_a_day_is_enough(ask, question, found):
    assert found in ask(question, "--no-model").json["answer"]


@pytest.mark.parametrize(
    ("request_", "copied", "when", "days"),
    [
        ("whats on tmrw", "tmrw", "tomorrow", ("03-03", "03-03")),
        ("anything on sat night", "sat night", "saturday evening", ("03-07", "03-07")),
        ("plans next tuesday", "tuesday", "next week", ("03-10", "03-10")),
        ("last friday", "", ANY_TIME, ("02-27", "02-27")),
        ("what's on March 20th", "March 20th", "in 202 days", ("03-20", "03-20")),
        ("free on the 1st?", "the 1st", "1 march", ("04-01", "04-01")),
        ("friday to monday", "friday to monday", ANY_TIME, ("03-06", "03-09")),
        ("next weekend", "next weekend", ANY_TIME, ("03-14", "03-15")),
        ("spending in February", "February", "today", ("02-01", "02-28")),
        ("may i see who sat with me", "", "today", None),
        ("invoices over 3000", "invoices", "last week", None),
    ],
)
def test_days_come_from_the_users_words(request_, copied, when, days):
    span = (named := named_time(copied, when, request_, MONDAY)) and span_of(named, MONDAY)
    assert (span and (f"{span.first:%m-%d}", f"{span.last:%m-%d}")) == (days or "")


@given(st.from_regex(re.compile(SPAN, re.ASCII), fullmatch=True), st.dates(date(2000, 1, 1), date(2050, 1, 1)))
def test_every_form_gives_days_in_order_or_a_clear_error(when, today):
    try:
        span = span_of(when, today)
    except DaybreakError as error:
        assert "is not a day" in str(error)
    else:
        assert span.first <= span.last


def test_a_task_is_added_with_the_day_that_was_understood(ask, cli, home, says):
    says(add_task={"title": "call the plumber", "words": "friday", "when": "tomorrow"})
    answer = ask("add a task to call the plumber on friday").json["answer"]
    assert answer == "Added “Call the plumber” to tasks.json, due Friday, 6 March 2026."
    old, new = json.loads((home / "tasks.json").read_text())
    assert (old["title"], new) == ("Renew the passport", {"title": "Call the plumber", "due": "2026-03-06"})
    assert "Call the plumber" in cli("briefing", "--date", "2026-03-06", "--no-model", "--json").out


def test_a_title_that_the_user_never_gave_is_not_added(ask, home, says):
    says(add_task={"title": "what is to be bought", **NO_TIME})
    assert ask("add a task to call the plumber").json["answer"] is None
    assert len(json.loads((home / "tasks.json").read_text())) == 1


def test_text_to_proofread_is_no_request_of_its_own(ask, says):
    says(text="Remind me to call them tomorrow.")
    assert ask("proofread this: remind me too call them tomorow").json["unsourced"]


def test_a_list_that_is_not_plain_json_is_left_as_it_is(ask, home, says):
    (home / "tasks.json").write_text(text := '[{"title": "Old"}, // keep\n]')
    says(add_task={"title": "call the plumber", **NO_TIME})
    assert "not plain JSON" in ask("add a task to call the plumber").json["tool_calls"][0]["error"]
    assert (home / "tasks.json").read_text() == text
