"""Describes each agent's last and next run, for `daybreak status` and the day's page."""

from dataclasses import dataclass
from datetime import datetime

from agents.runner.schedule import ledger
from agents.runner.schedule.incidents import MOST_CAUSE_CHARACTERS, note_killed_and_missed
from agents.runner.schedule.plan import read_plan, schedulable_agents
from agents.runner.slots import describe, slots_after, wall_clock
from memory import incidents, slots
from memory.interactions import Interaction
from tools.settings import Settings
from tools.text import shorten


@dataclass(frozen=True)
class AgentStatus:
    """One agent's row of the status table, in words."""

    agent: str
    last: str
    result: str
    next: str
    problem: str
    """Empty when all is well."""
    told: bool
    """Whether a briefing has already reported the problem."""


def overview(settings: Settings, now: datetime) -> list[AgentStatus]:
    """The status of each agent that is scheduled or has run, after recording killed runs and missed slots."""
    note_killed_and_missed(settings, now)
    plan, clock, runs = read_plan(settings), wall_clock(now), incidents.last_runs()
    due = ledger.due(plan, now)
    untold = {incident.agent for incident in incidents.untold()}
    rows = []
    for agent in [name for name in schedulable_agents() if name in plan.times or name in runs]:
        run = runs.get(agent)
        started = wall_clock(run.started.astimezone(now.tzinfo)) if run and run.started else None
        upcoming = "not scheduled"
        if agent in plan.times:
            waits = agent in due and not (run and run.status == "running")
            upcoming = "due now" if waits else describe(next(slots_after(plan.times[agent], clock)), clock)
        problems = [_describe_problem(run)] if run else []
        slot = slots.latest(agent, clock)
        if slot and slot.state == "missed" and (started is None or started < slot.time):
            problems.append(f"The run of {describe(slot.time, clock)} was missed, and has expired.")
        last = describe(started, clock) if started else "never"
        problem = " ".join(problems).strip()
        told = agent not in untold and agent in incidents.told_agents()
        rows.append(AgentStatus(agent, last, _describe_result(run) if run else "", upcoming, problem, told))
    return rows


def _describe_result(run: Interaction) -> str:
    """How the run ended, and whether it was late or a retry, as in "complete, attempt 2"."""
    slot = slots.of_run(run.id)
    notes: list[str] = ["with warnings" if run.status == "degraded" else run.status]
    if slot and slot.late:
        notes.append(f"late (due {slot.time:%H:%M})")
    if slot and slot.attempts > 1:
        notes.append(f"attempt {slot.attempts}")
    return ", ".join(notes)


def _describe_problem(run: Interaction) -> str:
    """The run's error or its warnings, shortened. Empty if it had neither."""
    return shorten(
        run.output if run.status in ("failed", "interrupted") else " ".join(run.warnings), MOST_CAUSE_CHARACTERS
    )
