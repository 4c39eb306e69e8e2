"""The market report, with its chart as an SVG that needs nothing else, and an outlook that predicts nothing."""

import datetime
import math
from functools import lru_cache
from html import escape
from xml.etree import ElementTree

from agents.market.headlines import Headline
from agents.market.table import StockRow, StockTable
from tools.report.blocks import Block, Bullets, Emphasis, Heading, Image, Link, Paragraph, Report, Span, Strong
from tools.text import joined_with_and, plural

CHART_DESCRIPTION = "Change in percent over the period, by ticker"

MOST_DESCRIBED_TICKERS = 4
HEAVY_VOLUME_FACTOR = 1.5
AT_HIGH = "{} ended on the period's best close."
AT_LOW = "{} ended on the period's weakest close."
HEAVY_TRADING = "On the last day, trading in {} was unusually heavy."
GOOD_NEWS = "Headlines on {} lean positive."
BAD_NEWS = "Headlines on {} lean negative."

# The chart, in pixels.
WIDTH, HEIGHT = 760, 360
LEFT, RIGHT, TOP, BOTTOM = 60, 590, 48, 322
LABEL_HEIGHT, LETTER_WIDTH = 17, 8
# Told apart with any kind of colour vision (Okabe and Ito).
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#767676")


class MarketReport(Report):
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
            items: list[list[Span]] = []
            for item in self.headlines:
                details = ", ".join(filter(None, [item.publisher, f"{item.date.day} {item.date:%b}"]))
                tone = f", {item.tone}: " if item.tone else ": "
                items.append([Strong(item.ticker), tone, Link(item.title, item.url), f" ({details})"])
            blocks += [Heading("Headlines"), Bullets(items) if items else nothing]
        method = f"Closing prices from {self.source}. Changes count trading days and leave dividends out."
        return [*blocks, Paragraph(Emphasis(method))]


def write_outlook(table: StockTable, headlines: list[Headline]) -> str:
    """A paragraph on the overall trend, the tickers' moves, highs and lows, heavy trading and the news' tone."""
    changed = [row for row in table.rows if row.change_percent is not None]
    current = sorted((row for row in changed if not row.stale), key=lambda row: -(row.change_percent or 0))
    described = current if len(current) <= MOST_DESCRIBED_TICKERS else current[:2] + current[-2:]
    moves = list(map(_move_sentence, described))
    parts = [f"{_trend(current)}.", *moves] if current[1:] else moves
    if parts:
        period = "trading day" if table.days == 1 else plural(table.days, "trading day")
        parts[0] = f"Over the last {period} {parts[0]}"
    parts += _signal_sentences(described, headlines)
    for row in changed:
        if row.stale:
            parts.append(f"{_move_sentence(row)[:-1]} in the period up to {row.as_of}, where its data ends.")
    if unknown := [row.ticker for row in table.rows if row.change_percent is None]:
        parts.append(f"No change can be given for {joined_with_and(unknown)}.")
    return " ".join(parts)


def _trend(ranked: list[StockRow]) -> str:
    """A clause on the overall trend of two or more rows, which come best first."""
    changes = [row.change_percent or 0 for row in ranked]
    everything, best = ("both", "better") if len(ranked) == 2 else ("all", "best")
    leader, tied = ranked[0].ticker, changes[0] == changes[1]
    if changes[-1] > 0:
        return f"{everything} rose" + ("" if tied else f", led by {leader}")
    if changes[0] < 0:
        return f"{everything} fell" + ("" if tied else f", and {leader} held up {best}")
    return "the picture is mixed" if any(changes) else "nothing moved"


def _move_sentence(row: StockRow) -> str:
    if not row.change_percent:
        return f"{row.ticker} was unchanged at {row.price_text()}."
    verb = "rose" if row.change_percent > 0 else "fell"
    return f"{row.ticker} {verb} {abs(row.change_percent):.2f}% to {row.price_text()}."


def _signal_sentences(rows: list[StockRow], headlines: list[Headline]) -> list[str]:
    """Sentences on the tickers that closed at the period's high or low, traded heavily, or had one-sided news."""
    found: dict[str, list[str]] = {wording: [] for wording in (AT_HIGH, AT_LOW, HEAVY_TRADING, GOOD_NEWS, BAD_NEWS)}
    for row in rows:
        *earlier, last = [bar.close for bar in row.window]
        if len(earlier) > 1 and not min(earlier) <= last <= max(earlier):
            found[AT_HIGH if last > max(earlier) else AT_LOW].append(row.ticker)
        if row.volume and row.usual_volume and row.volume >= HEAVY_VOLUME_FACTOR * row.usual_volume:
            found[HEAVY_TRADING].append(row.ticker)
        tones = [item.tone for item in headlines if item.ticker == row.ticker]
        if abs(lean := tones.count("positive") - tones.count("negative")) >= 2:
            found[GOOD_NEWS if lean > 0 else BAD_NEWS].append(row.ticker)
    return [wording.format(joined_with_and(tickers)) for wording, tickers in found.items() if tickers]


