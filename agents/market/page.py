"""The prices on the day's page."""

import base64
from contextlib import suppress
from datetime import date
from pathlib import Path

from agents.market.report import MarketReport
from agents.runner.page.contents import PagePart
from agents.runner.reruns import standing_reports
from memory.errors import DaybreakError
from memory.interactions import Interaction
from tools.files import read_limited

_LARGEST_CHART = 2_000_000


def part(runs: list[Interaction], today: date | None) -> PagePart:
    markets = []
    for run in standing_reports(runs):
        if (market := MarketReport.model_validate(run.data)).rows:
            markets.append((market, _embedded(Path(run.file or "").with_name(market.chart)) if market.chart else None))
    return PagePart({"markets": markets} if markets else {})


def _embedded(chart: Path) -> str | None:
    """As an image, an SVG can run no script and load nothing, whatever was done to the file."""
    with suppress(DaybreakError):
        return "data:image/svg+xml;base64," + base64.b64encode(read_limited(chart, _LARGEST_CHART)).decode()
    return None
