from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory import scratch as module
from memory.scratch import QueryError, Refusal, Scratch, Unreadable, sql_name

COLUMNS = [("day", "TEXT"), ("payee", "TEXT"), ("amount", "REAL"), ("currency", "TEXT")]
ROWS = [
    ("2026-12-03", "Bakery", 0.1, "EUR"),
    ("2026-12-04", "BAKERY", 0.2, "EUR"),
    ("2026-12-05", "MÜLLER", 7, "EUR"),
    (Unreadable("24th", "“24th” is not a date."), "Ramen", 5000, "JPY"),
]


@pytest.fixture
def scratch():
    with Scratch(date(2026, 12, 30)) as scratch:
        scratch.add("spending", COLUMNS, ROWS[:3])
        scratch.add("trip", COLUMNS, ROWS, {"amount": "currency"})
        yield scratch


@pytest.mark.parametrize(
    ("sql", "rows"),
    [
        ("SELECT sum(amount) FROM spending WHERE payee = 'bakery';", [(0.3,)]),
        ("SELECT amount / 2 FROM spending WHERE payee = 'müller'", [(3.5,)]),
        ("SELECT count(*) FROM spending WHERE payee LIKE '%mül_er%' AND lower(payee) = 'müller'", [(1,)]),
        ("WITH big AS (SELECT * FROM spending) SELECT max(amount) FROM (SELECT amount FROM big)", [(7,)]),
        ("SELECT date('now', 'localtime', '-1 day'), CURRENT_DATE = date(), 'now'", [("2026-12-29", 1, "now")]),
        ("SELECT count(*) FROM spending GROUP BY payee", [(2,), (1,)]),
        ("SELECT 1000000.1 - 1000000, 0.00000005, sum(NULL), total(NULL)", [(0.1, 0.00000005, None, 0)]),
        ("SELECT sum(amount) OVER (ORDER BY day ROWS 1 PRECEDING) FROM spending", [(0.1,), (0.3,), (7.2,)]),
        ("""SELECT "payee", 'a "b"' FROM "spending" WHERE amount = '7' -- it's "x\"""", [("MÜLLER", 'a "b"')]),
        ("SELECT strftime('%m', day), round(avg(amount), 2) FROM spending GROUP BY 1", [("12", 2.43)]),
        ("SELECT currency, sum(amount) FROM trip GROUP BY currency", [("EUR", 7.3), ("JPY", 5000)]),
        ("SELECT sum(amount) FROM trip WHERE payee = 'bakery'", [(0.3,)]),
        ("SELECT count(*) FROM trip WHERE currency = 'eur' AND day > '2026-12-03'", [(2,)]),
        ("SELECT * FROM trip WHERE payee = 'ramen' ORDER BY payee LIMIT 1", [("24th", "Ramen", 5000, "JPY")]),
        ("SELECT amount, currency FROM trip ORDER BY payee LIMIT 1", [(0.1, "EUR")]),
        ("SELECT payee, amount FROM trip WHERE amount > 1", [("MÜLLER", 7), ("Ramen", 5000)]),
    ],
)
def test_results(scratch, sql, rows):
    assert scratch.query(sql).rows == rows


def test_a_result_says_what_was_read_and_left_off(scratch):
    result = scratch.query("SELECT payee AS who FROM spending WHERE amount > 0", most_rows=2)
    assert (result.columns, len(result.rows), result.more) == (["who"], 2, True)
    assert result.read == {("spending", "payee"), ("spending", "amount")}
    assert scratch.query("SELECT count(*) FROM trip").read == {("trip", "")}


@pytest.mark.parametrize(
    ("sql", "cause"),
    [
        ("SELECT sum(amount) FROM trip", "mixes EUR and JPY"),
        ("SELECT sum(amount) FROM trip WHERE currency IN ('EUR', 'JPY')", "mixes EUR and JPY"),
        ("SELECT currency, sum(amount) FROM trip", "mixes EUR and JPY"),
        ("SELECT payee FROM trip ORDER BY amount DESC LIMIT 1", "mixes EUR and JPY"),
        ("SELECT count(*) FROM trip WHERE day LIKE '2026-12%'", "“24th” is not a date"),
        ("SELECT day FROM trip ORDER BY 1 DESC LIMIT 1", "“24th” is not a date"),
        ("SELECT * FROM trip WHERE DAY < '2027'", "“24th” is not a date"),
        ("SELECT last FROM (SELECT max(day) AS last FROM trip)", "“24th” is not a date"),
        ("SELECT sum(payee) FROM spending", "“Bakery” is not a number"),
    ],
)
def test_a_misleading_result_is_refused(scratch, sql, cause):
    with pytest.raises(Refusal, match=cause):
        scratch.query(sql)
    assert scratch.query("SELECT count(*) FROM trip").rows == [(4,)]


@pytest.mark.parametrize(
    ("sql", "words"),
    [
        ('SELECT "amonut" FROM spending', "no such column: amonut"),
        ("SELEC 1", "syntax error"),
        ("", "no query"),
        ("SELECT '\0'", "null"),
        ("SELECT 1; SELECT 2", "one statement"),
        ("DELETE FROM spending", "not authorized"),
        ("DELETE FROM `spending cells`", "not authorized"),
        ("DROP VIEW spending", "not authorized"),
        ("CREATE TABLE other (a)", "not authorized"),
        ("ATTACH ':memory:' AS other", "not authorized"),
        ("VACUUM", "not authorized"),
        ("PRAGMA table_info(spending)", "not authorized"),
        ("SELECT day FROM `trip cells`", "prohibited"),
        ("SELECT load_extension('none')", "not authorized"),
        ("SELECT refuse('anything')", "not authorized"),
        ("WITH RECURSIVE t(s) AS (SELECT 'a' UNION ALL SELECT s || s FROM t) SELECT count(s) FROM t", "too big"),
    ],
)
def test_a_failure_is_told_and_changes_nothing(scratch, sql, words):
    with pytest.raises(QueryError, match=words):
        scratch.query(sql)
    assert scratch.query("SELECT count(*) FROM spending").rows == [(3,)]


def test_a_query_that_fills_the_memory_is_stopped(scratch):
    sql = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t LIMIT 8000) SELECT {} FROM t ORDER BY 1"
    with pytest.raises(QueryError, match="too much time or memory"):
        scratch.query(sql.format("printf('%90000d', n)"))
    assert scratch.query("SELECT count(*) FROM spending").rows == [(3,)]


def test_an_endless_query_is_stopped(scratch, monkeypatch):
    monkeypatch.setattr(module, "LONGEST_QUERY_SECONDS", -1)
    with pytest.raises(QueryError, match="too much time or memory"):
        scratch.query("WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t) SELECT max(n) FROM t")


@given(st.lists(st.integers(-(10**11), 10**11), min_size=1))
def test_sums_are_exact_to_the_cent(cents):
    with Scratch() as scratch:
        scratch.add("sums", [("amount", "REAL")], [(amount / 100,) for amount in cents])
        assert Decimal(str(scratch.query("SELECT sum(amount) FROM sums").rows[0][0])) == Decimal(sum(cents)) / 100


@given(st.text() | st.sampled_from(["Where", "null", "true", "Current date", "2025", "Order", "sqlite master"]))
def test_a_name_needs_no_quotes(text):
    name = sql_name(text) or "unnamed"
    with Scratch() as scratch:
        scratch.add(name, [(name, "REAL")], [(7,)])
        assert scratch.query(f"SELECT {name} FROM {name}").rows == [(7,)]
