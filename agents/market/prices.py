"""A ticker's daily closes, and the share splits that would distort their change."""

import math
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from statistics import median

from memory.errors import DaybreakError

SUSPECT_PRICE_FACTOR = 1.8
SPLIT_MARK_DAYS = 10  # sources put the jump and the split's mark on different days
# A split multiplies the shares traded by about its ratio. News that halves a price does so many times over.
NEWS_VOLUME_FACTOR = 4
# New shares for one old share. A smaller split, such as 11-for-10, can't be told from a day's trading.
SMALL_SPLITS = tuple(ratio**way for ratio in (5 / 4, 4 / 3, 3 / 2, 5 / 3) for way in (1, -1))
SMALL_NEWS_VOLUME_FACTOR = 2
LEAST_SPLIT_IN_USUAL_MOVES = 6
LEAST_USUAL_MOVE_LOG_RATIO = 0.01  # taken for a share that is quieter, or has no history


@dataclass(frozen=True)
class DailyClose:
    """One trading day's closing price, and the number of shares traded."""

    day: date
    close: float
    volume: int | None = None


@dataclass(frozen=True)
class Prices:
    """A ticker's daily closes, and what their source says about them."""

    bars: list[DailyClose]  # oldest first, one a day
    currency: str | None = None
    name: str = ""
    decimals: int = 2
    splits: dict[date, float] = field(default_factory=dict)  # new shares for one old share
    blank_days: list[date] = field(default_factory=list)  # listed by the source, without a close


# Some exchanges quote in hundredths of their currency.
MINOR_UNITS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ZAC": "ZAR", "ILA": "ILS"}


def make_prices(closes: dict[date, DailyClose | None], currency: str | None, splits: dict[date, float]) -> Prices:
    """The closes in the order of their days, with pence as pounds. None stands for a day listed without a close."""
    bars = [bar for _, bar in sorted(closes.items()) if bar]
    if currency in MINOR_UNITS:
        bars, currency = [replace(bar, close=round(bar.close / 100, 10)) for bar in bars], MINOR_UNITS[currency]
    return Prices(bars, currency, splits=splits, blank_days=sorted(day for day, bar in closes.items() if not bar))


@dataclass(frozen=True)
class Jump:
    """A change between two closes in a row that looks like an unadjusted split."""

    before: DailyClose
    after: DailyClose
    marked_ratio: float | None  # if the source itself records a split that fits
    likely_ratio: float | None = None  # if it records none, and the jump is that of a small split


def unadjusted_splits(prices: Prices, window: list[DailyClose]) -> list[Jump]:
    """The jumps among the closes of `window` that fit a recorded split, or look like a split and not like news."""
    jumps = []
    for before, after in pairwise(window):
        fall = before.close / after.close
        near = (ratio for day, ratio in prices.splits.items() if abs((day - after.day).days) <= SPLIT_MARK_DAYS)
        marked = next((ratio for ratio in near if _fits_split(fall, ratio)), None)
        factor = max(fall, 1 / fall)
        if marked or (factor >= SUSPECT_PRICE_FACTOR and not _trades_more(prices, after, NEWS_VOLUME_FACTOR * factor)):
            jumps.append(Jump(before, after, marked))
        elif likely := _small_split(prices, before, after):
            jumps.append(Jump(before, after, None, likely))
    return jumps


def _small_split(prices: Prices, before: DailyClose, after: DailyClose) -> float | None:
    """The ratio of a small split, such as 3-for-2, that explains the change between two closes. Otherwise None.

    It must fit to within ordinary daily moves, the change must be rare for this share, and trading must be quiet.
    """
    fall = math.log(before.close / after.close)
    ratio = min(SMALL_SPLITS, key=lambda ratio: abs(fall - math.log(ratio)))
    if abs(fall) < abs(math.log(ratio)) / 2:
        return None
    month = [bar.close for bar in prices.bars if 0 <= (before.day - bar.day).days <= 31]
    usual = max(LEAST_USUAL_MOVE_LOG_RATIO, median([abs(math.log(new / old)) for old, new in pairwise(month)] or [0]))
    fits = abs(fall - math.log(ratio)) <= 3 * usual and abs(fall) >= LEAST_SPLIT_IN_USUAL_MOVES * usual
    return ratio if fits and not _trades_more(prices, after, SMALL_NEWS_VOLUME_FACTOR * ratio) else None


def _fits_split(fall: float, ratio: float) -> bool:
    """Whether a price that fell by the factor `fall` fits a split of that ratio far better than it fits no change."""
    return not 0.85 < ratio < 1.18 and 0.8 < fall / ratio < 1.25 and abs(fall / ratio - 1) < abs(fall - 1) / 2


def usual_volume(prices: Prices, bar: DailyClose) -> float | None:
    """The median volume of the month before that close. None with fewer than five known volumes."""
    volumes = [earlier.volume for earlier in prices.bars if earlier.volume and 0 < (bar.day - earlier.day).days <= 31]
    return median(volumes) if len(volumes) >= 5 else None


def _trades_more(prices: Prices, bar: DailyClose, times_usual: float) -> bool:
    """Whether that day's volume is known to be over `times_usual` times the usual volume."""
    usual = usual_volume(prices, bar)
    return bool(usual and bar.volume and bar.volume > times_usual * usual)


class PriceError(DaybreakError):
    """A ticker has no usable prices. The message is made to follow the ticker: "AAPL: there is no file…"."""
