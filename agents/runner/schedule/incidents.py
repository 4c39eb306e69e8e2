"""Finds runs that were killed or missed, and words what went wrong for the top of the next edition."""

from collections import defaultdict
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING

from agents.runner.catalog import declaration
from agents.runner.delivery import outbox
from agents.runner.schedule import ledger
from agents.runner.schedule.ledger import MOST_RETRIES
from agents.runner.schedule.plan import read_plan
from agents.runner.slots import describe, wall_clock
from memory import deliveries, incidents, interactions, slots
from memory.database import transaction
from memory.incidents import Incident
from memory.interactions import Interaction
from tools.locks import agent_lock, held_if_free
from tools.settings import Settings
from tools.text import plural, shorten

if TYPE_CHECKING:
    from tools.run import Run  # It brings the model client, which a tick does not need.

KILLED_CAUSE = "It was stopped before it finished: killed, out of memory, or the machine went off."
MOST_CAUSE_CHARACTERS = 240
_WHAT_HAPPENED = {
    "missed": "was missed",
    "failed": "failed",
    "degraded": "was incomplete",
    "undelivered": "was never delivered",
}


def note_killed_runs(zone: tzinfo) -> None:
    """Record as killed each unfinished run whose agent's lock is free."""
    for agent in {run.agent for run in incidents.unfinished_runs()}:
        with held_if_free(agent_lock(agent)) as free:
            if free:
                note_killed_runs_of(agent, zone)


def note_killed_runs_of(agent: str, zone: tzinfo) -> None:
    """Record the agent's unfinished runs as killed. The caller holds its lock, so none is alive."""
    for run in incidents.unfinished_runs():
        if run.agent == agent:
            with transaction():
                interactions.finish(run.id, "interrupted", KILLED_CAUSE, seconds=0)
                if not run.rehearsal and not declaration(agent).on_request:
                    _announce_killed(run, (run.started or datetime.now(zone)).astimezone(zone))


def _announce_killed(run: Interaction, started: datetime) -> None:
    """Note a killed run for the next briefing, and queue a failure message if it gets no further retry."""
    incidents.note(run.agent, "failed", wall_clock(started), KILLED_CAUSE, run.id)
    slot = slots.of_run(run.id)
    if slot and slot.attempts > MOST_RETRIES and outbox.is_on():
        deliveries.queue(run.agent, slot.time, run.id, started, failure=True)


def untold_problems(run: "Run") -> list[str]:
    """Sentences on what went wrong since the last briefing. They count as told once this run is written."""
    if run.rehearsal:
        return []
    note_killed_and_missed(run.settings, run.now)
    found = incidents.untold(or_told_on=run.today)  # This briefing may replace the one that told it.
    run.after_write(lambda: incidents.mark_told(found, run.id))
    return [*sentences(found, run.now), *standing_faults(run.settings)]


def note_killed_and_missed(settings: Settings, now: datetime) -> None:
    """Record killed runs and missed slots, which leave no word themselves."""
    note_killed_runs(settings.zone)
    ledger.record_misses(read_plan(settings), now)


def standing_faults(settings: Settings) -> list[str]:
    """Sentences on faults that last until the user mends them: wrong [schedule] entries, stuck deliveries."""
    stuck = [message for message in deliveries.waiting() if message.error]
    undelivered = [f"{plural(len(stuck), 'report')} could not be delivered yet. {stuck[-1].error}"] if stuck else []
    return [*read_plan(settings).faults, *undelivered]


def sentences(found: list[Incident], now: datetime) -> list[str]:
    """The incidents in words: one sentence for each agent and kind, and one for agents that missed the same slots."""
    groups: dict[tuple[str, str], list[Incident]] = defaultdict(list)
    for incident in found:
        groups[incident.agent, incident.kind].append(incident)
    alike: dict[object, list[list[Incident]]] = defaultdict(list)
    for (agent, kind), group in groups.items():
        alike[tuple(incident.at for incident in group) if kind == "missed" else (agent, kind)].append(group)
    return [_sentence(same[0], [group[0].agent for group in same], wall_clock(now)) for same in alike.values()]


def _sentence(group: list[Incident], agents: list[str], clock: datetime) -> str:
    """One sentence that says what happened to these agents in a group of incidents of one kind, and when."""
    first, last = group[0], group[-1]
    what, when = _WHAT_HAPPENED[last.kind], describe(last.at, clock)
    who = " and ".join(filter(None, [", ".join(agents[:-1]), agents[-1]]))
    if len(group) == 1:
        opening = f"The {who} run of {when} {what}"
    else:
        many = plural(len(group), f"{who} run")
        opening = f"{many} {what.replace('was ', 'were ')}, from {describe(first.at, clock)} to {when}"
    if last.kind == "missed":
        return f"{opening}: the machine was off or asleep, or its scheduler was not running."
    return f"{opening}. {shorten(last.cause, MOST_CAUSE_CHARACTERS).rstrip('.')}.".replace("….", "…")
