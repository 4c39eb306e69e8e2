"""Records what one run means for the schedule: the slot it fills, the incident it leaves, the message it sends."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from agents.runner.catalog import declaration
from agents.runner.delivery import outbox
from agents.runner.logbook import log
from agents.runner.schedule import ledger
from agents.runner.schedule.incidents import note_killed_runs_of
from agents.runner.schedule.ledger import Trigger
from agents.runner.schedule.plan import read_plan
from agents.runner.slots import describe, latest_slot, midnight, wall_clock
from memory import deliveries, incidents, interactions
from memory.database import transaction
from memory.errors import DaybreakError
from memory.slots import Slot
from tools.progress import at_terminal
from tools.settings import Settings
from tools.text import plural
from tools.web import network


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
    replaces: int | None = None
    """The run of the same slot that this one retries."""

    @classmethod
    def begin(
        cls, agent: str, options: object, settings: Settings, now: datetime, trigger: Trigger, *, rehearsal: bool
    ) -> "ScheduledRun":
        """Claim the run's slot and open its log row, or raise SlotFilled. The caller holds the agent's lock."""
        plan = read_plan(settings)
        # With options of its own, such as other tickers, it is not the report that the schedule promises.
        is_one_off = bool(options) and agent in plan.times
        routine = not (rehearsal or is_one_off or declaration(agent).on_request)
        note_killed_runs_of(agent, settings.zone)
        with transaction():
            slot = ledger.claim(plan, agent, now, trigger) if routine else None
            run = interactions.begin(agent, options, rehearsal=rehearsal)
            replaces = slot.run if slot and slot.caught_up else None
            slot = slot and ledger.begin(slot, run)
        network.start_counting()
        edition = latest_slot(plan.times[agent], wall_clock(now)) if agent in plan.times else midnight(now)
        return cls(agent, run, now, trigger.by == "request", slot, edition if routine else None, replaces)

    @property
    def hints(self) -> list[str]:
        """A note for the report's top if `catch-up` made the run late. Otherwise none."""
        if not (self.slot and self.slot.late and self.slot.caught_up):
            return []
        due = describe(self.slot.time, wall_clock(self.now))
        return [f"This run is late: it was due {due}, and was caught up at {self.now:%H:%M}."]

    def written(self, warnings: list[str], *, retry: bool) -> None:
        """Mark the slot as done, note any warnings for the next briefing, and queue the report for delivery."""
        if self.slot:
            ledger.finish(self.slot, written=True, retry=retry)
        if self.edition is None:
            return
        if warnings and not declaration(self.agent).leads:  # The leading report shows its own.
            more = f" (and {plural(len(warnings) - 1, 'more warning')})" if warnings[1:] else ""
            incidents.note(self.agent, "degraded", wall_clock(self.now), warnings[0] + more, self.run)
        if outbox.is_on():
            deliveries.queue(
                self.agent, self.edition, self.run, self.now, failure=False, replacing=self._replaces_waiting_message()
            )

    def _replaces_waiting_message(self) -> bool:
        """Whether this run's report takes the place of one that still waits to be sent.

        A retry's does, and so does one that was written over the same file. A one-off or an addition does not.
        """
        files = {interactions.get(message.run).file for message in deliveries.waiting()}
        rewritten = interactions.get(self.run).file in files and not declaration(self.agent).is_own
        return rewritten or self.replaces is not None

    def failed(self, cause: str, *, retry: bool) -> None:
        """Mark the slot as failed. If nobody was watching, note the cause for the briefing, and queue it."""
        will_retry = False
        if self.slot and self.by_request:
            ledger.hand_back(self.slot)
        elif self.slot:
            # Without a tick, nothing would come to retry it.
            will_retry = ledger.finish(self.slot, written=False, retry=retry) and self.slot.caught_up
        if self.edition is None or at_terminal():
            return
        incidents.note(self.agent, "failed", wall_clock(self.now), cause, self.run)
        if outbox.is_on() and not will_retry:
            deliveries.queue(self.agent, self.edition, self.run, self.now, failure=True)


def record_bad_settings(agent: str, options: object, error: DaybreakError) -> None:
    """Log a run that failed on unreadable settings, and send that at once: no briefing can say it."""
    log(f"{agent} failed: {error}")
    now = datetime.now().astimezone()
    with suppress(DaybreakError):
        run = interactions.log_failure(agent, options, str(error))
        edition = None if declaration(agent).on_request else midnight(now)
        ScheduledRun(agent, run, now, by_request=False, slot=None, edition=edition).failed(str(error), retry=False)
        outbox.deliver(Settings())
