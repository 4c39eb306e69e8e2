"""The market report: closes and changes computed from real prices, a chart, headlines and an outlook."""

import sys
from pathlib import Path
from typing import Annotated

if not __package__:  # Run as a script, it uses the packages beside it, whatever is installed.
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from agents.runner.script_guard import guard_script

    guard_script("market")

import typer

from agents.market.declaration import DECLARATION, MarketSettings
from agents.market.headlines import find_headlines
from agents.market.prices import price_files
from agents.market.report import MarketReport, comparison_chart, write_outlook
from agents.market.table import price_folder, stock_table
from agents.runner.agent import Agent
from tools.env import env
from tools.files import typed_path
from tools.run import Run
from tools.text import plural, slug


def market(
    run: Run,
    tickers: Annotated[list[str] | None, typer.Argument(help="As Yahoo writes them: AAPL, VOD.L, ^GSPC.")] = None,
    days: Annotated[int | None, typer.Option(metavar="N", help="Trading days to measure the change over.")] = None,
    prices: Annotated[Path | None, typer.Option(metavar="FOLDER", help="Read TICKER.csv files, not Yahoo.")] = None,
    headlines: Annotated[
        bool | None, typer.Option(help="Search the news for the tickers. Off by default with price files.")
    ] = None,
) -> MarketReport:
    """Compare closing prices, with a chart, headlines and an outlook.

    \b
    Examples:
      daybreak market AAPL TSLA --days 5
      daybreak market --prices ~/prices --date 2026-03-31
    """
    folder = typed_path(str(prices)) if prices else price_folder(run.settings)
    days = run.settings.of(MarketSettings).days if days is None else days
    tickers = tickers or run.settings.of(MarketSettings).tickers or (list(price_files(folder)) if folder else [])
    if not tickers:
        run.hint('No tickers are set. Name some (daybreak market AAPL), or set tickers = ["AAPL"] under [market].')

    run.stage("Reading prices")
    table = stock_table(tickers, days, run.today, run.settings, folder)
    for warning in table.warnings:
        run.warn(warning)
    # Who keeps prices in files has told no service what they hold.
    if headlines is None:
        headlines = not folder or bool(env("SEARXNG_URL"))
    news = None
    if headlines and any(row.price for row in table.rows):
        run.stage("Looking for headlines")
        found, warnings = find_headlines(table.rows, run.today, run.model)
        for warning in warnings:
            run.warn(warning)
        news = None if warnings and not found else found
    outlook = write_outlook(table, news or [])

    source = f"the folder “{folder.resolve().name}”" if folder else "Yahoo Finance"
    report = MarketReport(date=run.today, days=days, source=source, rows=table.rows, outlook=outlook, headlines=news)
    if chart := comparison_chart(table.rows, f"Change over {plural(days, 'trading day')}"):
        shown = " ".join([*(row.ticker for row in table.rows), f"{days}d"])
        report.chart = run.attach(f"market_{run.today:%Y%m%d}_{slug(shown)}.svg", chart)
    return report


AGENT = Agent(DECLARATION, market)

if __name__ == "__main__":
    AGENT.main()
