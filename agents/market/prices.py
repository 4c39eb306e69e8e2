"""A ticker's daily closes, and the share splits that would distort their change."""

from dataclasses import dataclass, field
from datetime import date
from itertools import pairwise
from statistics import median

from memory.errors import DaybreakError

SUSPECT_FACTOR = 1.8
NEAR_DAYS = 10  # sources put the jump and the split's mark on different days
# A split multiplies the shares traded by about its ratio. News that halves a price does so many times over.
NEWS_VOLUME = 4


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


def unadjusted_splits(prices: Prices, window: list[DailyClose]) -> list[Jump]:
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


def usual_volume(prices: Prices, bar: DailyClose) -> float | None:
    """The median of the month before `bar`."""
    volumes = [earlier.volume for earlier in prices.bars if earlier.volume and 0 < (bar.day - earlier.day).days <= 31]
    return median(volumes) if len(volumes) >= 5 else None


def _traded_on_news(prices: Prices, bar: DailyClose, factor: float) -> bool:
    usual = usual_volume(prices, bar)
    return bool(usual and bar.volume and bar.volume > NEWS_VOLUME * factor * usual)


class PriceError(DaybreakError):
    """A ticker has no usable prices. Its message follows the ticker: "AAPL: there is no file…"."""
