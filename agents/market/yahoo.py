"""Daily closes from Yahoo's chart endpoint."""

import math
import struct
import time
from datetime import UTC, date, datetime, timedelta
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from agents.market.prices import DailyClose, PriceError, Prices, in_major_units
from tools.env import base_url
from tools.web.http import FetchError, request

# Yahoo answers 429 to most other agents, full browser names included.
HEADERS = {"User-Agent": "Mozilla/5.0"}
SPARE_DAYS = 60


def yahoo_prices(ticker: str, days: int, today: date) -> Prices:
    """Enough closes to look `days` trading days back from `today`."""
    end = datetime(today.year, today.month, today.day, tzinfo=UTC) + timedelta(days=7)
    start = end - timedelta(days=days * 1.6 + SPARE_DAYS)
    params = {"period1": f"{start.timestamp():.0f}", "period2": f"{end.timestamp():.0f}"}
    params |= {"interval": "1d", "events": "div,splits"}
    url = f"{base_url('YAHOO_CHART_URL', 'https://query2.finance.yahoo.com')}/v8/finance/chart/{quote(ticker, safe='')}"
    try:
        chart = request(url, params=params, headers=HEADERS).json()["chart"]
        if not chart["result"]:
            raise PriceError(f"Yahoo has no prices for it ({chart['error']['description']})")
        return _read(chart["result"][0])
    except FetchError as error:
        if error.http_status == 404:
            raise PriceError("Yahoo does not know this ticker; it may be misspelt or delisted") from None
        raise PriceError(f"no prices, as {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise PriceError("no prices, as Yahoo's reply was not in the expected form") from error


def _read(result: dict[str, Any]) -> Prices:
    meta, quotes = result["meta"], result["indicators"]["quote"][0]
    zone = ZoneInfo(meta["exchangeTimezoneName"])
    session = meta.get("currentTradingPeriod", {}).get("regular", {"start": 0, "end": 0})
    stamps = result.get("timestamp") or []
    volumes = quotes.get("volume") or [None] * len(stamps)
    by_day: dict[date, DailyClose] = {}
    listed = set()
    for stamp, close, volume in zip(stamps, quotes.get("close", []), volumes, strict=True):
        if stamp >= session["start"] and time.time() < session["end"]:
            continue  # the exchange is still open, so this is no close
        day = datetime.fromtimestamp(stamp, zone).date()
        listed.add(day)
        if close and 0 < close < math.inf:
            # Currencies and some indexes have no volume, which Yahoo gives as 0.
            earlier = by_day[day].volume if day in by_day else None
            by_day[day] = DailyClose(day, _as_quoted(close), volume or earlier)
    bars, currency = in_major_units([by_day[day] for day in sorted(by_day)], meta.get("currency"))
    splits = {
        datetime.fromtimestamp(split["date"], zone).date(): split["numerator"] / split["denominator"]
        for split in result.get("events", {}).get("splits", {}).values()
        if split["numerator"] and split["denominator"]
    }
    decimals = min(int(meta.get("priceHint", 2)), 8) + (2 if currency != meta.get("currency") else 0)
    name = meta.get("longName") or meta.get("shortName") or ""
    return Prices(bars, currency, name, decimals, splits, sorted(listed - set(by_day)))


def _as_quoted(close: float) -> float:
    """Yahoo keeps 32-bit floats: 269.70001220703125 was 269.7."""
    roundings = (float(f"{close:.{digits}g}") for digits in range(1, 10))
    return next((short for short in roundings if struct.unpack("f", struct.pack("f", short))[0] == close), close)
