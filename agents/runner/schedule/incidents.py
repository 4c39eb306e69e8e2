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

CAUSE = "It was stopped before it finished: killed, out of memory, or the machine went off."


def note_killed_runs(zone: tzinfo) -> None:
    for agent in {run.agent for run in incidents.unfinished_runs()}:
        with held_if_free(agent_lock(agent)) as free:
            if free:
                note_killed(agent, zone)


def note_killed(agent: str, zone: tzinfo) -> None:
    """The caller holds the agent's lock, so a run of it that has not ended is dead."""
    for run in incidents.unfinished_runs():
        if run.agent == agent:
            with transaction():
                interactions.finish(run.id, "interrupted", CAUSE, seconds=0)
                if not run.rehearsal and not declaration(agent).on_request:
                    _report(run, (run.started or datetime.now(zone)).astimezone(zone))


def _report(run: Interaction, started: datetime) -> None:
    incidents.note(run.agent, "failed", wall_clock(started), CAUSE, run.id)
    slot = slots.of_run(run.id)
    if slot and slot.attempts > MOST_RETRIES and outbox.is_on():
        deliveries.queue(run.agent, slot.time, run.id, started, failure=True)


if TYPE_CHECKING:
    from tools.run import Run

LONGEST_CAUSE = 240
_WHAT_HAPPENED = {
    "missed": "was missed",
    "failed": "failed",
    "degraded": "was incomplete",
    "undelivered": "was never delivered",
}


def untold_problems(run: "Run") -> list[str]:
    if run.rehearsal:
        return []
    bring_up_to_date(run.settings, run.now)
    found = incidents.untold(or_told_on=run.today)  # This briefing may replace the one that told it.
    run.after_write(lambda: incidents.mark_told(found, run.id))
    return [*sentences(found, run.now), *standing_faults(run.settings)]


def bring_up_to_date(settings: Settings, now: datetime) -> None:
    """Killed runs and missed slots leave no word themselves."""
    note_killed_runs(settings.zone)
    ledger.record_misses(read_plan(settings), now)


def standing_faults(settings: Settings) -> list[str]:
    """What is wrong until the user mends it."""
    stuck = [message for message in deliveries.waiting() if message.error]
    undelivered = [f"{plural(len(stuck), 'report')} could not be delivered yet. {stuck[-1].error}"] if stuck else []
    return [*read_plan(settings).faults, *undelivered]


def sentences(found: list[Incident], now: datetime) -> list[str]:
    """One for each agent and kind, so that a month away is a line and not thirty. A missed morning is one line."""
    groups: dict[tuple[str, str], list[Incident]] = defaultdict(list)
    for incident in found:
        groups[incident.agent, incident.kind].append(incident)
    alike: dict[object, list[list[Incident]]] = defaultdict(list)
    for (agent, kind), group in groups.items():
        alike[tuple(one.at for one in group) if kind == "missed" else (agent, kind)].append(group)
    return [_sentence(same[0], [group[0].agent for group in same], wall_clock(now)) for same in alike.values()]


def _sentence(group: list[Incident], agents: list[str], clock: datetime) -> str:
    first, last = group[0], group[-1]
    what, when = _WHAT_HAPPENED[last.kind], describe(last.at, clock)
    who = " and ".join(filter(None, [", ".join(agents[:-1]), agents[-1]]))
    if len(group) == 1:
        said = f"The {who} run of {when} {what}"
    else:
        many = plural(len(group), f"{who} run")
        said = f"{many} {what.replace('was ', 'were ')}, from {describe(first.at, clock)} to {when}"
    if last.kind == "missed":
        return f"{said}: the machine was off or asleep, or its scheduler was not running."
    return f"{said}. {shorten(last.cause, LONGEST_CAUSE).rstrip('.')}.".replace("….", "…")
