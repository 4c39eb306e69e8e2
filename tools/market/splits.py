"""Finds where a source forgot to adjust its prices for a split."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from tools.market.prices import Bar, Prices

SUSPECT_FACTOR = 1.8
NEAR_DAYS = 10  # sources put the jump and the split's mark on different days
# A split multiplies the shares traded by about its ratio. News that halves a price does so many times over.
NEWS_VOLUME = 4


@dataclass(frozen=True)
class Jump:
    before: Bar
    after: Bar
    marked_ratio: float | None  # if the source itself records a split that fits


def unadjusted_splits(prices: Prices, window: list[Bar]) -> list[Jump]:
    jumps = []
    for before, after in pairwise(window):
        fall = before.close / after.close
        near = (ratio for day, ratio in prices.splits.items() if abs((day - after.day).days) <= NEAR_DAYS)
        marked = next((ratio for ratio in near if _fits(fall, ratio)), None)
        factor = max(fall, 1 / fall)
        if marked or (factor >= SUSPECT_FACTOR and not _traded_on_news(prices, after, factor)):
            jumps.append(Jump(before, after, marked))
    return jumps


def _fits(fall: float, ratio: float) -> bool:
    """Nearer to the split's ratio than to no change, and by more than a day's usual move."""
    return not 0.85 < ratio < 1.18 and 0.8 < fall / ratio < 1.25 and abs(fall / ratio - 1) < abs(fall - 1) / 2


def usual_volume(prices: Prices, bar: Bar) -> float | None:
    """The median of the month before `bar`."""
    volumes = [earlier.volume for earlier in prices.bars if earlier.volume and 0 < (bar.day - earlier.day).days <= 31]
    return median(volumes) if len(volumes) >= 5 else None


def _traded_on_news(prices: Prices, bar: Bar, factor: float) -> bool:
    usual = usual_volume(prices, bar)
    return bool(usual and bar.volume and bar.volume > NEWS_VOLUME * factor * usual)
