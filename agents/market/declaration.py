"""What the runner knows of `daybreak market`."""

from pydantic import Field

from agents.runner.declaration import Declaration, Push
from memory.interactions import Interaction
from tools.settings import SettingsTable, Texts
from tools.text import plural


class MarketSettings(SettingsTable):
    tickers: Texts = Field(default=[])
    days: int = Field(default=5, ge=1)
    prices: str = ""


def _replaces(later: Interaction, earlier: Interaction) -> bool:
    """Whether a later run may replace an earlier one's report, since it has lost none of its prices nor its news."""
    reports = earlier.data, later.data
    was, now = ({(row["ticker"], data["days"]) for row in data["rows"] if row["as_of"]} for data in reports)
    return was <= now and bool(later.data["headlines"] or not earlier.data["headlines"])


DECLARATION = Declaration(
    "market",
    "market_report",
    MarketSettings,
    private=False,
    in_morning=lambda settings: bool(settings.of(MarketSettings).tickers),
    push=lambda run: Push(plural(len(run.data["rows"]), "ticker")),
    replaces=_replaces,
    has_page=True,
    without_small_models="headlines get no tone",
)
