"""The market table. Every figure is computed here; what the data can't give is left empty, with the reason."""

import math
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

from pydantic import BaseModel, Field

from agents.market.declaration import MarketSettings
from agents.market.prices import (
    DailyClose,
    Jump,
    PriceError,
    Prices,
    file_prices,
    unadjusted_splits,
    usual_volume,
    yahoo_prices,
)
from memory.errors import UsageError
from tools.report.blocks import Table
from tools.settings import Settings
from tools.text import plural

MAX_TICKERS = 50
MAX_DAYS = 2600
LONGEST_SYMBOL_CHARACTERS = 14
STALE_DAYS = 5  # Thursday's close is still the latest on the Tuesday after Easter
GAP_DAYS = 12
TICKER = re.compile(r"[\w^][\w.=&^-]{0,39}")
EMPTY = "–"


class StockRow(BaseModel):
    """A ticker's latest close and its change over the period. `notes` say why a figure is missing or doubtful."""

    ticker: str
    name: str = ""
    as_of: date | None = None
    price: float | None = None
    currency: str | None = None
    change_percent: float | None = None
    since: date | None = None  # the close that the change is measured against
    volume: int | None = None
    stale: bool = False
    notes: list[str] = []
    window: list[DailyClose] = Field(default=[], exclude=True)
    usual_volume: float | None = Field(default=None, exclude=True)
    decimals: int = Field(default=2, exclude=True)

    def price_text(self) -> str:
        """The close with its currency and at least three significant digits, or a dash."""
        if self.price is None:
            return EMPTY
        decimals = max(self.decimals, 2 - math.floor(math.log10(self.price)))
        return f"{self.price:,.{decimals}f} {self.currency or ''}".strip()

    def change_text(self) -> str:
        if self.change_percent is None:
            return EMPTY
        return f"{self.change_percent:+.2f}%" if self.change_percent else "0.00%"


@dataclass(frozen=True)
class StockTable:
    rows: list[StockRow]
    days: int  # the trading days that the changes are over

    @property
    def warnings(self) -> list[str]:
        """Every row's notes, as sentences that start with its ticker."""
        return [f"{row.ticker}: {note}." for row in self.rows for note in row.notes]

    def block(self) -> Table:
        cells = []
        for row in self.rows:
            on = f"{row.as_of} (stale)" if row.stale else str(row.as_of or "no data")
            volume = f"{row.volume:,}" if row.volume else EMPTY
            cells.append([row.ticker, row.price_text(), on, row.change_text(), str(row.since or EMPTY), volume])
        return Table(["Ticker", "Close", "On", f"{self.days}-day change", "Since", "Volume"], cells)


def stock_table(
    tickers: Sequence[str], days: int, today: date, settings: Settings, folder: Path | None = None
) -> StockTable:
    """A row for each ticker: from the files in `folder` or in the settings' price folder, else from Yahoo."""
    if not 1 <= days <= MAX_DAYS:
        raise UsageError(f"The number of trading days must be between 1 and {MAX_DAYS}, not {days}.")
    folder = folder or price_folder(settings)

    def row_for(ticker: str) -> StockRow:
        try:
            prices = file_prices(folder, ticker, settings.date_order) if folder else yahoo_prices(ticker, days, today)
        except PriceError as error:
            return StockRow(ticker=ticker, notes=[str(error)])
        return compute_row(ticker, prices, days, today)

    with ThreadPoolExecutor(max_workers=8) as pool:
        return StockTable(list(pool.map(row_for, read_tickers(tickers))), days)


def price_folder(settings: Settings) -> Path | None:
    return settings.path(settings.of(MarketSettings).prices) if settings.of(MarketSettings).prices else None


def read_tickers(typed: Sequence[str]) -> list[str]:
    """The tickers in typed text such as "aapl, $TSLA", each once and in upper case. Raises UsageError for a bad one."""
    tickers: dict[str, str] = {}
    for word in re.findall(r"[^\s,;]+", " ".join(typed)):
        ticker = word.removeprefix("$")
        if not TICKER.fullmatch(ticker):
            raise UsageError(f"“{word[:40]}” is not a ticker. Write them as Yahoo does: AAPL, VOD.L, ^GSPC, EURUSD=X.")
        # A longer word is a price file's name, which keeps its spelling.
        tickers.setdefault(ticker.upper(), ticker.upper() if len(ticker) <= LONGEST_SYMBOL_CHARACTERS else ticker)
    if len(tickers) > MAX_TICKERS:
        raise UsageError(f"A market table holds at most {MAX_TICKERS} tickers, and {len(tickers)} were given.")
    return list(tickers.values())


def compute_row(ticker: str, prices: Prices, days: int, today: date) -> StockRow:
    """A ticker's row: its last close up to `today`, the change over `days` trading days, and notes on any doubt."""
    window = [bar for bar in prices.bars if bar.day <= today][-days - 1 :]
    if not window:
        start = f"; its prices start on {prices.bars[0].day}" if prices.bars else ""
        return StockRow(ticker=ticker, name=prices.name, notes=[f"there is no close on or before {today}{start}"])
    first, last = window[0], window[-1]
    row = StockRow(
        ticker=ticker,
        name=prices.name,
        as_of=last.day,
        price=last.close,
        currency=prices.currency,
        volume=last.volume,
        stale=(today - last.day).days > STALE_DAYS,
        usual_volume=usual_volume(prices, last),
        decimals=prices.decimals,
    )
    if row.stale:
        row.notes.append(f"the data is stale: its last close is from {last.day}, {(today - last.day).days:,} days ago")
    # Today's own close is often listed before it is known.
    if blank := [str(day) for day in prices.blank_days if first.day < day < today]:
        shown = ", ".join(blank[:3]) + (f" and {len(blank) - 3} more" if blank[3:] else "")
        row.notes.append(f"the close is missing for {shown}; only days with a close are counted")
    if gap := next(((old.day, new.day) for old, new in pairwise(window) if (new.day - old.day).days > GAP_DAYS), None):
        row.notes.append(f"there are no prices between {gap[0]} and {gap[1]}, so the change spans a longer time")
    if len(window) <= days:
        row.notes.append(f"no {days}-day change, as the data has only {plural(len(window), 'close')} up to {last.day}")
    elif jumps := unadjusted_splits(prices, window):
        row.notes.append(_split_note(jumps, last.close / first.close))
    else:
        row.change_percent, row.since, row.window = _percent_change(last.close / first.close), first.day, window
    return row


def _percent_change(factor: float) -> float:
    return round((factor - 1) * 100, 2) + 0.0  # never -0.0


def _split_note(jumps: list[Jump], factor: float) -> str:
    """The note that says why jumps like a split leave no change to give. `factor` is the last close over the first."""
    jump = jumps[0]
    move = f"the close goes from {jump.before.close:,.2f} to {jump.after.close:,.2f} on {jump.after.day}"
    if not (ratio := jump.marked_ratio or jump.likely_ratio) or len(jumps) > 1:
        return f"no change is given, as {move}, which looks like an unadjusted split or a change of unit"
    shares = Fraction(ratio).limit_denominator(1000)
    split = f"{shares.numerator}-for-{shares.denominator} split"
    adjusted = f"allowing for it, the change would be {_percent_change(factor * ratio):+.2f}%"
    if jump.marked_ratio:
        return f"no change is given, as the earlier prices are not adjusted for a {split} ({move}); {adjusted}"
    unadjusted = f"{_percent_change(factor):+.2f}% if there was none"
    return f"no change is given, as {move}, which looks like an unrecorded {split}; {adjusted}, and {unadjusted}"
