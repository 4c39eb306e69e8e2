"""Works out slots from cron expressions.

A slot is a reading of the wall clock, without a zone: "Tuesday 08:00". It has come once the local clock shows that
time or a later one. So an hour that the clock skips still has its slots, an hour that it repeats has them once, and a
journey to another zone neither repeats a slot nor moves it.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta
from heapq import merge
from itertools import groupby, takewhile

from cronsim import CronSim, CronSimError

from memory.errors import UsageError

LONGEST_DELAY = timedelta(hours=12)

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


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
    return datetime.combine(now.date(), time())


def latest_slot(expressions: Iterable[str], clock: datetime) -> datetime:
    """The last time, up to `clock`, that any of the cron expressions names."""
    just_after = clock.replace(microsecond=0) + timedelta(seconds=1)
    return max(next(CronSim(expression, just_after, reverse=True)) for expression in expressions)


def slots_after(expressions: Iterable[str], clock: datetime) -> Iterator[datetime]:
    """The times after `clock` that the cron expressions name, in order and each once."""
    return (slot for slot, _ in groupby(merge(*(CronSim(expression, clock) for expression in expressions))))


def slots_between(expressions: Iterable[str], after: datetime, before: datetime) -> Iterator[datetime]:
    """The times that the cron expressions name between those two, both excluded."""
    return takewhile(lambda slot: slot < before, slots_after(expressions, after))


def is_fresh(slot: datetime, clock: datetime) -> bool:
    """Whether a slot is still worth running: on its own day, or up to 12 hours late."""
    return slot.date() == clock.date() or clock - slot <= LONGEST_DELAY


def describe(moment: datetime, clock: datetime) -> str:
    """A moment in words as seen from `clock`, such as "today 08:00" or "Tue 5 Jan 10:00"."""
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((moment.date() - clock.date()).days)
    day = near or f"{moment:%a} {moment.day} {moment:%b}"
    return f"{day} {moment:%H:%M}"
