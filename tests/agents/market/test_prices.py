import json
import time
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.market.prices import DailyClose, Prices
from agents.market.table import compute_row, read_tickers, stock_table
from agents.runner.catalog import load_settings
from memory.errors import UsageError

DAY = date(2026, 3, 13)


@pytest.fixture
def yahoo(site, monkeypatch):
    monkeypatch.setenv("YAHOO_CHART_URL", site.url)

    def row(body, today=DAY, days=1, status=200):
        site.add("/v8/finance/chart/X", body, status=status)
        return stock_table(["X"], days, today, load_settings()).rows[0]

    return row


@pytest.fixture
def from_file(tmp_path):
    def row(text):
        (tmp_path / "x.CSV").write_text(text, encoding="utf-8")
        return stock_table(["X"], 1, DAY, load_settings(), tmp_path).rows[0]

    return row


def chart(closes, **meta):
    """A made-up reply in the shape of the recorded ones; `closes` maps a time to a price."""
    quote = {"close": list(closes.values()), "volume": [100] * len(closes)}
    meta = {"currency": "USD", "exchangeTimezoneName": "UTC"} | meta
    return {"chart": {"result": [{"meta": meta, "timestamp": list(closes), "indicators": {"quote": [quote]}}]}}


def stamp(day, hour=12):
    return (date(2026, 3, day) - date(1970, 1, 1)).days * 86400 + hour * 3600


def test_the_change_comes_from_bars_not_the_previous_close(yahoo, site, shared_data):
    row = yahoo((shared_data / "recordings/yahoo_chart/aapl_6mo.json").read_bytes(), date(2025, 10, 29))
    assert (row.price, row.currency, row.change_percent, row.since) == (269.7, "USD", 0.26, date(2025, 10, 28))
    assert row.notes == []
    assert site.requests[0].headers["User-Agent"] == "Mozilla/5.0"


def test_nulls_are_stated_and_days_are_the_exchanges(yahoo, shared_data):
    row = yahoo((shared_data / "recordings/yahoo_chart/inr_with_nulls.json").read_bytes(), date(2017, 7, 12))
    assert (row.as_of, row.since, row.change_percent, row.volume) == (date(2017, 7, 12), date(2017, 7, 10), -0.13, None)
    assert row.price_text() == "64.5256 INR"
    assert "missing for 2017-07-11" in row.notes[0]


def test_no_bars(yahoo, shared_data):
    row = yahoo(json.loads((shared_data / "recordings/yahoo_chart/no_bars_weekend.json").read_bytes()))
    assert (row.price, row.notes) == (None, ["there is no close on or before 2026-03-13"])


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (404, {"chart": {"result": None}}, "does not know this ticker"),
        (200, {"chart": {"result": None, "error": {"description": "delisted"}}}, "delisted"),
        (429, "Too Many Requests", "limiting requests"),
        (200, "<html>", "JSON"),
        (200, {"chart": {"result": [{}]}}, "expected form"),
    ],
)
def test_yahoo_troubles_are_stated(yahoo, status, body, cause):
    row = yahoo(body, status=status)
    assert row.price is None
    assert cause in row.notes[0]


def test_pence_become_pounds(yahoo):
    row = yahoo(chart({stamp(12): 70.0, stamp(13): 71.42}, currency="GBp"))
    assert (row.price, row.price_text(), row.change_percent) == (0.7142, "0.7142 GBP", 2.03)


def test_a_repeated_date_counts_once(yahoo):
    assert yahoo(chart({stamp(12): 100, stamp(13): 101, stamp(13, 20): 102})).change_percent == 2


def test_a_live_price_is_no_close(yahoo):
    session = {"regular": {"start": stamp(13), "end": time.time() + 3600}}
    row = yahoo(chart({stamp(11): 100, stamp(12): 101, stamp(13, 14): 150}, currentTradingPeriod=session))
    assert (row.as_of, row.price) == (date(2026, 3, 12), 101)


