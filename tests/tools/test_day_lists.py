from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.days import dates_in, days_in, form_of, forms_in

TODAY = date(2027, 3, 10)


@pytest.mark.parametrize(
    ("words", "days"),
    [
        *((words, "05-24 05-25") for words in ["24th-25th May", "24-25 May", "24–25 May 2027", "24 - 25 May"]),
        *((words, "05-24 05-25") for words in ["May 24-25", "May 24th-25th", "May 24 to 25", "24TH/25TH MAY"]),
        *((words, "05-24 05-25") for words in ["24 & 25 May", "24/25 May", "the 24th-25th of May", "24.-25. Mai"]),
        *((words, "05-24 05-25") for words in ["Mon 24 - Tue 25 May", "Monday 24th to Tuesday 25th May"]),
        ("24.-25.05.2027", "05-24 05-25"),
        ("3/4 May", "05-03 05-04"),
        ("from 3 to 21 May", "05-03 05-21"),
        ("3-21 May", "05-03 05-21"),
        ("3, 10 and 17 May", "05-03 05-10 05-17"),
        ("May 3, 10 or 17", "05-03 05-10 05-17"),
        *((words, "05-30 06-02") for words in ["30th-2nd June", "30-2 June", "30 May-2 June", "May 30-June 2"]),
        ("moved from the 25th to 22 May", "05-22 05-25"),
        ("30-31 June", "06-30"),
        ("24-25 September", ""),  # too far off to tell the year, as "24 September" is
        *((words, "05-25") for words in ["week 2 - 25 May", "move lesson 3 to 25 May", "room 21, 25 May"]),
        *((words, "05-25") for words in ["May 25, 30 people", "May 25 - 10am", "May 25 - 26:30", "25 May, 9-5"]),
        ("£20 and 25 May", "05-25"),
    ],
)
@pytest.mark.parametrize("reader", [dates_in, days_in])
def test_days_share_the_month_that_is_named_once(reader, words, days):
    found = reader(f"We are shut {words} this year.", TODAY, "dmy").values()
    assert [f"{day:%m-%d}" for day in sorted(found)] == days.split()


@pytest.mark.parametrize(
    ("words", "days"),
    [("May 24-25, 2028", ["2028-05-24", "2028-05-25"]), ("30th-2nd January 2028", ["2027-12-30", "2028-01-02"])],
)
def test_they_share_its_year(words, days):
    assert list(map(str, days_in(words, TODAY, None).values())) == days


@pytest.mark.parametrize("words", ["24th-25th August", "24-25 Aug", "August 24 to 25", "Tues 24th - Weds 25th August"])
def test_a_range_is_one_form(words):
    assert form_of(words, TODAY) == "24 august to 25 august"
    assert list(forms_in(f"Camping {words}, bring boots", TODAY).values()) == ["24 august to 25 august"]


def test_each_day_of_a_list_is_a_form():
    assert forms_in("Lessons on 3rd and 20th August", TODAY) == {"3rd": "3 august", "20th August": "20 august"}


@given(st.lists(st.sampled_from([*"0139./-, ", "th", "May", "März", "MÄRZ", " to ", "2027", "0000", "31", "٣", "ſ"])))
def test_any_text_gives_days_under_its_own_words(pieces):
    text = "".join(pieces)
    assert all(words in text for words in forms_in(text, TODAY))
    assert all(isinstance(day, date) for day in days_in(text, TODAY, "dmy").values())
