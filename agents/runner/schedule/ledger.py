"""Works out the slots of `[schedule]`, and keeps their account: which are due, filled or expired.

A slot is a reading of the wall clock, without a zone: "Tuesday 08:00". It has come once the local clock shows that
time or a later one. So an hour that the clock skips still has its slots, an hour that it repeats has them once, and a
journey to another zone neither repeats a slot nor moves it.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from heapq import merge
from itertools import groupby, takewhile
from typing import Literal

from cronsim import CronSim, CronSimError

from agents.runner import libraries
from agents.runner.catalog import built_in, daily_agents, declaration, own_agents
from memory import database, incidents, interactions, slots
from memory.errors import UsageError
from memory.slots import Slot, Watch
from tools.settings import Settings
from tools.text import suggest

MORNING = "morning"
LONGEST_DELAY = timedelta(hours=12)

_SHORTHANDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@midnight": "0 0 * * *", "@weekly": "0 0 * * 0"}
_SHORTHANDS |= {"@monthly": "0 0 1 * *", "@yearly": "0 0 1 1 *", "@annually": "0 0 1 1 *"}
# Held by `morning` and `catch-up`, so that the reports of one round go out together.
ROUND_LOCK = "round"
MOST_RETRIES = 3
# Whatever starts this soon after a slot was started for it.
ON_TIME_MARGIN = timedelta(seconds=90)
# An agent may wait this long behind the others of its round without being late.
LONGEST_ROUND = timedelta(hours=2)
# How old a slot may be for a new home's first tick to record it as missed.
FIRST_LOOK_BACK = timedelta(days=7)


@dataclass
class Plan:
    entries: dict[str, str] = field(default_factory=dict)  # the usable ones, as five cron fields
    times: dict[str, list[str]] = field(default_factory=dict)  # each agent's cron expressions, in running order
    faults: list[str] = field(default_factory=list)  # on wrong entries, which must not stop the others


def schedulable_agents() -> list[str]:
    """The names of the agents that can have a schedule, in running order: the user's own come first."""
    return [*(name for name in own_agents() if name not in (MORNING, *built_in())), *daily_agents()]


def morning_agents(settings: Settings) -> list[str]:
    """The daily agents that these settings give something to do, in running order."""
    return [agent for agent in daily_agents() if (has_work := declaration(agent).in_morning) and has_work(settings)]


def agents_of(entry: str, settings: Settings) -> list[str]:
    """The agents that a [schedule] entry runs: those of the morning, or the one that it names."""
    return morning_agents(settings) if entry == MORNING else [entry]


def read_plan(settings: Settings) -> Plan:
    plan = Plan()
    known = [MORNING, *schedulable_agents()]
    for name, text in settings.schedule.items():
        if declaration(name).on_request:
            plan.faults.append(f"[schedule] {name} needs a question. For a standing one, add it to [digest] topics.")
        elif name not in known:
            advice = suggest(name, known) or f" Choose from {', '.join(known)}."
            plan.faults.append(f"[schedule] has {name!r}, and there is no such agent.{advice}")
        else:
            try:
                plan.entries[name] = cron_expression(text, name)
            except UsageError as error:
                plan.faults.append(str(error))
    for agent in schedulable_agents():
        if times := [when for name, when in plan.entries.items() if agent in agents_of(name, settings)]:
            plan.times[agent] = times
    return plan


def cron_expression(text: str, name: str) -> str:
    """The five cron fields that `text` stands for. Raises UsageError, naming the [schedule] entry `name`."""
    fields = _SHORTHANDS.get(text.strip().lower(), text).split()
    expression = " ".join(fields)
    try:
        if len(fields) != 5:
            raise CronSimError("Wrong number of fields")
        next(CronSim(expression, datetime(2000, 1, 1)))
    except (CronSimError, StopIteration) as error:
        raise UsageError(
            f"[schedule] {name} = {text!r} is not a cron time ({str(error).lower() or 'it never comes'}). "
            'Give minute, hour, day, month and weekday, as in "0 8 * * *" for 08:00 every day.'
        ) from None
    return expression


def wall_clock(now: datetime) -> datetime:
    """The time as the local clock shows it, without a zone."""
    return now.replace(tzinfo=None, fold=0)


def midnight(now: datetime) -> datetime:
    """The start of that day, without a zone. It serves as the slot of an agent that has no schedule."""
    return datetime(now.year, now.month, now.day)


def latest_slot(expressions: Iterable[str], clock: datetime) -> datetime:
    just_after = clock.replace(microsecond=0) + timedelta(seconds=1)
    return max(next(CronSim(expression, just_after, reverse=True)) for expression in expressions)


def slots_after(expressions: Iterable[str], clock: datetime) -> Iterator[datetime]:
    """The times after `clock` that the cron expressions name, in order and each once."""
    return (slot for slot, _ in groupby(merge(*(CronSim(expression, clock) for expression in expressions))))


def is_fresh(slot: datetime, clock: datetime) -> bool:
    """Whether a slot is still worth running: on its own day, or up to 12 hours late."""
    return slot.date() == clock.date() or clock - slot <= LONGEST_DELAY


def describe(moment: datetime, clock: datetime) -> str:
    """A moment in words as seen from `clock`, such as "today 08:00" or "Tue 5 Jan 10:00"."""
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((moment.date() - clock.date()).days)
    day = near or f"{moment:%a} {moment.day} {moment:%b}"
    return f"{day} {moment:%H:%M}"


@dataclass(frozen=True)
class Trigger:
    """Who asked for a run, and when. The run itself may start much later, after waiting for its turn."""

    by: Literal["request", "line", "catch-up"] = "request"  # a line has no options or terminal, as from cron
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    batch: bool = False  # whether the caller delivers several runs together afterwards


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
        with database.transaction():  # Read again inside it, as another process may be doing the same.
            for time in _unrecorded_misses(agent, plan.times[agent], now):
                slots.save(Slot(agent, time, "missed"))
                incidents.note(agent, "missed", time)
    return bool(behind)


def due(plan: Plan, now: datetime) -> list[str]:
    """The agents that should run now: their latest slot is still fresh, and has not run or deserves a retry."""
    clock = wall_clock(now)
    latest = {agent: latest_slot(times, clock) for agent, times in plan.times.items()}
    return [agent for agent, time in latest.items() if is_fresh(time, clock) and _wants_run(agent, time, now, now)]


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
    """The slot that a run starting now fills, if any. Raises SlotFilled if it is not needed. Hold the agent's lock."""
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
    with database.transaction():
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
    missed = list(takewhile(lambda slot: slot < newest, slots_after(times, accounted)))
    expired = newest > accounted and not is_fresh(newest, clock) and not _record_standing_for(agent, newest, now)
    return [*missed, newest] if expired else missed


def _record_standing_for(agent: str, time: datetime, now: datetime) -> Slot | None:
    """The slot's record, a later one from before the schedule changed, one made up for a run by hand, or None."""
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
    with suppress(UsageError):  # The run has been forgotten.
        return libraries.lacked_libraries_now_installed(interactions.get(slot.run or 0))
    return False


def _is_on_time(slot_time: datetime, asked: datetime) -> bool:
    # In real time, so that a slot in the hour that the clock skips is not late.
    return asked.astimezone(UTC) - slot_time.replace(tzinfo=asked.tzinfo).astimezone(UTC) < ON_TIME_MARGIN
