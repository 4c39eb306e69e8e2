"""What the user has ticked as done or muted, and what is left of a day's mail after that."""

import time
from contextlib import suppress
from datetime import date, timedelta

from agents.inbox.report import InboxReport, Item, box_key
from agents.runner.reruns import standing_reports
from memory import interactions, mail
from memory.errors import DaybreakError, UsageError
from memory.interactions import Interaction
from tools.outputs import read_boxes, written_files


def current_marks() -> set[str]:
    """The keys of all that is done or muted, with the boxes that were ticked or cleared in the files."""
    for path in written_files("inbox"):
        with suppress(DaybreakError, OSError):  # An old file that can't be read has changed nothing.
            if path.stat().st_mtime > time.time() - mail.KEEP.total_seconds():
                mail.note_boxes(path.name, read_boxes(path))
    return mail.marks()


def unmute(address: str) -> None:
    key = box_key("mute", address.strip().lower())
    if key not in current_marks():
        raise UsageError(f"{address!r} is not muted. Give the sender's address as the report showed it.")
    mail.set_mark(key, holds=False)
    mail.reopen(judged_too=True)


def by_standing(runs: list[Interaction]) -> list[Interaction]:
    """The reports of a day that no other replaces. The last is the latest of those that had the most models."""
    return sorted(standing_reports(runs), key=lambda run: (not run.rehearsal, -len(run.data.get("lacks", ())), run.id))


def days_report(day: date) -> InboxReport | None:
    """That day's report, if there is one."""
    runs = by_standing([run for run in interactions.written_on(day) if run.agent == "inbox"])
    return InboxReport.model_validate(runs[-1].data) if runs else None


def open_mail(day: date) -> list[Item]:
    """The requests and deadlines of that day's report, in its order."""
    if not (report := days_report(day)):
        return []
    sections = report.sections()
    return unmarked([*sections.get("Needs you", []), *sections.get("Dated", [])])


def unmarked(items: list[Item]) -> list[Item]:
    """Those that the user has neither ticked nor muted."""
    marks = current_marks() if items else set()
    return [item for item in items if not {item.done_box, item.mute_box} & marks]


def last_report(today: date) -> InboxReport | None:
    """The latest report of the seven days before."""
    return next(filter(None, (days_report(today - timedelta(days)) for days in range(1, 8))), None)
