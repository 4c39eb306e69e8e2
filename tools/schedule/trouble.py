"""What failed or was missed, in sentences for the top of the next briefing."""

from collections import defaultdict
from datetime import datetime
from typing import TYPE_CHECKING

from memory import deliveries, troubles
from memory.troubles import Trouble
from tools.runtime.settings import Settings
from tools.schedule import ledger
from tools.schedule.killed import note_killed_runs
from tools.schedule.plan import read_plan
from tools.schedule.slots import describe, wall_clock
from tools.text import plural, shorten

if TYPE_CHECKING:
    from tools.runtime.run import Run

LONGEST_CAUSE = 240
_WHAT_HAPPENED = {
    "missed": "was missed",
    "failed": "failed",
    "degraded": "was incomplete",
    "undelivered": "was never delivered",
}


def since_last_briefing(run: "Run") -> list[str]:
    if run.rehearsal:
        return []
    bring_up_to_date(run.settings, run.now)
    found = troubles.untold()
    run.after_write(lambda: troubles.mark_told(found, run.id))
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


def sentences(found: list[Trouble], now: datetime) -> list[str]:
    """One for each agent and kind, so that a month away is a line and not thirty."""
    groups: dict[tuple[str, str], list[Trouble]] = defaultdict(list)
    for trouble in found:
        groups[trouble.agent, trouble.kind].append(trouble)
    return [_sentence(group, wall_clock(now)) for group in groups.values()]


def _sentence(group: list[Trouble], clock: datetime) -> str:
    first, last = group[0], group[-1]
    what, when = _WHAT_HAPPENED[last.kind], describe(last.at, clock)
    if len(group) == 1:
        said = f"The {last.agent} run of {when} {what}"
    else:
        many = plural(len(group), f"{last.agent} run")
        said = f"{many} {what.replace('was ', 'were ')}, from {describe(first.at, clock)} to {when}"
    if last.kind == "missed":
        return f"{said}: the machine was off or asleep, or its scheduler was not running."
    return f"{said}. {shorten(last.cause, LONGEST_CAUSE).rstrip('.')}.".replace("….", "…")
