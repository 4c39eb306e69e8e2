"""The day's list and the summary above it. The model says how serious each thing is; code says why and when."""

from contextlib import suppress
from datetime import date, timedelta
from math import inf
from typing import NamedTuple

from agents.briefing.agenda import Gap, as_stretch, clashes, event_purpose, meetings, next_five_minutes
from agents.briefing.facts import Facts
from agents.briefing.parts import Focus, Notice
from agents.inbox.report import InboxReport, Item
from memory.mail import KEEP
from tools.days import WEEK
from tools.judge.verdicts import chances, says_yes
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event
from tools.personal.notes.dated import subject_terms
from tools.personal.tasks.task import Task
from tools.personal.tasks.vocabulary import HIGH, UNMARKED
from tools.report.wording import day_name, duration, lateness, quoted
from tools.text import plural, shorten

MOST_TASKS, MOST_MAILS, FEWEST_TASKS = 10, 10, 3
MOST_PAIRS_ASKED = 4
SHORT_LIST_TASKS = 30
SOON_DAYS = 3
TITLE_CHARACTERS = 120
# How pressing a thing is, by its day alone.
DUE_NOW, LATE_OR_NEW, DUE_SOON, CAN_WAIT = range(4)

MOST_CHOSEN = 5
IMPORTANCE = {"critical": "", "normal": "", "trivial": ""}
# The share of its seriousness that counts today.
URGENCY_WEIGHTS = {DUE_NOW: 1.0, LATE_OR_NEW: 0.8, DUE_SOON: 0.5, CAN_WAIT: 0.1}
_SHORTEST_SLOT, _LONGEST_SLOT = timedelta(minutes=30), timedelta(hours=1)

MOST_SENTENCES = 3  # besides those on what could not be read
MOST_NOTICES_NAMED = 3  # in the summary's one sentence on mail
# Lists don't say how long a task takes. A day is overfull when it leaves less than this for each.
MINUTES_A_TASK = 30


class Candidate(NamedTuple):
    thing: Task | Item
    urgency: int
    meeting: Event | None = None  # the meeting of today that the task is needed for


def _shortlist(facts: Facts, mail: list[Item], model: Model) -> list[Candidate]:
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
    ahead = (task.due - facts.today).days if task.due else 10**6
    is_important = task.rank <= HIGH.rank
    if ahead <= 0:
        return DUE_NOW if is_important or ahead == 0 else LATE_OR_NEW if task.rank <= UNMARKED.rank else DUE_SOON
    if any(notice.about == task.title and notice.change == "sooner" for notice in facts.notices):
        return DUE_NOW
    if facts.tasks.is_planned(task) or ahead <= SOON_DAYS:
        return LATE_OR_NEW if is_important or ahead == 1 else DUE_SOON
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
    """For each task that shares a word with a meeting later today, and by the model prepares it, that meeting."""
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
            meeting = ". ".join(filter(None, [shorten(event.title, TITLE_CHARACTERS), event_purpose(event)]))
            shown = f"Calendar entry: {meeting}\nTo-do item: {shorten(task.title, TITLE_CHARACTERS)}"
            question = f"{shown}\n\nIs the to-do item preparation for this calendar entry?"
            if shared and task not in served and says_yes(model, question):
                served[task] = event
    return served


def ranked_candidates(facts: Facts, mail: list[Item], model: Model, mail_model: Model) -> list[Candidate]:
    """The shortlist: first what a meeting needs or is due and marked important, then by seriousness and urgency."""
    candidates = _shortlist(facts, mail, model)

    def rank(candidate: Candidate) -> tuple[bool, float]:
        thing, urgency = candidate.thing, candidate.urgency
        is_marked = isinstance(thing, Task) and urgency == DUE_NOW and thing.rank <= HIGH.rank
        judge = model if isinstance(thing, Task) else mail_model
        return not (is_marked or candidate.meeting), -URGENCY_WEIGHTS[urgency] * seriousness(thing, judge)

    return sorted(candidates, key=rank) if candidates[1:] else candidates


def seriousness(thing: Task | Item, model: Model) -> float:
    """The model's chance that a task or a mail is critical. 0 without the model."""
    if isinstance(thing, Task):
        shown = f"To-do item: {shorten(thing.title, TITLE_CHARACTERS)}"
    else:
        shown = f"Email to answer: {shorten(thing.subject, TITLE_CHARACTERS)}. “{shorten(thing.said, 200)}”"
    with suppress(ModelError):  # The run's warning tells of it.
        return chances(model, f"{shown}\n\nHow important is this?", IMPORTANCE)["critical"]
    return 0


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
    listed, meeting = facts.tasks.listed(task), candidate.meeting
    reason = ", ".join(filter(None, [_why_today(task, facts.today), listed.mark])) or "still open"
    before = f"{quoted(meeting.title)} at {meeting.start:%H:%M}" if meeting else ""
    advice = f"Best done before {before}." if before else ""
    if slot:
        advice = f"You are free {slot[0]:%H:%M}–{slot[1]:%H:%M}{f', before {before}' if before else ''}."
    return Focus(**dict(listed), why=f"{reason[0].upper()}{reason[1:]}. {advice}".strip(), before=before)


def _mail_focus(item: Item, inbox: InboxReport | None, today: date) -> Focus:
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


