from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tools.numbers import NumberError, certain_number, decimal_mark, read_number

NEGATIVES = ["-{}", "−{}", "–{}", "{}-", "({})", "$({})", "(${})", "-£{}", "£-{}", "- {} €", "{} €-", "({}) EUR"]


@given(
    st.integers(1, 10**12),
    st.sampled_from([",.", ".,", " ,", "'.", "\u202f,"]),
    st.sampled_from(["{}", "+{}", "£{}", "{} €", "CHF {}", "{} kr.", *NEGATIVES]),
)
def test_an_amount_survives_any_local_spelling(cents, marks, form):
    text = form.format(f"{Decimal(cents) / 100:,.2f}".translate(str.maketrans(",.", marks)))
    assert certain_number(text, decimal_mark([text])).value * 100 == (-cents if form in NEGATIVES else cents)


@pytest.mark.parametrize(
    ("text", "number"),
    [
        *(("£1.2m", (1_200_000, "GBP", "")), ("900k", (900_000, "", "")), ("$2bn", (2 * 10**9, "$", ""))),
        *(("3 Mio. €", (3_000_000, "EUR", "")), ("5m", (5, "m", "")), ("5 km", (5, "km", "")), ("85p", (85, "p", ""))),
        *(("30.00 CR", (30, "", "CR")), ("£30Dr", (30, "GBP", "DR")), ("DR 30", (30, "", "DR"))),
        *(("1.20050e+03", (1200.5, "", "")), ("\uff11\uff12.\uff15%", (12.5, "%", "")), ("Fr. 12.–", (12, "CHF", ""))),
        *(("₹12,34,567", (1_234_567, "INR", "")), ("1.5B", (1_500_000_000, "", "")), ("4B", (4, "B", ""))),
        *(("₱1,200", (1200, "PHP", "")), ("−50 ₴", (-50, "UAH", ""))),
    ],
)
def test_scales_units_and_sides(text, number):
    assert read_number(text) == number


@pytest.mark.parametrize(
    "text", ["1.2.2026", "0161 496 0999", "2026-03-02", "10-12", "INV-204", "(12", "--5", "12:30", "1e99", "", "."]
)
def test_what_is_no_number(text):
    with pytest.raises(NumberError, match="not a number"):
        certain_number(text, None)


def test_a_number_that_reads_two_ways_is_refused():
    with pytest.raises(NumberError, match="thousands or decimals"):
        certain_number("1.250", None)
