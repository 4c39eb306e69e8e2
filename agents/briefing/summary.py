"""The briefing's opening sentences. Code can write them all; the model's are used where they pass the check."""

import re
from dataclasses import dataclass

from pydantic import Field, create_model

from agents.briefing.check import check
from agents.briefing.facts import Facts
from agents.briefing.report import ALL_DAY, ListedTask
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.report.wording import day_name, lateness, quoted
from tools.text import one_line, plural

# No token is shorter than a byte, so four such titles, the prompt and the reply stay under 500 tokens.
_TITLE_BYTES = 36
_REPLY_TOKENS = 200


@dataclass(frozen=True)
class Point:
    """One thing that the summary must say."""

    topic: str
    sentence: str  # as code says it
    note: str = ""  # for the model to phrase; empty where there is nothing to phrase
    opening: str = ""  # a pattern that the model's sentence starts with
    tasks: tuple[ListedTask, ...] = ()


def summarise(facts: Facts, model: Model) -> str:
    if not facts.has_tasks:
        sentences = _without_tasks(facts)
    elif not facts.tasks_are_whole:
        # The model's sentences would state the counts as the whole truth.
        caution = "Some tasks could not be read, so more may be due than is listed here."
        sentences = [caution, _partly_read(facts), _top(facts).sentence]
    else:
        overdue, due_today = _overdue(facts), _due_today(facts)
        sentences = _phrased([overdue, due_today, _top(facts, overdue.tasks + due_today.tasks)], facts, model)
    return " ".join(sentences + _calendar(facts))


def _phrased(points: list[Point], facts: Facts, model: Model) -> list[str]:
    asked = [point for point in points if point.note]
    kept: dict[str, str] = {}
    for sentence in _ask(asked, model) if asked else []:
        point, checked = _point_made(sentence, [point for point in asked if point.topic not in kept], facts)
        if point:
            kept[point.topic] = checked
        model.count(kept=point is not None)
    return [kept.get(point.topic, point.sentence) for point in points]


def _ask(points: list[Point], model: Model) -> list[str]:
    """Left to itself, a small model echoes the notes or wanders off. So the schema begins each sentence."""
    shape = " ".join(rf'{point.opening} [^"\\.]+\.' for point in points)
    schema = create_model("Summary", text=(str, Field(json_schema_extra={"pattern": f"^{shape}$"})))
    try:
        reply = model.ask(
            prompt(__file__, "summary", notes=[point.note for point in points]), schema, max_tokens=_REPLY_TOKENS
        )
    except ModelError:
        return []
    return [sentence for sentence in re.split(r"(?<=\.)\s+", reply.model_dump()["text"]) if sentence.strip()]


def _point_made(sentence: str, points: list[Point], facts: Facts) -> tuple[Point | None, str]:
    for point in points:
        checked = check(sentence, facts, [(_clipped(task), task) for task in point.tasks])
        if checked and checked.names and point.topic in checked.tells:
            return point, checked.sentence
    return None, ""


def _clipped(task: ListedTask) -> str:
    """The title as the model sees it: short, and without what would end a sentence. The check puts it back whole."""
    plain = one_line(re.sub(r'["\\.]', " ", task.title))
    head = plain.encode()[:_TITLE_BYTES].decode(errors="ignore")
    return (head if head == plain else head.rpartition(" ")[0] or head) or "?"


def _overdue(facts: Facts) -> Point:
    if not facts.overdue:
        return Point("overdue", "Nothing is overdue.")
    oldest = max(facts.overdue, key=lambda task: task.days_late)
    count, late = plural(len(facts.overdue), "task"), lateness(oldest.days_late)
    which = ":" if len(facts.overdue) == 1 else "; the oldest is"
    sentence = f"You have {count} overdue{which} {quoted(oldest.title)}, {late}."
    opening = f"You have {plural(len(facts.overdue), 'overdue task')}{':' if which == ':' else '[,;]'}"
    return Point("overdue", sentence, f"{count} overdue{which} '{_clipped(oldest)}', {late}", opening, (oldest,))


def _due_today(facts: Facts) -> Point:
    tasks = facts.due_today
    if not tasks:
        return Point("today", "Nothing is due today.")
    named = tuple(tasks if len(tasks) <= 2 and tasks[0].title != tasks[-1].title else tasks[:1])
    which = ":" if len(named) == len(tasks) else ", including"
    count = plural(len(tasks), "task")
    sentence = f"You have {count} due today{which} {' and '.join(quoted(task.title) for task in named)}."
    titles = " and ".join(f"'{_clipped(task)}'" for task in named)
    return Point(
        "today", sentence, f"{count} due today{which} {titles}", f"You have {count} due today{which[0]}", named
    )


def _top(facts: Facts, already_dated: tuple[ListedTask, ...] = ()) -> Point:
    top = facts.top
    if top is None:
        return Point("top", "No task is open." if facts.tasks_are_whole else "None of them is open.")
    if not top.due and not top.priority:
        lead = "The one open task is" if facts.open == 1 else f"First among your {facts.open:,} open tasks is"
        return Point("top", f"{lead} {quoted(top.title)}.")
    when = ""
    if top.due and top not in already_dated:
        when = f", {lateness(top.days_late)}" if top.days_late else f", due {day_name(top.due, facts.today)}"
    note = f"top priority is '{_clipped(top)}'{when}"
    return Point("top", f"Your top priority is {quoted(top.title)}{when}.", note, "Your top priority", (top,))


def _partly_read(facts: Facts) -> str:
    overdue, today = (
        f"{len(tasks):,} {'is' if len(tasks) == 1 else 'are'}" if tasks else "none is"
        for tasks in (facts.overdue, facts.due_today)
    )
    return f"Of those that could be read, {overdue} overdue and {today} due today."


def _without_tasks(facts: Facts) -> list[str]:
    if facts.tasks_are_whole:
        return [
            "No task list is set up yet.",
            "So Daybreak can't tell what is overdue or due today.",
            "Once it has a list, your top priority will stand here.",
        ]
    return [
        "Your tasks could not be read.",
        "What is overdue or due today is therefore unknown.",
        "The warning above says how to mend it.",
    ]


def _calendar(facts: Facts) -> list[str]:
    if not facts.has_calendar:
        return []
    if not facts.events:
        return ["Your calendar is clear." if facts.calendar_is_whole else "Your calendar could not be fully read."]
    count = ("" if facts.calendar_is_whole else "at least ") + plural(len(facts.events), "event")
    first = next((event for event in facts.events if event.start != ALL_DAY and not event.started_on), None)
    if len(facts.events) == 1:
        only = facts.events[0]
        return [f"Your calendar has {count}: {quoted(only.title)}, {only.hours}."]
    start = f", starting with {quoted(first.title)} at {first.start}" if first else ""
    clashing = sum(bool(event.clashes_with) for event in facts.events)
    return [f"Your calendar has {count}{start}{f'; {clashing} of them clash' if clashing else ''}."]
