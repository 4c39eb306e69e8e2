"""A ticker's daily closes, and the share splits that would distort their change."""

import math
from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from statistics import median

from memory.errors import DaybreakError

SUSPECT_FACTOR = 1.8
NEAR_DAYS = 10  # sources put the jump and the split's mark on different days
# A split multiplies the shares traded by about its ratio. News that halves a price does so many times over.
NEWS_VOLUME = 4
# New shares for one old share. A smaller split, such as 11-for-10, can't be told from a day's trading.
SMALL_SPLITS = tuple(ratio**way for ratio in (5 / 4, 4 / 3, 3 / 2, 5 / 3) for way in (1, -1))
SMALL_NEWS_VOLUME = 2
LEAST_SPLIT_IN_USUAL_MOVES = 6
LEAST_DAILY_MOVE = 0.01  # taken for a share that is quieter, or has no history


@dataclass(frozen=True)
class DailyClose:
    day: date
    close: float
    volume: int | None = None


@dataclass(frozen=True)
class Prices:
    bars: list[DailyClose]  # oldest first, one a day
    currency: str | None = None
    name: str = ""
    decimals: int = 2
    splits: dict[date, float] = field(default_factory=dict)  # new shares for one old share
    blank_days: list[date] = field(default_factory=list)  # listed by the source, without a close


# Some exchanges quote in hundredths of their currency.
MINOR_UNITS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ZAC": "ZAR", "ILA": "ILS"}


def in_major_units(bars: list[DailyClose], currency: str | None) -> tuple[list[DailyClose], str | None]:
    if currency not in MINOR_UNITS:
        return bars, currency
    return [DailyClose(bar.day, round(bar.close / 100, 10), bar.volume) for bar in bars], MINOR_UNITS[currency]


@dataclass(frozen=True)
class Jump:
    before: DailyClose
    after: DailyClose
    marked_ratio: float | None  # if the source itself records a split that fits
    likely_ratio: float | None = None  # if it records none, and the jump is that of a small split


def unadjusted_splits(prices: Prices, window: list[DailyClose]) -> list[Jump]:
    jumps = []
    for before, after in pairwise(window):
        fall = before.close / after.close
        near = (ratio for day, ratio in prices.splits.items() if abs((day - after.day).days) <= NEAR_DAYS)
        marked = next((ratio for ratio in near if _fits(fall, ratio)), None)
        factor = max(fall, 1 / fall)
        if marked or (factor >= SUSPECT_FACTOR and not _trades_more(prices, after, NEWS_VOLUME * factor)):
            jumps.append(Jump(before, after, marked))
        elif likely := _small_split(prices, before, after):
            jumps.append(Jump(before, after, None, likely))
    return jumps


def _small_split(prices: Prices, before: DailyClose, after: DailyClose) -> float | None:
    """The ratio that explains a jump but for an ordinary day's move, if the jump is rare and trading was quiet."""
    fall = math.log(before.close / after.close)
    ratio = min(SMALL_SPLITS, key=lambda ratio: abs(fall - math.log(ratio)))
    if abs(fall) < abs(math.log(ratio)) / 2:
        return None
    month = [bar.close for bar in prices.bars if 0 <= (before.day - bar.day).days <= 31]
    usual = max(LEAST_DAILY_MOVE, median([abs(math.log(new / old)) for old, new in pairwise(month)] or [0]))
    fits = abs(fall - math.log(ratio)) <= 3 * usual and abs(fall) >= LEAST_SPLIT_IN_USUAL_MOVES * usual
    return ratio if fits and not _trades_more(prices, after, SMALL_NEWS_VOLUME * ratio) else None


def _fits(fall: float, ratio: float) -> bool:
    """Nearer to the split's ratio than to no change, and by more than a day's usual move."""
    return not 0.85 < ratio < 1.18 and 0.8 < fall / ratio < 1.25 and abs(fall / ratio - 1) < abs(fall - 1) / 2


def usual_volume(prices: Prices, bar: DailyClose) -> float | None:
    """The median of the month before `bar`."""
    volumes = [earlier.volume for earlier in prices.bars if earlier.volume and 0 < (bar.day - earlier.day).days <= 31]
    return median(volumes) if len(volumes) >= 5 else None


def _trades_more(prices: Prices, bar: DailyClose, times_usual: float) -> bool:
    usual = usual_volume(prices, bar)
    return bool(usual and bar.volume and bar.volume > times_usual * usual)


class PriceError(DaybreakError):
    """A ticker has no usable prices. Its message follows the ticker: "AAPL: there is no file…"."""
