from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.ask.spoken_sums import as_expression, as_formula, numbers_in, with_digits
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


@pytest.mark.parametrize(
    ("task", "referent", "value"),
    [
        ("What's twenty-one times 3?", None, 63),
        ("subtract 4 from 10 please", None, 6),
        ("How much is 1.5 million divided by 4", None, 375000),
        ("2 to the power of 8", None, 256),
        ("multiply it by 3", "162", 486),
        ("Now add 1,000 to that", "5", 1005),
        ("square it", "-3", 9),
        ("what is 20 percent of that?", "50", 10),
        ("increase it by 10%", "50", 55),
        ("minus 2", "9", 7),
    ],
)
def test_reads_sums_as_people_say_them(task, referent, value):
    assert calculate(as_expression(task, referent)) == value


@pytest.mark.parametrize("task", ["What happened in 1914?", "multiply it by 3", "3 apples plus 2 pears", "2024"])
def test_leaves_the_rest_to_the_model(task):
    assert as_expression(task, None) is None


@pytest.mark.parametrize(
    ("task", "found", "value"),
    [
        ("What is the average of 12, 19 and 32?", [], 21),
        ("A coat costs 80 with 25% off. What is the price?", [], 60),
        ("What is three times the rent?", ["940"], 2820),
        ("What is 10% of my rent?", ["940"], 94),
        ("What is the combined harvest of North and South in 2021?", ["5", "7"], 12),
        ("What is the difference between North and South?", ["5", "7"], 2),
    ],
)
def test_knows_common_formulas(task, found, value):
    assert calculate(as_formula(task, found)) == value


def test_finds_numbers():
    assert numbers_in("From 1914-1918 it lost -3.5% of 1,200 (km2), and 7 - 2") == [
        "1914",
        "1918",
        "-3.5",
        "1200",
        "7",
        "2",
    ]
    assert with_digits("two hundred five, 3 tens") == "205, 3 tens"
