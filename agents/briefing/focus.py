"""The day's list. The model says how serious each thing is; code says why it is there, and when there is time."""

from contextlib import suppress
from datetime import date, timedelta

from agents.briefing.agenda import Gap, meetings, rounded_up
from agents.briefing.facts import Facts
from agents.briefing.parts import Focus
from agents.briefing.shortlist import CAN_WAIT, LATE, NOW, SOON, TITLE_CHARACTERS, Candidate, shortlist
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
UNJUDGED = IMPORTANCE["normal"]
# The share of its seriousness that counts today.
WEIGHTS = {NOW: 1.0, LATE: 0.8, SOON: 0.5, CAN_WAIT: 0.1}
_SHORTEST_SLOT, _LONGEST_SLOT = timedelta(minutes=30), timedelta(hours=1)


def ranked(facts: Facts, mail: list[Item], model: Model, mail_model: Model) -> list[Candidate]:
    """The shortlist in order. What a meeting needs, and a deadline that the user marked as important, come first."""
    candidates = shortlist(facts, mail, model)

    def rank(one: Candidate) -> tuple[bool, float]:
        is_marked = isinstance(one.thing, Task) and one.urgency == NOW and one.thing.rank <= HIGH.rank
        judge = model if isinstance(one.thing, Task) else mail_model
        return not (is_marked or one.meeting), -WEIGHTS[one.urgency] * seriousness(one.thing, judge)

    return sorted(candidates, key=rank) if candidates[1:] else candidates


def seriousness(thing: Task | Item, model: Model) -> float:
    """How important the model finds it, from 0 to 1."""
    if isinstance(thing, Task):
        shown = f"To-do item: {shorten(thing.title, TITLE_CHARACTERS)}"
    else:
        shown = f"Email to answer: {shorten(thing.subject, TITLE_CHARACTERS)}. “{shorten(thing.said, 200)}”"
    with suppress(ModelError):  # The run's warning tells of it.
        answers = chances(model, f"{shown}\n\nHow important is this?", dict.fromkeys(IMPORTANCE, ""))
        return sum(IMPORTANCE[answer] * chance for answer, chance in answers.items())
    return UNJUDGED


def as_focus(candidates: list[Candidate], facts: Facts, inbox: InboxReport | None) -> list[Focus]:
    """The first five, each with its reason. Each task gets a free time, first those that a meeting waits for."""
    chosen = candidates[:MOST_CHOSEN]
    free = list(facts.gaps) if meetings(facts.events) else []
    tasks = [one for one in chosen if isinstance(one.thing, Task)]
    tasks.sort(key=lambda one: one.meeting.start.timestamp() if one.meeting else float("inf"))
    slots = {one.thing: _take_slot(free, one) for one in tasks}
    return [
        _of_task(one.thing, one, slots[one.thing], facts)
        if isinstance(one.thing, Task)
        else _of_mail(one.thing, inbox, facts.today)
        for one in chosen
    ]


def _of_task(task: Task, candidate: Candidate, slot: Gap | None, facts: Facts) -> Focus:
    listed, meeting = facts.tasks.listed(task), candidate.meeting
    reason = ", ".join(filter(None, [_standing(task, facts.today), listed.mark])) or "still open"
    before = f"{quoted(meeting.title)} at {meeting.start:%H:%M}" if meeting else ""
    advice = f"Best done before {before}." if before else ""
    if slot:
        advice = f"You are free {slot[0]:%H:%M}–{slot[1]:%H:%M}{f', before {before}' if before else ''}."
    return Focus(**dict(listed), why=f"{reason[0].upper()}{reason[1:]}. {advice}".strip(), before=before)


def _of_mail(item: Item, inbox: InboxReport | None, today: date) -> Focus:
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


def _standing(task: Task, today: date) -> str:
    """Why the task is one for today; empty for one that is merely open."""
    if task.due and task.due <= today:
        return lateness((today - task.due).days) if task.due < today else "due today"
    due = f"due {day_name(task.due, today)}" if task.due else ""
    meant = "planned for today" if task.noted == today else ""
    if task.scheduled:
        meant = f"planned for {day_name(task.scheduled, today)}"
    return " and ".join(filter(None, [meant, due]))


def _take_slot(free: list[Gap], candidate: Candidate) -> Gap | None:
    """The first free hour, or half of one, that ends before the task's meeting."""
    for at, (opens, end) in enumerate(free):
        start = rounded_up(opens)
        until = min(end, start + _LONGEST_SLOT, candidate.meeting.start if candidate.meeting else end)
        if until - start >= _SHORTEST_SLOT:
            free[at] = until, end
            return start, until
    return None
