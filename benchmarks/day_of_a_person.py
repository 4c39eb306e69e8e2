"""A person's morning, inbox and briefing, against the labels in their expected.json.

python -m benchmarks.day_of_a_person [--person DIR] [--days-before N] [--show]
"""

import argparse
import json
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from benchmarks.common import SHARED, print_table, scratch_home
from benchmarks.requests_of_a_person import settings_of

Report = dict[str, Any]
# A measure, what was wanted, what of that was found, and what was listed though it should not be.
Score = tuple[str, list[str], list[str], list[str]]


def run(agent: str, day: str) -> Report:
    started = time.monotonic()
    command = [sys.executable, "-m", "daybreak", agent, "--json", "--date", day]
    report: Report = json.loads(subprocess.run(command, capture_output=True, text=True).stdout)
    print(f"{agent}: {report['model']['tokens']:,} tokens, {time.monotonic() - started:.0f} s", *report["warnings"])
    return report


def inbox_scores(inbox: Report, labels: Report) -> Iterator[Score]:
    undecided = {*labels["either_way"], *labels.get("promised_either_way", ())}
    for key in filter(labels.__contains__, ("needs_reply", "waiting", "dated", "promised", "updates")):
        listed = [item["id"] for item in inbox[key]]
        is_false = labels["noise"].__contains__ if key == "updates" else lambda mail: mail not in undecided
        false = [mail for mail in listed if mail not in labels[key] and is_false(mail)]
        yield key, labels[key], [mail for mail in labels[key] if mail in listed], false
    quotes = {item["id"]: item["quotes"] for item in inbox["needs_reply"]}
    double = labels.get("second_requests", [])
    whole = [row["id"] for row in double if all(_matches_any(p, quotes.get(row["id"], [])) for p in row["patterns"])]
    yield "second_requests", [row["id"] for row in double], whole, []


def briefing_scores(briefing: Report, labels: Report, person: Path) -> Iterator[Score]:
    tasks = [task for key in ("overdue", "due_today", "planned") for task in briefing[key]]
    titles, focus = (
        [task["title"] for task in tasks if not task["stale"]],
        [item["title"] for item in briefing["focus"]],
    )
    listed, unwanted = (
        [t for t in labels[key] if _matches_any(re.escape(t), titles)] for key in ("listed", "not_listed")
    )
    yield "listed", labels["listed"], listed, unwanted
    leading = [pattern for pattern in labels["must_lead"] if _matches_any(pattern, focus)]
    yield "must_lead", labels["must_lead"], leading, [p for p in labels["never_lead"] if _matches_any(p, focus[:3])]
    about = {row["id"]: row["about"] for row in labels["changes"]}
    notices = [(item["id"], item["about"]) for item in briefing["notices"]]
    right = [mail for mail, title in notices if mail in about and _matches_any(about[mail], [title])]
    yield "changes", list(about), right, [mail for mail, _ in notices if mail not in right]
    notes = {event["title"]: event["prep"][0]["file"] for event in briefing["events"] if event["prep"]}
    right = [title for title, file in notes.items() if Path(file) == person / labels["prep"].get(title, "")]
    yield "prep", list(labels["prep"]), right, [title for title in notes if title not in right]


def _matches_any(pattern: str, texts: list[str]) -> bool:
    return any(re.search(pattern, text, re.IGNORECASE) for text in texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--person", type=Path, default=SHARED / "data/untidy", help="a folder laid out like this")
    parser.add_argument("--days-before", type=int, metavar="N", help="run N days earlier first, to count what is new")
    parser.add_argument("--show", action="store_true", help="print the reports, and what was missed or false")
    options = parser.parse_args()
    person = options.person.resolve()
    labels = json.loads((person / "expected.json").read_bytes())
    with scratch_home(settings_of(person)):
        if options.days_before:
            for agent in ("inbox", "briefing"):
                run(agent, str(date.fromisoformat(labels["day"]) - timedelta(options.days_before)))
        inbox, briefing = run("inbox", labels["day"]), run("briefing", labels["day"])
        print(len(inbox["new"]), "new messages")
        for report in (inbox, briefing) if options.show else ():
            print(Path(report["file"]).read_text("utf-8"))
    scores = [*inbox_scores(inbox, labels), *briefing_scores(briefing, labels, person)]
    print_table(
        [["", "found", "of", "false"], *([name, len(found), len(of), len(false)] for name, of, found, false in scores)]
    )
    for name, wanted, found, false in scores if options.show else ():
        print(name, "missed:", [item for item in wanted if item not in found], "false:", false)


if __name__ == "__main__":
    main()
