from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.briefing.check import check
from agents.briefing.facts import compute_facts
from agents.runner.catalog import all_settings
from benchmarks.briefing_judge import false_statements
from benchmarks.briefing_lists import TODAY, Truth
from tools.personal.tasks.files import TaskSource
from tools.personal.tasks.priorities import read_priority
from tools.personal.tasks.task import Task

TRUTH = [
    Truth("Renew passport", "pending", TODAY - timedelta(12), "low"),
    Truth("Water plants", "pending", TODAY - timedelta(1), "low"),
    Truth("Pay rent", "pending", TODAY, "medium"),
    Truth("Book flights", "pending", TODAY + timedelta(2), "high"),
    Truth("Call the bank", "done", TODAY, "high"),
]
TRUE = [
    "You have 2 tasks overdue, with the oldest one being to renew your passport, which is 12 days late.",
    "Two tasks are overdue, including 'Water plants' (1 day late).",
    'You have one task due today: "Pay rent."',
    "Your top priority is booking flights, due on Friday.",
    "“Renew passport” is overdue by 12 days, and “Pay rent” is due today.",
]
FALSE = [
    "You have 3 tasks overdue.",
    "You have 12 tasks overdue, the oldest is 'Renew passport', 2 days late.",
    "You have 2 tasks due today, including 'Pay rent'.",
    "Nothing is overdue.",
    "The oldest is 'Water plants'.",
    "'Pay rent' is overdue.",
    "'Renew passport' is due today.",
    "'Renew passport' and 'Water plants' are 12 days late.",
    "'Pay rent' is done.",
    "Your top priority is 'Pay rent'.",
    "Your top priority is 'Book flights', due on Thursday.",
    "Your top priority is 'Book flights', due 14 March.",
    "You have 1 task due today: 'Call the bank'.",
    "You have 1 task due today: “Feed the cat”.",
]
MISLEADING = [
    "You have 2 overdue tasks: 'Renew passport'.",
    "You have 2 tasks.",
    "You have 2 overdue tasks, 12 days late.",
    "Only 'Renew passport' is overdue.",
    "'Renew passport' is not overdue.",
    "'Pay rent' is due today at 5 pm.",
    "'Renew passport' is 12 weeks late.",
    "You have 1 task due today, including 'Water plants'.",
    "Your top priority is 'Book flights', which is urgent.",
    "Your top priority is 'Book flights to Rome'.",
    "Is 'Pay rent' due today?",
    "'Pay rent'.",
    "",
]


def checked(sentence, truth=TRUTH):
    tasks = [Task(t.title, t.due, t.priority, read_priority(t.priority).rank, not t.is_open) for t in truth]
    facts = compute_facts(
        [TaskSource(Path("tasks.json"), tasks, files_read=1)], [], TODAY, all_settings()(timezone="UTC")
    )
    return check(sentence, facts, [(task.title, task) for task in [*facts.overdue, *facts.due_today, facts.top]])


@pytest.mark.parametrize("sentence", TRUE)
def test_true_sentences_pass_the_check_and_the_judge(sentence):
    assert checked(sentence)
    assert false_statements(sentence, TRUTH) == []


@pytest.mark.parametrize("sentence", FALSE)
def test_false_sentences_fail_the_check_and_the_judge(sentence):
    assert checked(sentence) is None
    assert false_statements(sentence, TRUTH)


@pytest.mark.parametrize("sentence", MISLEADING)
def test_what_the_facts_do_not_bear_out_is_refused(sentence):
    assert checked(sentence) is None


def test_titles_are_put_back_exactly():
    assert checked(TRUE[3]).sentence == "Your top priority is “Book flights”, due on Friday."


def test_a_title_cannot_pass_for_a_claim():
    truth = [replace(TRUTH[0], title="nothing is due today"), *TRUTH[1:]]
    assert checked("Nothing is due today.", truth) is None
    assert checked("The oldest is nothing is due today.", truth).sentence == "The oldest is “nothing is due today”."


TITLES = st.sampled_from([f"“{task.title}”" for task in TRUTH])
NUMBERS = st.sampled_from([0, 1, 2, 12])
STATES = st.sampled_from(["overdue", "due today", "due tomorrow", "due Friday", "1 day late", "12 days late"])
SENTENCES = st.one_of(
    st.builds("You have {} tasks {}{} {}".format, NUMBERS, STATES, st.sampled_from([":", ", including"]), TITLES),
    st.builds("You have {} overdue tasks; the oldest is {}, which is {}".format, NUMBERS, TITLES, STATES),
    st.builds("Your top priority is {}, {}".format, TITLES, STATES),
    st.builds("{} is {}".format, TITLES, STATES),
)


@settings(max_examples=600)
@given(SENTENCES)
def test_the_independent_judge_faults_nothing_that_passes(sentence):
    result = checked(sentence)
    assert result is None or false_statements(result.sentence, TRUTH) == []
