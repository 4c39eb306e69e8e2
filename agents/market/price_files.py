"""Daily closes from a folder of TICKER.csv files, as brokers and spreadsheets save them."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from agents.market.prices import DailyClose, PriceError, Prices, in_major_units
from memory.errors import DaybreakError
from tools.dates import DateOrder, parse_date, settle_order
from tools.numbers import CURRENCIES, NumberError, certain_number, decimal_mark, read_number
from tools.tables import WORKBOOK_SUFFIXES, NoHeaderError, SheetRow, column_name, read_rows

SUFFIXES = {".csv", ".tsv", *WORKBOOK_SUFFIXES}
# Each in order of preference.
DATE = ("date", "datetime", "timestamp", "tradedate", "day", "time", "datum", "fecha", "data")
CLOSE = ("close", "closelast", "closeprice", "closingprice", "last", "lastprice", "price", "schluss", "schlusskurs")
CLOSE_OR_ADJUSTED = (*CLOSE, "cierre", "cloture", "adjclose", "adjustedclose")
VOLUME = ("volume", "vol", "volumen")
SPLIT = ("stocksplits", "splitcoefficient", "split")
TICKER = ("ticker", "symbol")
BLANK = {"", "null", "nan", "none", "na", "n/a", "#n/a", "-", "--", "—", "–"}
UNIT_IN_HEADER = re.compile(r"(usd|eur|gbp|jpy|chf|cad|aud|inr)$")
# A time of day at which it could be midnight at an exchange further east.
EASTERN_MIDNIGHT = re.compile(r"[ T](1[1-9]|2[0-3]):[03]0(?::00(?:\.0+)?)? ?(?:Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?$")
SUNDAY_EXCHANGES = (".TA", ".SR", ".QA", ".KW", ".CA")
FRIDAY, SUNDAY = 4, 6


def price_files(folder: Path) -> dict[str, Path]:
    """The folder's price files by ticker, in upper case."""
    try:
        paths = [path for path in folder.iterdir() if path.suffix.lower() in SUFFIXES and path.name[0] not in ".~"]
    except OSError as error:
        raise PriceError(f"the price folder {folder} cannot be read ({error.strerror})") from None
    return {path.stem.upper(): path for path in sorted(paths, key=lambda path: (path.suffix.lower() == ".csv", path))}


def file_prices(folder: Path, ticker: str, date_order: DateOrder | None = None) -> Prices:
    path = price_files(folder).get(ticker.upper())
    if path is None:
        raise PriceError(f"there is no file {ticker}.csv in {folder}")
    try:
        rows = read_rows(path, lambda names: _is_header(names, column_name(ticker)))
        return _read(_own_rows(_own_columns(rows, ticker), ticker), ticker, date_order) if rows else Prices([])
    except NoHeaderError:
        raise PriceError(f"{path.name} needs a header row with the columns Date and Close") from None
    except DaybreakError as error:
        raise PriceError(f"{path.name}: {error}") from None


def _column(names: list[str], wanted: tuple[str, ...]) -> str:
    return next((name for want in wanted for name in names if UNIT_IN_HEADER.sub("", name) == want), "")


def _date_and_close(names: list[str]) -> tuple[str, str]:
    # yfinance heads its dates "Price", and writes "Date" two lines further down.
    from_yfinance = names[:1] == ["price"] and "close" in names
    return _column(names, DATE) or ("price" if from_yfinance else ""), _column(names, CLOSE_OR_ADJUSTED)


def _is_header(names: list[str], ticker: str) -> bool:
    if names[:1] == ["ticker"] and names[2:] and names[1] == names[2] != "":
        return True  # yfinance's columns, grouped by ticker
    return all(_date_and_close(names)) or bool(_column(names, DATE) and _close_of(names, ticker))


def _close_of(names: list[str], ticker: str) -> str:
    """In a file with a column for each ticker: Close_AAPL, AAPL.Close, or just AAPL."""
    return _column(names, (f"close{ticker}", f"{ticker}close", f"adjclose{ticker}", f"{ticker}adjclose", ticker))


def _own_columns(rows: list[SheetRow], ticker: str) -> list[SheetRow]:
    """Where the columns belong to several tickers, those of this one, under their plain names."""
    own, names = column_name(ticker), list(rows[0].cells)
    # yfinance has the field in one header line and the ticker in the other.
    tiers = {name: [name.partition("#")[0], column_name(cell)] for name, cell in rows[0].cells.items()}
    closes = [name for name in names if "close" in tiers[name]]
    if len(closes) > 1 and not re.search(r"\d", rows[0].cells[names[0]]):
        kept = {pair[pair[0] == own]: name for name, pair in tiers.items() if own in pair}
        if "close" not in kept:
            raise PriceError(f"it has closes of several tickers, and none of {ticker}")
        kept["date"] = names[0]
    elif names[0] == "ticker" and closes and "close" not in names:
        kept = {field: name for name, (_, field) in tiers.items()} | {"date": names[0]}
    elif not _date_and_close(names)[1]:
        kept = {
            name.replace(own, "", 1) or "price": name for name in names if name.startswith(own) or name.endswith(own)
        }
        kept["date"] = _column(names, DATE)
    elif any(len({row.cells[name] for name in closes}) > 1 for row in rows):
        raise PriceError("it has several columns named Close; keep one")
    else:
        return rows
    if not all(_date_and_close(list(kept))) or not kept["date"]:
        raise NoHeaderError("no header row was found")
    return [replace(row, cells={field: row.cells.get(name, "") for field, name in kept.items()}) for row in rows]


