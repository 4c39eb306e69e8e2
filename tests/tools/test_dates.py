from datetime import date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.dates import DateError, parse_date, settle_order

DAYS = st.dates(date(1970, 1, 1), date(2068, 12, 31))


@pytest.mark.parametrize(
    "text",
    [
        *("2026-12-31", "2026/12/31", "2026.12.31", "20261231", "2026-12-31 23:59", "2026-12-31T09:00:00+0100"),
        *("31.12.2026", "31. 12. 2026", "31.12.26", "31/12/2026", "12/31/2026", "31-12-2026", "12/31/26 5:00 PM"),
        *("Dec 31, 2026", "December 31st, 2026", "31 Dec 2026", "31-Dec-26", "Thursday, December 31, 2026"),
        *("Thu 12/31/2026", "Do., 31.12.2026", "31. Dezember 2026", "31 décembre 2026", "31 de diciembre de 2026"),
        *(
            "December 31, 2026 3:00 PM (GMT+1)",
            "Thu, 31 Dec 2026 09:00:00 GMT",
            "2026年12月31日",
            "46387",
            "'2026-12-31",
        ),
    ],
)
def test_spellings(text):
    assert parse_date(text) == date(2026, 12, 31)


@pytest.mark.parametrize("text", ["", "soon", "tomorrow", "2026-02-30", "13/13/2026", "December 2026", "2026", "7"])
def test_what_is_no_single_day_is_refused(text):
    with pytest.raises(DateError, match="not a date"):
        parse_date(text, near=date(2026, 12, 1))


def test_an_ambiguous_date_is_settled_or_refused():
    with pytest.raises(DateError, match=r"ambiguous.*date_order"):
        parse_date("03/04/2026")
    assert settle_order(["03/04/2026", "25/04/2026"], "mdy") == "dmy"
    assert settle_order(["03/04/2026", "04/25/2026"]) == "mdy"
    assert settle_order(["03/04/2026"], "mdy") == "mdy"
    assert settle_order(["03/04/2026", "25/04/2026", "04/25/2026"]) is None
    assert settle_order(["03/04/2026", "31.12.2026"]) is None
    assert parse_date("03.04.2026") == date(2026, 4, 3)


def test_a_day_without_a_year_must_be_near():
    assert parse_date("Jan 5", near=date(2026, 12, 31)) == date(2027, 1, 5)
    with pytest.raises(DateError):
        parse_date("Jul 1", near=date(2026, 12, 31))


def test_a_timestamp_falls_on_the_readers_day():
    assert parse_date("20130429T220000Z", zone=ZoneInfo("Europe/Berlin")) == date(2013, 4, 30)


@given(DAYS, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d-%m-%y", "%d.%m.%Y", "%b %d, %Y", "%a %d %B %Y", "%Y/%m/%d"]))
def test_a_date_is_read_right_or_not_at_all(day, spelling):
    text = day.strftime(spelling)
    assert parse_date(text, "mdy" if spelling.startswith("%m") else "dmy") == day
    try:
        assert parse_date(text) == day
    except DateError as error:
        assert "ambiguous" in str(error)


@given(st.text("0123456789-/.: TZ+decmar,", max_size=24))
def test_any_text_is_a_date_or_a_date_error(text):
    try:
        assert isinstance(parse_date(text, zone=ZoneInfo("UTC"), near=date(2026, 1, 1)), date)
    except DateError as error:
        assert "YYYY-MM-DD" in str(error)
