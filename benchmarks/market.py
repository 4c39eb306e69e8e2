"""The market table against a second, exact computation, and the outlook against the table, and headline tone.

python -m benchmarks.market [--outlooks N]
"""

import argparse
import csv
import json
import random
import re
import threading
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from fractions import Fraction
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from agents.market.headlines import tone
from agents.market.table import StockRow, stock_table
from agents.market_report import AGENT
from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, print_table, scratch_home
from tools.model.client import Model

PRICES = SHARED / "data" / "prices"
RECORDINGS = SHARED / "data" / "recordings" / "yahoo_chart"
CASES = 60

Closes = list[tuple[date, Fraction, int | None]]


def file_closes(name: str) -> Closes:
    """The day, exact close and volume of each row in a shared price file, read without the product's code."""
    with (PRICES / f"{name}.csv").open(encoding="utf-8") as lines:
        rows = list(csv.DictReader(lines))
    return [(date.fromisoformat(row["Date"]), Fraction(row["Close"]), int(row["Volume"]) or None) for row in rows]


def recorded_closes(name: str) -> Closes:
    """The day, exact close and volume of each bar in a recorded Yahoo reply, read without the product's code."""
    result = json.loads((RECORDINGS / f"{name}.json").read_bytes())["chart"]["result"][0]
    zone, quote = ZoneInfo(result["meta"]["exchangeTimezoneName"]), result["indicators"]["quote"][0]
    bars = zip(result.get("timestamp", []), quote.get("close", []), quote.get("volume", []), strict=True)
    return [
        (datetime.fromtimestamp(at, zone).date(), Fraction(close), size or None) for at, close, size in bars if close
    ]


@contextmanager
def recorded_yahoo() -> Iterator[str]:
    """Serve the recorded Yahoo replies on a loopback port, and give the server's URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.end_headers()
            name = self.path.partition("?")[0].rpartition("/")[2].lower()
            self.wfile.write((RECORDINGS / f"{name}.json").read_bytes())

        def log_message(self, *args: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def is_exact(row: StockRow, closes: Closes, days: int, today: date) -> bool:
    """Whether a row has the close, volume and change that exact fractions give, or a note where there is none."""
    known = [bar for bar in closes if bar[0] <= today]
    if not known:
        return row.price is None and bool(row.notes)
    day, close, volume = known[-1]
    # Yahoo's closes are 32-bit floats, good to seven digits.
    if (row.as_of, row.volume) != (day, volume) or abs(Fraction(row.price or 0) / close - 1) > 1e-7:
        return False
    if len(known) <= days:
        return row.change_percent is None and bool(row.notes)
    change = (close / known[-1 - days][1] - 1) * 100
    if change < -75:
        return row.change_percent is None and "split" in " ".join(row.notes)
    return row.change_percent is not None and abs(Fraction(row.change_percent) - change) <= 0.00502


def figures() -> None:
    """Print how many rows are exact, for random dates and periods of each price file and recording."""
    chance = random.Random(1)
    inputs = [(path.stem, PRICES, file_closes(path.stem)) for path in sorted(PRICES.glob("*.csv"))]
    recorded = [(path.stem, None, recorded_closes(path.stem)) for path in sorted(RECORDINGS.glob("*.json"))]
    table = [["prices", "dates and periods", "exact", "flagged as a split"]]
    with recorded_yahoo() as url, scratch_home(YAHOO_CHART_URL=url):
        for name, folder, closes in [*inputs, *recorded]:
            first, last = (closes[0][0], closes[-1][0]) if closes else (date(2025, 2, 1),) * 2
            exact = flagged = 0
            for _ in range(CASES):
                today = first + timedelta(chance.randint(-1, (last - first).days + 2))
                days = chance.choice([1, 1, 2, 5, 5, 20, 250])
                (row,) = stock_table([name], days, today, load_settings(), folder).rows
                exact += is_exact(row, closes, days, today)
                flagged += any("split" in note for note in row.notes)
            table.append([name, str(CASES), str(exact), str(flagged)])
    print_table(table)


def agrees(report: dict[str, Any]) -> bool:
    """Whether a report's outlook gives each ticker's direction and figures as its table does, and no other number."""
    text = report["outlook"].replace(f"last {report['days']} trading", "")
    for row in report["rows"]:
        verb = (
            "(rose|rising|gained|increased|up)"
            if row["change_percent"] > 0
            else "(fell|falling|lost|dropped|declined|decreased|down)"
        )
        claim = rf"{row['ticker']}\D*\b{verb}\D*{abs(row['change_percent']):.2f}%(\D*{row['price']:,.2f})?"
        text, found = re.subn(
            claim if row["change_percent"] else rf"{row['ticker']} (?:was|remained) unchanged at \S+", "", text
        )
        if found != 1:
            return False
    return not re.search(r"\d", text)


def outlooks(count: int) -> None:
    """Print that many outlooks for random tickers and dates, and how many agree with their tables."""
    chance, reports = random.Random(2), []
    with scratch_home():
        for _ in range(count):
            tickers = chance.sample(["AAPL", "GOOG", "SPY"], chance.choice([2, 3]))
            day = date(2014, 1, 1) + timedelta(chance.randrange(1400))
            reports.append(AGENT.run(day, tickers=tickers, days=chance.choice([1, 5, 20]), prices=PRICES).data)
            print(reports[-1]["outlook"])
    print()
    print_table([["outlooks", "agree with the table"], [count, sum(map(agrees, reports))]])


def tones() -> None:
    """Print how the tones given to the model-labelled headlines compare with their labels."""
    labelled = tomllib.loads(Path(__file__).with_name("market_headlines.toml").read_text("utf-8"))
    given = ["positive", "negative", "neutral"]
    table: list[list[object]] = [["headlines labelled", *(f"called {name}" for name in given)]]
    with scratch_home():
        model = Model("market", load_settings(), private=False)
        for label, headlines in labelled.items():
            called = [tone(headline, model) for headline in headlines]
            table.append([label, *(sum(verdict == name for verdict in called) for name in given)])
    print_table(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--outlooks", type=int, default=12, help="reports to write")
    count = parser.parse_args().outlooks
    figures()
    print()
    tones()
    if count:
        print()
        outlooks(count)


if __name__ == "__main__":
    main()
