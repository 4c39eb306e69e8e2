"""The prices on the day's page."""

import base64
from datetime import date
from pathlib import Path

from agents.market.report import CHART_DESCRIPTION, MarketReport, narrowed
from agents.runner.page.contents import PagePart
from agents.runner.reruns import standing_reports
from memory.errors import DaybreakError
from memory.interactions import Interaction
from tools.files import read_limited

_LARGEST_CHART_BYTES = 2_000_000
_PHONE_CHART_PIXELS, _DESKTOP_CHART_PIXELS = 320, 540


def part(runs: list[Interaction], today: date | None) -> PagePart:
    """The Markets section of the day's page: the reports of these runs that no rerun replaced, with their charts."""
    markets, figures = [], {}
    for run in standing_reports(runs):
        if (market := MarketReport.model_validate(run.data)).rows:
            markets.append(market)
            if market.chart:
                figures[market.chart] = _chart_html(Path(run.file or "").with_name(market.chart))
    return PagePart({"markets": markets, "figures": figures} if markets else {}, figures=figures)


def _chart_html(chart: Path) -> str:
    """The HTML that shows a chart file in one width for phones and one for wide screens. Empty if it is unreadable."""
    # As an image, an SVG can run no script and load nothing, whatever was done to the file.
    try:
        drawn = read_limited(chart, _LARGEST_CHART_BYTES)
    except DaybreakError:
        return ""
    narrow, wide = (
        f"data:image/svg+xml;base64,{base64.b64encode(narrowed(drawn, width)).decode()}"
        for width in (_PHONE_CHART_PIXELS, _DESKTOP_CHART_PIXELS)
    )
    source = f'<source media="(max-width: 32rem)" srcset="{narrow}">'
    return f'<figure><picture>{source}<img src="{wide}" alt="{CHART_DESCRIPTION}"></picture></figure>'
