"""Share prices as a tool: the market report's own table."""

from typing import Annotated

from pydantic import Field

from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.market.declaration import MarketSettings
from agents.market.table import StockRow, price_folder, stock_table
from memory.errors import DaybreakError
from tools.text import plural

Tickers = Annotated[
    list[str],
    Field(
        json_schema_extra={
            "items": {"type": "string", "pattern": "^[A-Z0-9^][A-Z0-9.=-]{0,9}$"},
            "minItems": 1,
            "maxItems": 10,
        }
    ),
]


def get_stock_data(session: Session, tickers: Tickers, days: int = 5) -> ToolResult:
    """share prices

    "tickers": the stock ticker symbol of each company in the request. "days": the number of
    trading days that it names, else 5.
    """
    run = session.run
    table = stock_table(tickers or list(run.settings.of(MarketSettings).tickers), days, run.today, run.settings)
    if not table.rows:
        raise DaybreakError("No ticker was given. Name one, such as AAPL.")
    for warning in table.warnings:
        run.warn(warning)
    priced = [row for row in table.rows if row.price is not None]
    return ToolResult(
        " ".join(_price_sentence(row, days) for row in table.rows) if priced else None,
        blocks=[table.block()],
        stocks=table.rows,
    )


def _price_sentence(row: StockRow, days: int) -> str:
    """A sentence on the ticker's last close and its change over that many trading days."""
    if row.price is None:
        return f"There is no price for {row.ticker}."
    change = f", {row.change_text()} over {plural(days, 'trading day')}" if row.change_percent is not None else ""
    return f"{row.ticker} closed at {row.price_text()} on {row.as_of}{change}."


def prices_come_from_web(session: Session) -> bool:
    return price_folder(session.run.settings) is None
