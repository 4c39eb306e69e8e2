from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.errors import DaybreakError
from tools import calculate
from tools.calculator import written


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1,847 × 23", 42481),
        ("0.1 + 0.2", 0.3),
        ("2^10", 1024),
        ("15% of 2,400", 360),
        ("200 + 15%", 230),
        ("(80 - 25%) * 2", 120),
        ("17 % 5", 2),
        ("₹1,20,000 – ₹500", 119_500),
        ("$12.50 x 4 =", 50),
        ("max(1,234)", 234),
        ("round(2.5)", 3),
        ("007 + 1.05", 8.05),
        ("sqrt(16) - -1", 5),
    ],
)
def test_works_out(expression, value):
    assert calculate(expression) == value


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("9**9**9", "too large"),
        ("0.5 ** -99999", "too large"),
        ("round(5, -10**9)", "too large"),
        ("1e308 * 10", "too large"),
        ("1 / 0", "divides by zero"),
        ("sqrt(-1)", "real numbers"),
        ("(-8) ** 0.5", "real numbers"),
        ("1 << 99999999", "not arithmetic"),
        ("'a' * 10", "not arithmetic"),
        ("__import__('os')", "not arithmetic"),
        ("(1).real", "not arithmetic"),
        ("3,5 * 2", "decimal point"),
        ("0,125 * 8", "decimal point"),
        ("sqrt", "not arithmetic"),
        ("", "not arithmetic"),
        ("1+" * 300, "500 characters"),
    ],
)
def test_refuses(expression, cause):
    with pytest.raises(DaybreakError, match=cause):
        calculate(expression)


@given(st.text("0123456789+-*/^%().,e xpi", max_size=30))
def test_gives_a_number_that_reads_back_or_a_clear_error(expression):
    with suppress(DaybreakError):
        value = calculate(expression)
        assert len(written(value)) > 500 or calculate(written(value)) == value
