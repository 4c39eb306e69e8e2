"""The week's headlines about each ticker, and their tone."""

import re
from datetime import date
from typing import Literal

from pydantic import BaseModel

from agents.market.table import StockRow
from tools.text import words
from tools.web.search import Hit, search

Tone = Literal["positive", "negative", "mixed", "neutral"]
PER_TICKER = 3
DAYS = 7
MAX_TICKERS = 12
LEGAL_FORM = re.compile(
    r"(?i)(?:\.com)?,? (?:inc|corp|corporation|co|company|ltd|limited|plc|ag|se"
    r"|nv|n\.v|sa|s\.a|holdings?|group|platforms)\b.*"
)
GOOD = re.compile(
    r"ris(e|es|ing)|rose|gain(s|ed)?|jump(s|ed)?|surg(e|es|ed|ing)|soar(s|ed|ing)?|rall(y|ies|ied)|climb(s|ed)?"
    r"|rebound(s|ed)?|beats?|tops|upgrade[sd]?|raise[sd]|wins?|won|approv(al|es|ed)|strong(er)?|grow(s|th)?|grew"
    r"|boost(s|ed)?|bullish|outperforms?|higher|highs?|upbeat|recover(s|y|ed)"
)
BAD = re.compile(
    r"fall(s|ing)?|fell|drop(s|ped)?|slid(e|es)?|slip(s|ped)?|slump(s|ed)?|plung(e|es|ed)|sinks?|sank|tumbl(e|es|ed)"
    r"|declin(e|es|ed)|miss(es|ed)?|downgrade[sd]?|cuts?|slash(es|ed)|weak(er|ness)?|los(e|es|t)|warn(s|ed|ing)"
    r"|sue[sd]|fined|bearish|underperforms?|lower|lows?|crash(es|ed)?|disappoint(s|ed|ing)|halt(s|ed)|slow(s|ing|down)"
)
# More of these is bad, and less is good.
TROUBLE = re.compile(
    r"loss(es)?|lawsuits?|probes?|investigations?|recall(s|ed)?|layoffs|fraud|delay(s|ed)?|concerns?|fears?|outages?"
    r"|bankruptcy|selloff|breach"
)
BURDEN = re.compile(rf"costs?|debt|tariffs?|{TROUBLE.pattern}")
NEGATIONS = {"no", "not", "t", "never", "without", "fails", "failed", "avoids", "denies"}


class Headline(BaseModel):
    ticker: str
    title: str
    url: str
    publisher: str
    date: date
    tone: Tone


def find_headlines(rows: list[StockRow], today: date) -> tuple[list[Headline], list[str]]:
    """Dated headlines that name the company or its ticker, and the news source's warnings."""
    known = [row for row in rows if row.price is not None][:MAX_TICKERS]
    queries = [f"{company_name(row.name)} {row.ticker} stock".strip() for row in known]
    found = search(queries, ["news"], limit=20, recent=abs((date.today() - today).days) <= 1)
    headlines = []
    for row in known:
        about = {hit.title: item for hit in found.hits if (item := _headline(hit, row, today))}
        headlines += sorted(about.values(), key=lambda item: item.date, reverse=True)[:PER_TICKER]
    return headlines, found.warnings


def company_name(listed: str) -> str:
    return LEGAL_FORM.sub("", listed).removeprefix("The ")


def _headline(hit: Hit, row: StockRow, today: date) -> Headline | None:
    # A ticker such as A or ON is also a word.
    names = [row.ticker if len(row.ticker) > 2 else f"({row.ticker})", company_name(row.name)]
    named = any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", hit.title) for name in names if name)
    if not (named and hit.published and 0 <= (today - hit.published.date()).days <= DAYS):
        return None
    day = hit.published.date()
    return Headline(
        ticker=row.ticker, title=hit.title, url=hit.url, publisher=hit.publisher, date=day, tone=tone(hit.title)
    )


def tone(headline: str) -> Tone:
    """By its English wording alone."""
    terms = words(headline)
    signs = set()
    for at, term in enumerate(terms):
        sign = 1 if GOOD.fullmatch(term) else -1 if BAD.fullmatch(term) else 0
        neighbours = terms[max(0, at - 1) : at + 2]
        if sign and any(BURDEN.fullmatch(word) for word in neighbours):
            sign = -sign
        elif TROUBLE.fullmatch(term) and not any(GOOD.fullmatch(word) or BAD.fullmatch(word) for word in neighbours):
            sign = -1
        signs.add(-sign if NEGATIONS.intersection(terms[max(0, at - 2) : at]) else sign)
    if {1, -1} <= signs:
        return "mixed"
    return "positive" if 1 in signs else "negative" if -1 in signs else "neutral"
