"""Records what became of each run, as a slot, an incident and a message, and words that for the user."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import TYPE_CHECKING

from agents.runner import catalog, logbook
from agents.runner.delivery import outbox
from agents.runner.schedule import ledger
from memory import database, deliveries, incidents, interactions, slots
from memory.errors import DaybreakError
from memory.incidents import Incident
from memory.interactions import Interaction
from memory.slots import Slot
from tools import locks, progress
from tools.settings import Settings
from tools.text import joined_with_and, plural, shorten
from tools.web import network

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


@dataclass(frozen=True)
class ScheduledRun:
    """A run as the schedule sees it, from its start until it is written or has failed."""

    agent: str
    run: int
    now: datetime
    by_request: bool
    slot: Slot | None
    edition: datetime | None
    """The time that it is delivered for, once: its latest slot, or else its day. None if it is never delivered."""
    replaces: int | None = None  # the run of the same slot that this one retries

    @classmethod
    def begin(
        cls, agent: str, options: object, settings: Settings, now: datetime, trigger: ledger.Trigger, *, rehearsal: bool
    ) -> "ScheduledRun":
        """Claim the run's slot and open its log row, or raise SlotFilled. The caller holds the agent's lock."""
        plan = ledger.read_plan(settings)
        # With options of its own, such as other tickers, it is not the report that the schedule promises.
        is_one_off = bool(options) and agent in plan.times
        routine = not (rehearsal or is_one_off or catalog.declaration(agent).on_request)
        note_killed_runs_of(agent, settings.zone)
        with database.transaction():
            slot = ledger.claim(plan, agent, now, trigger) if routine else None
            run = interactions.begin(agent, options, rehearsal=rehearsal)
            replaces = slot.run if slot and slot.caught_up else None
            slot = slot and ledger.begin(slot, run)
        network.start_counting()
        edition = (
            ledger.latest_slot(plan.times[agent], ledger.wall_clock(now))
            if agent in plan.times
            else ledger.midnight(now)
        )
        return cls(agent, run, now, trigger.by == "request", slot, edition if routine else None, replaces)

    @property
    def notes_on_lateness(self) -> list[str]:
        if not (self.slot and self.slot.late and self.slot.caught_up):
            return []
        due = ledger.describe(self.slot.time, ledger.wall_clock(self.now))
        return [f"This run is late: it was due {due}, and was caught up at {self.now:%H:%M}."]

    def written(self, warnings: list[str], *, retry: bool) -> None:
        """Mark the slot as done, note any warnings for the next briefing, and queue the report for delivery."""
        if self.slot:
            ledger.finish(self.slot, written=True, retry=retry)
        if self.edition is None:
            return
        if warnings and not catalog.declaration(self.agent).leads:  # The leading report shows its own.
            more = f" (and {plural(len(warnings) - 1, 'more warning')})" if warnings[1:] else ""
            incidents.note(self.agent, "degraded", self.now, warnings[0] + more, self.run)
        if outbox.is_on():
            # A retry takes the place of a report that still waits to be sent, and so does one written over its file.
            files = {interactions.get(message.run).file for message in deliveries.waiting()}
            rewritten = interactions.get(self.run).file in files and not catalog.declaration(self.agent).is_own
            replacing = rewritten or self.replaces is not None
            deliveries.queue(self.agent, self.edition, self.run, self.now, failure=False, replacing=replacing)

    def failed(self, cause: str, *, retry: bool) -> None:
        """Mark the slot as failed. If nobody was watching, note the cause for the briefing, and queue it."""
        will_retry = False
        if self.slot and self.by_request:
            ledger.hand_back(self.slot)
        elif self.slot:
            # Without a tick, nothing would come to retry it.
            will_retry = ledger.finish(self.slot, written=False, retry=retry) and self.slot.caught_up
        if self.edition is None or progress.at_terminal():
            return
        incidents.note(self.agent, "failed", self.now, cause, self.run)
        if outbox.is_on() and not will_retry:
            deliveries.queue(self.agent, self.edition, self.run, self.now, failure=True)


def load_settings_or_record_failure(agent: str, options: object) -> Settings:
    try:
        return catalog.load_settings()
    except DaybreakError as error:
        record_bad_settings(agent, options, error)
        raise


def record_bad_settings(agent: str, options: object, error: DaybreakError) -> None:
    """Log a run that failed on unreadable settings, and send that at once: no briefing can say it."""
    logbook.log(f"{agent} failed: {error}")
    now = datetime.now().astimezone()
    with suppress(DaybreakError):
        run = interactions.log_failure(agent, options, str(error))
        edition = None if catalog.declaration(agent).on_request else ledger.midnight(now)
        ScheduledRun(agent, run, now, by_request=False, slot=None, edition=edition).failed(str(error), retry=False)
        outbox.deliver(Settings())


def note_killed_runs(zone: tzinfo) -> None:
    """Record as killed each unfinished run whose agent's lock is free."""
    for agent in {run.agent for run in incidents.unfinished_runs()}:
        with locks.held_if_free(locks.agent_lock(agent)) as free:
            if free:
                note_killed_runs_of(agent, zone)


