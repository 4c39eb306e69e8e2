"""Daily closes from a folder of TICKER.csv files, as brokers and spreadsheets save them."""

import re
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

from agents.market.prices import DailyClose, PriceError, Prices, make_prices
from memory.errors import DaybreakError
from tools.cells import is_blank
from tools.dates import DateOrder, parse_date, settle_order
from tools.numbers import CURRENCIES, NumberError, certain_number, decimal_mark, read_with_either_mark
from tools.tables import WORKBOOK_SUFFIXES, NoHeaderError, SheetRow, column_name, read_rows

SUFFIXES = {".csv", ".tsv", *WORKBOOK_SUFFIXES}
# Each in order of preference.
DATE_COLUMNS = ("date", "datetime", "timestamp", "tradedate", "day", "time", "datum", "fecha", "data")
_ENGLISH_CLOSES = ("close", "closelast", "closeprice", "closingprice", "last", "lastprice", "price")
CLOSE_COLUMNS = (*_ENGLISH_CLOSES, "schluss", "schlusskurs", "cierre", "cloture", "adjclose", "adjustedclose")
VOLUME_COLUMNS = ("volume", "vol", "volumen")
SPLIT_COLUMNS = ("stocksplits", "splitcoefficient", "split")
TICKER_COLUMNS = ("ticker", "symbol")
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
    return all(_date_and_close(names)) or bool(_column_among(names, DATE_COLUMNS) and _ticker_close(names, ticker))


def _ticker_close(names: list[str], ticker: str) -> str:
    """The name of this ticker's close in a file with a column for each: Close_AAPL, AAPL.Close or AAPL. Or ""."""
    return _column_among(names, (f"close{ticker}", f"{ticker}close", f"adjclose{ticker}", f"{ticker}adjclose", ticker))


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
        kept = {
            name.replace(symbol, "", 1) or "price": name
            for name in names
            if name.startswith(symbol) or name.endswith(symbol)
        }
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
    names = list(rows[0].cells)
    (date_column, close), column = _date_and_close(names), _column_among(names, TICKER_COLUMNS)
    rows = [row for row in rows if row.sheet == rows[0].sheet and _is_day_row(row, date_column, close)]
    listed = {column_name(row.cells.get(column, "")) for row in rows if not row.fault} - {""}
    if len(listed) > 1 and column_name(ticker) not in listed:
        raise PriceError(f"it has closes of several tickers, and none of {ticker}")
    return [
        row for row in rows if len(listed) < 2 or row.fault or column_name(row.cells[column]) == column_name(ticker)
    ]


def _without_unix_time(text: str) -> str:
    """A date cell as it is, or in ISO form and UTC if it is a Unix time. The user's zone is not the exchange's."""
    is_unix_time = re.fullmatch(r"\d{10}(\d{3})?(\.\d+)?", text)
    return datetime.fromtimestamp(int(text[:10]), UTC).isoformat() if is_unix_time else text


def _trading_days(rows: list[SheetRow], date_column: str, order: DateOrder | None, ticker: str) -> list[date]:
    """The day at the exchange of each row. Raises PriceError for a row that is faulty or has no clear date."""
    # An exchange's midnight, written in UTC, falls on the day before. Such a file has Sundays and no Fridays.
    days, hours = [], {}
    earliest = 20 if ticker.upper().endswith(SUNDAY_EXCHANGES) else 0  # their own afternoons have Sundays too
    for at, row in enumerate(rows):
        try:
            if row.fault:
                raise PriceError(row.fault)
            days.append(parse_date(stamp := _without_unix_time(row.cells[date_column]), order))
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
            if ratio := _split_ratio(row.cells.get(split, ""), mark):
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


def _split_ratio(text: str, mark: str | None) -> float | None:
    """New shares for one old share, from a cell such as "2", "3:2" or "3/2". None where there was no split."""
    new, _, old = text.replace("/", ":").partition(":")
    ratio = (_amount(new, mark) or 1) / (_amount(old, mark) or 1)
    return ratio if ratio != 1 else None


def _stated_currency(rows: list[SheetRow], close_column: str) -> str | None:
    """The currency that a Currency column, the closes themselves or their header states. None if none does."""
    in_header = UNIT_IN_HEADER.search(close_column)
    numbers = ((row, read_with_either_mark(row.cells[close_column])) for row in rows)
    stated = (row.cells.get("currency", "")[:3] or (number.unit if number else "") for row, number in numbers)
    currency = next(filter(None, stated), in_header[0] if in_header else None)
    return currency.upper() if currency and currency.islower() else currency
