"""The 365th morning beside the first: 500 tasks, 2,000 new feed items and 3 tickers, without a model.

python -m benchmarks.year [--full-days 50]

All 364 earlier mornings are really run. To keep that quick, only the last 50 have 2,000 items and the rest
have 60. Undelivered items are kept for 45 days, so the database ends as large as after a whole year of full mornings.
"""

import argparse
import json
import resource
import shutil
import subprocess
import time
from contextlib import redirect_stdout, suppress
from datetime import date, timedelta
from io import StringIO
from pathlib import Path
from statistics import median

from benchmarks.as_on import command, morning_of
from benchmarks.common import print_table, scratch_home
from benchmarks.digest_speed import news_items
from daybreak.cli import main as daybreak
from memory import database

LAST_DAY = date.today()
TICKERS = ["AAPL", "MSFT", "NVDA"]
FEEDS, ITEMS, QUIET_ITEMS, TASKS = 100, 2000, 60, 500
REPEATS = 7
SETTINGS = f"""
[digest]
feeds = {[f"feeds/{number}.json" for number in range(FEEDS)]}
[market]
tickers = {TICKERS}
prices = "prices"
"""


def _set_out(home: Path, day: date, count: int) -> None:
    """Write that day's tasks, prices and `count` feed items into the home."""
    for folder in ("feeds", "prices"):
        (home / folder).mkdir(exist_ok=True)
    pool, number = news_items(), day.toordinal()
    items = [
        {
            "url": f"https://outlet{n % FEEDS}.example/{day}/a-headline-as-the-address-has-it-{n}",
            "title": (row := pool[(number * ITEMS + n) % len(pool)])["title"],
            "content_text": row["text"],
            "date_published": f"{day}T06:00:00Z",
            "id": f"{day}-{n}",
        }
        for n in range(count)
    ]
    for feed in range(FEEDS):
        (home / f"feeds/{feed}.json").write_text(json.dumps({"title": f"Outlet {feed}", "items": items[feed::FEEDS]}))
    tasks = [
        {"title": f"Review part {number * 5 + n} of the plan", "due": str(day + timedelta(days=n // 5 - 3))}
        for n in range(TASKS)
    ]
    (home / "tasks.json").write_text(json.dumps(tasks))
    closes = "".join(f"{day - timedelta(days=back)},{100 + (number - back) % 7},1000\n" for back in range(40, 0, -1))
    for ticker in TICKERS:
        (home / f"prices/{ticker}.csv").write_text(f"Date,Close,Volume\n{closes}")


def _time_last_morning(old: Path | None) -> tuple[float, float]:
    """Wall and processor seconds of the last day's morning, in a new home or in a copy of `old`."""
    with scratch_home(SETTINGS) as home:
        if old:
            shutil.copytree(old, home, dirs_exist_ok=True)
        _set_out(home, LAST_DAY, ITEMS)
        started, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
        done = subprocess.run(command(LAST_DAY, "morning", "--no-model"), capture_output=True, text=True, check=False)
        wall, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        assert len(list((home / "output").glob(f"*_{LAST_DAY:%Y%m%d}.[mt]*"))) == 3, done.stderr
    return wall, sum(after[:2]) - sum(before[:2])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full-days", type=int, default=50)
    full_days = parser.parse_args().full_days
    with scratch_home(SETTINGS) as home:
        for back in range(364, 0, -1):
            day = LAST_DAY - timedelta(days=back)
            _set_out(home, day, ITEMS if back <= full_days else QUIET_ITEMS)
            with morning_of(day), redirect_stdout(StringIO()), suppress(SystemExit):
                daybreak(["morning", "--no-model", "--json"])
        database.close()
        megabytes = sum(path.stat().st_size for path in home.glob("agent.db*")) / 1e6
        pairs = [(*_time_last_morning(None), *_time_last_morning(home)) for _ in range(REPEATS)]
    first_wall, first_processor, last_wall, last_processor = map(median, zip(*pairs, strict=True))
    print_table(
        [
            ["", "first morning", "365th morning", "ratio"],
            ["seconds", f"{first_wall:.2f}", f"{last_wall:.2f}", f"{last_wall / first_wall:.2f}"],
            [
                "processor seconds",
                f"{first_processor:.2f}",
                f"{last_processor:.2f}",
                f"{last_processor / first_processor:.2f}",
            ],
            ["database, MB", "", f"{megabytes:.0f}", ""],
        ]
    )


if __name__ == "__main__":
    main()
