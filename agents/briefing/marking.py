"""Marks a task or a mail as done or put off. Daybreak remembers that, and leaves the user's files as they are."""

from dataclasses import dataclass, replace
from datetime import date
from typing import Literal

from agents.briefing.report import BriefingReport
from agents.inbox.marks import change_mark, current_marks, latest_listed, recently_listed
from agents.runner.after_run import refresh_page
from agents.runner.reruns import standing_reports
from memory import interactions, marks
from memory.errors import UsageError
from memory.interactions import Interaction
from tools.personal.day import read_tasks
from tools.personal.tasks.task import Task
from tools.report.wording import day_name, quoted
from tools.run import Run
from tools.text import fold, words

Choice = Literal["done", "not today", "undo"]
MOST_NAMED = 5


@dataclass(frozen=True)
class Markable:
    key: str
    title: str
    detail: str  # what tells it from another of its title
    number: int = 0  # its place in the day's list

    def __str__(self) -> str:
        return quoted(self.title) + (f" ({self.detail})" if self.detail else "")


def by_standing(runs: list[Interaction]) -> list[Interaction]:
    """A day's briefings that no other replaces, with the latest one of the usual sources last."""
    return sorted(standing_reports(runs), key=lambda run: (run.input == "{}", run.id))


def days_briefing(day: date) -> BriefingReport | None:
    """That day's latest briefing, of the usual sources if there is one; else None."""
    runs = by_standing([run for run in interactions.written_on(day) if run.agent == "briefing"])
    return BriefingReport.model_validate(runs[-1].data) if runs else None


def markables(run: Run, choice: Choice) -> list[Markable]:
    """The tasks and the recent mail that the choice would change."""
    sources = read_tasks(replace(run, warnings=[], hints=[]))
    found = {}
    for task in (task for source in sources for task in source.tasks if task.is_marked or not task.closed):
        due = f"due {day_name(task.due, run.today)}" if task.due else ""
        found[task.done_key] = Markable(task.done_key, task.title, ", ".join(filter(None, [task.project, due])))
    # A mail that is marked is no longer in the latest report.
    for item in recently_listed(run.today) if choice == "undo" else latest_listed(run.today):
        found.setdefault(item.done_box, Markable(item.done_box, item.subject, f"mail, {item.who}"))
    briefing = days_briefing(run.today)
    for number, listed in enumerate(briefing.focus if briefing else [], 1):
        found[listed.key] = replace(found.get(listed.key, Markable(listed.key, listed.title, "")), number=number)
    marked, wanted = current_marks(), ("done", "not today") if choice == "undo" else ("", "not today")
    return [item for item in found.values() if item.key and marks.state_of(item.key, marked, run.today) in wanted]


def named(typed: str, among: list[Markable], kind: str) -> Markable:
    """The one item with that number in the day's list, that title or those words. Else a UsageError names `kind`."""
    wanted = set() if typed.strip().isdecimal() else set(words(fold(typed)))
    found = (
        [item for item in among if item.number and typed.strip() == str(item.number)]
        or [item for item in among if fold(item.title) == fold(typed)]
        or [item for item in among if wanted and wanted <= set(words(fold(str(item))))]
    )
    if not found:
        raise UsageError(f"No {kind} is {quoted(typed)}. Give its number in today's list, or words of its title.")
    if found[1:]:
        listed = "; ".join(map(str, found[:MOST_NAMED]))
        raise UsageError(f"{len(found):,} fit {quoted(typed)}, so nothing was marked. Add words that tell: {listed}")
    return found[0]


def mark(run: Run, item: Markable, choice: Choice) -> str:
    """Keep the choice, and write the day's page anew. Returns a sentence that says what was done."""
    change_mark(item.key, holds=choice == "done")
    change_mark(marks.later_key(item.key, run.today), holds=choice == "not today")
    refresh_page(run.settings)
    return {
        "done": f"Marked {item} as done. Your own lists and mail are unchanged.",
        "not today": f"Put off {item} until tomorrow.",
        "undo": f"{item} is open again.",
    }[choice]


def drop_spent_marks(tasks: list[Task], today: date) -> None:
    """Drop past days' marks, and those of tasks that are no longer open: one that is written again later is new."""
    if any(key.startswith("task:") for key in marks.holding()):
        marks.drop("task", keep=[task.done_key for task in tasks if task.is_marked or not task.closed])
    marks.drop("later", keep=[key for key in marks.holding() if key.endswith(f":{today}")])
