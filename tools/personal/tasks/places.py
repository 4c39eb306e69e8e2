"""What the headings above a task in a note say of it."""

import re
from dataclasses import replace

from tools.personal.notes.days import split_day
from tools.personal.notes.markup import without_markup
from tools.personal.tasks.task import Plan, TaskFile
from tools.personal.tasks.vocabulary import KEYWORDS, is_on_hold, named_state, names_a_project
from tools.text import shorten

_TASK_MARK = re.compile(rf"^(?:\[.?\]|{KEYWORDS}) ")


def placed(plan: Plan, above: list[str], file: TaskFile) -> Plan:
    """`above` has the nearest first. A heading that is a date makes what stands under it that day's note."""
    split = [split_day(without_markup(_TASK_MARK.sub("", heading[:200])), file.reader.date_order) for heading in above]
    section = next(
        (
            shorten(name, 60)
            for name, _ in split
            if re.search(r"[^\W\d]", name) and names_a_project(name) and not named_state(name)
        ),
        "",
    )
    return replace(
        plan,
        project=plan.project or file.project or section,
        section=section,
        noted=next((day for name, day in split if day and not name), None),
        hold=plan.hold or ("waiting" if any(map(is_on_hold, above)) else ""),
    )
