"""Slot arithmetic.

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

SHELF_LIFE = timedelta(hours=12)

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
    """The five fields that `text`, the [schedule] entry `name`, stands for."""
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
    return now.replace(tzinfo=None, fold=0)


def midnight(now: datetime) -> datetime:
    """What stands for the slot of an agent that has no schedule."""
    return datetime.combine(now.date(), time())


def latest_slot(expressions: Iterable[str], clock: datetime) -> datetime:
    """The last slot that has come."""
    just_after = clock.replace(microsecond=0) + timedelta(seconds=1)
    return max(next(CronSim(expression, just_after, reverse=True)) for expression in expressions)


def slots_after(expressions: Iterable[str], clock: datetime) -> Iterator[datetime]:
    """Every later slot, in order and once, however many of the expressions name it."""
    return (slot for slot, _ in groupby(merge(*(CronSim(expression, clock) for expression in expressions))))


def slots_between(expressions: Iterable[str], after: datetime, before: datetime) -> Iterator[datetime]:
    return takewhile(lambda slot: slot < before, slots_after(expressions, after))


def is_fresh(slot: datetime, clock: datetime) -> bool:
    """A slot is worth running for the rest of its day, and a late-evening one into the next morning."""
    return slot.date() == clock.date() or clock - slot <= SHELF_LIFE


def describe(moment: datetime, clock: datetime) -> str:
    """Such as "today 08:00" or "Tue 5 Jan 10:00"."""
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}.get((moment.date() - clock.date()).days)
    day = near or f"{moment:%a} {moment.day} {moment:%b}"
    return f"{day} {moment:%H:%M}"
