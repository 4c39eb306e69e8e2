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
    """The briefing's opening: what to start with, and what has changed or needs settling. No model writes it."""
    unsettled = [_clash_sentence(facts), _invitations_sentence(facts), _overfull_sentence(facts)]
    changes = list(filter(None, [_notices_sentence(facts, notices), *unsettled]))[: MOST_SENTENCES - 1]
    second = _second_item_sentence(focus, facts.today) if not changes[1:] else ""
    said = list(filter(None, [_opening_sentence(facts, focus), second, *changes]))
    return " ".join(filter(None, [*_cautions(facts), *said, "" if said[1:] else _next_meeting_sentence(facts)]))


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


def _cautions(facts: Facts) -> list[str]:
    """A sentence each for tasks and a calendar that could not be fully read."""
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
    """An item of the focus as a phrase: its title, how late or when due it is, and its meeting."""
    name = f"{quoted(item.title)} ({item.place})" if with_place or item.kind == "mail" else quoted(item.title)
    name = f"an answer to {item.asker} on {quoted(item.title)}" if item.asker else name
    due = f"due {day_name(item.due, today)}" if item.due else ""
    state = lateness(item.days_late) if item.days_late else due
    return ", ".join(filter(None, [name, state, item.before and f"before {item.before}"]))


def _notices_sentence(facts: Facts, notices: list[Notice]) -> str:
    """A sentence on what mail changes in today's events and tasks, and in tomorrow's events; else empty."""
    pressing = {task.title for task in facts.tasks.due_today + facts.tasks.overdue}
    said, tomorrow = list[str](), facts.today + timedelta(1)
    for notice in sorted(notices, key=lambda notice: notice.day or facts.today):
        is_near = notice.day <= tomorrow if notice.day else notice.about in pressing
        if is_near and not notice.is_in_the_calendar and len(said) < MOST_SENTENCES:
            said.append(f"{'tomorrow’s ' if notice.day == tomorrow else ''}{quoted(notice.about)} is {notice.wording}")
    return f"Your mail says that {', and '.join(filter(None, [', '.join(said[:-1]), said[-1]]))}." if said else ""


def _clash_sentence(facts: Facts) -> str:
    """A sentence on the first clash still ahead today, else tomorrow; else empty."""
    for name, events in (("Today", facts.actual_events), ("Tomorrow", facts.tomorrow)):
        for event, others in clashes(events).items():
            if others and event.end > facts.remaining_from:
                return f"{name}, {quoted(event.title)} at {event.start:%H:%M} clashes with {quoted(others[0])}."
    return ""


def _invitations_sentence(facts: Facts) -> str:
    """A sentence on the unanswered invitations for today and tomorrow; else empty."""
    unanswered = [event for event in (*facts.actual_events, *facts.tomorrow) if event.unanswered and not event.calendar]
    if unanswered[1:]:
        return f"{len(unanswered)} invitations for today and tomorrow still need your answer."
    day = "today" if unanswered and unanswered[0].touches(facts.today) else "tomorrow"
    return f"The invitation to {quoted(unanswered[0].title)} {day} still needs your answer." if unanswered else ""


def _overfull_sentence(facts: Facts) -> str:
    """A sentence if the day leaves under 30 minutes for each task that is due or planned; else empty."""
    count = len(facts.tasks.due_today) + sum(not facts.tasks.is_stale(task) for task in facts.tasks.planned)
    if not facts.knows_free_time or facts.is_over or facts.free_minutes >= count * MINUTES_A_TASK:
        return ""
    free = duration(facts.free_minutes) or "no time"
    left = f"{free} free between meetings" if meetings(facts.events) else f"{free} of working time"
    return f"The day is overfull: {left}, for {plural(count, 'task')} due or planned."


def _next_meeting_sentence(facts: Facts) -> str:
    """A sentence that names today's next meeting, or says that the calendar is clear; else empty."""
    if ahead := facts.meetings_ahead:
        return f"{quoted(ahead[0].title)} is at {ahead[0].start:%H:%M}."
    return "Your calendar is clear." if facts.has_calendar and facts.calendar_is_whole and not facts.events else ""