def note_killed_runs_of(agent: str, zone: tzinfo) -> None:
    """Record the agent's unfinished runs as killed. The caller holds its lock, so none is alive."""
    for run in [run for run in incidents.unfinished_runs() if run.agent == agent]:
        with database.transaction():
            interactions.finish(run.id, "interrupted", KILLED_CAUSE, seconds=0)
            if not run.rehearsal and not catalog.declaration(agent).on_request:
                started, slot = (run.started or datetime.now(zone)).astimezone(zone), slots.of_run(run.id)
                incidents.note(agent, "failed", started, KILLED_CAUSE, run.id)
                if slot and slot.attempts > ledger.MOST_RETRIES and outbox.is_on():  # No retry will follow.
                    deliveries.queue(agent, slot.time, run.id, started, failure=True)


def untold_problems(run: "Run") -> list[str]:
    """Sentences on what went wrong since the last briefing. They count as told once this run is written."""
    if run.rehearsal:
        return []
    note_killed_runs_and_missed_slots(run.settings, run.now)
    found = incidents.untold(or_told_on=run.today)  # This briefing may replace the one that told it.
    run.after_write(lambda: incidents.mark_told(found, run.id))
    return [*sentences(found, run.now), *standing_faults(run.settings)]


def note_killed_runs_and_missed_slots(settings: Settings, now: datetime) -> None:
    note_killed_runs(settings.zone)
    ledger.record_misses(ledger.read_plan(settings), now)


def standing_faults(settings: Settings) -> list[str]:
    """Sentences on faults that last until the user mends them: wrong [schedule] entries, stuck deliveries."""
    stuck = [message for message in deliveries.waiting() if message.error]
    undelivered = [f"{plural(len(stuck), 'report')} could not be delivered yet. {stuck[-1].error}"] if stuck else []
    return [*ledger.read_plan(settings).faults, *undelivered]


def sentences(found: list[Incident], now: datetime) -> list[str]:
    """The incidents in words: one sentence for each agent and kind, and one for agents that missed the same slots."""
    groups: dict[tuple[str, str], list[Incident]] = defaultdict(list)
    for incident in found:
        groups[incident.agent, incident.kind].append(incident)
    alike: dict[object, list[list[Incident]]] = defaultdict(list)
    for (agent, kind), group in groups.items():
        alike[tuple(incident.at for incident in group) if kind == "missed" else (agent, kind)].append(group)
    return [_sentence(same[0], [group[0].agent for group in same], ledger.wall_clock(now)) for same in alike.values()]


def _sentence(group: list[Incident], agents: list[str], clock: datetime) -> str:
    first, last = group[0], group[-1]
    what, when = _WHAT_HAPPENED[last.kind], ledger.describe(last.at, clock)
    who = joined_with_and(agents)
    if len(group) == 1:
        opening = f"The {who} run of {when} {what}"
    else:
        many = plural(len(group), f"{who} run")
        opening = f"{many} {what.replace('was ', 'were ')}, from {ledger.describe(first.at, clock)} to {when}"
    if last.kind == "missed":
        return f"{opening}: the machine was off or asleep, or its scheduler was not running."
    return f"{opening}. {shorten(last.cause, MOST_CAUSE_CHARACTERS).rstrip('.')}.".replace("….", "…")


@dataclass(frozen=True)
class AgentStatus:
    agent: str
    last: str
    result: str
    next: str
    problem: str  # empty when all is well
    told: bool  # whether a briefing has already reported the problem


def overview(settings: Settings, now: datetime) -> list[AgentStatus]:
    """The status of each agent that is scheduled or has run, after recording killed runs and missed slots."""
    note_killed_runs_and_missed_slots(settings, now)
    plan, clock, runs = ledger.read_plan(settings), ledger.wall_clock(now), incidents.last_runs()
    due = ledger.due(plan, now)
    untold = {incident.agent for incident in incidents.untold()}
    rows = []
    for agent in [name for name in ledger.schedulable_agents() if name in plan.times or name in runs]:
        run = runs.get(agent)
        started = ledger.wall_clock(run.started.astimezone(now.tzinfo)) if run and run.started else None
        upcoming = "not scheduled"
        if agent in plan.times:
            waits = agent in due and not (run and run.status == "running")
            upcoming = (
                "due now" if waits else ledger.describe(next(ledger.slots_after(plan.times[agent], clock)), clock)
            )
        problems = []
        if run:
            cause = run.output if run.status in ("failed", "interrupted") else " ".join(run.warnings)
            problems.append(shorten(cause, MOST_CAUSE_CHARACTERS))
        slot = slots.latest(agent, clock)
        if slot and slot.state == "missed" and (started is None or started < slot.time):
            problems.append(f"The run of {ledger.describe(slot.time, clock)} was missed, and has expired.")
        last = ledger.describe(started, clock) if started else "never"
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
