"""What a digest costs: tokens and time for 2,000 items, a morning with nothing new, and 20,000 items.

python -m benchmarks.digest_speed [--only model|scale|beside]

`beside` needs no Ollama. It needs the folder of a checkout of 96ee0d9 or later in OTHER_CHECKOUT, with the libraries
that it imports, and the folder of that checkout's small models in OTHER_CACHE.
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.common import SHARED, corpus_web, meter, print_table, read_rows, run_parts, scratch_home
from benchmarks.digest_mornings import TOPICS
from tools.model.ollama import DEFAULT_EMBED_MODEL
from tools.model.small.catalog import cache_folder
from tools.text import sentences, shorten

FEEDS = 100
CHECKOUT = Path(__file__).parents[1]
# Runs a digest, and adds a hint with the time at which its summaries begin and its peak kilobytes until then.
_TIMED_DIGEST = """
import resource, time
from agents import research_digest as script
def timed(run, *rest, summarise=script.summarise):
    run.hint(f"summaries at {time.time()} {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}")
    return summarise(run, *rest)
script.summarise = timed
script.AGENT.main()
"""


@cache
def news_items() -> list[dict[str, str]]:
    """Distinct items cut from real articles: one sentence as the headline, the next few as the text."""
    cut = []
    for article in read_rows(SHARED / "data/qa/news/corpus.jsonl"):
        found = [sentence for sentence in sentences(article["text"]) if len(sentence) > 40]
        for place in range(len(found) - 3):
            title = shorten(found[place], 90).rstrip("…") if place else article["title"]
            # Far-apart parts of each article come first, so that a small sample has few overlapping texts.
            cut.append((place % 8, place, title, "\n".join(found[place + bool(place) : place + 7]), article["time"]))
    return [{"title": title, "text": text, "time": when} for _, _, title, text, when in sorted(cut)]


@contextmanager
def served_feeds(count: int, delay: float = 0.3) -> Iterator[str]:
    """The address of an OPML list of 100 feeds with that many items in all."""
    items = news_items()[:count]
    assert len(items) == count
    rows = [item | {"id": f"item-{n}", "publisher": f"Outlet {n % FEEDS}"} for n, item in enumerate(items)]
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "corpus.jsonl"
        corpus.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        with corpus_web(corpus, delay) as url:
            yield f"{url}/feeds.opml"


def _digest(
    feeds: str, *options: str, program: Sequence[str] = (str(CHECKOUT / "agents/research_digest.py"),)
) -> tuple[dict[str, Any], float, float, float]:
    """The JSON, wall seconds, processor seconds and peak megabytes of one run."""
    started = time.monotonic()
    command = [sys.executable, *program, "--json", "--feed", feeds, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as run:
        assert run.stdout
        data = json.load(run.stdout)
        usage = os.wait4(run.pid, 0)[2]
    return data, time.monotonic() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def model() -> None:
    table: list[list[object]] = [
        ["run", "items", "stories", "calls", "chat tokens", "seconds", "outside Ollama", "bytes"]
    ]
    with served_feeds(2000) as feeds, meter() as stand, scratch_home(OLLAMA_BASE_URL=stand.url) as home:
        for name in ("first", "nothing new"):
            before = len(stand.calls())
            # A rehearsal stands for the next morning: a second run on one day would keep the first one's stories.
            data, seconds, _, _ = _digest(feeds, *(["--date", "2999-01-01"] if before else []))
            calls = stand.calls()[before:]
            tokens = sum(call["read"] + call["written"] for call in calls if "embed" not in call["path"])
            outside = f"{1 - sum(call['seconds'] for call in calls) / seconds:.0%}"
            size = (home / data["file"]).stat().st_size
            table.append(
                [name, data["items_read"], len(data["stories"]), len(calls), tokens, round(seconds, 1), outside, size]
            )
    print_table(table)


def beside() -> None:
    """Reading, grouping and ranking 2,000 items for five topics. Each side embeds in its own process."""
    if not (other := os.environ.get("OTHER_CHECKOUT")):
        return
    settings = f"[digest]\ntopics = {json.dumps(TOPICS)}\nsources = []"
    caches = {Path(other): os.environ.get("OTHER_CACHE") or str(cache_folder()), CHECKOUT: str(cache_folder())}
    table: list[list[object]] = [
        ["checkout", "seconds until the summaries", "in all", "processor seconds", "peak MB until then", "in all"]
    ]
    with served_feeds(2000) as feeds, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # Nothing listens there, so neither side has a chat model.
        models = {
            "OLLAMA_BASE_URL": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "OLLAMA_BINARY": "no-such-program",
            "OLLAMA_EMBED_MODEL": DEFAULT_EMBED_MODEL,
        }
        for checkout, small_models in caches.items():
            with scratch_home(settings, PYTHONPATH=str(checkout), DAYBREAK_CACHE=small_models, **models):
                started = time.time()
                data, wall, processor, peak = _digest(feeds, program=["-P", "-c", _TIMED_DIGEST])
            assert data["items_new"] == 2000 and not any("small models" in hint for hint in data["hints"])
            [(chosen_at, kilobytes)] = [hint.split()[2:] for hint in data["hints"] if hint.startswith("summaries at")]
            seconds = [round(figure, 1) for figure in (float(chosen_at) - started, wall, processor)]
            table.append([checkout.name, *seconds, int(kilobytes) // 1024, round(peak)])
    print_table(table)


def scale() -> None:
    table: list[list[object]] = [
        ["items", "seconds", "processor seconds", "peak MB", "times the first (wall, processor)"]
    ]
    first = None
    for count in (2000, 20_000):
        runs = []
        with served_feeds(count) as feeds:
            for _ in range(3):
                with scratch_home():
                    data, *figures = _digest(feeds, "--no-model")
                assert data["items_read"] == count
                runs.append(figures)
        wall, processor, peak = map(median, zip(*runs, strict=True))
        first = first or (wall, processor)
        ratios = f"{wall / first[0]:.1f}, {processor / first[1]:.1f}"
        table.append([count, round(wall, 1), round(processor, 1), round(peak), ratios])
    print_table(table)


if __name__ == "__main__":
    run_parts(__doc__, model, scale, beside)
