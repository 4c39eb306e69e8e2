"""A ticker's daily closes, from Yahoo or a folder of TICKER.csv files, and the splits that would distort them."""

import math
import re
import struct
import time
from calendar import FRIDAY, SUNDAY
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from memory.errors import DaybreakError
from tools.cells import is_blank
from tools.dates import DateOrder, parse_date, settle_order
from tools.env import base_url
from tools.numbers import CURRENCIES, NumberError, certain_number, decimal_mark, read_with_either_mark
from tools.tables import WORKBOOK_SUFFIXES, NoHeaderError, SheetRow, column_name, read_rows
from tools.web.http import FetchError, request

SUSPECT_PRICE_FACTOR = 1.45
SPLIT_MARK_DAYS = 10  # sources put the jump and the split's mark on different days
# A split multiplies the shares traded by about its ratio. News that moves a price as far does so many times over.
NEWS_VOLUME_FACTOR = 3
# New shares for one old share. A smaller split, such as 11-for-10, can't be told from a day's trading.
SMALL_SPLITS = tuple(ratio**way for ratio in (5 / 4, 4 / 3, 3 / 2, 5 / 3) for way in (1, -1))
MOST_MISFIT_LOG_RATIO = 0.05  # between a small split and the day's change
LEAST_SPLIT_IN_USUAL_MOVES = 10
# Some exchanges quote in hundredths of their currency.
MINOR_UNITS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ZAC": "ZAR", "ILA": "ILS"}

# Yahoo answers 429 to most other agents, full browser names included.
YAHOO_HEADERS = {"User-Agent": "Mozilla/5.0"}
CALENDAR_DAYS_PER_TRADING_DAY, SPARE_DAYS = 1.6, 60

SUFFIXES = {".csv", ".tsv", *WORKBOOK_SUFFIXES}
# Each in order of preference.
DATE_COLUMNS = ("date", "datetime", "timestamp", "tradedate", "day", "time", "datum", "fecha", "data")
_ENGLISH_CLOSES = ("close", "closelast", "closeprice", "closingprice", "last", "lastprice", "price")
CLOSE_COLUMNS = (*_ENGLISH_CLOSES, "schluss", "schlusskurs", "cierre", "cloture", "adjclose", "adjustedclose")
VOLUME_COLUMNS = ("volume", "vol", "volumen")
SPLIT_COLUMNS = ("stocksplits", "splitcoefficient", "split")
TICKER_COLUMNS = ("ticker", "symbol")
UNIT_IN_HEADER = re.compile(r"(usd|eur|gbp|jpy|chf|cad|aud|inr)$")
UNIX_TIME = re.compile(r"\d{10}(\d{3})?(\.\d+)?")
# A time of day at which it could be midnight at an exchange further east.
EASTERN_MIDNIGHT = re.compile(r"[ T](1[1-9]|2[0-3]):[03]0(?::00(?:\.0+)?)? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$")
SUNDAY_EXCHANGES = (".TA", ".SR", ".QA", ".KW", ".CA")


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
        fall = math.log(before.close / after.close)
        if abs(fall) < math.log(SMALL_SPLITS[0]) - MOST_MISFIT_LOG_RATIO:
            continue
        near = (ratio for day, ratio in prices.splits.items() if abs((day - after.day).days) <= SPLIT_MARK_DAYS)
        factor, volume = math.exp(abs(fall)), usual_volume(prices, after)
        # A recorded split must fit far better than no change does.
        if marked := next((ratio for ratio in near if abs(fall - math.log(ratio)) < abs(fall) / 2), None):
            jumps.append(Jump(before, after, marked))
        elif volume and (after.volume or 0) > NEWS_VOLUME_FACTOR * factor * volume:
            continue
        elif (likely := _small_split(prices, before, fall)) or factor >= SUSPECT_PRICE_FACTOR:
            jumps.append(Jump(before, after, None, likely))
    return jumps


def _small_split(prices: Prices, before: DailyClose, fall: float) -> float | None:
    """The ratio of a small split, such as 3-for-2, that fits a fall's log ratio, if this share seldom moves so far."""
    ratio = min(SMALL_SPLITS, key=lambda ratio: abs(fall - math.log(ratio)))
    month = [bar.close for bar in prices.bars if 0 <= (before.day - bar.day).days <= 31]
    usual = median([abs(math.log(new / old)) for old, new in pairwise(month)] or [0])
    fits = abs(fall - math.log(ratio)) <= MOST_MISFIT_LOG_RATIO
    return ratio if fits and abs(fall) >= LEAST_SPLIT_IN_USUAL_MOVES * usual else None


