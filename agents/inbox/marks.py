"""What the user has marked as done, put off or muted, and what is left of a day's mail after that."""

import json
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from itertools import chain

from agents.inbox.report import InboxReport, Item, box_key
from agents.runner.reruns import standing_reports
from memory import interactions, mail, marks
from memory.errors import DaybreakError, UsageError
from memory.interactions import Interaction
from tools.outputs import read_boxes, written_files


def current_marks() -> set[str]:
    """The keys of all that is done, put off or muted, with the boxes that were ticked or cleared in the files."""
    for path in written_files("inbox"):
        with suppress(DaybreakError, OSError):  # An old file that can't be read has changed nothing.
            if path.stat().st_mtime > time.time() - mail.KEEP.total_seconds():
                marks.note_boxes(path.name, read_boxes(path))
    return marks.holding()


def unmute(address: str) -> None:
    """List that sender's mail again. Raises UsageError if the address is not muted."""
    key = box_key("mute", address.strip().lower())
    if key not in current_marks():
        raise UsageError(f"{address!r} is not muted. Give the sender's address as the report showed it.")
    change_mark(key, holds=False)


def change_mark(key: str, *, holds: bool) -> None:
    """Put a mark in force or take it back. Mail of a sender who is unmuted is judged anew."""
    current_marks()  # A tick that is counted later would undo this.
    marks.set_mark(key, holds=holds)
    if key.startswith("mute:") and not holds:
        mail.reopen(judged_too=True)


def by_standing(runs: list[Interaction]) -> list[Interaction]:
    """A day's inbox reports that no other replaces. The last is the latest of the usual accounts with the model."""

    def standing(run: Interaction) -> tuple[bool, bool, int, int]:
        return not run.rehearsal, "mail" not in json.loads(run.input), -len(run.data.get("lacks", ())), run.id

    return sorted(standing_reports(runs), key=standing)


def days_report(day: date) -> InboxReport | None:
    runs = by_standing([run for run in interactions.written_on(day) if run.agent == "inbox"])
    return InboxReport.model_validate(runs[-1].data) if runs else None


def open_mail(day: date) -> list[Item]:
    """The requests and deadlines in that day's report that the user has not marked, in its order."""
    sections = report.sections() if (report := days_report(day)) else {}
    return unmarked([*sections.get("Needs you", []), *sections.get("Dated", [])], day)


def unmarked(items: list[Item], day: date) -> list[Item]:
    """The items that the user has not marked as done, put off for that day, or muted."""
    marked = current_marks() if items else set()
    return [item for item in items if not item.state(marked, day)]


def last_report(today: date) -> InboxReport | None:
    """The latest inbox report of the seven days before today, or None."""
    return next(filter(None, (days_report(today - timedelta(days)) for days in range(1, 8))), None)


def latest_listed(today: date) -> list[Item]:
    """The mail in the lists of today's report, or else of the last one."""
    report = days_report(today) or last_report(today)
    return [item for items in report.sections().values() for item in items] if report else []


def recently_listed(today: date) -> Iterator[Item]:
    """The mail in the lists of every report of the last 30 days, the newest first."""
    for back in range(mail.KEEP.days):
        for run in reversed(interactions.written_on(today - timedelta(back))):
            lists = InboxReport.model_validate(run.data).sections() if run.agent == "inbox" else {}
            yield from chain(*lists.values())
