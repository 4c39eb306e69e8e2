"""The tasks and mail that the day's list is chosen from, the most pressing first."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from agents.briefing.agenda import purpose
from agents.briefing.facts import Facts
from agents.inbox.report import Item
from memory.mail import KEEP
from tools.days import WEEK
from tools.judge.verdicts import chance_of_yes
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event
from tools.personal.notes.entries import subject_terms
from tools.personal.tasks.priorities import HIGH, UNMARKED
from tools.personal.tasks.task import Task
from tools.text import shorten

MOST_TASKS, MOST_MAILS, FEWEST_TASKS = 10, 10, 3
MOST_TIES_ASKED = 4
TIE_CHANCE = 0.7  # smol3:3b gives a false tie about 0.3, and a true one 0.8 or more.
SHORT_LIST_TASKS = 30
SOON_DAYS = 3
TITLE_CHARACTERS = 120
# How pressing a thing is, by its day alone.
NOW, LATE, SOON, CAN_WAIT = range(4)


@dataclass(frozen=True)
class Candidate:
    thing: Task | Item
    urgency: int
    meeting: Event | None = None
    """The meeting of today that the task is needed for."""


def shortlist(facts: Facts, mail: list[Item], model: Model) -> list[Candidate]:
    """The tasks and mail that are pressing or needed for a meeting, filled up to three with other tasks."""
    put_off = {notice.about for notice in facts.notices if not notice.day and notice.change not in ("sooner", "moved")}
    ordered = sorted((t for t in facts.tasks.doable if t.title not in put_off), key=lambda t: _order(t, facts))
    served = _meetings_served(ordered, facts, model)
    tasks = [*served, *(t for t in ordered[:MOST_TASKS] if _urgency(t, facts) < CAN_WAIT and t not in served)]
    found = [Candidate(t, NOW if t in served else _urgency(t, facts), served.get(t)) for t in tasks[:MOST_TASKS]]
    # Among hundreds of checkboxes with neither date nor priority, any choice would be arbitrary.
    others = [t for t in ordered if t.due or t.rank < UNMARKED.rank or len(ordered) <= SHORT_LIST_TASKS]
    trusted = [item for item in mail if not (item.namesake or item.doubtful)]
    # Where there are too many, a backlog of requests without a day must not crowd out this week's.
    trusted.sort(key=lambda item: 1 if item.due else max((facts.today - item.since).days, 1))
    letters = [Candidate(item, _urgency_of_mail(item, facts.today)) for item in trusted]
    found += sorted((one for one in letters if one.urgency < CAN_WAIT), key=lambda one: one.urgency)[:MOST_MAILS]
    spare = [Candidate(task, CAN_WAIT) for task in others[:MOST_TASKS] if task not in tasks]
    return sorted(found + spare[: max(FEWEST_TASKS - len(found), 0)], key=lambda one: (not one.meeting, one.urgency))


def _order(task: Task, facts: Facts) -> tuple[int, int, int]:
    """A deadline that can still be met comes before one that is missed, and a fresh miss before an old one."""
    return _urgency(task, facts), task.rank, abs((task.due - facts.today).days) if task.due else 10**6


def _urgency(task: Task, facts: Facts) -> int:
    ahead = (task.due - facts.today).days if task.due else 10**6
    is_important = task.rank <= HIGH.rank
    if ahead <= 0:
        return NOW if is_important or ahead == 0 else LATE if task.rank <= UNMARKED.rank else SOON
    if any(notice.about == task.title and notice.change == "sooner" for notice in facts.notices):
        return NOW
    if facts.tasks.is_planned(task) or ahead <= SOON_DAYS:
        return LATE if is_important else SOON
    return SOON if is_important and not task.due else CAN_WAIT


def _urgency_of_mail(item: Item, today: date) -> int:
    """The mail's urgency, by its deadline and its age. A stranger's mail is never `NOW`."""
    ahead = (item.due - today).days if item.due else None
    if ahead == 0 and not item.stranger:
        return NOW
    if ahead is not None and ahead > SOON_DAYS:
        return CAN_WAIT
    if (ahead is None or ahead < 0) and today - item.since > KEEP:
        return CAN_WAIT
    if ahead and not item.asks:  # A bill takes minutes on its day.
        return SOON
    if ahead is None:  # A request without a day grows no less pressing in its first week.
        return LATE if today - item.since <= WEEK else SOON
    return LATE if ahead <= 1 or today - item.since <= timedelta(1) else SOON


def _meetings_served(tasks: list[Task], facts: Facts, model: Model) -> dict[Task, Event]:
    """The tasks that share a word with a meeting still ahead, and that the model says are needed for it."""
    subjects = {event: set(subject_terms(f"{event.title} {purpose(event)}")) for event in facts.meetings_ahead[:12]}
    # Stemming every task of a large vault would be slow, and a stem begins as its word does.
    starts = {term[:4] for found in subjects.values() for term in found}
    likely = [task for task in tasks if any(start in task.title.lower() for start in starts)][:200]
    titles = [(task, set(subject_terms(task.title))) for task in likely]
    pairs = [(len(title & subject), task, event) for task, title in titles for event, subject in subjects.items()]
    served: dict[Task, Event] = {}
    with suppress(ModelError):  # The run's warning tells of it.
        for shared, task, event in sorted(pairs, key=lambda pair: -pair[0])[:MOST_TIES_ASKED]:
            if shared and task not in served and _chance_of_a_tie(task, event, model) >= TIE_CHANCE:
                served[task] = event
    return served


def _chance_of_a_tie(task: Task, event: Event, model: Model) -> float:
    meeting = ". ".join(filter(None, [shorten(event.title, TITLE_CHARACTERS), purpose(event)]))
    shown = f"Calendar entry: {meeting}\nTo-do item: {shorten(task.title, TITLE_CHARACTERS)}"
    return chance_of_yes(model, f"{shown}\n\nIs the to-do item preparation for this calendar entry?")