def usual_volume(prices: Prices, bar: DailyClose) -> float | None:
    """The median volume of the month before that close. None with fewer than five known volumes."""
    volumes = [earlier.volume for earlier in prices.bars if earlier.volume and 0 < (bar.day - earlier.day).days <= 31]
    return median(volumes) if len(volumes) >= 5 else None


class PriceError(DaybreakError):
    """A ticker has no usable prices. The message is made to follow the ticker: "AAPL: there is no file…"."""


def yahoo_prices(ticker: str, days: int, today: date) -> Prices:
    """Enough closes from Yahoo to look `days` trading days back from `today`. Raises PriceError if it has none."""
    end = datetime(today.year, today.month, today.day, tzinfo=UTC) + timedelta(days=7)
    start = end - timedelta(days=days * CALENDAR_DAYS_PER_TRADING_DAY + SPARE_DAYS)
    params = {"period1": f"{start.timestamp():.0f}", "period2": f"{end.timestamp():.0f}"}
    params |= {"interval": "1d", "events": "div,splits"}
    url = f"{base_url('YAHOO_CHART_URL', 'https://query2.finance.yahoo.com')}/v8/finance/chart/{quote(ticker, safe='')}"
    try:
        chart = request(url, params=params, headers=YAHOO_HEADERS).json()["chart"]
        if not chart["result"]:
            raise PriceError(f"Yahoo has no prices for it ({chart['error']['description']})")
        return _prices_in_reply(chart["result"][0])
    except FetchError as error:
        if error.http_status == 404:
            raise PriceError("Yahoo does not know this ticker; it may be misspelt or delisted") from None
        raise PriceError(f"no prices, as {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise PriceError("no prices, as Yahoo's reply was not in the expected form") from error


def _prices_in_reply(result: dict[str, Any]) -> Prices:
    meta, quotes = result["meta"], result["indicators"]["quote"][0]
    zone = ZoneInfo(meta["exchangeTimezoneName"])
    session = meta.get("currentTradingPeriod", {}).get("regular", {"start": 0, "end": 0})
    stamps = result.get("timestamp") or []
    volumes = quotes.get("volume") or [None] * len(stamps)
    closes: dict[date, DailyClose | None] = {}
    for stamp, close, volume in zip(stamps, quotes.get("close", []), volumes, strict=True):
        if stamp >= session["start"] and time.time() < session["end"]:
            continue  # the exchange is still open, so this is no close
        day = datetime.fromtimestamp(stamp, zone).date()
        earlier = closes.setdefault(day, None)
        if close and 0 < close < math.inf:
            # Currencies and some indexes have no volume, which Yahoo gives as 0.
            closes[day] = DailyClose(day, _as_quoted(close), volume or (earlier.volume if earlier else None))
    splits = {
        datetime.fromtimestamp(split["date"], zone).date(): split["numerator"] / split["denominator"]
        for split in result.get("events", {}).get("splits", {}).values()
        if split["numerator"] and split["denominator"]
    }
    decimals = min(int(meta.get("priceHint", 2)), 8) + (2 if meta.get("currency") in MINOR_UNITS else 0)
    name = meta.get("longName") or meta.get("shortName") or ""
    return replace(make_prices(closes, meta.get("currency"), splits), name=name, decimals=decimals)


def _as_quoted(close: float) -> float:
    """The shortest decimal that gives Yahoo's 32-bit float: 269.7 for 269.70001220703125."""
    roundings = (float(f"{close:.{digits}g}") for digits in range(1, 10))
    return next((short for short in roundings if struct.unpack("f", struct.pack("f", short))[0] == close), close)


def price_files(folder: Path) -> dict[str, Path]:
    """The folder's price files by ticker, in upper case."""
    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and path.name[0] not in ".~"]
    except OSError as error:
        raise PriceError(f"the price folder {folder} cannot be read ({error.strerror})") from None
    return {path.stem.upper(): path for path in sorted(paths, key=lambda path: (path.suffix.lower() == ".csv", path))}


