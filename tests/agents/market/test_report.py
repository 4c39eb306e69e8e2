from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import pytest

from agents.market.headlines import tone
from agents.market.report import narrowed
from agents.runner.catalog import load_settings
from tools.model.client import Model


@pytest.fixture
def model(scripted):
    return Model("market", load_settings(), private=False)


@pytest.fixture
def market(cli, tmp_path):
    for ticker, closes in {"AAA": (100, 104, 110), "BBB": (200, 190, 195)}.items():
        rows = "".join(f"2026-03-{day},{close},1000\n" for day, close in enumerate(closes, 11))
        (tmp_path / f"{ticker}.csv").write_text(f"Date,Close,Volume\n{rows}")
    return lambda *args: cli("market", "--prices", tmp_path, "--date", "2026-03-14", "--days", 2, "--json", *args)


def test_the_report_has_the_table_a_chart_and_an_outlook(market):
    result = market("--no-model")
    assert result.code == 0
    assert [(row["ticker"], row["as_of"], row["price"], row["change_percent"]) for row in result.json["rows"]] == [
        ("AAA", "2026-03-13", 110, 10),
        ("BBB", "2026-03-13", 195, -2.5),
    ]
    assert "AAA rose 10.00% to 110.00. BBB fell 2.50% to 195.00." in result.json["outlook"]
    file = Path(result.json["file"])
    assert file.name == "market_20260314.md"
    assert f"]({result.json['chart']})" in file.read_text()
    lines = ElementTree.parse(file.with_name(result.json["chart"])).findall("{*}polyline")
    heights = [[float(point.split(",")[1]) for point in line.get("points").split()] for line in lines]
    assert heights[0][2] < heights[0][0] == heights[1][0] < heights[1][2]


def test_a_chart_is_narrowed_once_for_each_width_until_it_changes(market):
    result = market("--no-model").json
    chart = Path(result["file"]).with_name(result["chart"])
    first = narrowed(chart.read_bytes(), 320)
    assert narrowed(chart.read_bytes(), 320) is first and b'width="540"' in narrowed(chart.read_bytes(), 540)
    assert b"CCC" in narrowed(chart.read_bytes().replace(b"AAA", b"CCC"), 320)


def test_an_unknown_ticker_is_stated_and_the_rest_goes_on(market):
    result = market("AAA", "NOPE", "--no-model")
    assert (result.code, [row["price"] for row in result.json["rows"]]) == (3, [110, None])
    assert "no file NOPE.csv" in result.json["warnings"][0]
    assert "No change can be given for NOPE." in result.json["outlook"]


def test_an_empty_home_gets_a_hint_and_a_wrong_call_an_error(cli, market):
    result = cli("market", "--json")
    assert (result.code, result.json["rows"]) == (0, [])
    assert "No tickers are set" in Path(result.json["file"]).read_text()
    assert market("--days", 0).code == 2


def test_the_outlook_needs_no_chat_model(market):
    result = market()
    assert (result.code, result.json["model"]["calls"]) == (0, 0)
    assert result.json["outlook"] == market("--no-model").json["outlook"]


def test_headlines_are_recent_and_name_the_ticker(market, site, monkeypatch):
    monkeypatch.setenv("SEARXNG_URL", site.url)
    items = {
        "AAA shares soar on record profit ![x](http://a.test/x)": "2026-03-13",
        "AAA falls next week": "2026-03-20",
        "AAA fell last year": "2025-03-13",
        "AAA, undated": None,
        "Another firm gains": "2026-03-13",
    }
    results = [
        {"title": title, "url": f"https://a.test/{len(title)}", "publishedDate": items[title]} for title in items
    ]
    site.add("/search", {"results": results})
    assert [item["tone"] for item in market("--no-model").json["headlines"]] == [None]
    report = market().json
    assert [(item["ticker"], item["date"], item["tone"]) for item in report["headlines"]] == [
        ("AAA", str(date(2026, 3, 13)), "positive")
    ]
    assert "![x]" not in Path(report["file"]).read_text()


def test_tickers_from_files_reach_the_news_only_when_asked(market, site, monkeypatch):
    monkeypatch.setenv("BING_NEWS_URL", site.url)
    monkeypatch.setenv("GOOGLE_NEWS_URL", site.url)
    assert (market("--no-model").code, site.requests) == (0, [])
    result = market("--no-model", "--headlines")
    assert (result.code, result.json["headlines"]) == (3, None)
    assert "The source news failed" in result.json["warnings"][0]


@pytest.mark.parametrize(
    ("headline", "expected"),
    [
        ("Shares jump as profit beats forecasts", "positive"),
        ("Regulator opens probe into the firm", "negative"),
        ("Losses grow at the car maker", "negative"),
        ("The firm cuts debt", "positive"),
        ("The firm fails to win the contract", "negative"),
        ("The firm will report its results on Tuesday", "neutral"),
    ],
)
def test_tone(model, headline, expected):
    assert tone(headline, model) == expected
