"""The briefing's opening: three to five sentences, each put together from the facts."""

from typing import NamedTuple

from agents.briefing.agenda import listed_events, meetings
from agents.briefing.facts import Facts
from agents.briefing.focus import choose_focus
from agents.briefing.parts import STALE_DAYS, Focus, ListedEvent
from tools.model.client import Model
from tools.personal.tasks.task import Task
from tools.report.wording import duration, lateness, quoted
from tools.text import plural, printable

# Lists don't say how long a task takes. A day is overfull when it leaves less than this for each.
_MINUTES_A_TASK = 30


class Summary(NamedTuple):
    text: str
    focus: list[Focus]


def summarise(facts: Facts, model: Model) -> Summary:
    """The model chooses the focus, and writes none of the words."""
    focus = choose_focus(facts, model)
    events = listed_events([event for event in facts.events if not event.calendar], facts.today, {})
    if not facts.has_tasks:
        sentences = _without_tasks(facts)
    elif not facts.tasks_are_whole:
        caution = "Some tasks could not be read, so more may be due than is listed here."
        sentences = [caution, _partly_read(facts), _first(facts, focus)]
    else:
        others = list(facts.tasks.doable)
        if focus:
            first = focus[0].title, focus[0].due, focus[0].file
            others.remove(next(task for task in others if (task.title, task.due, printable(task.file)) == first))
        sentences = [_first(facts, focus), _overdue(facts, others), _today(facts, others)]
    sentences += [_calendar(facts, events, sentences[0]), _overfull(facts) or _to_settle(events)]
    return Summary(" ".join(filter(None, sentences)), focus)


def _first(facts: Facts, focus: list[Focus]) -> str:
    if focus:
        first = focus[0]
        is_ambiguous = first.place and sum(task.title == first.title for task in facts.tasks.doable) > 1
        state = f", {lateness(first.days_late)}" if first.days_late else ", due today" * (first.due == facts.today)
        before = f", before {first.before}" if first.before else ""
        return f"Start with {quoted(first.title)}{f' ({first.place})' if is_ambiguous else ''}{state}{before}."
    if facts.tasks.open:
        return "None of your open tasks calls for today."
    return "No task is open." if facts.tasks_are_whole else "None of them is open."


def _overdue(facts: Facts, others: list[Task]) -> str:
    overdue = facts.tasks.overdue
    held = " that you can act on" * any(task.due != facts.today for task in facts.tasks.waiting)
    if not overdue:
        return f"Nothing{held} is overdue."
    count, stale = plural(len(overdue), "task"), sum(map(facts.tasks.is_stale, overdue))
    if stale == len(overdue):
        return f"You have {count} overdue,{' all' * (stale > 1)} by more than {STALE_DAYS} days."
    counted = f"You have {count} overdue" + (f" ({stale:,} long stale)" if stale else "")
    example = next((task for task in others if task.due and task.due < facts.today), None)
    if not example or not example.due:
        return f"{counted}." if stale else f"Nothing else{held} is overdue."
    which = ":" if len(overdue) == 1 else ", including"
    return f"{counted}{which} {quoted(example.title)}, {lateness((facts.today - example.due).days)}."


def _today(facts: Facts, others: list[Task]) -> str:
    due, planned = facts.tasks.due_today, sum(not facts.tasks.is_stale(task) for task in facts.tasks.planned)
    example = next((task for task in others if task.due == facts.today), None)
    if not example:
        is_held = any(task.due == facts.today for task in facts.tasks.waiting)
        nothing = f"No{' other' if due else ''} task{' that you can act on' if is_held else ''} is due today"
        return f"{nothing}, but you have planned {plural(planned, 'task')}." if planned else f"{nothing}."
    which = ":" if len(due) == 1 else ", including"
    further = f", and {planned:,} more planned" if planned else ""
    there = "There is" if len(due) == 1 else "There are"
    return f"{there} {plural(len(due), 'task')} due today{which} {quoted(example.title)}{further}."


def _partly_read(facts: Facts) -> str:
    overdue, today = (
        f"{len(tasks):,} {'is' if len(tasks) == 1 else 'are'}" if tasks else "none is"
        for tasks in (facts.tasks.overdue, facts.tasks.due_today)
    )
    return f"Of those that could be read, {overdue} overdue and {today} due today."


def _without_tasks(facts: Facts) -> list[str]:
    if facts.tasks_are_whole:
        return [
            "No task list is set up yet.",
            "So Daybreak can't tell what is overdue or due today.",
            "Once it has a list, what to start with will stand here.",
        ]
    return [
        "Your tasks could not be read.",
        "What is overdue or due today is therefore unknown.",
        "The warning above says how to mend it.",
    ]


def _calendar(facts: Facts, events: list[ListedEvent], said: str) -> str:
    if not facts.has_calendar:
        return ""
    if not events and not facts.calendar_is_whole:
        return "Your calendar could not be fully read."
    if not events:
        aside = f"Your calendars have {plural(len(facts.events), 'event')}, and none that takes your time."
        return aside if facts.events else "Your calendar is clear."
    count = ("" if facts.calendar_is_whole else "at least ") + plural(len(events), "event")
    if len(events) == 1:
        return f"Your calendar has {count}: {quoted(events[0].title)}, {events[0].hours}."
    timed = [
        event for event in facts.events if not (event.all_day or event.calendar) and event.start.date() == facts.today
    ]
    start = ""
    if timed and (timed[0].is_daily or quoted(timed[0].title) in said):
        last = max(event.end for event in timed)
        start = f", from {timed[0].start:%H:%M}" + (f" to {last:%H:%M}" if last.date() == facts.today else "")
    elif timed:
        start = f", starting with {quoted(timed[0].title)} at {timed[0].start:%H:%M}"
    clashing = sum(bool(event.clashes_with) for event in events)
    return f"Your calendar has {count}{start}{f'; {clashing} of them clash' if clashing else ''}."


def _overfull(facts: Facts) -> str:
    count = len(facts.tasks.due_today) + sum(not facts.tasks.is_stale(task) for task in facts.tasks.planned)
    if not facts.calendar_is_whole or facts.is_over or facts.free_minutes >= count * _MINUTES_A_TASK:
        return ""
    free = duration(facts.free_minutes) or "no time"
    left = f"{free} free between meetings" if meetings(facts.events) else f"{free} of working time"
    return f"The day is overfull: {left}, for {plural(count, 'task')} due or planned."


def _to_settle(events: list[ListedEvent]) -> str:
    unanswered = [event for event in events if event.unanswered]
    if len(unanswered) == 1:
        return f"The invitation to {quoted(unanswered[0].title)} still needs your answer."
    return f"{len(unanswered)} of today’s invitations still need your answer." if unanswered else ""
