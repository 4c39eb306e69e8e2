"""Share prices as a tool: the market report's own table."""

import re
from typing import Any

from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.spoken_sums import with_digits
from agents.ask.tool import Limited
from agents.ask.toolbox import lookup
from agents.market.declaration import MarketSettings
from agents.market.table import StockRow, price_folder, stock_table
from memory.errors import DaybreakError
from tools.calculator import written
from tools.evidence.terms import names
from tools.text import plural

TRADING_DAYS = {"day": 1, "session": 1, "week": 5, "fortnight": 10, "month": 21, "quarter": 63, "year": 252}
_TICKER = re.compile(r"(?<![\w.])(?:\$[A-Za-z]{1,5}|\^?[A-Z]{2,6}(?:[.=-][A-Z]{1,3})?|\d{4,6}\.[A-Z]{1,2})(?!\w)")
_NO_TICKERS = frozenset({"USD", "EUR", "GBP", "ETF", "CEO", "US", "USA", "UK", "EU", "PDF", "OK", "VS", "AND"})
_STOCK_WORDS = re.compile(
    r"(?i)\b(?:stocks?|shares|share prices?|tickers?|trading|nasdaq|s&p|dow jones)\b|\$[a-z]|\b(?:up"
    r"|down) (?:today|this week)"
)
_MOVE_WORDS = re.compile(
    r"(?i)\b(?:prices?|quote|clos(?:e|ed|ing)|compare|vs|versus|perform\w*|doing|worth|volume|up|down|moved?|changed?"
    r"|gain\w*|today|days?|weeks?|months?|year)\b|\bhow (?:did|has|is)\b|^(?:show|check|get)(?: me)? \S+$"
)
_PERIOD = re.compile(rf"(?i)(?:(\d{{1,4}})[ -](?:trading )?|\b(?:last|past|this|a) )({'|'.join(TRADING_DAYS)})")


def get_stock_data(session: Session, tickers: list[str], days: int = 5) -> ToolResult:
    """Get the share prices of stock tickers, and their change over some trading days."""
    run = session.run
    table = stock_table(tickers, days, run.today, run.settings)
    if not table.rows:
        raise DaybreakError("No ticker was given. Name one, such as AAPL.")
    for warning in table.warnings:
        run.warn(warning)
    priced = [row for row in table.rows if row.price is not None]
    return ToolResult(
        " ".join(_sentence(row, days) for row in table.rows) if priced else None,
        blocks=[table.block()],
        numbers=[written(round(row.price or 0, max(row.decimals, 2))) for row in priced],
        exact=True,
        stocks=table.rows,
    )


def _sentence(row: StockRow, days: int) -> str:
    if row.price is None:
        return f"There is no price for {row.ticker}."
    change = f", {row.change_text()} over {plural(days, 'trading day')}" if row.change_percent is not None else ""
    return f"{row.ticker} closed at {row.price_text()} on {row.as_of}{change}."


def from_web(session: Session) -> bool:
    return price_folder(session.run.settings) is None


def applies(session: Session) -> bool:
    task = session.task
    is_compared = re.match(r"(?i)compare\b", task) and _PERIOD.search(with_digits(task))
    is_bare = not _TICKER.sub("", task).strip(" ,?") and not session.offline
    may_be_ticker = _typed(session) and (is_bare or _MOVE_WORDS.search(task))
    return bool(_STOCK_WORDS.search(task) or is_compared or may_be_ticker) and not lookup.is_spelt_out(session)


def narrow(session: Session) -> dict[str, Any]:
    task, typed = session.task, _typed(session)
    if period := _PERIOD.search(with_digits(task)):
        days = int(period[1] or 1) * TRADING_DAYS[period[2].lower()]
    else:
        days = 1 if re.search(r"(?i)\btoday\b", task) else session.run.settings.of(MarketSettings).days
    companies = names(_TICKER.sub(",", task.partition(" ")[2]))
    most = 1 + len(re.findall(r"(?i), (?!and|last|over|past|please)|\b(?:and|or|vs|versus|with|against)\b", task))
    if typed and (len(typed) >= most or not companies):
        return {"tickers": typed, "days": days}
    if (
        re.search(r"(?i)\bmy (?:stocks|shares|tickers|portfolio)", task)
        and session.run.settings.of(MarketSettings).tickers
    ):
        return {"tickers": list(session.run.settings.of(MarketSettings).tickers), "days": days}
    symbol = {"type": "string", "pattern": "^[A-Z0-9^][A-Z0-9.=-]{0,9}$"}
    instruction = "Write the stock ticker symbol of each company in the request."
    return {"tickers": Limited(instruction, {"items": symbol, "minItems": 1, "maxItems": most}), "days": days}


def _typed(session: Session) -> list[str]:
    """Words in capitals, and the user's own tickers in any case."""
    own = {ticker.upper() for ticker in session.run.settings.of(MarketSettings).tickers if len(ticker) > 2}
    task = re.sub(r"[\w.]*\w", lambda word: word[0].upper() if word[0].upper() in own else word[0], session.task)
    found = (ticker.removeprefix("$").upper() for ticker in _TICKER.findall(task))
    return list(dict.fromkeys(ticker for ticker in found if ticker not in _NO_TICKERS))
