"""Lays the day's events along a strip of hours. Events that overlap go into further lanes."""

import math
from typing import NamedTuple

from agents.briefing.parts import ALL_DAY, ListedEvent, Notice

_USUAL_HOURS = (8, 18)
_MOST_LANES = 4
_NARROWEST_BAR_HOURS = 0.25  # so that a reminder without a length is seen


class Bar(NamedTuple):
    event: ListedEvent
    lane: int
    left: float  # percent
    width: float


class Timeline(NamedTuple):
    bars: list[Bar]
    lanes: int
    ticks: list[tuple[int, float]]  # an hour, and its place in percent

    def room_after(self, bar: Bar) -> float:
        """The free width after a bar in its lane, in percent. The label of a short meeting stands there."""
        later = [beside.left for beside in self.bars if beside.lane == bar.lane and beside.left > bar.left]
        return round(max(min(later, default=100) - bar.left - bar.width, 0), 2)


def lay_out(events: list[ListedEvent], notices: list[Notice]) -> Timeline | None:
    """The day's timeline. An event that the day's notices cancel, or move to an unknown time, is left out."""
    new_starts, spans = {(notice.about, notice.start): notice.new_start for notice in notices}, []
    for event in (event for event in events if event.start != ALL_DAY):
        start = 0 if event.started_on else min(_hours_since_midnight(event.start), 24 - _NARROWEST_BAR_HOURS)
        end = 24 if event.ends_on else _hours_since_midnight(event.end or event.start)
        end = max(end, start + _NARROWEST_BAR_HOURS)
        if new_start := new_starts.get((event.title, event.start)):
            moved = _hours_since_midnight(f"{new_start:%H:%M}")
            spans.append((moved, min(moved + end - start, 24), event))
        elif (event.title, event.start) not in new_starts:
            spans.append((start, end, event))
    if not spans:
        return None
    first = min(_USUAL_HOURS[0], math.floor(min(start for start, _, _ in spans)))
    last = max(_USUAL_HOURS[1], math.ceil(max(end for _, end, _ in spans)))
    scale = 100 / (last - first)
    bars, lane_ends = [], [0.0] * _MOST_LANES
    for start, end, event in sorted(spans, key=lambda span: span[0]):
        lane = next((lane for lane, taken_until in enumerate(lane_ends) if taken_until <= start), None)
        if lane is not None:  # The list below the strip has every event.
            lane_ends[lane] = end
            bars.append(Bar(event, lane, round((start - first) * scale, 2), round((end - start) * scale, 2)))
    ticks = [(hour, round((hour - first) * scale, 2)) for hour in range(first, last + 1) if hour % 2 == 0]
    return Timeline(bars, max(bar.lane for bar in bars) + 1, ticks)


def _hours_since_midnight(clock: str) -> float:
    return int(clock[:2]) + int(clock[3:]) / 60
