"""What to do first. The model chooses by number; code says why, and when there is time for it."""

from datetime import date, timedelta
from typing import Any, Literal

from pydantic import create_model

from agents.briefing.agenda import Gap, meetings, rounded_up
from agents.briefing.facts import Facts
from agents.briefing.parts import Focus
from agents.briefing.shortlist import MOST_CHOSEN, Candidate, is_critical, shortlist, upcoming_meetings
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import clip
from tools.personal.tasks.task import Task
from tools.report.wording import day_name, lateness, quoted

# With these, the prompt has the same bound whatever the lists hold.
_MEETINGS_SHOWN = 5
_TITLE_TOKENS = 14
_REPLY_TOKENS = 60
_SHORTEST_SLOT, _LONGEST_SLOT = timedelta(minutes=30), timedelta(hours=1)


def choose_focus(facts: Facts, model: Model) -> list[Focus]:
    candidates = shortlist(facts, model)
    picks = models_picks(candidates, facts, model) if len(candidates) > 1 else []
    chosen = list(dict.fromkeys(picks + candidates))[:MOST_CHOSEN]
    # The model names a task for the meetings even where they need none, so a guess must not lead over a deadline.
    needed = chosen[0] if chosen and chosen[0].meeting else None
    chosen.sort(key=lambda one: (one != needed, not is_critical(one.task, facts.today)))
    # What a meeting waits for gets its time first.
    free = list(facts.gaps) if meetings(facts.events) else []
    by_need = sorted(chosen, key=lambda one: one.meeting.start.timestamp() if one.meeting else float("inf"))
    slots = {candidate: _take_slot(free, candidate) for candidate in by_need}
    return [
        Focus(**dict(facts.tasks.listed(one.task)), why=_why(one, slots[one], facts), before=_before(one))
        for one in chosen
    ]


def _standing(task: Task, today: date) -> str:
    """Why the task is one for today; empty for one that is merely open."""
    if task.due and task.due <= today:
        return lateness((today - task.due).days) if task.due < today else "due today"
    due = f"due {day_name(task.due, today)}" if task.due else ""
    meant = "planned for today" if task.noted == today else ""
    if task.scheduled:
        meant = f"planned for {day_name(task.scheduled, today)}"
    return " and ".join(filter(None, [meant, due]))


def models_picks(candidates: list[Candidate], facts: Facts, model: Model) -> list[Candidate]:
    """Asked for the best three, a small model copies the first three. So each of them is a question of its own."""
    ahead, served = upcoming_meetings(facts), [candidate.meeting for candidate in candidates]
    shown = sorted(ahead, key=lambda event: event not in served)[:_MEETINGS_SHOWN]
    text = prompt(
        __file__,
        "focus",
        meetings=[f"{event.start:%H:%M} {clip(event.title, _TITLE_TOKENS)}" for event in ahead if event in shown],
        tasks=[_line(candidate, facts) for candidate in candidates],
    )
    literal: Any = Literal
    roles = [*["needed_for_meeting"] * bool(shown), "most_serious", "next"]
    fields: dict[str, Any] = dict.fromkeys(roles, (literal[tuple(range(1, len(candidates) + 1))], ...))
    try:
        reply = model.ask(text, create_model("Focus", **fields), max_tokens=_REPLY_TOKENS, temperature=0)
    except ModelError:
        return []
    return [candidates[number - 1] for _, number in reply]


def _line(candidate: Candidate, facts: Facts) -> str:
    task, meeting = candidate.task, candidate.meeting
    needed = f"for the meeting at {meeting.start:%H:%M}" if meeting else ""
    details = filter(None, [needed, _standing(task, facts.today), clip(facts.tasks.listed(task).mark, 4)])
    return f"{clip(task.title, _TITLE_TOKENS)} ({', '.join(details) or 'open'})"


def _take_slot(free: list[Gap], candidate: Candidate) -> Gap | None:
    """The first free hour, or half of one, that ends before the task's meeting."""
    for at, (opens, end) in enumerate(free):
        start = rounded_up(opens)
        until = min(end, start + _LONGEST_SLOT, candidate.meeting.start if candidate.meeting else end)
        if until - start >= _SHORTEST_SLOT:
            free[at] = until, end
            return start, until
    return None


def _before(candidate: Candidate) -> str:
    return f"{quoted(meeting.title)} at {meeting.start:%H:%M}" if (meeting := candidate.meeting) else ""


def _why(candidate: Candidate, slot: Gap | None, facts: Facts) -> str:
    task = candidate.task
    reason = ", ".join(filter(None, [_standing(task, facts.today), facts.tasks.listed(task).mark])) or "still open"
    before = f"before {_before(candidate)}" if candidate.meeting else ""
    advice = f"Best done {before}." if before else ""
    if slot:
        advice = f"You are free {slot[0]:%H:%M}–{slot[1]:%H:%M}{', ' if before else ''}{before}."
    return f"{reason[0].upper()}{reason[1:]}. {advice}".strip()
