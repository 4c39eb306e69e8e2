"""The briefing beside the usual script, which pastes the first 15 tasks into one prompt.

python -m benchmarks.briefing RESULTS.jsonl [--limit N] [--baseline-every N]

Each list's two texts are added to RESULTS.jsonl, so a run can be resumed and what was written can be read.
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import requests

from benchmarks.briefing_judge import false_statements, named_tasks, spoken_in
from benchmarks.briefing_lists import TODAY, Truth, as_json, run_briefing, task_list
from benchmarks.common import meter, print_table, read_rows, scratch_home

LISTS = 30
SIZES = [round(5 * 100 ** (index / (LISTS - 1))) for index in range(LISTS)]
BASELINE_TASKS = 15
BASELINE_PROMPT = """You are a personal assistant. Today is {today}. These are my tasks:
{tasks}

Write my morning briefing in 3 to 5 direct sentences: what is overdue, what is due today, and my top priority."""


def run_daybreak(tasks: list[Truth]) -> dict[str, Any]:
    """The text, tokens and seconds of a briefing on these tasks, timed with Python's start and its writing of files."""
    with meter() as calls, scratch_home(OLLAMA_BASE_URL=calls.url) as home:
        (home / "tasks.json").write_text(as_json(tasks), encoding="utf-8")
        started = time.monotonic()
        report = run_briefing()
        return {
            "seconds": time.monotonic() - started,
            "tokens": sum(call["read"] + call["written"] for call in calls.calls()),
            "text": spoken_in(report),
            "file": Path(report["file"]).read_text(encoding="utf-8"),
            "listed": {key: [task["title"] for task in report[key]] for key in ("overdue", "due_today")},
            "model": report["model"],
            "replies": [call["reply"] for call in calls.calls()],
        }


def run_baseline(tasks: list[Truth]) -> dict[str, Any]:
    """The text, tokens and seconds of the one-prompt script on these tasks. Only its request is timed."""
    lines = [f"- {t.title} (status: {t.status}, due: {t.due}, priority: {t.priority})" for t in tasks[:BASELINE_TASKS]]
    with scratch_home():
        request = {
            "model": os.environ["OLLAMA_MODEL"],
            "prompt": BASELINE_PROMPT.format(today=TODAY, tasks="\n".join(lines)),
            "stream": False,
            "think": False,
            "shift": False,
            "options": {"num_ctx": 4096, "temperature": 0, "num_predict": 300},
        }
        started = time.monotonic()
        reply = requests.post(f"{os.environ['OLLAMA_BASE_URL']}/api/generate", json=request, timeout=600).json()
    tokens = reply["prompt_eval_count"] + reply["eval_count"]
    return {"seconds": time.monotonic() - started, "tokens": tokens, "text": reply["response"]}


def score(rows: list[dict[str, Any]], side: str) -> list[str]:
    """The table's column for "daybreak" or "baseline": urgent tasks named, false statements, tokens and time."""
    urgent = present = in_file = faults = faulty = 0
    for row in rows:
        tasks, result = task_list(row["size"], row["seed"]), row[side]
        truth = {
            "overdue": {task.title for task in tasks if (task.days_late or 0) > 0},
            "due_today": {task.title for task in tasks if task.days_late == 0},
        }
        wanted = truth["overdue"] | truth["due_today"]
        written = wanted & {task.title for task in named_tasks(result.get("file", result["text"]), tasks)}
        false = false_statements(result["text"], tasks)
        for key, titles in result.get("listed", {}).items():
            false += [f"{title}: wrongly under {key}" for title in set(titles) - truth[key]]
        listed = {title for titles in result.get("listed", {}).values() for title in titles}
        urgent, in_file = urgent + len(wanted), in_file + len(written)
        present += len(written | (wanted & listed))
        faults, faulty = faults + len(false), faulty + bool(false)
        for fault in false:
            print(f"{side}, list of {row['size']}: {fault}", file=sys.stderr)
    return [
        f"{present} of {urgent}",
        f"{in_file} of {urgent}",
        f"{faults}, in {faulty} of {len(rows)} briefings",
        str(max(row[side]["tokens"] for row in rows)),
        f"{sum(row[side]['seconds'] for row in rows) / len(rows):.1f} s",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("--limit", type=int, default=LISTS, help="lists to add in this run")
    parser.add_argument("--baseline-every", type=int, default=1, help="run the slow baseline on every Nth list only")
    options = parser.parse_args()
    done = len(read_rows(options.results)) if options.results.exists() else 0
    for seed, size in list(enumerate(SIZES))[done : done + options.limit]:
        tasks = task_list(size, seed)
        row = {"seed": seed, "size": size, "daybreak": run_daybreak(tasks)}
        if (seed + 1) % options.baseline_every == 0:
            row["baseline"] = run_baseline(tasks)
        with options.results.open("a", encoding="utf-8") as results:
            print(json.dumps(row, ensure_ascii=False), file=results)
    rows = read_rows(options.results)
    measures = ["Urgent tasks present", "… in the text file itself", "False statements"]
    measures += ["Most tokens for one list", "Mean time"]
    paired = [row for row in rows if "baseline" in row]
    columns = {f"Daybreak, {len(rows)} lists": score(rows, "daybreak")}
    if paired:
        columns[f"Daybreak, {len(paired)} lists"] = score(paired, "daybreak")
        columns[f"One prompt, {len(paired)} lists"] = score(paired, "baseline")
    print_table([["", *columns], *zip(measures, *columns.values(), strict=True)])
    ours, theirs = (sum(row[side]["seconds"] for row in paired) for side in ("daybreak", "baseline"))
    print(f"\nTime against the baseline: {ours / theirs:.2f}" if paired else "")


if __name__ == "__main__":
    main()
