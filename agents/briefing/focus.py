"""The day's list. The model says how serious each thing is; code says why it is there, and when there is time."""

from contextlib import suppress
from datetime import date, timedelta
from math import inf

from agents.briefing.agenda import Gap, meetings, next_five_minutes
from agents.briefing.facts import Facts
from agents.briefing.parts import Focus
from agents.briefing.shortlist import CAN_WAIT, DUE_NOW, DUE_SOON, LATE_OR_NEW, TITLE_CHARACTERS, Candidate, shortlist
from agents.inbox.report import InboxReport, Item
from tools.judge.verdicts import chances
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.tasks.priorities import HIGH
from tools.personal.tasks.task import Task
from tools.report.wording import day_name, lateness, quoted
from tools.text import shorten

MOST_CHOSEN = 5
IMPORTANCE = {"critical": 1.0, "normal": 0.25, "trivial": 0.0}
UNJUDGED_IMPORTANCE = IMPORTANCE["normal"]
# The share of its seriousness that counts today.
URGENCY_WEIGHTS = {DUE_NOW: 1.0, LATE_OR_NEW: 0.8, DUE_SOON: 0.5, CAN_WAIT: 0.1}
_SHORTEST_SLOT, _LONGEST_SLOT = timedelta(minutes=30), timedelta(hours=1)


def ranked_candidates(facts: Facts, mail: list[Item], model: Model, mail_model: Model) -> list[Candidate]:
    """The shortlisted tasks and mail, ordered by how serious the model finds them and how near their day is.

    What a meeting needs, and a deadline that the user marked as important, come first.
    """
    candidates = shortlist(facts, mail, model)

    def rank(candidate: Candidate) -> tuple[bool, float]:
        thing, urgency = candidate.thing, candidate.urgency
        is_marked = isinstance(thing, Task) and urgency == DUE_NOW and thing.rank <= HIGH.rank
        judge = model if isinstance(thing, Task) else mail_model
        return not (is_marked or candidate.meeting), -URGENCY_WEIGHTS[urgency] * seriousness(thing, judge)

    return sorted(candidates, key=rank) if candidates[1:] else candidates


def seriousness(thing: Task | Item, model: Model) -> float:
    """How important the model finds a task or a mail, from 0 to 1."""
    if isinstance(thing, Task):
        shown = f"To-do item: {shorten(thing.title, TITLE_CHARACTERS)}"
    else:
        shown = f"Email to answer: {shorten(thing.subject, TITLE_CHARACTERS)}. “{shorten(thing.said, 200)}”"
    with suppress(ModelError):  # The run's warning tells of it.
        answers = chances(model, f"{shown}\n\nHow important is this?", dict.fromkeys(IMPORTANCE, ""))
        return sum(IMPORTANCE[answer] * chance for answer, chance in answers.items())
    return UNJUDGED_IMPORTANCE


def focus_items(candidates: list[Candidate], facts: Facts, inbox: InboxReport | None) -> list[Focus]:
    """The first five candidates as the day's list, each with its reason, and each task with a free time."""
    chosen = candidates[:MOST_CHOSEN]
    free = list(facts.gaps) if meetings(facts.events) else []
    tasks = [candidate for candidate in chosen if isinstance(candidate.thing, Task)]
    # The task for the earliest meeting gets the first free time.
    tasks.sort(key=lambda candidate: candidate.meeting.start.timestamp() if candidate.meeting else inf)
    slots = {candidate.thing: _take_slot(free, candidate) for candidate in tasks}
    return [
        _task_focus(candidate.thing, candidate, slots[candidate.thing], facts)
        if isinstance(candidate.thing, Task)
        else _mail_focus(candidate.thing, inbox, facts.today)
        for candidate in chosen
    ]


def _task_focus(task: Task, candidate: Candidate, slot: Gap | None, facts: Facts) -> Focus:
    """A task as an item of the day's list, with why it is there and when there is time for it."""
    listed, meeting = facts.tasks.listed(task), candidate.meeting
    reason = ", ".join(filter(None, [_why_today(task, facts.today), listed.mark])) or "still open"
    before = f"{quoted(meeting.title)} at {meeting.start:%H:%M}" if meeting else ""
    advice = f"Best done before {before}." if before else ""
    if slot:
        advice = f"You are free {slot[0]:%H:%M}–{slot[1]:%H:%M}{f', before {before}' if before else ''}."
    return Focus(**dict(listed), why=f"{reason[0].upper()}{reason[1:]}. {advice}".strip(), before=before)


def _mail_focus(item: Item, inbox: InboxReport | None, today: date) -> Focus:
    """A mail as an item of the day's list, with its sender, its days and its quotes."""
    source = f"your mail to {item.who}" if inbox and item in inbox.promised else f"mail from {item.who}"
    reason = item.remarks(today)
    return Focus(
        kind="mail",
        id=item.id,
        title=item.subject,
        due=item.due,
        priority=None,
        days_late=max((today - item.due).days, 0) if item.due else 0,
        place=source,
        why=f"{reason[0].upper()}{reason[1:]}: “{shorten(item.said, 300)}”",
        before="",
        asker=item.who if item.asks else "",
        key=item.done_box,
        letter=item,
    )


def _why_today(task: Task, today: date) -> str:
    """Why the task is one for today; empty for one that is merely open."""
    if task.due and task.due <= today:
        return lateness((today - task.due).days) if task.due < today else "due today"
    due = f"due {day_name(task.due, today)}" if task.due else ""
    meant = "planned for today" if task.noted == today else ""
    if task.scheduled:
        meant = f"planned for {day_name(task.scheduled, today)}"
    return " and ".join(filter(None, [meant, due]))


def _take_slot(free: list[Gap], candidate: Candidate) -> Gap | None:
    """Take the first free hour, or half hour, that ends before the task's meeting out of `free`, and return it."""
    for at, (opens, end) in enumerate(free):
        start = next_five_minutes(opens)
        until = min(end, start + _LONGEST_SLOT, candidate.meeting.start if candidate.meeting else end)
        if until - start >= _SHORTEST_SLOT:
            free[at] = until, end
            return start, until
    return None
