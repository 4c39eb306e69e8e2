"""Finds runs that never ended, so that none stays "running" for ever."""

from datetime import datetime, tzinfo

from memory import deliveries, interactions, slots, troubles
from memory.database import transaction
from memory.interactions import Interaction
from tools.delivery import outbox
from tools.runtime.locks import agent_lock, held_if_free
from tools.schedule.ledger import MOST_RETRIES
from tools.schedule.plan import ON_REQUEST
from tools.schedule.slots import wall_clock

CAUSE = "It was stopped before it finished: killed, out of memory, or the machine went off."


def note_killed_runs(zone: tzinfo) -> None:
    for agent in {run.agent for run in troubles.unfinished_runs()}:
        with held_if_free(agent_lock(agent)) as free:
            if free:
                note_killed(agent, zone)


def note_killed(agent: str, zone: tzinfo) -> None:
    """The caller holds the agent's lock, so a run of it that has not ended is dead."""
    for run in troubles.unfinished_runs():
        if run.agent == agent:
            with transaction():
                interactions.finish(run.id, "interrupted", CAUSE, seconds=0)
                if not run.rehearsal and agent not in ON_REQUEST:
                    _report(run, (run.started or datetime.now(zone)).astimezone(zone))


def _report(run: Interaction, started: datetime) -> None:
    troubles.note(run.agent, "failed", wall_clock(started), CAUSE, run.id)
    slot = slots.of_run(run.id)
    if slot and slot.attempts > MOST_RETRIES and outbox.is_on():
        deliveries.queue(run.agent, slot.time, run.id, started, failure=True)
