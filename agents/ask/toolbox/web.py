"""Web search and share prices as tools. The prices are the market report's own table."""

from typing import Annotated

from pydantic import Field, JsonValue

from agents.ask.session import Session, ToolResult, as_tool_result
from agents.market.declaration import MarketSettings
from agents.market.table import StockRow, price_folder, stock_table
from memory.errors import DaybreakError
from tools.evidence.passages import passages_of
from tools.text import plural, shorten

MOST_HITS = 8
PAGES_READ = 5
_TICKER: dict[str, JsonValue] = {"type": "string", "pattern": "^[A-Z0-9^][A-Z0-9.=-]{0,9}$"}
Tickers = Annotated[list[str], Field(json_schema_extra={"items": _TICKER, "minItems": 1, "maxItems": 10})]


def web_search(session: Session, query: str) -> ToolResult:
    """a public fact or news that the files lack"""
    from tools.evidence.web_pages import read_hits
    from tools.web.search import search
    from tools.writer.answering import answer_question

    run = session.run
    run.stage(f"Searching web: {shorten(query, 100)}")
    results = search([query], ["web"], limit=MOST_HITS)
    for warning in results.warnings:
        run.warn(warning)
    if results.warnings and not results.hits:
        raise DaybreakError("The web could not be searched.")
    fetched = read_hits(run, results.hits, PAGES_READ)
    if fetched.unread and not fetched.pages:
        run.warn(f"None of the pages found could be read: {next(iter(fetched.unread.values()))}.")
    passages = [passage for page in fetched.pages for passage in passages_of(page)]
    answer = answer_question(session.question, passages, run.model)
    return as_tool_result(answer) if answer else ToolResult(None, brief="Not found on the web.")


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
    text = " ".join(_price_sentence(row, days) for row in table.rows)
    has_a_price = any(row.price is not None for row in table.rows)
    return ToolResult(text if has_a_price else None, blocks=[table.block()], stocks=table.rows)


def _price_sentence(row: StockRow, days: int) -> str:
    if row.price is None:
        return f"There is no price for {row.ticker}."
    change = f", {row.change_text()} over {plural(days, 'trading day')}" if row.change_percent is not None else ""
    return f"{row.ticker} closed at {row.price_text()} on {row.as_of}{change}."


def prices_come_from_web(session: Session) -> bool:
    return price_folder(session.run.settings) is None
