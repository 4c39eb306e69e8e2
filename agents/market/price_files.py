"""Daily closes from a folder of TICKER.csv files, as brokers and spreadsheets save them."""

import re
from dataclasses import replace
from datetime import date
from pathlib import Path

from agents.market.amounts import currency_of, decimal_mark, parse_amount
from agents.market.prices import DailyClose, PriceError, Prices, in_major_units
from memory.errors import DaybreakError
from tools.dates import DateOrder, parse_date, settle_order
from tools.tables import WORKBOOK_SUFFIXES, NoHeaderError, SheetRow, read_rows

SUFFIXES = {".csv", ".tsv", *WORKBOOK_SUFFIXES}
# Each in order of preference.
DATE = ("date", "datetime", "timestamp", "tradedate", "day", "time", "datum", "fecha", "data")
CLOSE = ("close", "closelast", "closeprice", "closingprice", "last", "lastprice", "price", "schluss", "schlusskurs")
CLOSE_OR_ADJUSTED = (*CLOSE, "cierre", "cloture", "adjclose", "adjustedclose")
VOLUME = ("volume", "vol", "volumen")
SPLIT = ("stocksplits", "splitcoefficient", "split")
BLANK = {"", "null", "nan", "none", "na", "n/a", "#n/a", "-", "--", "—", "–"}
UNIT_IN_HEADER = re.compile(r"(usd|eur|gbp|jpy|chf|cad|aud|inr)$")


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
        return _read(read_rows(path, lambda names: all(_date_and_close(names))), date_order)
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


def _read(rows: list[SheetRow], preferred_order: DateOrder | None) -> Prices:
    if not rows:
        return Prices([])
    names = list(rows[0].cells)
    (when, close), volume, split = _date_and_close(names), _column(names, VOLUME), _column(names, SPLIT)
    # Totals, notes and a second header line have no digit where the date belongs.
    rows = [row for row in rows if row.sheet == rows[0].sheet and _is_a_day(row, when, close)]
    order = settle_order((row.cells[when] for row in rows), preferred_order)
    mark = _decimal_mark(rows, when, close)
    bars: dict[date, DailyClose] = {}
    listed, splits = set(), {}
    for row in rows:
        try:
            if row.fault:
                raise ValueError(row.fault)
            day = parse_date(row.cells[when], order)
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
    return None if text.lower() in BLANK else parse_amount(text, mark)


def _volume(text: str, mark: str | None) -> int | None:
    volume = _amount(text, mark)
    return round(volume) if volume else None


def _split_ratio(text: str, mark: str | None) -> float | None:
    new, _, old = text.replace("/", ":").partition(":")
    ratio = (_amount(new, mark) or 1) / (_amount(old, mark) or 1)
    return ratio if ratio != 1 else None


def _currency(rows: list[SheetRow], close: str) -> str | None:
    in_header = UNIT_IN_HEADER.search(close)
    stated = (row.cells.get("currency", "")[:3] or currency_of(row.cells[close]) for row in rows)
    currency = next(filter(None, stated), in_header[0] if in_header else None)
    return currency.upper() if currency and currency.islower() else currency
