"""What the user has ticked as done or muted, and what is left of a day's mail after that."""

import math
import time
from contextlib import suppress
from datetime import date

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
    mail.reopen(math.inf)


def by_standing(runs: list[Interaction]) -> list[Interaction]:
    """The reports of a day that no other replaces. The last is the latest of those that had the most models."""
    return sorted(standing_reports(runs), key=lambda run: (not run.rehearsal, -len(run.data.get("lacks", ())), run.id))


def days_report(day: date) -> InboxReport | None:
    """That day's report, if there is one."""
    runs = by_standing([run for run in interactions.written_on(day) if run.agent == "inbox"])
    return InboxReport.model_validate(runs[-1].data) if runs else None


def mail_gaps(day: date) -> list[str]:
    """What that day's report says was not read. With any, an empty `open_mail` does not mean a quiet day."""
    report = days_report(day)
    return report.gaps if report else []


def open_mail(day: date) -> list[Item]:
    """The requests and deadlines of that day's report, in its order."""
    if not (report := days_report(day)):
        return []
    marks, sections = current_marks(), report.sections()
    items = [*sections.get("Needs you", []), *sections.get("Dated", [])]
    return [item for item in items if not {item.done_box, item.mute_box} & marks]
