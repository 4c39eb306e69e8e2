"""Daily closes from Yahoo's chart endpoint."""

import math
import struct
import time
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from typing import Any
from urllib.parse import quote
from zoneinfo import ZoneInfo

from agents.market.prices import MINOR_UNITS, DailyClose, PriceError, Prices, make_prices
from tools.env import base_url
from tools.web.http import FetchError, request

# Yahoo answers 429 to most other agents, full browser names included.
HEADERS = {"User-Agent": "Mozilla/5.0"}
SPARE_DAYS = 60


def yahoo_prices(ticker: str, days: int, today: date) -> Prices:
    """Enough closes from Yahoo to look `days` trading days back from `today`. Raises PriceError if it has none."""
    end = datetime(today.year, today.month, today.day, tzinfo=UTC) + timedelta(days=7)
    start = end - timedelta(days=days * 1.6 + SPARE_DAYS)
    params = {"period1": f"{start.timestamp():.0f}", "period2": f"{end.timestamp():.0f}"}
    params |= {"interval": "1d", "events": "div,splits"}
    url = f"{base_url('YAHOO_CHART_URL', 'https://query2.finance.yahoo.com')}/v8/finance/chart/{quote(ticker, safe='')}"
    try:
        chart = request(url, params=params, headers=HEADERS).json()["chart"]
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
    """The closes, splits, currency and name in one result of Yahoo's chart reply, less a session that is still open."""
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
