"""Reads the timestamps that pages, feeds and services send."""

from datetime import UTC, datetime

from dateutil import parser

HOURS_FROM_UTC = {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
HOURS_FROM_UTC |= {"CET": 1, "CEST": 2}


def timestamp(text: str | None) -> datetime | None:
    """An ISO or mail-style date as an aware datetime; None for anything else, such as "2 days ago"."""
    if not text or len(text) > 60:
        return None
    try:
        # Without a year of its own, a text would be completed from today's date.
        moment = parser.parse(text, default=datetime.min, tzinfos=_utc_offset_seconds)
        return moment.astimezone(UTC) if moment.year > 1000 else None
    except (ValueError, OverflowError):
        return None


def _utc_offset_seconds(zone: str | None, seconds: int | None) -> int:
    return seconds or HOURS_FROM_UTC.get(zone or "", 0) * 3600
