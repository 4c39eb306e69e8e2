"""The mail on the day's page."""

from datetime import date

from agents.inbox.marks import by_standing, current_marks
from agents.inbox.report import TOP, InboxReport
from agents.runner.page.contents import PagePart
from agents.runner.page.papers import Paper
from memory.interactions import Interaction


def part(runs: list[Interaction], today: date | None) -> PagePart:
    if not runs:
        return PagePart()
    *others, shown = by_standing(runs)
    values = {"inbox": InboxReport.model_validate(shown.data), "marks": current_marks(), "top": TOP}
    return PagePart(values, on_desk=list(map(Paper.of, others)), is_whole=True)
