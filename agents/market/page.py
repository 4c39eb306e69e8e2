"""The prices on the day's page."""

import base64
from datetime import date
from pathlib import Path

from agents.market.chart import narrowed
from agents.market.report import CHART_DESCRIPTION, MarketReport
from agents.runner.page.contents import PagePart
from agents.runner.reruns import standing_reports
from memory.errors import DaybreakError
from memory.interactions import Interaction
from tools.files import read_limited

_LARGEST_CHART = 2_000_000
_ON_A_PHONE, _BESIDE_THE_TABLE = 320, 540


def part(runs: list[Interaction], today: date | None) -> PagePart:
    markets, figures = [], {}
    for run in standing_reports(runs):
        if (market := MarketReport.model_validate(run.data)).rows:
            markets.append(market)
            if market.chart:
                figures[market.chart] = _figure(Path(run.file or "").with_name(market.chart))
    return PagePart({"markets": markets, "figures": figures} if markets else {}, figures=figures)


def _figure(chart: Path) -> str:
    """As an image, an SVG can run no script and load nothing, whatever was done to the file."""
    try:
        drawn = read_limited(chart, _LARGEST_CHART)
    except DaybreakError:
        return ""
    narrow, wide = (
        f"data:image/svg+xml;base64,{base64.b64encode(narrowed(drawn, width)).decode()}"
        for width in (_ON_A_PHONE, _BESIDE_THE_TABLE)
    )
    source = f'<source media="(max-width: 32rem)" srcset="{narrow}">'
    return f'<figure><picture>{source}<img src="{wide}" alt="{CHART_DESCRIPTION}"></picture></figure>'
