"""Processor time of the inbox on mail that all has one subject, at two sizes: python -m benchmarks.mail_threads"""

import json
import resource
import subprocess
import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

from benchmarks.common import print_table, scratch_home

SIZES = (1_000, 4_000)
SPAN = timedelta(days=20)
ME, SUBJECT = "ada@example.org", "The roof"
SETTINGS = f'me = "{ME}"\n[mail]\naccounts = ["mail"]\n'

Letter = tuple[dict[str, str], str]  # headers and text


def many_senders(number: int) -> Letter:
    """Each message is a question from another stranger."""
    return {"From": f"writer{number}@example.com", "To": ME}, f"Can you send me page {number} of the plan?"


def one_sender(number: int) -> Letter:
    """One person asks again and again, with a sum and a day, and never as a reply."""
    return {"From": "bo@example.com", "To": ME}, f"Can you pay {number}.50 EUR by tomorrow?"


def one_thread(number: int) -> Letter:
    """The user and one person take turns, and each quotes the other below header lines, as Outlook does."""
    sender, recipient = (ME, "bo@example.com") if number % 2 else ("bo@example.com", ME)
    parents = " ".join(f"<{earlier}@example.org>" for earlier in range(max(0, number - 5), number))
    headers = {"From": sender, "To": recipient, "Subject": f"Re: {SUBJECT}", "References": parents}
    quote = f"From: {recipient}\nSent: 4 March 2026 10:00\nTo: {sender}\nSubject: {SUBJECT}\n\n"
    return headers, f"Can you check tile {number}?\n\n{quote}Can you check tile {number - 1}?"


def mbox_files(letter: Callable[[int], Letter], count: int) -> dict[str, str]:
    """The texts of the files Inbox and Sent, with `count` messages between them."""
    folders: dict[str, list[str]] = {"Inbox": [], "Sent": []}
    start = datetime.now(UTC) - SPAN
    for number in range(count):
        headers, text = letter(number)
        sent = format_datetime(start + SPAN * number / count)
        headers = {"Subject": SUBJECT, "Message-ID": f"<{number}@example.org>", "Date": sent} | headers
        head = "".join(f"{name}: {value}\n" for name, value in headers.items())
        folders["Sent" if headers["From"] == ME else "Inbox"].append(f"From -\n{head}\n{text}\n\n")
    return {name: "".join(messages) for name, messages in folders.items()}


def inbox_seconds(count: int) -> float:
    """The processor time of a whole process that reports on the home's `count` messages."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-m", "daybreak", "inbox", "--no-model", "--json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert report["messages"] == count
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def first_and_second_run(letter: Callable[[int], Letter], count: int) -> tuple[float, float]:
    """The seconds of a run in a new home, and of the next run, which finds no new mail."""
    with scratch_home(SETTINGS) as home:
        (home / "mail").mkdir()
        for name, text in mbox_files(letter, count).items():
            (home / "mail" / name).write_text(text, encoding="utf-8")
        return inbox_seconds(count), inbox_seconds(count)


def main() -> None:
    rows = [["Mail", "Run", *(f"{size:,} messages" for size in SIZES), "Ratio"]]
    for letter in (many_senders, one_sender, one_thread):
        runs = zip(("first", "second"), *(first_and_second_run(letter, size) for size in SIZES), strict=True)
        for run, few, many in runs:
            rows.append([letter.__name__.replace("_", " "), run, f"{few:.2f} s", f"{many:.2f} s", f"{many / few:.1f}"])
    print_table(rows)
    print(f"\nWith linear time, the ratio is at most {SIZES[1] / SIZES[0]:.0f}.")


if __name__ == "__main__":
    main()
