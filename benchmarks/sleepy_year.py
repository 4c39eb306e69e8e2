"""A simulated year of a laptop that sleeps, loses power and travels: is every slot run once or recorded as missed?

The product's own ledger and database decide; only the clock and the agents' work are simulated.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from agents.runner.schedule import ledger
from agents.runner.schedule.ledger import Plan, SlotFilled, Trigger
from benchmarks.common import print_table, scratch_home
from memory import slots

START, END = datetime(2026, 1, 1, 12, tzinfo=UTC), datetime(2027, 1, 1, 12, tzinfo=UTC)
# Lord Howe moves its clock by half an hour, and Santiago at midnight.
ITINERARIES = {
    "Europe/Berlin": ["Europe/Berlin"],
    "America/Santiago": ["America/Santiago"],
    "Australia/Lord_Howe": ["Australia/Lord_Howe"],
    "a new zone every nine days": ["America/New_York", "Pacific/Kiritimati", "Pacific/Pago_Pago", "Asia/Kolkata"],
}
CLOCK_CHANGES = [datetime(2026, month, day, tzinfo=UTC) for month, day in [(3, 29), (4, 5), (9, 6), (10, 4), (10, 25)]]
# Rarer than the real tick, which is quicker to simulate and leaves more slots to be caught up.
STEP = timedelta(minutes=115)
DAILY = range(1, 8)
# Hour, minute and ISO weekdays. The night ones fall in hours that those zones skip or repeat.
TIMES: dict[str, tuple[int, int, Sequence[int]]] = {
    "briefing": (8, 0, DAILY),
    "digest": (2, 15, DAILY),
    "market": (0, 30, DAILY),
    "night": (23, 30, DAILY),
    "draft": (10, 0, (2, 4)),
}
PLAN = Plan(times={name: [f"{m} {h} * * {','.join(map(str, days))}"] for name, (h, m, days) in TIMES.items()})


@dataclass
class Year:
    """The counts of what happened in the simulated year."""

    chance: random.Random
    finished: Counter[tuple[str, datetime]] = field(default_factory=Counter)
    outside_any_slot: int = 0
    power_cuts: int = 0
    longest_delay: timedelta = timedelta()

    def start(self, agent: str, now: datetime) -> None:
        """Do as `catch-up` does for the agent at that moment. The power fails in 3% of the runs."""
        try:
            slot = ledger.claim(PLAN, agent, now, Trigger("catch-up", now))
        except SlotFilled:
            return
        if slot is None:
            self.outside_any_slot += 1
            return
        slot = ledger.begin(slot, self.chance.getrandbits(48))
        if self.chance.random() < 0.03:
            self.power_cuts += 1
            return
        ledger.finish(slot, written=True, retry=False)
        self.finished[agent, slot.time] += 1
        self.longest_delay = max(self.longest_delay, now.replace(tzinfo=None) - slot.time)


def waking_moments(chance: random.Random, step: timedelta) -> Iterator[datetime]:
    """The moments of a year's ticks, with gaps of an hour to ten days but none at a clock change."""
    margin, tick = timedelta(hours=12), timedelta(minutes=15)
    moments = {change - margin + number * tick for change in CLOCK_CHANGES for number in range(2 * margin // tick)}
    moment = START
    while moment < END:
        bedtime = min(moment + timedelta(hours=chance.choice([1, 4, 10, 16, 70])), END)
        while moment < bedtime:
            moments.add(moment)
            moment += step
        moment += timedelta(hours=chance.choices([1, 8, 14, 42, 240], [30, 50, 14, 5, 1])[0])
    yield from sorted({*moments, END})


def simulate(zones: list[str], step: timedelta) -> dict[str, int]:
    """Live through the year in these zones in turn, and count the slots by their fate. It needs an empty home."""
    year = Year(random.Random(0))
    first = START.astimezone(ZoneInfo(zones[0]))
    ledger.watch(PLAN, first)
    for moment in waking_moments(year.chance, step):
        now = moment.astimezone(ZoneInfo(zones[(moment - START).days // 9 % len(zones)]))
        ledger.record_misses(PLAN, now)
        for agent in ledger.due(PLAN, now):
            for _ in range(2):  # A fixed-time line and the tick both saw it due.
                year.start(agent, now)
    fates = Counter(dict.fromkeys(["ran once", "missed", "cut off", "ran twice", "unaccounted"], 0))
    for agent, time in _expected(first.replace(tzinfo=None), now.replace(tzinfo=None)):
        record = slots.latest(agent, time)
        state = record.state if record and record.time == time else None
        known = {(1, "done"): "ran once", (0, "missed"): "missed", (0, "running"): "cut off"}
        fates[known.get((year.finished[agent, time], str(state)), "unaccounted")] += 1
    fates["ran twice"] = sum(count > 1 for count in year.finished.values()) + year.outside_any_slot
    hours = year.longest_delay // timedelta(hours=1)
    return {**fates, "power cuts": year.power_cuts, "longest delay, hours": hours}


def _expected(first: datetime, last: datetime) -> Iterator[tuple[str, datetime]]:
    """Each agent's slots between those times, listed without any cron arithmetic."""
    for days in range((last - first).days + 2):
        day = first + timedelta(days=days)
        for agent, (hour, minute, weekdays) in TIMES.items():
            time = day.replace(hour=hour, minute=minute)
            if day.isoweekday() in weekdays and first < time <= last:
                yield agent, time


def main() -> None:
    results = {}
    for name, zones in ITINERARIES.items():
        with scratch_home():
            results[name] = simulate(zones, STEP)
    header = ["zone", *next(iter(results.values()))]
    print_table([header, *([name, *counts.values()] for name, counts in results.items())])


if __name__ == "__main__":
    main()
