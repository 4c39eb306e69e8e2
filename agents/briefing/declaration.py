"""What the runner knows of `daybreak briefing`."""

from agents.runner.declaration import MOST_PUSH_LINES, Declaration, Push
from memory.interactions import Interaction
from tools.settings import PersonalSources
from tools.text import plural


def _push(run: Interaction) -> Push:
    overdue, today, events = run.data["overdue"], run.data["due_today"], run.data["events"]
    meetings = [f"{event['start']} {event['title']}" for event in events[:MOST_PUSH_LINES]]
    tasks = [task["title"] for task in [*today, *overdue][:MOST_PUSH_LINES]]
    counts = f"{len(overdue):,} overdue, {len(today):,} due today, {plural(len(events), 'event')}"
    return Push(counts, private=meetings + tasks)


def _replaces(later: Interaction, earlier: Interaction) -> bool:
    """It brings the same sources up to date, or lacks nothing. One of other sources, or with a failed one, may."""
    was, now = (
        {item["title"] for part in ("overdue", "due_today", "events", "coming_week") for item in run.data[part]}
        for run in (earlier, later)
    )
    return was <= now or (later.input == earlier.input and set(later.warnings) <= set(earlier.warnings))


DECLARATION = Declaration(
    "briefing",
    "morning_briefing",
    PersonalSources,
    in_morning=lambda settings: True,
    leads=True,
    push=_push,
    replaces=_replaces,
    has_page=True,
)
