"""The comparison chart: each ticker's change since the start of its period, as an SVG that needs nothing else."""

import math
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from html import escape
from xml.etree import ElementTree

from agents.market.table import StockRow

WIDTH, HEIGHT = 760, 360
LEFT, RIGHT, TOP, BOTTOM = 60, 590, 48, 322
LABEL_HEIGHT, LETTER_WIDTH = 17, 8
# Told apart with any kind of colour vision (Okabe and Ito).
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#767676")


@dataclass(frozen=True)
class Axes:
    """The chart's trading days and percentage grid lines, which place each point in pixels."""

    days: dict[date, int]  # trading days only, so that weekends leave no hole
    levels: list[float]

    def x(self, day: date) -> float:
        """The horizontal position of a trading day."""
        return LEFT + (RIGHT - LEFT) * self.days[day] / (len(self.days) - 1)

    def y(self, percent: float) -> float:
        """The vertical position of a change in percent."""
        return BOTTOM - (BOTTOM - TOP) * (percent - self.levels[0]) / (self.levels[-1] - self.levels[0])


def comparison_chart(rows: list[StockRow], title: str) -> str | None:
    """An SVG chart of each row's change over its period. None if no row has a change.

    Stale rows are left out beside current ones, and so are rows past the eighth.
    """
    changed = [row for row in rows if row.window]
    drawn = ([row for row in changed if not row.stale] or changed)[: len(COLOURS)]
    if not drawn:
        return None
    lines = [{bar.day: (bar.close / row.window[0].close - 1) * 100 for bar in row.window} for row in drawn]
    days = sorted({day for line in lines for day in line})
    levels = _grid_levels([value for line in lines for value in line.values()])
    axes = Axes({day: at for at, day in enumerate(days)}, levels)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" height="{HEIGHT}"'
        ' role="img" font-family="system-ui, sans-serif" font-size="13">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>',
        f'<text x="{LEFT}" y="26" font-size="15" font-weight="600">{escape(title)}</text>',
        *_grid_svg(axes),
    ]
    heights = _label_heights([axes.y(line[max(line)]) for line in lines])
    for row, line, height, colour in zip(drawn, lines, heights, COLOURS, strict=False):
        points = " ".join(f"{axes.x(day):.1f},{axes.y(value):.1f}" for day, value in line.items())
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


def _grid_svg(axes: Axes) -> list[str]:
    """The SVG elements of the grid lines, and of the labels on both axes."""
    parts = []
    for level in axes.levels:
        y, colour = axes.y(level), "#e4e4e4" if level else "#888"
        parts.append(f'<path d="M{LEFT} {y:.1f}H{RIGHT}" stroke="{colour}"/>')
        parts.append(_text_svg(LEFT - 8, y, f"{level:+g}%" if level else "0%", "end"))
    days = list(axes.days)
    for day in days[:: -math.ceil(len(days) / 6)]:
        parts.append(_text_svg(axes.x(day), BOTTOM + 18, str(day), "middle"))
    return parts


def _label_heights(wanted: list[float]) -> list[float]:
    """The height of each line's label: the one wanted, moved only as far as it takes for labels not to overlap."""
    heights, floor = list(wanted), 0.0
    for left, index in enumerate(sorted(range(len(wanted)), key=wanted.__getitem__), start=1 - len(wanted)):
        heights[index] = floor = min(max(wanted[index], floor + LABEL_HEIGHT), BOTTOM + left * LABEL_HEIGHT)
    return heights


def _text_svg(x: float, y: float, text: str, anchor: str, colour: str = "#555") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" text-anchor="{anchor}" fill="{colour}">{escape(text)}</text>'
