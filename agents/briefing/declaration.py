"""What the runner knows of `daybreak briefing`."""

from datetime import date

from agents.runner.declaration import MOST_PUSH_LINES, Declaration, Push
from memory.interactions import Interaction
from memory.marks import state_of
from tools.settings import PersonalSources
from tools.text import plural

_LISTS = ("overdue", "due_today", "planned", "events", "coming_week")


def _push_message(run: Interaction) -> Push:
    """A briefing's push: the counts of tasks and events, and as private lines their titles."""
    from agents.inbox.marks import current_marks

    marks, day, events = current_marks(), date.fromisoformat(run.data["date"]), run.data["events"]
    # A message may have waited since before an upgrade, and then lacks the newer keys.
    focus, overdue, today, planned = (
        [task for task in run.data.get(name, []) if not state_of(task.get("key", ""), marks, day)]
        for name in ("focus", "overdue", "due_today", "planned")
    )
    told = {(notice["about"], notice["day"]) for notice in run.data.get("notices", [])}
    meetings = [
        f"{event['start']} {event['title']}" + (" (changed by mail)" if (event["title"], str(day)) in told else "")
        for event in events[:MOST_PUSH_LINES]
    ]
    live_first = sorted([*focus, *today, *overdue, *planned], key=lambda task: task.get("stale", False))
    # No words of mail go into a push.
    tasks = dict.fromkeys("A mail that needs you" if task.get("id") else task["title"] for task in live_first)
    counts = [f"{len(overdue):,} overdue", f"{len(today):,} due today"]
    if planned:
        counts.append(f"{len(planned):,} planned")
    # A zero from a source that failed would read as a quiet day.
    if not run.data.get("tasks_are_whole", True):
        counts = ["tasks not fully read", *(count for count in counts if not count.startswith("0 "))]
    if not (is_whole := run.data.get("calendar_is_whole", True)):
        counts.append("calendar not fully read")
    if events or is_whole:
        counts.append(plural(len(events), "event"))
    return Push(", ".join(counts), private=meetings + list(tasks)[:MOST_PUSH_LINES])


def _replaces(later: Interaction, earlier: Interaction) -> bool:
    """Whether a later briefing may replace an earlier: it lacks no item, or has the same sources and no new fault."""
    was, now = ({item["title"] for part in _LISTS for item in run.data.get(part, [])} for run in (earlier, later))
    return was <= now or (later.input == earlier.input and set(later.warnings) <= set(earlier.warnings))


DECLARATION = Declaration(
    "briefing",
    "morning_briefing",
    PersonalSources,
    in_morning=lambda settings: True,
    leads=True,
    push=_push_message,
    replaces=_replaces,
    without_small_models="of a long meeting note, the last lines are quoted",
    has_page=True,
)
