"""The briefing's opening: the few things that matter today, each put together from the facts."""

from datetime import date, timedelta

from agents.briefing.agenda import clashes, meetings
from agents.briefing.facts import Facts
from agents.briefing.parts import Focus, Notice
from tools.report.wording import day_name, duration, lateness, quoted
from tools.text import plural

MOST_SENTENCES = 3  # besides those on what could not be read
# Lists don't say how long a task takes. A day is overfull when it leaves less than this for each.
MINUTES_A_TASK = 30


def summarise(facts: Facts, focus: list[Focus], notices: list[Notice]) -> str:
    """What to start with, and then what has changed or needs settling. The model writes none of the words."""
    changes = [_changed(facts, notices), _clash(facts), _invitations(facts), _overfull(facts)]
    changes = list(filter(None, changes))[: MOST_SENTENCES - 1]
    second = _second(focus, facts.today) if not changes[1:] else ""
    said = list(filter(None, [_first(facts, focus), second, *changes]))
    return " ".join(filter(None, [*_cautions(facts), *said, "" if said[1:] else _calendar(facts)]))


def without_what_is_dealt_with(summary: str, focus: list[Focus], left: list[Focus], today: date) -> str:
    """The summary with its sentences on the focus said of what is `left` of it."""
    if left == focus:
        return summary
    opening = f"Next is {_named(left[0], today)}." if left else "You have dealt with the day’s list."
    if left[:1] != focus[:1]:
        for with_place in (False, True):
            summary = summary.replace(f"Start with {_named(focus[0], today, with_place=with_place)}.", opening)
    if left[:2] != focus[:2] and (second := _second(focus, today)):
        summary = summary.replace(f" {second}", "")
    return summary


def _cautions(facts: Facts) -> list[str]:
    cautions = []
    if not facts.tasks_are_whole:
        cautions.append(f"{'Some' if facts.has_tasks else 'Your'} tasks could not be read, so more may be due.")
    elif not facts.has_tasks:
        cautions.append("No task list is set up yet.")
    return cautions if facts.calendar_is_whole else [*cautions, "Your calendar could not be fully read."]


def _first(facts: Facts, focus: list[Focus]) -> str:
    if focus:
        is_ambiguous = focus[0].place and sum(task.title == focus[0].title for task in facts.tasks.doable) > 1
        return f"Start with {_named(focus[0], facts.today, with_place=bool(is_ambiguous))}."
    if not (facts.has_tasks and facts.tasks_are_whole):
        return ""
    return "None of your open tasks calls for today." if facts.tasks.open else "No task is open."


def _second(focus: list[Focus], today: date) -> str:
    """A sentence on the second item of the focus, if it is due, is for a meeting or awaits an answer."""
    pressing = [item for item in focus[1:2] if item.before or item.asker or (item.due or date.max) <= today]
    return f"Then comes {_named(pressing[0], today)}." if pressing else ""


def _named(item: Focus, today: date, *, with_place: bool = False) -> str:
    name = f"{quoted(item.title)} ({item.place})" if with_place or item.kind == "mail" else quoted(item.title)
    name = f"an answer to {item.asker} on {quoted(item.title)}" if item.asker else name
    due = f"due {day_name(item.due, today)}" if item.due else ""
    state = lateness(item.days_late) if item.days_late else due
    return ", ".join(filter(None, [name, state, item.before and f"before {item.before}"]))


def _changed(facts: Facts, notices: list[Notice]) -> str:
    """What mail says of today's events and tasks, and of tomorrow's events."""
    pressing = {task.title for task in facts.tasks.due_today + facts.tasks.overdue}
    near = [one for one in notices if (one.day <= facts.today + timedelta(1) if one.day else one.about in pressing)]
    near = [one for one in sorted(near, key=lambda one: one.day or facts.today) if not one.is_in_the_calendar]
    said = [
        f"{'tomorrow’s ' * ((one.day or facts.today) > facts.today)}{quoted(one.about)} is {one.wording}"
        for one in near[:MOST_SENTENCES]
    ]
    return f"Your mail says that {', and '.join(filter(None, [', '.join(said[:-1]), said[-1]]))}." if said else ""


def _clash(facts: Facts) -> str:
    """The first clash of today, else of tomorrow."""
    for name, events in (("Today", facts.as_told), ("Tomorrow", facts.tomorrow)):
        for event, others in clashes(events).items():
            if others and event.end > facts.begins:
                return f"{name}, {quoted(event.title)} at {event.start:%H:%M} clashes with {quoted(others[0])}."
    return ""


def _invitations(facts: Facts) -> str:
    unanswered = [event for event in (*facts.as_told, *facts.tomorrow) if event.unanswered and not event.calendar]
    if unanswered[1:]:
        return f"{len(unanswered)} invitations for today and tomorrow still need your answer."
    day = "today" if unanswered and unanswered[0].touches(facts.today) else "tomorrow"
    return f"The invitation to {quoted(unanswered[0].title)} {day} still needs your answer." if unanswered else ""


def _overfull(facts: Facts) -> str:
    count = len(facts.tasks.due_today) + sum(not facts.tasks.is_stale(task) for task in facts.tasks.planned)
    if not facts.knows_free_time or facts.is_over or facts.free_minutes >= count * MINUTES_A_TASK:
        return ""
    free = duration(facts.free_minutes) or "no time"
    left = f"{free} free between meetings" if meetings(facts.events) else f"{free} of working time"
    return f"The day is overfull: {left}, for {plural(count, 'task')} due or planned."


def _calendar(facts: Facts) -> str:
    if ahead := facts.meetings_ahead:
        return f"{quoted(ahead[0].title)} is at {ahead[0].start:%H:%M}."
    return "Your calendar is clear." if facts.has_calendar and facts.calendar_is_whole and not facts.events else ""
