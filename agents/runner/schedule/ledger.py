"""Keeps the account of slots: which are due, which a run fills, and which have expired."""

import math
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Literal

from agents.runner import libraries
from agents.runner.schedule.plan import Plan
from agents.runner.slots import is_fresh, latest_slot, slots_after, slots_between, wall_clock
from memory import incidents, interactions, slots
from memory.database import transaction
from memory.errors import UsageError
from memory.slots import Slot, Watch

# Held by `morning` and `catch-up`, so that the reports of one round go out together.
ROUND_LOCK = "round"
MOST_RETRIES = 3
# Whatever starts this soon after a slot was started for it.
ON_TIME_MARGIN = timedelta(seconds=90)
# An agent may wait this long behind the others of its round without being late.
LONGEST_ROUND = timedelta(hours=2)
# How old a slot may be for a new home's first tick to record it as missed.
FIRST_LOOK_BACK = timedelta(days=7)


@dataclass(frozen=True)
class Trigger:
    """Who asked for a run, and when. The run itself may start much later, after waiting for its turn."""

    by: Literal["request", "line", "catch-up"] = "request"
    """A line is a command without options or a terminal, as cron starts it."""
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    batch: bool = False
    """Whether the caller delivers several runs together afterwards."""


class SlotFilled(Exception):
    """Raised in place of a run whose slot, while it waited, was done by the run `run` or expired."""

    def __init__(self, run: int | None) -> None:
        super().__init__(run)
        self.run = run


def watch(plan: Plan, now: datetime, *, look_back: bool = False) -> None:
    """Expect every agent of the plan at its times from now on, and no other, so that a skipped slot counts as missed.

    With `look_back`, a home that expected nothing yet also expects each agent's latest slot, if that is recent.
    """
    clock, known = wall_clock(now), slots.watches()
    for agent, times in plan.times.items():
        since = latest_slot(times, clock) - timedelta(seconds=1)
        first_look = look_back and not known and clock - since < FIRST_LOOK_BACK
        _watch_agent(agent, times, since if first_look else clock, known)
    if gone := known.keys() - plan.times.keys():
        slots.unwatch(gone)


def record_misses(plan: Plan, now: datetime) -> bool:
    """Note each watched slot that was not run and no longer will be. Returns whether there was any."""
    clock = wall_clock(now)
    for agent, times in plan.times.items():
        # A slot that can still run was not missed, whatever a clock that was ahead has recorded.
        newest = latest_slot(times, clock)
        slots.take_back_misses(agent, newest if is_fresh(newest, clock) else clock)
    behind = [agent for agent, times in plan.times.items() if _unrecorded_misses(agent, times, now)]
    for agent in behind:
        with transaction():  # Read again inside it, as another process may be doing the same.
            for time in _unrecorded_misses(agent, plan.times[agent], now):
                slots.save(Slot(agent, time, "missed"))
                incidents.note(agent, "missed", time)
    return bool(behind)


def due(plan: Plan, now: datetime) -> list[str]:
    """The agents that should run now: their latest slot is still fresh, and has not run or deserves a retry."""
    clock = wall_clock(now)
    return [
        agent
        for agent, times in plan.times.items()
        if is_fresh(time := latest_slot(times, clock), clock) and _wants_run(agent, time, now, now)
    ]


def next_due(plan: Plan, now: datetime) -> float:
    """The Unix time before which no slot comes and none is retried, on either reading of a clock change."""
    clock = wall_clock(now)
    if any((last := slots.latest(agent, clock)) and last.retry and is_fresh(last.time, clock) for agent in plan.times):
        return now.timestamp()
    upcoming = [next(slots_after(times, clock)) for times in plan.times.values()]
    instants = (slot.replace(tzinfo=now.tzinfo, fold=fold).timestamp() for slot in upcoming for fold in (0, 1))
    return min(instants, default=math.inf)


def never_ran(plan: Plan, agent: str, now: datetime) -> bool:
    """Whether nothing was started for the agent's latest slot, however old that is."""
    recorded = _record_standing_for(agent, latest_slot(plan.times[agent], wall_clock(now)), now)
    return recorded is None or recorded.state == "missed"


