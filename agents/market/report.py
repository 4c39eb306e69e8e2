"""The market report."""

import datetime

from agents.market.headlines import Headline
from agents.market.table import StockRow, StockTable
from tools.report.blocks import Block, Bullets, Emphasis, Heading, Image, Link, Paragraph, Report, Span, Strong

CHART_DESCRIPTION = "Change in percent over the period, by ticker"


class MarketReport(Report):
    """The market table, its chart's file name, the outlook and the headlines."""

    date: datetime.date
    days: int
    source: str
    rows: list[StockRow]
    outlook: str
    headlines: list[Headline] | None = None  # None if no news source answered
    chart: str | None = None

    def file_name(self, day: datetime.date) -> str:
        return f"market_{day:%Y%m%d}.md"

    def blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading(f"Markets, {self.date:%A} {self.date.day} {self.date:%B %Y}", 1)]
        if not self.rows:
            return blocks
        blocks.append(StockTable(self.rows, self.days).block())
        if self.chart:
            blocks.append(Image(CHART_DESCRIPTION, self.chart))
        blocks += [Heading("Outlook"), Paragraph(self.outlook)]
        if self.headlines is not None:
            nothing = Paragraph("No headline of the past week names these tickers.")
            items = list(map(_headline_item, self.headlines))
            blocks += [Heading("Headlines"), Bullets(items) if items else nothing]
        method = f"Closing prices from {self.source}. Changes count trading days and leave dividends out."
        return [*blocks, Paragraph(Emphasis(method))]


def _headline_item(item: Headline) -> list[Span]:
    details = ", ".join(filter(None, [item.publisher, f"{item.date.day} {item.date:%b}"]))
    return [Strong(item.ticker), f", {item.tone}: " if item.tone else ": ", Link(item.title, item.url), f" ({details})"]
