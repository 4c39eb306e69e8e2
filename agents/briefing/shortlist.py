"""The few tasks that today's focus is chosen from, in the order that code would choose them."""

import re
from dataclasses import dataclass
from datetime import date

from agents.briefing.facts import Facts
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import rank
from tools.model.client import Model
from tools.personal.calendars.event import Event
from tools.personal.notes.entries import subject_terms
from tools.personal.tasks.priorities import HIGH, UNMARKED
from tools.personal.tasks.task import Task

MOST_CHOSEN = 3
_LONGEST = 8
_SHORT_LIST = 30
_SOON_DAYS = 3
_CAN_WAIT = 4  # the last group of `_urgency`
_DESCRIPTION = 200
_MOST_RANKED = 12
# The ranker's log odds, above which one shared word has the same sense in a task and in a meeting.
_SAME_SENSE = -7.5


@dataclass(frozen=True)
class Candidate:
    task: Task
    meeting: Event | None = None  # one of today's that the task's words point to


def shortlist(facts: Facts, model: Model) -> list[Candidate]:
    """What is pressing or serves a meeting. Other tasks only make up a list of fewer than three."""
    ordered = sorted(facts.tasks.doable, key=lambda task: _urgency(task, facts))
    served = _meetings_served(ordered, facts, model)
    pressing = [task for task in ordered[:_LONGEST] if _urgency(task, facts)[0] < _CAN_WAIT]
    tasks = list(dict.fromkeys([*served, *pressing]))
    # Among hundreds of checkboxes with neither date nor priority, any choice would be arbitrary.
    others = [task for task in ordered if task.due or task.rank < UNMARKED.rank or len(ordered) <= _SHORT_LIST]
    tasks += [task for task in others[:_LONGEST] if task not in tasks][: max(MOST_CHOSEN - len(tasks), 0)]
    return [Candidate(task, served.get(task)) for task in tasks[:_LONGEST]]


def upcoming_meetings(facts: Facts) -> list[Event]:
    """Those still ahead that one could prepare for: a daily one needs nothing."""
    return [e for e in facts.events if not (e.all_day or e.is_daily or e.calendar) and e.start >= facts.begins]


def is_critical(task: Task, today: date) -> bool:
    return task.due is not None and task.due <= today and task.rank <= HIGH.rank


def _urgency(task: Task, facts: Facts) -> tuple[int, int, int]:
    """A deadline that can still be met comes before one that is missed, and a fresh miss before an old one."""
    ahead = (task.due - facts.today).days if task.due else 10**6
    is_important = task.rank <= HIGH.rank
    if ahead <= 0:
        group = 0 if is_important else 1 if ahead == 0 else 2 if task.rank <= UNMARKED.rank else 3
    elif facts.tasks.is_planned(task) or ahead <= _SOON_DAYS:
        group = 2 if is_important else 3
    else:
        group = 3 if is_important and not task.due else _CAN_WAIT
    return group, task.rank, abs(ahead)


def _meetings_served(tasks: list[Task], facts: Facts, model: Model) -> dict[Task, Event]:
    """Shared words tie a task to a meeting: three, two if one is in its title, or that one if the ranker agrees."""
    meetings = upcoming_meetings(facts)[:_MOST_RANKED]
    titled = {event: _subject(event.title) for event in meetings}
    described = {event: titled[event] | _subject(_purpose(event)) for event in meetings}
    # Stemming every task of a large vault would be slow, and a stem begins as its word does.
    hint = re.compile("|".join(re.escape(term[:4]) for found in described.values() for term in found) or r"(?!)")
    served: dict[Task, Event] = {}
    chances = _MOST_RANKED
    for task in (task for task in tasks if hint.search(task.title.lower())):
        # A task begins with its verb, and "Call the bank" has nothing to do with a call.
        own = _subject(task.title.partition(" ")[2] or task.title)
        for event in meetings:
            shared = own & described[event]
            in_title = (own | _subject(task.project)) & titled[event]
            is_served = bool(shared) and len(shared | in_title) >= (2 if in_title else 3)
            if not is_served and own & titled[event] and (chances := chances - 1) >= 0:
                scores = rank(task.title, [Passage(event.title, Document("", ""))], model)
                is_served = any(score >= _SAME_SENSE for score in scores.values())
            if is_served:
                served[task] = event
                break
        if len(served) == _LONGEST // 2:
            break
    return served


def _purpose(event: Event) -> str:
    """What the organiser wrote, without the instructions that a call service adds below a rule or around its link."""
    return re.split(r"[_~:=─-]{6}|https?://", event.description[:_DESCRIPTION])[0]


def _subject(text: str) -> set[str]:
    return set(subject_terms(text))
