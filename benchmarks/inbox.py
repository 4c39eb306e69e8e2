"""The inbox: one person's mail, requests as people labelled them, quote stripping, and a large account on Dovecot."""

import json
import os
import re
import subprocess
import sys
import time
import tomllib
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any

from agents.inbox.judging import Judge
from agents.mail_triage import AGENT
from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, print_table, read_rows, run_parts, scratch_home
from tests.support.mail import SENT, dovecot, letter, mbox, my_letter, new_text
from tests.support.scripted import Scripted
from tools.model.client import Model
from tools.personal.mail.parsing import read_mail
from tools.text import one_line, sentences

DAY, MAILBOXES = date(2027, 3, 17), Path(__file__).with_name("mailboxes")
ON_SERVER, RECENT, NEW = 50_000, 1_000, 100
# Prints the processor seconds of the command after it, and its peak memory in kB.
_PEAK = (
    "import resource as r, subprocess as s, sys; s.run(sys.argv[1:]); used = r.getrusage(r.RUSAGE_CHILDREN);"
    "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
)


def teacher() -> None:
    _score_sample_mailbox("teacher")


def baker() -> None:
    _score_sample_mailbox("baker")


def write_sample_mailbox(name: str, home: Path) -> dict[str, Any]:
    """Write a sample person's mail, week.ics and tasks.json, and return labels like those of an expected.json."""
    person = tomllib.loads((MAILBOXES / f"{name}.toml").read_text("utf-8"))
    folders: dict[str, list[bytes]] = {"Inbox": [], "Sent": []}
    expected: dict[str, Any] = {name: [] for name in ("needs_reply", "waiting", "dated", "either_way", "changes")}
    for n, row in enumerate(person["mail"]):
        due = row.pop("due", None)
        for kind in {row.pop("is", None), due and "dated"} - {None}:
            expected[kind].append(f"<{n}@test>")
        if about := row.pop("changes", None):
            expected["changes"].append({"id": f"<{n}@test>", "about": about})
        folder, sent = "Inbox" if "from" in row else "Sent", datetime(2027, 3, row.pop("day"), 7, n, tzinfo=UTC)
        people = {"sender": row.pop("from", person["me"]), "to": row.pop("to", person["me"])}
        folders[folder].append(letter(str(n), row.pop("text"), sent=sent, Subject=row.pop("subject"), **people, **row))
    (home / "mail").mkdir()
    for folder, letters in folders.items():
        (home / "mail" / folder).write_bytes(mbox(*letters))
    events = "".join(
        f"BEGIN:VEVENT\nDTSTART:202703{day}T{start}00\nDURATION:PT1H\nSUMMARY:{title}\nEND:VEVENT\n"
        for day, start, title in person.get("events", ())
    )
    (home / "week.ics").write_text(f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n", encoding="utf-8")
    tasks = [{"title": title, "due": f"2027-03-{day}"} for day, title in person.get("tasks", ())]
    (home / "tasks.json").write_text(json.dumps(tasks), encoding="utf-8")
    return expected


def _score_sample_mailbox(name: str) -> None:
    with scratch_home('timezone = "UTC"') as home:
        expected = write_sample_mailbox(name, home)
        data = AGENT.run(DAY, mail=[str(home / "mail")]).data
        print(Path(data["file"]).read_text("utf-8"))
    rows: list[list[object]] = [["", "found", "of", "false alarms"]]
    for kind in ("needs_reply", "waiting", "dated"):
        listed, right = {item["id"] for item in data[kind]}, set(expected[kind])
        rows.append([kind, len(listed & right), len(right), len(listed - right - set(expected["either_way"]))])
    print_table(rows)
    print(data["messages"], "messages", data["model"], data["warnings"])


def asks() -> None:
    """Print how well requests are told from other mail, on the odd rows. The even rows are left for tuning."""
    rows = read_rows(SHARED / "data/mail/asks.jsonl")[1::2]
    with scratch_home():
        settings, now = load_settings(), datetime.now(UTC)
        model = Model("inbox", settings, private=True)
        judge, mail = Judge(model), read_mail(letter("any", ""), now)
        said = {"Daybreak": [bool(judge.requests_in(mail, sentences(row["text"]))) for row in rows]}
    said["a question mark or “please”"] = [bool(re.search(r"(?i)\?|please", row["text"])) for row in rows]
    table: list[list[object]] = [[f"{len(rows)} messages", "requests found", "others left", "balanced accuracy"]]
    for name, verdicts in said.items():
        groups = [
            [verdict == kind for verdict, row in zip(verdicts, rows, strict=True) if row["asks"] == kind]
            for kind in (1, 0)
        ]
        found, left = (sum(group) / len(group) for group in groups)
        table.append([name, f"{found:.0%}", f"{left:.0%}", f"{(found + left) / 2:.1%}"])
    print_table(table)
    print(model.usage.as_json(), model.failures)


def quotes() -> None:
    """Print how often quoted mail is cut off exactly, too late or too early."""
    rows = [row for row in read_rows(SHARED / "data/mail/replies.jsonl") if row["format"] == "text"]
    pairs = [(new_text(row["body"]), row["new_text"].strip()) for row in rows]
    exact = sum(found == wanted for found, wanted in pairs)
    left = sum(len(found) - len(wanted) > 100 for found, wanted in pairs)
    lost = sum(one_line(wanted)[:20] not in one_line(found) for found, wanted in pairs)
    print_table([["replies", "exact", "over 100 characters left", "opening lost"], [len(rows), exact, left, lost]])


def first_run() -> None:
    """Print what a first morning on 1,000 mails and 500 tasks does with a deadline of two minutes an agent."""
    texts = [row["text"] for row in read_rows(SHARED / "data/mail/asks.jsonl")]
    with scratch_home('deadline_minutes = 2\n[mail]\naccounts = ["Inbox"]') as home:
        letters = (letter(f"m{n}", f"{texts[n % len(texts)]} ({n})", days=n % 60) for n in range(RECENT))
        (home / "Inbox").write_bytes(mbox(*letters))
        days = (date.today() + timedelta(n % 80 - 20) for n in range(500))
        tasks = [{"title": f"Send form {n}, promised for {day.day} {day:%B}"} for n, day in enumerate(days)]
        (home / "tasks.json").write_text(json.dumps(tasks))
        for agent in ("inbox", "briefing"):
            command, started = [sys.executable, "-m", "daybreak", agent, "--json"], time.monotonic()
            data = json.loads(subprocess.run(command, capture_output=True).stdout)
            print(
                agent, f"{time.monotonic() - started:.0f} s", data["model"], *data["warnings"], *data["hints"], sep="\n"
            )


def scale() -> None:
    """Print the time and memory of runs on an IMAP account of 50,000 messages."""
    texts = [row["text"] for row in read_rows(SHARED / "data/mail/asks.jsonl")]
    # The chat model's time does not count, so one that answers at once stands in for it.
    chat = Scripted()
    chat.points_at = bool
    models = {"OLLAMA_BASE_URL": chat.url, "OLLAMA_MODEL": "scripted"}
    with dovecot() as server, scratch_home(f'[mail]\naccounts = ["{server.url}"]', **server.settings, **models):
        server.add(my_letter("first", "Hello", days=9), folder=SENT)
        server.add(letter("second", "Hello"))
        old, arrived = letter("NAME", texts[0], days=400), time.time() - 400 * 86_400
        for n in range(ON_SERVER - RECENT - NEW):
            (file := server.folder / f"mail/cur/{n}.old:2,S").write_bytes(old.replace(b"NAME", b"old%d" % n))
            os.utime(file, (arrived, arrived))
        for n in range(RECENT):
            recent = letter(f"recent{n}", texts[n % len(texts)], days=n % 29, List_Id="<list.example.com>")
            (server.folder / f"mail/cur/{n}.recent:2,S").write_bytes(recent)
        rows: list[list[object]] = [
            ["run", "s", "processor s", "MB", "messages", "model calls"],
            _timed_run("the first", "--no-model"),
        ]
        _timed_run("judging the first")
        server.add(*(letter(f"new{n}", texts[n], days=0) for n in range(NEW)))
        rows += [_timed_run(f"{NEW} new", "--no-model"), _timed_run("judging those"), _timed_run("nothing new")]
    print_table(rows)


def _timed_run(name: str, *options: str) -> list[object]:
    command, started = [sys.executable, "-m", "daybreak", "inbox", "--json", *options], time.monotonic()
    printed = subprocess.run([sys.executable, "-c", _PEAK, *command], capture_output=True, text=True, check=True).stdout
    seconds, (report, _, used) = time.monotonic() - started, printed.strip().rpartition("\n")
    data, (processor, peak) = json.loads(report), map(float, used.split())
    assert not data["warnings"], data["warnings"]
    return [
        name,
        f"{seconds:.1f}",
        f"{processor:.1f}",
        round(peak / 1000),
        data["messages"],
        data["model"]["calls"],
    ]


if __name__ == "__main__":
    run_parts(__doc__, teacher, baker, asks, quotes, first_run, scale)
