"""Small values as services send them: HTML snippets and timestamps."""

import warnings
from datetime import UTC, datetime

from bs4 import BeautifulSoup, UnusualUsageWarning
from dateutil import parser

from tools.text import one_line

warnings.filterwarnings("ignore", category=UnusualUsageWarning)


def plain_text(html: str) -> str:
    soup = BeautifulSoup(html, "lxml")
    for block in soup(["p", "br", "div", "li"]):
        block.insert_before(" ")
    return one_line(soup.get_text())


def timestamp(text: str | None) -> datetime | None:
    """An ISO or mail-style date as an aware datetime; None for anything else, such as "2 days ago"."""
    if not text or len(text) > 60:
        return None
    try:
        # Without a year of its own, a text would be completed from today's date.
        moment = parser.parse(text, default=datetime.min, tzinfos=lambda name, offset: offset or 0)
        return moment.astimezone(UTC) if moment.year > 1000 else None
    except (ValueError, OverflowError):
        return None
