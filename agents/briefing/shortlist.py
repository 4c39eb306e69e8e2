"""The tasks and mail that the day's list is chosen from, the most pressing first."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta

from agents.briefing.agenda import event_purpose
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
MOST_PAIRS_ASKED = 4
PREPARATION_CHANCE = 0.7  # smol3:3b gives a false pair about 0.3, and a true one 0.8 or more.
SHORT_LIST_TASKS = 30
SOON_DAYS = 3
TITLE_CHARACTERS = 120
# How pressing a thing is, by its day alone.
DUE_NOW, LATE_OR_NEW, DUE_SOON, CAN_WAIT = range(4)


@dataclass(frozen=True)
class Candidate:
    thing: Task | Item
    urgency: int
    meeting: Event | None = None  # the meeting of today that the task is needed for


def shortlist(facts: Facts, mail: list[Item], model: Model) -> list[Candidate]:
    """The tasks and mail that are pressing or needed for a meeting, filled up to three with other tasks."""
    put_off = {notice.about for notice in facts.notices if not notice.day and notice.change not in ("sooner", "moved")}
    doable = [task for task in facts.tasks.doable if task.title not in put_off]
    urgency = {task: _urgency_of_task(task, facts) for task in doable}
    # A deadline that can still be met comes before one that is missed, and a fresh miss before an old one.
    ordered = sorted(doable, key=lambda task: (urgency[task], task.rank, abs((task.due or date.max) - facts.today)))
    served = _tasks_for_meetings(ordered, facts, model)
    tasks = [*served, *(task for task in ordered[:MOST_TASKS] if urgency[task] < CAN_WAIT and task not in served)]
    found = [Candidate(task, DUE_NOW if task in served else urgency[task], served.get(task)) for task in tasks]
    found = found[:MOST_TASKS] + _pressing_mail(mail, facts.today)
    # Among hundreds of checkboxes with neither date nor priority, any choice would be arbitrary.
    others = [task for task in ordered if task.due or task.rank < UNMARKED.rank or len(ordered) <= SHORT_LIST_TASKS]
    spare = [Candidate(task, CAN_WAIT) for task in others[:MOST_TASKS] if task not in tasks]
    found += spare[: max(FEWEST_TASKS - len(found), 0)]
    return sorted(found, key=lambda candidate: (not candidate.meeting, candidate.urgency))


def _pressing_mail(mail: list[Item], today: date) -> list[Candidate]:
    """The ten most pressing mails, without those that may be a pitch or a fraud."""
    trusted = [item for item in mail if not (item.namesake or item.doubtful)]
    # A backlog of requests without a day must not crowd out this week's.
    trusted.sort(key=lambda item: (_urgency_of_mail(item, today), 1 if item.due else max((today - item.since).days, 1)))
    candidates = [Candidate(item, _urgency_of_mail(item, today)) for item in trusted[:MOST_MAILS]]
    return [candidate for candidate in candidates if candidate.urgency < CAN_WAIT]


def _urgency_of_task(task: Task, facts: Facts) -> int:
    """How pressing a task is, from `DUE_NOW` to `CAN_WAIT`, by its days, its priority and what mail says of it."""
    ahead = (task.due - facts.today).days if task.due else 10**6
    is_important = task.rank <= HIGH.rank
    if ahead <= 0:
        return DUE_NOW if is_important or ahead == 0 else LATE_OR_NEW if task.rank <= UNMARKED.rank else DUE_SOON
    if any(notice.about == task.title and notice.change == "sooner" for notice in facts.notices):
        return DUE_NOW
    if facts.tasks.is_planned(task) or ahead <= SOON_DAYS:
        return LATE_OR_NEW if is_important else DUE_SOON
    return DUE_SOON if is_important and not task.due else CAN_WAIT


def _urgency_of_mail(item: Item, today: date) -> int:
    """How pressing a mail is, by its deadline and its age. A stranger's mail is never `DUE_NOW`."""
    ahead = (item.due - today).days if item.due else None
    if ahead == 0 and not item.stranger:
        return DUE_NOW
    if ahead is not None and ahead > SOON_DAYS:
        return CAN_WAIT
    if (ahead is None or ahead < 0) and today - item.since > KEEP:
        return CAN_WAIT
    if ahead and not item.asks:  # A bill takes minutes on its day.
        return DUE_SOON
    if ahead is None:  # A request without a day grows no less pressing in its first week.
        return LATE_OR_NEW if today - item.since <= WEEK else DUE_SOON
    return LATE_OR_NEW if ahead <= 1 or today - item.since <= timedelta(1) else DUE_SOON


def _tasks_for_meetings(tasks: list[Task], facts: Facts, model: Model) -> dict[Task, Event]:
    """For each task that the model says prepares a meeting still ahead today, that meeting.

    Only a task that shares a word with the meeting is asked about.
    """
    events = facts.meetings_ahead[:12]
    subjects = {event: set(subject_terms(f"{event.title} {event_purpose(event)}")) for event in events}
    # Stemming every task of a large vault would be slow, and a stem begins as its word does.
    starts = {term[:4] for found in subjects.values() for term in found}
    likely = [task for task in tasks if any(start in task.title.lower() for start in starts)][:200]
    titles = [(task, set(subject_terms(task.title))) for task in likely]
    pairs = [(len(title & subject), task, event) for task, title in titles for event, subject in subjects.items()]
    served: dict[Task, Event] = {}
    with suppress(ModelError):  # The run's warning tells of it.
        for shared, task, event in sorted(pairs, key=lambda pair: -pair[0])[:MOST_PAIRS_ASKED]:
            if shared and task not in served and _chance_task_prepares_event(task, event, model) >= PREPARATION_CHANCE:
                served[task] = event
    return served


def _chance_task_prepares_event(task: Task, event: Event, model: Model) -> float:
    meeting = ". ".join(filter(None, [shorten(event.title, TITLE_CHARACTERS), event_purpose(event)]))
    shown = f"Calendar entry: {meeting}\nTo-do item: {shorten(task.title, TITLE_CHARACTERS)}"
    return chance_of_yes(model, f"{shown}\n\nIs the to-do item preparation for this calendar entry?")
