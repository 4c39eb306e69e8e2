"""Daybreak beside other research tools, on the same model, corpus and questions.

    python -m benchmarks.rivals --python python3.12

Each tool is installed from PyPI into an environment of its own under --folder (8 GB in all). Every report is kept in
results.jsonl there, and a second run goes on where the first stopped: delete that file to measure afresh.
"""

import argparse
import json
import os
import random
import re
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import unquote

import requests

from benchmarks.common import SHARED, Meter, corpus_web, meter, ollama_url, print_table, read_rows
from benchmarks.contestants import CONTESTANTS, MODEL, Servers, ask, install, servers_around
from tools.text import words

WIKI = SHARED / "data" / "qa" / "wiki"
KINDS = ("single-hop", "unanswerable", "multi-hop", "unanswerable", "single-hop")
SEED = 1
URL = re.compile(r"https?://[^\s<>()\[\]\"#]+")
# The rivals have no field for "not found", so any such admission anywhere in a report counts.
DECLINES = re.compile(
    r"(?i)\b(not|no|cannot|unable to|n't)\b[^.\n]{0,40}"
    r"\b(found|find|answer|mention|specif|provide|contain|information|determine)"
)

Row = dict[str, Any]


def choose_questions(count: int) -> list[Row]:
    """Seeded. Yes-or-no questions are left out, as any long report contains both words."""
    rows = [row for row in read_rows(WIKI / "questions.jsonl") if not {"yes", "no"} & set(row["answers"])]
    random.Random(SEED).shuffle(rows)
    by_kind = {kind: [row for row in rows if row["kind"] == kind] for kind in KINDS}
    return [by_kind[KINDS[at % len(KINDS)]].pop() for at in range(count)]


def measure(name: str, question: Row, folder: Path, servers: Servers, calls: Meter, seconds: int) -> Row:
    contestant = CONTESTANTS[name]
    # Another context size reloads the model, which is nobody's fault: load it before the clock starts.
    warm_up = {"model": MODEL, "options": {"num_ctx": contestant.context}}
    requests.post(f"{ollama_url()}/api/generate", json=warm_up, timeout=300).raise_for_status()
    earlier, started = len(calls.calls()), time.monotonic()
    result = ask(contestant, folder / name, servers, question["question"], seconds)
    elapsed = time.monotonic() - started
    made = calls.calls()[earlier:]
    chats = [call for call in made if "embed" not in call["path"] and call["read"] + call["written"]]
    urls = [url.rstrip(".,;:*") for url in URL.findall(result.get("report", ""))]
    return result | {
        "tool": name,
        "id": question["id"],
        "seconds": elapsed,
        "model_seconds": sum(call["seconds"] for call in made),
        "calls": len(chats),
        "tokens": sum(call["read"] + call["written"] for call in chats),
        "cited": sorted(
            {url.replace(f"{servers.corpus}/page/", "corpus:") for url in [*result.get("cited", []), *urls]}
        ),
        "load": os.getloadavg()[0],
    }


def contains(text: str | None, answers: list[str]) -> bool:
    return any(f" {' '.join(words(answer))} " in f" {' '.join(words(text or ''))} " for answer in answers)


def declined(result: Row) -> bool:
    return result["answer"] is None if "answer" in result else bool(DECLINES.search(result.get("report", "")))


def summary(results: list[Row], questions: dict[str, Row], pages: set[str], size: int) -> dict[str, str]:
    """Ours is right only if its short answer has the gold answer; a rival, if any part of its report does."""

    def share(rows: list[Any], test: Callable[[Any], bool]) -> str:
        return f"{sum(map(test, rows))} of {len(rows)}"

    def middle(value: Callable[[Row], float]) -> str:
        return f"{median(map(value, finished)):,.0f}" if finished else "–"

    finished = [row for row in results if "report" in row]
    answerable = [row for row in results if questions[row["id"]]["answers"]]
    return {
        "finished": share(results, lambda row: "report" in row),
        "seconds, median": middle(lambda row: row["seconds"]),
        "seconds inside the model, median": middle(lambda row: row["model_seconds"]),
        "chat tokens, median": middle(lambda row: row["tokens"]),
        "right answers": share(
            answerable, lambda row: contains(row.get("answer", row.get("report")), questions[row["id"]]["answers"])
        ),
        "unanswerable declined": share([row for row in results if row not in answerable], declined),
        "cited sources that exist": share(
            [url for row in results for url in row["cited"]], lambda url: unquote(url).removeprefix("corpus:") in pages
        ),
        "words a report, median": middle(lambda row: len(URL.sub("", row["report"]).split())),
        "install, MB": f"{size / 1e6:,.0f}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default="~/.cache/daybreak-rivals", help="for environments and results")
    parser.add_argument("--python", default="python3.12", help="Python 3.12 or later, which the rivals need")
    parser.add_argument("--tool", action="append", choices=CONTESTANTS, help="only these")
    parser.add_argument("--questions", type=int, default=5)
    parser.add_argument("--seconds", type=int, default=900, help="the most that one question may take")
    parser.add_argument(
        "--stop-at", type=float, help="stop a rival once it has taken this many times as long as Daybreak"
    )
    options = parser.parse_args()
    folder, names = options.folder.expanduser().resolve(), options.tool or list(CONTESTANTS)
    sizes = {name: install(CONTESTANTS[name], folder / name, options.python) for name in names}
    questions = {question["id"]: question for question in choose_questions(options.questions)}
    log = folder / "results.jsonl"
    log.touch()
    done = {(row["tool"], row["id"]) for row in read_rows(log)}
    with corpus_web(WIKI / "corpus.jsonl") as corpus, meter() as calls, servers_around(calls.url, corpus) as servers:
        # Turn by turn, so that a busy minute on the machine slows all of them.
        for name, key in [(name, key) for key in questions for name in names if (name, key) not in done]:
            ours = [row["seconds"] for row in read_rows(log) if (row["tool"], row["id"]) == ("daybreak", key)]
            limit = round(options.stop_at * ours[0]) + 1 if ours and options.stop_at else options.seconds
            result = measure(name, questions[key], folder, servers, calls, limit)
            with log.open("a", encoding="utf-8") as lines:
                lines.write(json.dumps(result) + "\n")
            print(
                f"{name}: {result['seconds']:.0f} s, {questions[key]['question']} {result.get('error', '')}", flush=True
            )
    pages = {row["id"] for row in read_rows(WIKI / "corpus.jsonl")}
    results = [row for row in read_rows(log) if row["id"] in questions]
    columns = [
        summary([row for row in results if row["tool"] == name], questions, pages, sizes[name]) for name in names
    ]
    print()
    print_table([["", *names], *([line, *(column[line] for column in columns)] for line in columns[0])])


if __name__ == "__main__":
    main()
