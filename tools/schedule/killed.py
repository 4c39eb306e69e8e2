"""Finds runs that never ended, so that none stays "running" for ever."""

from datetime import datetime, tzinfo

from memory import interactions, troubles
from memory.database import transaction
from tools.runtime.locks import agent_lock, held_if_free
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
                    started = (run.started or datetime.now(zone)).astimezone(zone)
                    troubles.note(agent, "failed", wall_clock(started), CAUSE, run.id)
