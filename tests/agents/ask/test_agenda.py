import json
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.errors import DaybreakError
from tests.agents.ask.calls import NOT_FOUND, search
from tools.days import ANY_TIME, SPAN, form_of, span_of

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
    ("question", "words", "when", "answer"),
    [
        ("which of my tasks are late", "", ANY_TIME, "1 overdue: Renew the passport"),
        ("what have i got tmrw", "tmrw", "tomorrow", "1 event on Tuesday 3 March: 09:30–10:00 Dentist (High Street)"),
        ("tuesday's meetings?", "tuesday's meetings", "tuesday", "Dentist"),
        ("today's and tomorrow's meetings?", "today's and tomorrow's meetings", "today to tomorrow", "Dentist"),
        ("when is my next meeting", "monday", "monday", "Dentist"),
        ("what meetings did i have last week", "last week", "last week", "Kickoff"),
        (
            "am i free tomorrow morning",
            "tomorrow morning",
            "tomorrow morning",
            "3 March, 08:00–09:30, 10:00–12:00 (busy: 09:30 Dentist)",
        ),
    ],
)
def test_code_lists_the_days_that_a_guided_model_points_at(ask, says, question, words, when, answer):
    says(picks="a list", Days={"words": words, "when": when})
    assert answer in ask(question).json["answer"]


@pytest.mark.parametrize(
    ("question", "allowed"),
    [
        ("what meetings did i have last week", ["last week"]),
        ("tuesday's meetings?", ["tuesday"]),
        ("today's and tomorrow's meetings?", ["today to tomorrow", "today", "tomorrow"]),
    ],
)
def test_the_model_may_take_only_days_that_the_question_spells_out(ask, says, question, allowed):
    model = says(picks="a list")
    ask(question)
    [schema] = [body["format"] for body in model.requests if body["format"]["title"] == "Days"]
    assert schema["properties"]["when"]["enum"] == [*allowed, ANY_TIME]


def test_one_entry_is_looked_up_with_its_next_and_last_day(ask, says):
    model = says(picks="a list", Answer={"answer": (said := "You see Mira Holt on Wednesday 11 March at 2 pm.")})
    assert ask("when do i next see mira").json["answer"] == said
    assert "Past: Tuesday 24 February, 14:00–15:00 Kickoff, with Mira Holt" in model.requests[-1]["prompt"]


def test_an_event_that_is_not_there_is_not_found(ask, says):
    says(picks="a list")
    assert ask("when is the haircut").json["answer"] is None


@pytest.mark.parametrize(
    ("broken", "show", "answer"),
    [("own.ics", "calendar", "calendar could not be read"), ("tasks.json", "tasks", "tasks could not be read")],
)
def test_a_source_that_failed_is_not_called_empty(ask, home, plans, broken, show, answer):
    (home / broken).write_text("{ nonsense")
    plans(("get_agenda", {"show": show, "when": "today"}))
    result = ask("anything today?")
    assert (answer in result.json["answer"], result.code) == (True, 3)
    plans(search("dentist"), NOT_FOUND)
    assert ask("when is the dentist").code == 3


@pytest.mark.parametrize(("question", "found"), [("dentist", "Tuesday 3 March"), ("tomorrow?", "Dentist")])
def test_without_a_model_a_title_or_a_day_is_enough(ask, question, found):
    assert found in ask(question, "--no-model").json["answer"]


@pytest.mark.parametrize(
    ("words", "days"),
    [
        ("Sat evening", ("03-07", "03-07")),
        ("next tuesday", ("03-10", "03-10")),
        ("last friday", ("02-27", "02-27")),
        ("on March 20th", ("03-20", "03-20")),
        ("by Fri 20 Mar", ("03-20", "03-20")),
        ("the 1st", ("04-01", "04-01")),
        ("friday to monday", ("03-06", "03-09")),
        ("next weekend", ("03-14", "03-15")),
        ("in February", ("02-01", "02-28")),
        ("in 3 days", ("03-05", "03-05")),
        ("a week on friday", None),
        ("Black Friday", None),
        ("", None),
    ],
)
def test_code_reads_only_words_that_are_wholly_a_day(words, days):
    span = (form := form_of(words, MONDAY)) and span_of(form, MONDAY)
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


@pytest.mark.parametrize("opening", ["remember to", "dont forget to", "please remember, i must"])
def test_a_thing_to_remember_to_do_becomes_a_task(ask, home, says, opening):
    says(picks="a new task", add_task={"title": "call the plumber", "words": "friday", "when": "friday"})
    assert ask(f"{opening} call the plumber on friday").json["answer"].startswith("Added “Call the plumber”")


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