def file_prices(folder: Path, ticker: str, date_order: DateOrder | None = None) -> Prices:
    """The prices in the folder's file for that ticker. Raises PriceError if it is missing or could be misread."""
    path = price_files(folder).get(ticker.upper())
    if path is None:
        raise PriceError(f"there is no file {ticker}.csv in {folder}")
    try:
        rows = read_rows(path, lambda names: _is_header(names, column_name(ticker)))
        rows = rows and _ticker_rows(_with_ticker_columns(rows, ticker), ticker)
        return _prices_in_rows(rows, ticker, date_order) if rows else Prices([])
    except NoHeaderError:
        raise PriceError(f"{path.name} needs a header row with the columns Date and Close") from None
    except DaybreakError as error:
        raise PriceError(f"{path.name}: {error}") from None


def _column_among(names: list[str], wanted: tuple[str, ...]) -> str:
    """The column name that matches the earliest of `wanted`, with or without a currency behind it. Empty if none."""
    return next((name for want in wanted for name in names if UNIT_IN_HEADER.sub("", name) == want), "")


def _date_and_close(names: list[str]) -> tuple[str, str]:
    """The names of the column of dates and of the column of closes, each empty if there is none."""
    # yfinance heads its dates "Price", and writes "Date" two lines further down.
    from_yfinance = names[:1] == ["price"] and "close" in names
    return _column_among(names, DATE_COLUMNS) or ("price" if from_yfinance else ""), _column_among(names, CLOSE_COLUMNS)


def _is_header(names: list[str], ticker: str) -> bool:
    """Whether a row with these column names heads a table of dates and closes that may be this ticker's."""
    if names[:1] == ["ticker"] and names[2:] and names[1] == names[2] != "":
        return True  # yfinance's columns, grouped by ticker
    own_close = (f"close{ticker}", f"{ticker}close", f"adjclose{ticker}", f"{ticker}adjclose", ticker)  # as AAPL.Close
    return all(_date_and_close(names)) or bool(_column_among(names, DATE_COLUMNS) and _column_among(names, own_close))


def _with_ticker_columns(rows: list[SheetRow], ticker: str) -> list[SheetRow]:
    """The rows with only this ticker's columns, under their plain names, where a file has columns for several."""
    symbol, names = column_name(ticker), list(rows[0].cells)
    # yfinance has the field in one header line and the ticker in the other.
    tiers = {name: [name.partition("#")[0], column_name(cell)] for name, cell in rows[0].cells.items()}
    closes = [name for name in names if "close" in tiers[name]]
    if len(closes) > 1 and not re.search(r"\d", rows[0].cells[names[0]]):
        kept = {(pair[1] if pair[0] == symbol else pair[0]): name for name, pair in tiers.items() if symbol in pair}
        if "close" not in kept:
            raise PriceError(f"it has closes of several tickers, and none of {ticker}")
        kept["date"] = names[0]
    elif names[0] == "ticker" and closes and "close" not in names:
        kept = {field: name for name, (_, field) in tiers.items()} | {"date": names[0]}
    elif not _date_and_close(names)[1]:
        of_symbol = [name for name in names if name.startswith(symbol) or name.endswith(symbol)]
        kept = {name.replace(symbol, "", 1) or "price": name for name in of_symbol}
        kept["date"] = _column_among(names, DATE_COLUMNS)
    elif any(len({row.cells[name] for name in closes}) > 1 for row in rows):
        raise PriceError("it has several columns named Close; keep one")
    else:
        return rows
    if not all(_date_and_close(list(kept))) or not kept["date"]:
        raise NoHeaderError("no header row was found")
    return [replace(row, cells={field: row.cells.get(name, "") for field, name in kept.items()}) for row in rows]


def _ticker_rows(rows: list[SheetRow], ticker: str) -> list[SheetRow]:
    """The first sheet's dated rows. Where a column names several tickers, only those of this ticker."""
    symbol, names = column_name(ticker), list(rows[0].cells)
    (date_column, close), column = _date_and_close(names), _column_among(names, TICKER_COLUMNS)
    rows = [row for row in rows if row.sheet == rows[0].sheet and _is_day_row(row, date_column, close)]
    listed = {column_name(row.cells.get(column, "")) for row in rows if not row.fault} - {""}
    if len(listed) > 1 and symbol not in listed:
        raise PriceError(f"it has closes of several tickers, and none of {ticker}")
    return [row for row in rows if len(listed) < 2 or row.fault or column_name(row.cells[column]) == symbol]


