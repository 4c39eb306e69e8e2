import os
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.days import days_in, form_of, forms_in
from tools.personal.tasks.phrases import MOST_NEW_VERDICTS, with_stated_days
from tools.personal.tasks.task import Reader, Task

TODAY = date(2026, 3, 11)


def read(title, noted=None, order="dmy", **more):
    notes = []
    task = with_stated_days(Task(title, noted=noted, **more), Reader(TODAY, None, order), notes)
    assert task.title == title
    return task, notes


@pytest.mark.parametrize(
    ("title", "due"),
    [
        ("Order the seed - by Weds 11 March or we miss the van", "2026-03-11"),
        ("Pay the coach by Friday, March 13th", "2026-03-13"),
        ("Count the chairs by the 10th of March", "2026-03-10"),
        ("Find the deeds BEFORE 2 APR", "2026-04-02"),
        ("Order the goose by 12 Dec 2024", "2024-12-12"),
        ("Send the form by 13/3", "2026-03-13"),
        ("Send the form by Fri 13/3", "2026-03-13"),
        ("Send the form by Fri. the 13th of March", "2026-03-13"),
        ("Send the form by 13.03.2026, signed", "2026-03-13"),
        ("Send the form by 2026-03-13", "2026-03-13"),
        ("Send the quote by Tues 10th!!", "2026-03-10"),
        ("Send the quote by Friday the 10th", "2026-04-10"),
        ("Send the quote by Monday 10th", None),
        ("File the 2025 return", None),
        ("Call April", None),
        ("Read the book by April Stone", None),
        ("Buy 1/2 inch pipe", None),
        ("Put on the 2nd coat", None),
        ("Send the form by Friday", None),
        ("Send the form by 31 June", None),
    ],
)
def test_a_plain_deadline_needs_no_model(title, due):
    assert read(title)[0].due == (due and date.fromisoformat(due))


@pytest.mark.parametrize(
    ("title", "due"),
    [
        ("Drop the key off tomorrow", date(2025, 12, 30)),
        ("Send the form by Friday", date(2026, 1, 2)),
        ("Send the form by the 5th", date(2026, 1, 5)),
        ("Send the form by 20 August", date(2025, 8, 20)),
        ("Ask about tomorrow's van", None),
    ],
)
def test_a_day_counts_from_its_notes_date(title, due):
    assert read(title, noted=date(2025, 12, 29))[0].due == due


def test_a_weekday_settles_the_month_of_an_ordinal():
    assert days_in("It was due on Tuesday 10th.", TODAY, None) == {"10th": date(2026, 3, 10)}
    assert form_of("fri 6th", date(2026, 2, 10)) == "6 february 2026"
    assert form_of("fri 6th", date(2026, 2, 10), ahead=True) == "6 march 2026"


def test_a_day_before_which_it_is_not_wanted_is_its_start():
    task, _ = read("Paint the hall (not till October)")
    assert (task.due, task.starts) == (None, date(2026, 10, 1))


def test_the_formats_own_date_wins():
    assert read("Pay by 13 March", due=date(2026, 3, 12))[0].due == date(2026, 3, 12)


def test_a_date_that_reads_two_ways_is_named():
    task, [note] = read("Send the form by 3/4", order=None)
    assert task.due is None and "ambiguous" in note


WORDS = ["by", "not", "till", "31", "0", "9999", "feb", "may", "3rd", "1/2", "in", "days", "to", "next", "fri"]


@given(st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join))
def test_any_title_is_read_and_its_days_are_its_own_words(title):
    read(title, noted=TODAY)
    assert all(words in title for words in forms_in(title, TODAY))


def test_the_briefing_lists_them_with_whole_titles(day):
    titles = ["Renew the permit!!! was due 6 March", "Order the seed by Wed 11 March or we miss the van"]
    day.note("list.md", "".join(f"- [ ] {title}\n" for title in titles))
    day.brief("--no-model")
    assert day.titles("overdue") + day.titles("due_today") == titles


def test_a_list_that_nobody_has_saved_for_a_year_counts_from_then(day):
    then = datetime(2024, 3, 1).timestamp()
    os.utime(day.note("old.md", "- [ ] Order the seed by 11 March\n"), (then, then))
    assert day.brief("--no-model")["overdue"][0]["due"] == "2024-03-11"


@pytest.mark.parametrize(("role", "overdue"), [("deadline", 1), ("other", 0)])
def test_the_model_says_once_whether_any_other_day_is_the_deadline(day, scripted, role, overdue):
    scripted.word = lambda question, answers: role
    day.note("list.md", "- [ ] Renew the plates.. should have been done March 5\n")
    assert [len(day.brief()["overdue"]) for _ in range(2)] == [overdue] * 2
    assert len(scripted.opinions) == 1 and "no date" not in day.text


def test_other_titles_settle_the_order_of_day_and_month_and_a_notes_name_needs_no_year(day):
    day.note("list.md", "- [ ] Tax by 10/3\n- [ ] Rent by 25/3/26")
    day.note("Mon 9 March.md", "- [ ] Ring the lab by Weds")
    day.brief("--no-model")
    assert (day.titles("overdue"), day.titles("due_today")) == (["Tax by 10/3"], ["Ring the lab by Weds"])


def test_a_long_list_is_read_nearest_first_and_says_what_is_left(day, scripted):
    day.note("list.md", "".join(f"- [ ] Ring buyer, {number} March\n" for number in range(31, 10, -1)))
    report = day.brief()
    assert day.titles("due_today") == ["Ring buyer, 11 March"]
    assert any(f"yet to read {21 - MOST_NEW_VERDICTS} day" in hint for hint in report["hints"])
