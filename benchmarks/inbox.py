"""The inbox: one person's mail, requests as people labelled them, quote stripping, and a large account on Dovecot."""

import json
import random
import re
import subprocess
import sys
import time
from datetime import UTC, date, datetime
from typing import Any

from agents.inbox.judging import Judge
from agents.mail_triage import AGENT
from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, print_table, read_rows, run_parts, scratch_home
from tests.support.mail import SENT, dovecot, letter, my_letter
from tools.model.client import Model
from tools.personal.mail.parsing import read_mail
from tools.personal.mail.quoting import new_text
from tools.run import Run
from tools.text import one_line, sentences

TUNED_ON, SCORED = 150, 120
ON_SERVER, RECENT, NEW = 50_000, 1_000, 100
# Prints the peak memory of the command after it, in kB.
_PEAK = (
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
)


def everyday() -> None:
    person = SHARED / "data/everyday"
    expected = json.loads((person / "expected.json").read_bytes())
    with scratch_home(f'timezone = "{expected["tz"]}"'):
        data = AGENT.run(date.fromisoformat(expected["day"]), mail=[str(person / "mail")]).data
    rows: list[list[object]] = [["", "found", "of", "false alarms"]]
    for name in ("needs_reply", "waiting"):
        listed, right = {item["id"] for item in data[name]}, set(expected[name])
        rows.append([name, len(listed & right), len(right), len(listed - right - set(expected["either_way"]))])
    print_table(rows)
    for name in ("needs_reply", "waiting", "dated"):
        print(*(f"{name}: {item['who']}: {item['quote']} ({item['due']})" for item in data[name]), sep="\n")
    print(data["model"], data["warnings"])


def _scored_rows() -> list[dict[str, Any]]:
    rows = read_rows(SHARED / "data/mail/asks.jsonl")
    random.Random(0).shuffle(rows)
    return rows[TUNED_ON:][:SCORED]


def asks() -> None:
    rows = _scored_rows()
    with scratch_home():
        settings, now = load_settings(), datetime.now(UTC)
        model = Model("inbox", settings, private=True)
        judge, mail = Judge(Run("inbox", 0, settings, now, model)), read_mail(letter("any", ""), now)
        said = {"Daybreak": [bool(judge.request_in(mail, sentences(row["text"]))) for row in rows]}
    said["a question mark or “please”"] = [bool(re.search(r"(?i)\?|please", row["text"])) for row in rows]
    table: list[list[object]] = [[f"{len(rows)} messages", "requests found", "others left", "balanced accuracy"]]
    for name, verdicts in said.items():
        groups = [
            [one == kind for one, row in zip(verdicts, rows, strict=True) if row["asks"] == kind] for kind in (1, 0)
        ]
        found, left = (sum(group) / len(group) for group in groups)
        table.append([name, f"{found:.0%}", f"{left:.0%}", f"{(found + left) / 2:.1%}"])
    print_table(table)
    print(model.usage.as_json(), model.failures)


def quotes() -> None:
    rows = [row for row in read_rows(SHARED / "data/mail/replies.jsonl") if row["format"] == "text"]
    pairs = [(new_text(row["body"]), row["new_text"].strip()) for row in rows]
    exact = sum(found == wanted for found, wanted in pairs)
    left = sum(len(found) - len(wanted) > 100 for found, wanted in pairs)
    lost = sum(one_line(wanted)[:20] not in one_line(found) for found, wanted in pairs)
    print_table([["replies", "exact", "over 100 characters left", "opening lost"], [len(rows), exact, left, lost]])


def scale() -> None:
    texts = [row["text"] for row in _scored_rows()]
    with dovecot() as server, scratch_home(f'[mail]\naccounts = ["{server.url}"]', **server.settings):
        server.add(my_letter("first", "Hello", days=9), folder=SENT)
        server.add(letter("second", "Hello"))
        old = letter("NAME", texts[0], days=400)
        for n in range(ON_SERVER - RECENT - NEW):
            (server.folder / f"mail/cur/{n}.old:2,S").write_bytes(old.replace(b"NAME", b"old%d" % n))
        for n in range(RECENT):
            recent = letter(f"recent{n}", texts[n % len(texts)], days=n % 29, List_Id="<list.example.com>")
            (server.folder / f"mail/cur/{n}.recent:2,S").write_bytes(recent)
        rows: list[list[object]] = [
            ["run", "s outside the chat model", "MB", "messages", "model calls"],
            _timed("the first", "--no-model"),
        ]
        server.add(*(letter(f"new{n}", texts[n], days=0) for n in range(NEW)))
        rows += [_timed(f"{NEW} new", "--no-model"), _timed("judging those"), _timed("nothing new")]
    print_table(rows)


def _timed(name: str, *options: str) -> list[object]:
    command, started = [sys.executable, "-m", "daybreak", "inbox", "--json", *options], time.monotonic()
    printed = subprocess.run([sys.executable, "-c", _PEAK, *command], capture_output=True, text=True, check=True).stdout
    seconds, (report, _, peak) = time.monotonic() - started, printed.strip().rpartition("\n")
    data = json.loads(report)
    assert not data["warnings"], data["warnings"]
    return [
        name,
        f"{seconds - data['model']['seconds']:.1f}",
        int(peak) // 1000,
        data["messages"],
        data["model"]["calls"],
    ]


if __name__ == "__main__":
    run_parts(__doc__, everyday, asks, quotes, scale)