def _trading_days(rows: list[SheetRow], date_column: str, order: DateOrder | None, ticker: str) -> list[date]:
    """The day at the exchange of each row. Raises PriceError for a row that is faulty or has no clear date."""
    # An exchange's midnight, written in UTC, falls on the day before. Such a file has Sundays and no Fridays.
    days, hours = [], {}
    earliest = 20 if ticker.upper().endswith(SUNDAY_EXCHANGES) else 0  # their own afternoons have Sundays too
    for at, row in enumerate(rows):
        try:
            if row.fault:
                raise PriceError(row.fault)
            if UNIX_TIME.fullmatch(stamp := row.cells[date_column]):  # The user's zone is not the exchange's.
                stamp = datetime.fromtimestamp(int(stamp[:10]), UTC).isoformat()
            days.append(parse_date(stamp, order))
        except DaybreakError as error:
            raise PriceError(f"line {row.line}: {error}") from None
        if (midnight := EASTERN_MIDNIGHT.search(stamp)) and int(midnight[1]) >= earliest:
            hours[at] = int(midnight[1])
    weekdays = {days[at].weekday() for at in hours}
    # Less than a week may hold no Sunday, but no exchange closes as late as 22:00 UTC.
    if FRIDAY not in weekdays and (SUNDAY in weekdays or min(hours.values(), default=0) >= 22):
        return [day + timedelta(days=1) if at in hours else day for at, day in enumerate(days)]
    return days


def _prices_in_rows(rows: list[SheetRow], ticker: str, preferred_order: DateOrder | None) -> Prices:
    """The closes, volumes and splits in one ticker's rows. Raises PriceError with the line of a doubtful cell."""
    names = list(rows[0].cells)
    date_column, close = _date_and_close(names)
    volume, split = _column_among(names, VOLUME_COLUMNS), _column_among(names, SPLIT_COLUMNS)
    order = settle_order((row.cells[date_column] for row in rows), preferred_order)
    others = (cell for row in rows for name, cell in row.cells.items() if name != date_column)
    mark = decimal_mark(row.cells[close] for row in rows) or decimal_mark(others)
    closes: dict[date, DailyClose | None] = {}
    splits = {}
    for row, day in zip(rows, _trading_days(rows, date_column, order, ticker), strict=True):
        try:
            earlier = closes.setdefault(day, None)
            new, _, old = row.cells.get(split, "").replace("/", ":").partition(":")  # shares, as "2", "3:2" or "3/2"
            if (ratio := (_amount(new, mark) or 1) / (_amount(old, mark) or 1)) != 1:
                splits[day] = ratio
            if price := _amount(row.cells[close], mark):
                shares = _amount(row.cells.get(volume, ""), mark)
                if earlier and earlier.close != price:
                    raise PriceError(f"{day} is there twice, with different closes; keep one row a day")
                closes[day] = earlier or DailyClose(day, price, round(shares) if shares else None)
        except DaybreakError as error:
            raise PriceError(f"line {row.line}: {error}") from None
    prices = make_prices(closes, _stated_currency(rows, close), splits)
    return replace(prices, decimals=4) if prices.bars and prices.bars[-1].close < 10 else prices


def _is_day_row(row: SheetRow, date_column: str, close_column: str) -> bool:
    """Whether a row is meant as a day's prices, and is no total, remark or second header line."""
    text = row.cells[date_column]
    if row.fault or (not text and re.search(r"\d", row.cells[close_column])):
        return True  # to be refused with its line number
    is_remark = len(text.split()) > 1 and not any(cell for name, cell in row.cells.items() if name != date_column)
    return bool(re.search(r"\d", text)) and not is_remark


def _amount(text: str, mark: str | None) -> float | None:
    """A cell's price or volume, or None if it is blank. Raises NumberError if it is negative or no clear number."""
    if is_blank(text.removeprefix("#")):  # A spreadsheet's price function gives #N/A for a day without trading.
        return None
    number = certain_number(text, mark)
    if number.value < 0 or number.side or (number.unit and number.unit not in CURRENCIES):
        raise NumberError(f"“{text[:40]}” is not a number like the file's others")
    return float(number.value)


def _stated_currency(rows: list[SheetRow], close_column: str) -> str | None:
    """The currency that a Currency column, the closes themselves or their header states. None if none does."""
    in_header = UNIT_IN_HEADER.search(close_column)
    numbers = ((row, read_with_either_mark(row.cells[close_column])) for row in rows)
    stated = (row.cells.get("currency", "")[:3] or (number.unit if number else "") for row, number in numbers)
    currency = next(filter(None, stated), in_header[0] if in_header else None)
    return currency.upper() if currency and currency.islower() else currency
