"""A whole morning's tokens, each agent's time outside the model, and how quickly `--help` and a tick are done.

python -m benchmarks.morning [--only agents|startup]

`startup` also times the checkout in OTHER_CHECKOUT.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from datetime import date, timedelta
from pathlib import Path
from statistics import median

from benchmarks.briefing_lists import as_json, task_list
from benchmarks.common import (
    SHARED,
    Meter,
    corpus_web,
    environment,
    meter,
    print_table,
    read_rows,
    run_parts,
    scratch_home,
)
from benchmarks.digest_speed import served_feeds
from benchmarks.idle_tick import SETTINGS as IDLE
from tests.support.mail import ME, letter

DAYBREAK = str(Path(sys.executable).with_name("daybreak"))
TICKERS = ["AAPL", "GOOG", "SPY"]
MAILS = 100
MORNING = [["inbox"], ["digest"], ["market"], ["briefing"]]
ON_REQUEST = [
    ["research", "Who is the judge in Sam Bankman-Fried's trial?"],
    ["draft", "The Epic v. Google verdict", "--format", "social"],
    ["ask", "How many papers did the authors survey?", "--documents", f"{SHARED}/data/documents/paper_two_column.pdf"],
]


def _write_recent_prices(folder: Path) -> None:
    """Write price files of real closes, moved to the weekdays up to today so that none is stale."""
    days = [day for back in range(400) if (day := date.today() - timedelta(back)).weekday() < 5]
    folder.mkdir()
    for ticker in TICKERS:
        header, *rows = (SHARED / f"data/prices/{ticker}.csv").read_text().splitlines()
        moved = [f"{day},{row.partition(',')[2]}" for day, row in zip(days, reversed(rows), strict=False)]
        (folder / f"{ticker}.csv").write_text("\n".join([header, *reversed(moved)]))


def _write_new_mail(folder: Path) -> None:
    """Write mail of the costliest kind: from a person, to the user alone, with no header that settles it."""
    folder.mkdir()
    for n, row in enumerate(random.Random(0).sample(read_rows(SHARED / "data/mail/asks.jsonl"), MAILS)):
        (folder / f"{n}.eml").write_bytes(letter(f"new{n}", row["text"], sender=f"colleague{n % 20}@example.org"))


def _measure(arguments: list[str], stand: Meter) -> tuple[int, list[object]]:
    """Run one agent's command, and return its chat tokens and its row of the table."""
    before, started = len(stand.calls()), time.monotonic()
    done = subprocess.run([DAYBREAK, *arguments, "--json"], stdout=subprocess.PIPE)
    seconds = time.monotonic() - started
    if done.returncode:
        raise SystemExit(f"{arguments[0]} did not complete: {done.stdout and json.loads(done.stdout)['warnings']}")
    calls = stand.calls()[before:]
    tokens = sum(call["read"] + call["written"] for call in calls if "embed" not in call["path"])
    inside = sum(call["seconds"] for call in calls)
    return tokens, [arguments[0], tokens, f"{seconds:.1f}", f"{inside / seconds:.0%}", f"{seconds - inside:.1f}"]


def agents() -> None:
    """Print each agent's chat tokens, and its seconds inside and outside the model."""
    with (
        served_feeds(2000, delay=0) as feeds,
        corpus_web(SHARED / "data/qa/news/corpus.jsonl") as web,
        meter() as stand,
    ):
        settings = f"digest.feeds = ['{feeds}']\nresearch.sources = ['web']\n"
        settings += f"me = ['{ME}']\nmail.accounts = ['mail']\n"
        settings += f"market = {{tickers = {TICKERS}, prices = 'prices'}}"
        with scratch_home(settings, OLLAMA_BASE_URL=stand.url) as home:
            (home / "tasks.json").write_text(as_json(task_list(500, seed=1)), encoding="utf-8")
            _write_recent_prices(home / "prices")
            _write_new_mail(home / "mail")
            morning = [_measure(arguments, stand) for arguments in MORNING]
            with environment(SEARXNG_URL=web):
                others = [_measure(arguments, stand) for arguments in ON_REQUEST]
    header: list[object] = ["agent", "chat tokens", "seconds", "in the model", "seconds outside it"]
    print_table([header, *(row for _, row in morning + others)])
    print(f"\nThe morning: {sum(tokens for tokens, _ in morning):,} chat tokens")


def _seconds_to_run(checkout: Path, *arguments: str) -> float:
    started, values = time.perf_counter(), os.environ | {"PYTHONPATH": str(checkout)}
    subprocess.run([sys.executable, "-P", *arguments], stdout=subprocess.DEVNULL, check=True, env=values)
    return time.perf_counter() - started


def startup() -> None:
    """Print the median time of `--help` and of an idle tick. The checkouts take turns, each in a home of its own."""
    checkouts = [Path(__file__).parents[1], *map(Path, filter(None, [os.environ.get("OTHER_CHECKOUT")]))]
    table: list[list[object]] = [["median ms", *(checkout.name for checkout in checkouts)]]
    with ExitStack() as stack:
        # Both get their bytecode from the first turn. A checkout without any would be timed while it compiles.
        bytecode = stack.enter_context(tempfile.TemporaryDirectory())
        stack.enter_context(environment(PYTHONPYCACHEPREFIX=bytecode, PYTHONDONTWRITEBYTECODE=""))
        homes = [stack.enter_context(scratch_home(IDLE)) for _ in checkouts]
        commands = {
            "python -c pass": [["-c", "pass"]] * len(homes),
            "daybreak --help": [["-m", "daybreak", "--help"]] * len(homes),
            "an idle tick": [["-m", "daybreak", "catch-up", "--home", str(home)] for home in homes],
        }
        for name, arguments_by_checkout in commands.items():
            turns = [
                [
                    _seconds_to_run(checkout, *words)
                    for checkout, words in zip(checkouts, arguments_by_checkout, strict=True)
                ]
                for _ in range(21)
            ]
            table.append([name, *(round(1000 * median(times)) for times in zip(*turns, strict=True))])
    print_table(table)


if __name__ == "__main__":
    run_parts(__doc__, agents, startup)
