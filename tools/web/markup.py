"""Small values as services send them: HTML snippets and timestamps."""

import re
import warnings
from datetime import UTC, datetime

from bs4 import BeautifulSoup, UnusualUsageWarning
from dateutil import parser

from tools.text import one_line, printable

warnings.filterwarnings("ignore", category=UnusualUsageWarning)

ZONES = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}
BLOCK_TAG = re.compile(r"(?i)<(?=/?(?:p|br|div|li|t[dh]|h[1-6]|blockquote)\b)")


def plain_text(html: str) -> str:
    return one_line(BeautifulSoup(BLOCK_TAG.sub(" <", printable(html)), "lxml").get_text())


def timestamp(text: str | None) -> datetime | None:
    """An ISO or mail-style date as an aware datetime; None for anything else, such as "2 days ago"."""
    if not text or len(text) > 60:
        return None
    try:
        # Without a year of its own, a text would be completed from today's date.
        moment = parser.parse(text, default=datetime.min, tzinfos=_offset)
        return moment.astimezone(UTC) if moment.year > 1000 else None
    except (ValueError, OverflowError):
        return None


def _offset(zone: str | None, seconds: int | None) -> int:
    return seconds or ZONES.get(zone or "", 0) * 3600
