"""Fourteen days of news in order, each with a run that is killed. Judged by the files alone.

python -m benchmarks.digest_replay
"""

import random
import re
import subprocess
import time
from collections import Counter
from datetime import date, timedelta

from benchmarks.as_on import command
from benchmarks.common import SHARED, corpus_web, print_table, read_rows, scratch_home

CORPUS = SHARED / "data/qa/news/corpus.jsonl"
DAYS = 14


def replay(url: str, days: list[date], *, list_all: bool) -> list[object]:
    """Runs and kills a digest on each day, and returns the table's row.

    Each feed holds the last three days. Every other killed run is not made up for until the next morning.
    """
    chance, killed, seconds = random.Random(14), 0, 1.0
    with scratch_home() as home:
        for number, day in enumerate([*days, days[-1]]):
            since = max(days[0], day - timedelta(days=2))
            feeds = f"{url}/feeds.opml?since={since}&until={day + timedelta(days=1)}"
            arguments = ["digest", "--no-model", "--feed", feeds, *(["--all"] if list_all else [])]
            kill = ["after-write", "before-write", "never"][number % 3]
            with subprocess.Popen(command(day, *arguments, kill=kill), stdout=subprocess.DEVNULL) as process:
                if kill == "never":
                    time.sleep(chance.uniform(0.3, 1) * seconds)
                    process.kill()
            killed += process.returncode < 0
            if number % 2 == 0 or kill == "never":
                started = time.monotonic()
                subprocess.run(command(day, *arguments), stdout=subprocess.DEVNULL, check=True)
                seconds = time.monotonic() - started
        files = sorted((home / "output").glob("digest_*.md"))
        delivered = Counter(link for file in files for link in re.findall(r"/page/([\w-]+)", file.read_text("utf-8")))
    published = {row["id"] for row in read_rows(CORPUS) if str(days[0]) <= row["time"][:10] <= str(days[-1])}
    twice = sum(count > 1 for count in delivered.values())
    lost = len(published - set(delivered)) if list_all else "-"
    return ["--all" if list_all else "default", len(published), killed, len(files), len(delivered), twice, lost]


def main() -> None:
    days = sorted({date.fromisoformat(row["time"][:10]) for row in read_rows(CORPUS)})[:DAYS]
    with corpus_web(CORPUS) as url:
        rows = [replay(url, days, list_all=list_all) for list_all in (True, False)]
    print_table([["mode", "items", "runs killed", "files", "delivered", "twice", "lost"], *rows])


if __name__ == "__main__":
    main()
