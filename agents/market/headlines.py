"""The week's headlines about each ticker, and their tone."""

import re
from datetime import date
from typing import Literal

from pydantic import BaseModel

from agents.market.table import StockRow
from tools.evidence.claims import entailment
from tools.model.client import Model
from tools.web.search import search

Tone = Literal["positive", "negative", "neutral"]
HEADLINES_PER_TICKER = 3
OLDEST_HEADLINE_DAYS = 7
MOST_SEARCHED_TICKERS = 12
LEGAL_FORM = re.compile(
    r"(?i)(?:\.com)?,? (?:inc|corp|corporation|co|company|ltd|limited|plc|ag|se"
    r"|nv|n\.v|sa|s\.a|holdings?|group|platforms)\b.*"
)
GOOD_AND_BAD_NEWS = ("Something good happened to the company.", "Something bad happened to the company.")
LEAST_TONE_MARGIN_LOG_ODDS = 2.0  # of good news over bad, or the reverse


class Headline(BaseModel):
    ticker: str
    title: str
    url: str
    publisher: str
    date: date
    tone: Tone | None = None


def find_headlines(rows: list[StockRow], today: date, model: Model) -> tuple[list[Headline], list[str]]:
    """The past week's headlines that name each row's company or ticker, and the news source's warnings."""
    known = [row for row in rows if row.price is not None][:MOST_SEARCHED_TICKERS]
    queries = [f"{company_name(row.name)} {row.ticker} stock".strip() for row in known]
    found = search(queries, ["news"], limit=20, recent=abs((date.today() - today).days) <= 1)
    headlines = []
    for row in known:
        # A ticker such as A or ON is also a word.
        names = filter(None, [row.ticker if len(row.ticker) > 2 else f"({row.ticker})", company_name(row.name)])
        named, about = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)"), {}
        for hit in found.hits:
            day = hit.published.date() if hit.published else date.min
            if named.search(hit.title) and 0 <= (today - day).days <= OLDEST_HEADLINE_DAYS:
                item = Headline(ticker=row.ticker, title=hit.title, url=hit.url, publisher=hit.publisher, date=day)
                about[hit.title] = item
        headlines += sorted(about.values(), key=lambda item: item.date, reverse=True)[:HEADLINES_PER_TICKER]
    for headline in headlines:
        headline.tone = tone(headline.title, model)
    return headlines, found.warnings


def company_name(listed: str) -> str:
    """A listed name without its legal form: "Apple" for "Apple Inc."."""
    return LEGAL_FORM.sub("", listed).removeprefix("The ")


def tone(headline: str, model: Model) -> Tone | None:
    """Whether a headline is good, bad or neutral news for its company. None without the small models."""
    if not (odds := entailment([(headline, reading) for reading in GOOD_AND_BAD_NEWS], model)):
        return None
    (good, _), (bad, _) = odds
    return "neutral" if abs(good - bad) < LEAST_TONE_MARGIN_LOG_ODDS else "positive" if good > bad else "negative"