def _own_rows(rows: list[SheetRow], ticker: str) -> list[SheetRow]:
    """Where a column names several tickers, the rows of this one."""
    names = list(rows[0].cells)
    (when, close), column = _date_and_close(names), _column(names, TICKER)
    # Totals, notes and a second header line have no digit where the date belongs.
    rows = [row for row in rows if row.sheet == rows[0].sheet and _is_a_day(row, when, close)]
    listed = {column_name(row.cells.get(column, "")) for row in rows if not row.fault} - {""}
    if len(listed) > 1 and column_name(ticker) not in listed:
        raise PriceError(f"it has closes of several tickers, and none of {ticker}")
    return [
        row for row in rows if len(listed) < 2 or row.fault or column_name(row.cells[column]) == column_name(ticker)
    ]


def _stamp(text: str) -> str:
    """Unix time is written out, as the reader's own zone says nothing about an exchange's day."""
    is_unix_time = re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text)
    return datetime.fromtimestamp(int(text[:10]), UTC).isoformat() if is_unix_time else text


def _trading_days(rows: list[SheetRow], when: str, order: DateOrder | None, ticker: str) -> list[date]:
    """An exchange's midnight, written in UTC, falls on the day before. Such a file has Sundays and no Fridays."""
    days, hours = [], {}
    earliest = 20 if ticker.upper().endswith(SUNDAY_EXCHANGES) else 0  # their own afternoons have Sundays too
    for at, row in enumerate(rows):
        try:
            if row.fault:
                raise PriceError(row.fault)
            days.append(parse_date(stamp := _stamp(row.cells[when]), order))
        except DaybreakError as error:
            raise PriceError(f"line {row.line}: {error}") from None
        if (midnight := EASTERN_MIDNIGHT.search(stamp)) and int(midnight[1]) >= earliest:
            hours[at] = int(midnight[1])
    weekdays = {days[at].weekday() for at in hours}
    # Less than a week may hold no Sunday, but no exchange closes as late as 22:00 UTC.
    if FRIDAY not in weekdays and (SUNDAY in weekdays or min(hours.values(), default=0) >= 22):
        return [day + timedelta(at in hours) for at, day in enumerate(days)]
    return days


def _read(rows: list[SheetRow], ticker: str, preferred_order: DateOrder | None) -> Prices:
    if not rows:
        return Prices([])
    names = list(rows[0].cells)
    (when, close), volume, split = _date_and_close(names), _column(names, VOLUME), _column(names, SPLIT)
    order = settle_order((row.cells[when] for row in rows), preferred_order)
    mark = _decimal_mark(rows, when, close)
    bars: dict[date, DailyClose] = {}
    listed, splits = set(), {}
    for row, day in zip(rows, _trading_days(rows, when, order, ticker), strict=True):
        try:
            listed.add(day)
            if ratio := _split_ratio(row.cells.get(split, ""), mark):
                splits[day] = ratio
            if price := _amount(row.cells[close], mark):
                bar = DailyClose(day, price, _volume(row.cells.get(volume, ""), mark))
                if bars.setdefault(day, bar).close != price:
                    raise ValueError(f"{day} is there twice, with different closes; keep one row a day")
        except (ValueError, DaybreakError) as error:
            raise PriceError(f"line {row.line}: {error}") from None
    in_order, currency = in_major_units([bars[day] for day in sorted(bars)], _currency(rows, close))
    prices = Prices(in_order, currency, splits=splits, blank_days=sorted(listed - set(bars)))
    return replace(prices, decimals=4) if in_order and in_order[-1].close < 10 else prices


def _is_a_day(row: SheetRow, when: str, close: str) -> bool:
    text = row.cells[when]
    if row.fault or (not text and re.search(r"\d", row.cells[close])):
        return True  # to be refused with its line number
    is_remark = len(text.split()) > 1 and not any(cell for name, cell in row.cells.items() if name != when)
    return bool(re.search(r"\d", text)) and not is_remark


def _decimal_mark(rows: list[SheetRow], when: str, close: str) -> str | None:
    """As the closes show it, or else the other numbers."""
    others = (cell for row in rows for name, cell in row.cells.items() if name != when)
    return decimal_mark(row.cells[close] for row in rows) or decimal_mark(others)


def _amount(text: str, mark: str | None) -> float | None:
    if text.lower() in BLANK:
        return None
    number = certain_number(text, mark)
    if number.value < 0 or number.side or (number.unit and number.unit not in CURRENCIES):
        raise NumberError(f"“{text[:40]}” is not a number like the file's others")
    return float(number.value)


def _volume(text: str, mark: str | None) -> int | None:
    volume = _amount(text, mark)
    return round(volume) if volume else None


def _split_ratio(text: str, mark: str | None) -> float | None:
    new, _, old = text.replace("/", ":").partition(":")
    ratio = (_amount(new, mark) or 1) / (_amount(old, mark) or 1)
    return ratio if ratio != 1 else None


def _unit(text: str) -> str:
    number = read_number(text) or read_number(text, ",")
    return number.unit if number else ""


def _currency(rows: list[SheetRow], close: str) -> str | None:
    in_header = UNIT_IN_HEADER.search(close)
    stated = (row.cells.get("currency", "")[:3] or _unit(row.cells[close]) for row in rows)
    currency = next(filter(None, stated), in_header[0] if in_header else None)
    return currency.upper() if currency and currency.islower() else currency