@pytest.mark.parametrize(
    ("text", "currency"),
    [
        ("Date,Close,Adj Close,Volume\n2026-03-12,1000,1,5\n2026-03-13,1020.5,1,1500000", None),
        ("Kurse 2026\n\nDatum;Schluss;Volumen\n13.03.2026;1.020,50 €;1.500.000\n12.03.2026;1.000,00 €;5\n;;", "EUR"),
        ('Date,Close/Last,Volume\n03/13/2026,"$1,020.50",1500000\n03/12/2026,"$1,000.00",5', "$"),
        ("Date\tPrice\tVol.\nMar 13, 2026\t1,020.50\t1.5M\nMar 12, 2026\t1,000.00\t5K\nSource: a broker, 2026", None),
        ("date,close (usd),volume\n2026-03-12 00:00:00+09:00,1000,5\n2026-03-13 00:00:00+09:00,1020.5,1.5E+06", "USD"),
        ("Price,Close,Volume\nTicker,X,X\nDate,,\n2026-03-12,1000,5\n2026-03-13,1020.5,1500000", None),
        ('Date,Close,Volume\n2026-03-11,#N/A,\n2026-03-12,1000,5\n2026-03-13,1020.5,1500000\n"', None),
        ("Date,Close,Volume,Currency\n2026-03-12,100000,5,GBX\n2026-03-13,102050,1500000,GBX", "GBP"),
    ],
)
def test_files_as_people_save_them(from_file, text, currency):
    row = from_file(text)
    assert (row.as_of, row.price, row.change_percent, row.volume) == (DAY, 1020.5, 2.05, 1_500_000)
    assert (row.currency, row.notes) == (currency, [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "columns Date and Close"),
        ("Date,Close\n2026-03-12,1\n2026-03-13,soon", "line 3: “soon” is not a number"),
        ("Date,Close\n2026-03-13,-4", "line 2: “-4”"),
        ("Date,Close\n2026-03-13,1e99", "line 2: “1e99”"),
        ("Date;Close\n2026-03-13;1,234", "thousands or decimals"),
        ("Date,Close\n03/04/2026,1", "ambiguous"),
        ("Date,Close\n2026-03-13,1\n2026-03-13,2", "twice"),
        ("Date,Close\n2026-03-13,1,020.5", "more cells"),
    ],
)
def test_a_doubtful_file_gives_its_cause_and_no_price(from_file, text, cause):
    row = from_file(text)
    assert row.price is None
    assert cause in row.notes[0]


@pytest.mark.parametrize(("day", "days"), [(29, 1), (31, 5)])
def test_an_unadjusted_split_is_flagged_and_a_repaired_one_is_not(shared_data, day, days):
    tickers = ["4063.T-split-unadjusted", "4063.T-split-repaired"]
    broken, repaired = stock_table(tickers, days, date(2023, 3, day), load_settings(), shared_data / "prices").rows
    assert (broken.change_percent, broken.price, repaired.notes) == (None, repaired.price, [])
    assert "5-for-1 split" in broken.notes[0]
    assert repaired.change_text() in broken.notes[0]


def series(closes, last_volume=100):
    bars = [DailyClose(DAY - timedelta(len(closes) - at), close, 100) for at, close in enumerate(closes[:-1], 1)]
    return Prices([*bars, DailyClose(DAY, closes[-1], last_volume)])


def test_an_unmarked_split_is_told_from_a_crash_by_volume():
    closes = [100] * 9 + [49]
    assert "split" in compute_row("X", series(closes, 220), 5, DAY).notes[0]
    assert compute_row("X", series(closes, 3000), 5, DAY).change_percent == -51


@pytest.mark.parametrize(
    ("close", "volume", "split"),
    [
        *((66.67, 150, "3-for-2"), (67.5, None, "3-for-2"), (74.6, 140, "4-for-3"), (80.3, 120, "5-for-4")),
        *((60, 170, "5-for-3"), (151, 70, "2-for-3"), (133, None, "3-for-4")),
        *((66.67, 900, ""), (80, 400, ""), (150, 600, ""), (71, 100, ""), (85, None, ""), (118, None, "")),
    ],
)
def test_a_small_unrecorded_split_is_told_by_its_ratio_and_quiet_trading(close, volume, split):
    row = compute_row("X", series([100] * 9 + [close], volume), 5, DAY)
    if split:
        assert row.change_percent is None
        assert f"{split} split" in row.notes[0]
        assert f"{close - 100:+.2f}% if there was none" in row.notes[0]
    else:
        assert (row.change_percent, row.notes) == (round(close - 100, 2), [])


def test_a_fall_by_a_fifth_is_no_split_in_a_share_that_often_leaps():
    assert compute_row("X", series([100, 108] * 4 + [100, 80], None), 1, DAY).change_percent == -20