def claim(plan: Plan, agent: str, now: datetime, trigger: Trigger) -> Slot | None:
    """The slot that a run starting now fills, or None if it fills none. The caller holds the agent's lock.

    Raises SlotFilled if the run was asked for a slot that no longer needs it.
    """
    times, clock = plan.times.get(agent), wall_clock(now)
    if not times:
        return None
    record_misses(Plan(times={agent: times}), now)
    time = latest_slot(times, clock)
    earlier = _record_standing_for(agent, time, now)
    asked, caught_up = trigger.at.astimezone(now.tzinfo), trigger.by == "catch-up"
    on_time = _is_on_time(time, asked)
    if earlier and earlier.state != "missed":
        if caught_up and not _wants_run(agent, time, now, asked):
            raise SlotFilled(earlier.run)
        if trigger.by == "line" and on_time and earlier.caught_up and earlier.state == "done":
            raise SlotFilled(earlier.run)
        if earlier.state == "done" and not (earlier.retry or _lacked_libraries_now_installed(earlier)):
            return None
    if not is_fresh(time, clock):
        if caught_up and is_fresh(time, wall_clock(asked)):  # The machine fell asleep in the middle of a round.
            raise SlotFilled(None)
        return None
    if trigger.by == "line" and on_time:  # A line of the user's own crontab, so it is expected again.
        _watch_agent(agent, times, clock, slots.watches())
    earlier = earlier or Slot(agent, time, "missed")
    delayed = not on_time or clock - time > LONGEST_ROUND
    late = earlier.late if earlier.attempts else delayed and agent in slots.watches()
    return replace(earlier, state="running", attempts=earlier.attempts + 1, late=late, caught_up=caught_up)


def begin(slot: Slot, run: int) -> Slot:
    """Record that this run fills the slot, in place of any earlier try, and return the slot so changed."""
    with transaction():
        if slot.run is not None:
            incidents.supersede(slot.run)
        slots.save(slot := replace(slot, run=run))
    return slot


def finish(slot: Slot, *, written: bool, retry: bool) -> bool:
    """Record how the slot's run ended, and return whether it will be retried. `retry` asks for that."""
    retry = retry and slot.attempts <= MOST_RETRIES
    slots.save(replace(slot, state="done" if written else "failed", retry=retry))
    return retry


def hand_back(slot: Slot) -> None:
    """Reopen a slot without counting the try: a failed run by hand must not cost the user the scheduled one."""
    slots.save(replace(slot, state="failed", attempts=slot.attempts - 1, retry=True))


def _watch_agent(agent: str, times: list[str], since: datetime, known: dict[str, Watch]) -> None:
    """Expect the agent at these times from `since` on, unless it is expected at them already."""
    wanted, old = Watch("; ".join(times), since), known.get(agent)
    # A start far in the future came from a wrong clock, and would hide every miss until then.
    if old is None or old.times != wanted.times or old.since - since > timedelta(days=2):
        slots.watch(agent, wanted)


def _unrecorded_misses(agent: str, times: list[str], now: datetime) -> list[datetime]:
    """The agent's expected slots that have no record and can no longer run, oldest first."""
    watched, clock = slots.watches().get(agent), wall_clock(now)
    if watched is None or watched.times != "; ".join(times):
        return []
    last, newest = slots.latest(agent, clock), latest_slot(times, clock)
    accounted = max(watched.since, last.time) if last else watched.since
    missed = list(slots_between(times, accounted, newest))
    expired = newest > accounted and not is_fresh(newest, clock) and not _record_standing_for(agent, newest, now)
    return [*missed, newest] if expired else missed


def _record_standing_for(agent: str, time: datetime, now: datetime) -> Slot | None:
    """The record that settles the slot at `time`, or None if the slot is open.

    That is its own, a later one from before the schedule changed, or one made up for a run by hand since `time`.
    """
    last = slots.latest(agent, wall_clock(now))
    if last and last.time >= time:
        return last
    written = interactions.latest_written(agent)
    if written and written.started and written.input == "{}" and not slots.of_run(written.id):
        started = wall_clock(written.started.astimezone(now.tzinfo))
        if time <= started <= wall_clock(now) and is_fresh(time, started):
            return Slot(agent, time, "done", attempts=1, run=written.id)
    return None


def _wants_run(agent: str, time: datetime, now: datetime, asked: datetime) -> bool:
    """Whether the slot at `time` has not run, or has tries left and was killed or deserves a retry."""
    slot = _record_standing_for(agent, time, now)
    if slot is None:
        return True
    # A slot that is still "running" when its lock is free was killed.
    unfinished = slot.state == "running" or (slot.retry and not _is_on_time(time, asked))
    return (unfinished or _lacked_libraries_now_installed(slot)) and slot.attempts <= MOST_RETRIES


def _lacked_libraries_now_installed(slot: Slot) -> bool:
    """Whether the slot's run lacked libraries that have been installed since."""
    with suppress(UsageError):  # The run has been forgotten.
        return libraries.were_mended_since(interactions.get(slot.run or 0))
    return False


def _is_on_time(time: datetime, asked: datetime) -> bool:
    """Whether a run that was asked for at `asked` is punctual for the slot at `time`."""
    # In real time, so that a slot in the hour that the clock skips is not late.
    return asked.astimezone(UTC) - time.replace(tzinfo=asked.tzinfo).astimezone(UTC) < ON_TIME_MARGIN