def comparison_chart(rows: list[StockRow], title: str) -> str | None:
    """An SVG chart of up to eight rows' changes, stale ones only if none is current. None if no row has a change."""
    changed = [row for row in rows if row.window]
    drawn = ([row for row in changed if not row.stale] or changed)[: len(COLOURS)]
    if not drawn:
        return None
    lines = [{bar.day: (bar.close / row.window[0].close - 1) * 100 for bar in row.window} for row in drawn]
    days = sorted({day for line in lines for day in line})  # trading days only, so that weekends leave no hole
    x_of = {day: LEFT + (RIGHT - LEFT) * at / (len(days) - 1) for at, day in enumerate(days)}
    levels = _grid_levels([value for line in lines for value in line.values()])

    def y_of(percent: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (percent - levels[0]) / (levels[-1] - levels[0])

    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}"'
        ' role="img" font-family="system-ui, sans-serif" font-size="13">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>',
        f'<text x="{LEFT}" y="26" font-size="15" font-weight="600">{escape(title)}</text>',
    ]
    for level in levels:
        y, colour = y_of(level), "#e4e4e4" if level else "#888"
        parts.append(f'<path d="M{LEFT} {y:.1f}H{RIGHT}" stroke="{colour}"/>')
        parts.append(_text_svg(LEFT - 8, y, f"{level:+g}%" if level else "0%", "end"))
    parts += [_text_svg(x_of[day], BOTTOM + 18, str(day), "middle") for day in days[:: -math.ceil(len(days) / 6)]]
    heights = _label_heights([y_of(line[max(line)]) for line in lines])
    for row, line, height, colour in zip(drawn, lines, heights, COLOURS, strict=False):
        points = " ".join(f"{x_of[day]:.1f},{y_of(value):.1f}" for day, value in line.items())
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(_text_svg(RIGHT + 8, height, f"{row.ticker[:12]} {row.change_text()}", "start", colour))
    return "\n".join([*parts, "</svg>\n"])


@lru_cache(maxsize=16)  # The reader builds the page anew for each view.
def narrowed(chart: bytes, width: int) -> bytes:
    """A chart's SVG at that width in pixels, with only the plot squeezed, so that labels stay legible on a phone."""
    try:
        return ElementTree.tostring(_squeeze_plot(ElementTree.fromstring(chart), width))
    except (ElementTree.ParseError, LookupError, ValueError):  # The user has changed the file.
        return chart


def _squeeze_plot(svg: ElementTree.Element, width: int) -> ElementTree.Element:
    """Change a parsed chart to that width: scale its lines, move its labels, and drop dates that would overlap."""
    labels = {side: svg.findall(f"{{*}}text[@text-anchor='{side}']") for side in ("end", "middle", "start")}
    left, margin = (14 + LETTER_WIDTH * max(len(text.text or "") for text in labels[side]) for side in ("end", "start"))
    right = width - margin
    scale = (right - left) / (RIGHT - LEFT)
    svg.attrib |= {"viewBox": f"0 0 {width} {HEIGHT}", "width": str(width)}
    for line in [*svg.findall("{*}path"), *svg.findall("{*}polyline")]:
        line.set("transform", f"matrix({scale:.4f} 0 0 1 {left - LEFT * scale:.1f} 0)")
        line.set("vector-effect", "non-scaling-stroke")
    svg.findall("{*}text")[0].set("x", "0")
    for side, x in (("end", left - 6), ("start", right + 6)):
        for label in labels[side]:
            label.set("x", str(x))
    room = LETTER_WIDTH * len(" 2000-01-01 ")
    taken_from = math.inf
    for label in labels["middle"]:  # From the last day backwards.
        at = left + (float(label.attrib["x"]) - LEFT) * scale
        if room / 2 <= at <= taken_from - room:
            label.set("x", f"{at:.1f}")
            taken_from = at
        else:
            svg.remove(label)
    return svg


def _grid_levels(values: list[float]) -> list[float]:
    """Round percentages at even steps, for grid lines that enclose the values."""
    low, high = min(values), max(values)
    rough = max(high - low, 0.1) / 5
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = math.floor(low / step)
    return [count * step for count in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _label_heights(wanted: list[float]) -> list[float]:
    """The height of each line's label: the one wanted, moved only as far as it takes for labels not to overlap."""
    heights, floor = list(wanted), 0.0
    for left, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__), start=1 - len(wanted)):
        heights[index] = floor = min(max(wanted[index], floor + LABEL_HEIGHT), BOTTOM + left * LABEL_HEIGHT)
    return heights


def _text_svg(x: float, y: float, text: str, anchor: str, colour: str = "#555") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'