def summarise(facts: Facts, focus: list[Focus], notices: list[Notice]) -> str:
    """The briefing's opening: what to start with, and what has changed or needs settling. No model writes it."""
    unsettled = [_first_clash_sentence(facts), _open_invitations_sentence(facts), _overfull_sentence(facts)]
    changes = list(filter(None, [_notices_sentence(facts, notices), *unsettled]))[: MOST_SENTENCES - 1]
    second = _second_item_sentence(focus, facts.today) if not changes[1:] else ""
    said = list(filter(None, [_opening_sentence(facts, focus), second, *changes]))
    return " ".join(filter(None, [*_unread_cautions(facts), *said, "" if said[1:] else _next_meeting_sentence(facts)]))


def summary_after_marks(summary: str, focus: list[Focus], left: list[Focus], today: date) -> str:
    """The summary with its sentences on the focus brought up to date, when only the items `left` are open."""
    if left == focus:
        return summary
    opening = f"Next is {_item_phrase(left[0], today)}." if left else "You have dealt with the day’s list."
    if left[:1] != focus[:1]:
        for with_place in (False, True):
            summary = summary.replace(f"Start with {_item_phrase(focus[0], today, with_place=with_place)}.", opening)
    if left[:2] != focus[:2] and (second := _second_item_sentence(focus, today)):
        summary = summary.replace(f" {second}", "")
    return summary


def _unread_cautions(facts: Facts) -> list[str]:
    cautions = []
    if not facts.tasks_are_whole:
        cautions.append(f"{'Some' if facts.has_tasks else 'Your'} tasks could not be read, so more may be due.")
    elif not facts.has_tasks:
        cautions.append("No task list is set up yet.")
    return cautions if facts.calendar_is_whole else [*cautions, "Your calendar could not be fully read."]


def _opening_sentence(facts: Facts, focus: list[Focus]) -> str:
    """A sentence on what to start with, or on there being nothing. Empty if unread tasks may be due."""
    if focus:
        is_ambiguous = focus[0].place and sum(task.title == focus[0].title for task in facts.tasks.doable) > 1
        return f"Start with {_item_phrase(focus[0], facts.today, with_place=bool(is_ambiguous))}."
    if not (facts.has_tasks and facts.tasks_are_whole):
        return ""
    return "None of your open tasks calls for today." if facts.tasks.open else "No task is open."


def _second_item_sentence(focus: list[Focus], today: date) -> str:
    """A sentence on the second item of the focus, if it is due, is for a meeting or awaits an answer."""
    pressing = [item for item in focus[1:2] if item.before or item.asker or (item.due or date.max) <= today]
    return f"Then comes {_item_phrase(pressing[0], today)}." if pressing else ""


def _item_phrase(item: Focus, today: date, *, with_place: bool = False) -> str:
    name = f"{quoted(item.title)} ({item.place})" if with_place or item.kind == "mail" else quoted(item.title)
    name = f"an answer to {item.asker} on {quoted(item.title)}" if item.asker else name
    due = f"due {day_name(item.due, today)}" if item.due else ""
    state = lateness(item.days_late) if item.days_late else due
    return ", ".join(filter(None, [name, state, item.before and f"before {item.before}"]))


def _notices_sentence(facts: Facts, notices: list[Notice]) -> str:
    pressing = {task.title for task in facts.tasks.due_today + facts.tasks.overdue}
    said, tomorrow = list[str](), facts.today + timedelta(1)
    for notice in sorted(notices, key=lambda notice: notice.day or facts.today):
        is_near = notice.day <= tomorrow if notice.day else notice.about in pressing
        if is_near and not notice.is_in_the_calendar and len(said) < MOST_NOTICES_NAMED:
            said.append(f"{'tomorrow’s ' if notice.day == tomorrow else ''}{quoted(notice.about)} is {notice.wording}")
    return f"Your mail says that {', and '.join(filter(None, [', '.join(said[:-1]), said[-1]]))}." if said else ""


def _first_clash_sentence(facts: Facts) -> str:
    for name, events in (("Today", facts.actual_events), ("Tomorrow", facts.tomorrow)):
        for event, others in clashes(events).items():
            if others and event.end > facts.remaining_from:
                return f"{name}, {quoted(event.title)} at {event.start:%H:%M} clashes with {quoted(others[0])}."
    return ""


def _open_invitations_sentence(facts: Facts) -> str:
    unanswered = [event for event in (*facts.actual_events, *facts.tomorrow) if event.unanswered and not event.calendar]
    if unanswered[1:]:
        return f"{len(unanswered)} invitations for today and tomorrow still need your answer."
    day = "today" if unanswered and unanswered[0].touches(facts.today) else "tomorrow"
    return f"The invitation to {quoted(unanswered[0].title)} {day} still needs your answer." if unanswered else ""


def _overfull_sentence(facts: Facts) -> str:
    """A sentence if the day leaves under 30 minutes for each task that is due or planned; else empty."""
    count = len(facts.tasks.due_today) + sum(not facts.tasks.is_stale(task) for task in facts.tasks.planned)
    free_minutes = sum(as_stretch(gap).minutes for gap in facts.gaps)
    if not facts.knows_free_time or facts.is_over or free_minutes >= count * MINUTES_A_TASK:
        return ""
    free = duration(free_minutes) or "no time"
    left = f"{free} free between meetings" if meetings(facts.events) else f"{free} of working time"
    return f"The day is overfull: {left}, for {plural(count, 'task')} due or planned."


def _next_meeting_sentence(facts: Facts) -> str:
    if ahead := facts.meetings_ahead:
        return f"{quoted(ahead[0].title)} is at {ahead[0].start:%H:%M}."
    return "Your calendar is clear." if facts.has_calendar and facts.calendar_is_whole and not facts.events else ""
