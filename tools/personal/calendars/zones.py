"""Finds time zones by the names that calendars use: IANA's, Windows' and Outlook's display names."""

import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from tools.text import fold

_DISPLAY_NAME = re.compile(r"\(?(?:UTC|GMT) ?(?:([+-])(\d{1,2})(?:[:.]?(\d\d))?)?\)?(.*)", re.IGNORECASE)
# Display names whose places are no city of the IANA database, or whose first city follows other rules.
_REGIONS = {
    "eastern time": "America/New_York",
    "central time": "America/Chicago",
    "mountain time": "America/Denver",
    "pacific time": "America/Los_Angeles",
    "atlantic time": "America/Halifax",
    "alaska": "America/Anchorage",
    "arizona": "America/Phoenix",
    "hawaii": "Pacific/Honolulu",
    "newfoundland": "America/St_Johns",
    "saskatchewan": "America/Regina",
    "indiana": "America/Indiana/Indianapolis",
    "central america": "America/Guatemala",
    "brasilia": "America/Sao_Paulo",
    "london": "Europe/London",
    "mumbai": "Asia/Kolkata",
    "beijing": "Asia/Shanghai",
    "coordinated universal time": "UTC",
}


def known_zone(name: str) -> tzinfo | None:
    """The zone with an IANA or Windows name, also behind a vendor's prefix such as /mozilla.org/20050126_1/."""
    parts = WINDOWS_TO_OLSON.get(name, name).strip("/ ").split("/")
    for start in range(len(parts)):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo("/".join(parts[start:]))
    return None


def displayed_zone(name: str) -> tzinfo | None:
    """The zone with a display name such as "(UTC+01:00) Amsterdam, Berlin", or None if it is unknown.

    The offset in such a name is winter's, so the places decide.
    """
    match = _DISPLAY_NAME.fullmatch(name.strip())
    places = fold(match[4] if match else name)
    region = next((zone for words, zone in _REGIONS.items() if words in places), None)
    if not match:
        return ZoneInfo(region) if region else None
    offset = timedelta(hours=int(match[2] or 0), minutes=int(match[3] or 0)) * (-1 if match[1] == "-" else 1)
    if not places:
        return timezone(offset)
    for key in filter(None, [region, *(_zones_by_city().get(place.strip()) for place in re.split("[,/:]", places))]):
        if offset in {ZoneInfo(key).utcoffset(datetime(datetime.now().year, month, 15)) for month in (1, 7)}:
            return ZoneInfo(key)
    return ZoneInfo(region) if region else None


@cache
def _zones_by_city() -> dict[str, str]:
    return {fold(key.rsplit("/", 1)[-1].replace("_", " ")): key for key in sorted(available_timezones())}