def test_stale_short_and_gapped_data_are_stated():
    assert not compute_row("X", series([1, 1]), 1, DAY + timedelta(4)).notes
    assert "stale" in compute_row("X", series([1, 1]), 1, DAY + timedelta(9)).notes[0]
    short = compute_row("X", series([1, 1]), 2, DAY)
    assert (short.change_percent, "only 2 closes" in short.notes[0]) == (None, True)
    assert (
        "no prices between"
        in compute_row("X", Prices([DailyClose(DAY - timedelta(40), 1), DailyClose(DAY, 1)]), 1, DAY).notes[0]
    )


@given(st.lists(st.floats(100, 115), min_size=12, max_size=30), st.integers(1, 5), st.integers(0, 5))
def test_later_prices_never_count(closes, days, back):
    row = compute_row("X", series(closes), days, DAY - timedelta(back))
    assert row.price == closes[-1 - back]
    assert row.change_percent == pytest.approx((row.price / closes[-1 - back - days] - 1) * 100, abs=0.00501)


def test_tickers_as_people_type_them():
    assert read_tickers(["aapl, $TSLA", "AAPL", "Vod.l", "^gspc"]) == ["AAPL", "TSLA", "VOD.L", "^GSPC"]
    with pytest.raises(UsageError, match="not a ticker"):
        read_tickers(["../notes"])


@pytest.mark.parametrize(
    "text",
    [
        "Price,Close,Close,Volume,Volume\nTicker,SPY,X,SPY,X\nDate,,,,\n2026-03-12,7,100,1,1\n2026-03-13,7,102,1,5",
        "Ticker,SPY,SPY,X,X\nPrice,Close,Volume,Close,Volume\nDate,,,,\n2026-03-12,7,1,100,1\n2026-03-13,7,1,102,5",
        "Ticker,X,X\nPrice,Close,Volume\nDate,,\n2026-03-12,100,1\n2026-03-13,102,5",
        "Date,Close_SPY,Close_X,Volume_SPY,Volume_X\n2026-03-12,7,100,1,1\n2026-03-13,7,102,1,5",
        "Date,Symbol,Close,Volume\n2026-03-11,SPY,7,1\n2026-03-12,X,100,1\n2026-03-13,X,102,5\n2026-03-13,SPY,7,1",
        "Date,SPY,X,X Volume\n2026-03-12,7,100,1\n2026-03-13,7,102,5",
    ],
)
def test_a_file_of_several_tickers_gives_the_one_that_it_is_named_after(from_file, text):
    row = from_file(text)
    assert (row.price, row.change_percent, row.volume, row.notes) == (102, 2, 5, [])


@pytest.mark.parametrize(
    "text",
    [
        "Price,Close,Close\nTicker,A,B\nDate,,\n2026-03-13,1,2",
        "Date,Ticker,Close\n2026-03-12,A,1\n2026-03-13,B,2",
        "Date,Close,Close\n2026-03-13,1,2",
    ],
)
def test_another_tickers_close_is_never_taken(from_file, text):
    row = from_file(text)
    assert (row.price, "several" in row.notes[0]) == (None, True)


@pytest.mark.parametrize(
    "zone", ["Europe/Berlin", "Asia/Tokyo", "Asia/Kolkata", "Pacific/Auckland", "America/New_York"]
)
@pytest.mark.parametrize("hour", [0, 16])
@pytest.mark.parametrize("spell", [str, lambda moment: f"{moment.timestamp():.0f}000"])
def test_a_stamp_in_utc_counts_on_the_exchanges_day(from_file, zone, hour, spell):
    stamps = {day: datetime(2026, 3, day, hour, tzinfo=ZoneInfo(zone)).astimezone(UTC) for day in range(9, 14)}
    row = from_file("Date,Close\n" + "".join(f"{spell(moment)},{100 + day}\n" for day, moment in stamps.items()))
    assert (row.as_of, row.price) == (DAY, 113)


def test_an_exchange_that_trades_on_sundays_keeps_them(tmp_path):
    (tmp_path / "2222.SR.csv").write_text("Date,Close\n2026-03-05T12:00Z,25\n2026-03-08T12:00Z,26")
    assert stock_table(["2222.SR"], 1, DAY, load_settings(), tmp_path).rows[0].as_of == date(2026, 3, 8)
