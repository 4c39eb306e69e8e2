"""What the runner knows of `daybreak market`."""

from pydantic import Field

from agents.runner.declaration import Declaration, Push
from tools.settings import SettingsTable, Texts
from tools.text import plural


class MarketSettings(SettingsTable):
    tickers: Texts = Field(default=[])
    days: int = Field(default=5, ge=1)
    prices: str = ""


DECLARATION = Declaration(
    "market",
    "market_report",
    MarketSettings,
    private=False,
    in_morning=lambda settings: bool(settings.of(MarketSettings).tickers),
    push=lambda run: Push(plural(len(run.data["rows"]), "ticker")),
    has_page=True,
)
