"""One ticker's daily closes, wherever they came from."""

from dataclasses import dataclass, field
from datetime import date

from memory.errors import DaybreakError


class PriceError(DaybreakError):
    """A ticker has no usable prices. Its message follows the ticker: "AAPL: there is no file…"."""


@dataclass(frozen=True)
class Bar:
    day: date
    close: float
    volume: int | None = None


@dataclass(frozen=True)
class Prices:
    bars: list[Bar]  # oldest first, one a day
    currency: str | None = None
    name: str = ""
    decimals: int = 2
    splits: dict[date, float] = field(default_factory=dict)  # new shares for one old share
    blank_days: list[date] = field(default_factory=list)  # listed by the source, without a close


# Some exchanges quote in hundredths of their currency.
MINOR_UNITS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ZAC": "ZAR", "ILA": "ILS"}


def in_major_units(bars: list[Bar], currency: str | None) -> tuple[list[Bar], str | None]:
    if currency not in MINOR_UNITS:
        return bars, currency
    return [Bar(bar.day, round(bar.close / 100, 10), bar.volume) for bar in bars], MINOR_UNITS[currency]
