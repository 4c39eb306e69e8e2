"""What the headings above a task in a note say of it."""

import re
from dataclasses import replace
from datetime import date
from functools import lru_cache

from tools.dates import DateOrder
from tools.personal.notes.days import split_day
from tools.personal.notes.markup import without_markup
from tools.personal.notes.outline import Part
from tools.personal.tasks.task import Hold, Plan, TaskFile
from tools.personal.tasks.vocabulary import KEYWORDS, is_on_hold, named_state, names_a_project
from tools.text import shorten

_TASK_MARK = re.compile(rf"^(?:\[.?\]|{KEYWORDS}) ")


def with_headings(plan: Plan, parents: list[Part], file: TaskFile) -> Plan:
    """The plan with the section, project, day and hold that the headings and bullets above its task give it."""
    section, noted, hold = _read_headings(tuple(part.heading for part in parents), file.reader.date_order)
    project = plan.project or file.project or section
    return replace(plan, project=project, section=section, noted=noted, hold=plan.hold or hold)


@lru_cache(maxsize=256)
def _read_headings(above: tuple[str, ...], order: DateOrder | None) -> tuple[str, date | None, Hold]:
    """The section's name, the day of a heading that is only a date, and whether a heading puts its tasks on hold."""
    split = [split_day(without_markup(_TASK_MARK.sub("", heading[:200])), order) for heading in above]
    names = (name for name, _ in split if re.search(r"[^\W\d]", name))
    section = next((name for name in names if names_a_project(name) and not named_state(name)), "")
    noted = next((day for name, day in split if day and not name), None)
    return shorten(section, 60), noted, "waiting" if any(map(is_on_hold, above)) else ""
