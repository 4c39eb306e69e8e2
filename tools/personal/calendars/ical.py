"""Cuts an iCalendar file into its entries, so that each is parsed alone: a broken one spoils no other."""

import io
import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo
from functools import cache
from itertools import filterfalse
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

import recurring_ical_events
from dateutil.rrule import rrulestr
from icalendar import Calendar, Component, Timezone
from icalendar.timezone.windows_to_olson import WINDOWS_TO_OLSON

from memory.errors import DaybreakError
from tools.personal.problems import Problem
from tools.text import fold, shorten

# What the iCalendar libraries raise on malformed entries.
READ_ERRORS = (ValueError, KeyError, TypeError, AttributeError, OverflowError, IndexError)

_KINDS = ("VEVENT", "VTODO", "VTIMEZONE")
_TIME_PROPERTIES = ("DTSTART", "DTEND", "DUE", "RECURRENCE-ID", "EXDATE", "RDATE")
_KEPT = {*_TIME_PROPERTIES, "UID", "SUMMARY", "LOCATION", "STATUS", "TRANSP", "DURATION", "RRULE", "SEQUENCE"}
_KEPT |= {"PRIORITY", "COMPLETED", "PERCENT-COMPLETE", "X-MICROSOFT-CDO-ALLDAYEVENT", "X-MICROSOFT-CDO-BUSYSTATUS"}
CALL_PROPERTIES = ("CONFERENCE", "X-GOOGLE-CONFERENCE", "X-MICROSOFT-SKYPETEAMSMEETINGURL")
_MEETING_PROPERTIES = ("ORGANIZER", "ATTENDEE", "DESCRIPTION", "URL", *CALL_PROPERTIES)
_MOST_REPEATS_A_DAY = 48
_MOST_REPEATS = 300_000
_NAME = re.compile(r"[\w-]*")
# Some programs leave a zone's name unquoted although it has a colon or a comma in it.
_TZID = re.compile(r';TZID=(?:"([^"]*)"|([^;"]*)(?=;|:[^:]*$))', re.IGNORECASE)
_OUTLOOK_UID = "040000008200E00074C5B7101A82E008"
# From UTC, this far ahead is the right day for local midnight anywhere between Hawaii and New Zealand.
_TO_LOCAL_DAY = timedelta(hours=13)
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


@dataclass(slots=True)
class Entry:
    kind: str  # VEVENT, VTODO or VTIMEZONE
    line: int  # where it begins
    lines: list[str]  # unparsed

    def raw(self, name: str) -> str:
        """The entry's first whole line for that property, such as "DTSTART:20260304". Empty if it has none."""
        return next((line for line in self.lines if line[: len(name) + 1].upper() in (f"{name}:", f"{name};")), "")

    @property
    def title(self) -> str:
        return shorten(self.raw("SUMMARY").partition(":")[2].replace("\\", ""), 60)


class CalendarText:
    """An iCalendar file cut into entries, with its own properties in `header` and its faults in `problems`."""

    def __init__(self, text: str, name: str, zone: tzinfo) -> None:
        self.name = name
        self.problems: list[Problem] = []
        self._entries: list[Entry] = []
        self.header: dict[str, str] = {}
        self._split(text)
        self._home_zone = _known_zone(self.header.get("X-WR-TIMEZONE", ""))
        self._floating_zone = self._home_zone or zone
        self._zones: dict[str, tzinfo | None] = {}

    def series(self, kind: str) -> list[list[Entry]]:
        """The entries of one kind, such as VEVENT, grouped by UID: an event together with its changed repeats."""
        groups: dict[str, list[Entry]] = {}
        for entry in self._entries:
            if entry.kind == kind:
                groups.setdefault(entry.raw("UID").partition(":")[2].strip() or f"line {entry.line}", []).append(entry)
        return list(groups.values())

    def parse(self, entries: list[Entry]) -> list[Any]:
        """Parse a series into the library's components, with a zone on every time and known faults mended."""
        components = [self._parse_entry(entry) for entry in entries]
        for main in components:
            if "RECURRENCE-ID" not in main and ("DTSTART" in main or "DUE" in main):
                self._mend_rule(main)
        if main := next((component for component in components if "RRULE" in component), None):
            for component in components:
                _complete_repeat(component, main)
        return components

    @staticmethod
    def repeats(components: list[Any]) -> Any:
        """The library's query for a parsed series' occurrences, which has `between` and `all`."""
        calendar = Calendar()
        calendar.subcomponents = components
        return recurring_ical_events.of(calendar, components=[components[0].name])

    def _split(self, text: str) -> None:
        """Fill the entries and the header from the file's text, without alarms and properties that nothing uses."""
        entry: Entry | None = None
        began = ended = in_alarm = False
        for number, line in _unfolded(text):
            name = match[0].upper() if (match := _NAME.match(line)) else ""
            value = line[len(name) + 1 :].strip()
            kind = value.upper() if name in ("BEGIN", "END") else ""
            if kind == "VCALENDAR" or (kind in _KINDS and name == "BEGIN"):
                self._note_if_unclosed(entry)
                began, ended, in_alarm = began or kind == "VCALENDAR", name == "END", False
                entry = Entry(kind, number, []) if kind in _KINDS else None
            elif entry is None:
                self.header.setdefault(name, value)
            elif kind == entry.kind:
                self._entries.append(entry)
                entry = None
            elif entry.kind == "VTIMEZONE":
                entry.lines.append(line.strip())
            elif kind:
                in_alarm = name == "BEGIN"
            elif (name in _KEPT or (name in _MEETING_PROPERTIES and entry.kind == "VEVENT")) and not in_alarm and value:
                entry.lines.append(line.rstrip())
        if not began:
            raise DaybreakError("it is not an iCalendar file; export or share the calendar as .ics")
        self._note_if_unclosed(entry)
        if not ended:
            self.problems.append(Problem(self.name, 0, "", "the file is cut short, so entries may be missing"))

    def _note_if_unclosed(self, entry: Entry | None) -> None:
        if entry:
            self.problems.append(Problem(self.name, entry.line, entry.title, f"END:{entry.kind} is missing"))

    def _parse_entry(self, entry: Entry) -> Any:
        # The library keeps zones by name for the whole process, so it is never shown one: files reuse names.
        component: Any = Component.from_ical(_component_text(entry.kind, filterfalse(_is_time_property, entry.lines)))
        for line in filter(_is_time_property, entry.lines):
            named = _TZID.search(line)
            # Unlike other components, a VEVENT collects its errors.
            parsed: Any = Component.from_ical(_component_text("VEVENT", [_TZID.sub("", line)]))
            if parsed.errors or not parsed:
                raise ValueError(f"“{shorten(line, 60)}” is not a valid time")
            for name, value in parsed.items():
                for moment in getattr(value, "dts", [value]):
                    moment.dt = self._with_zone(moment.dt, (named[1] or named[2] or "") if named else "")
                component.add(name, value)
        if broken := [name for name, _ in component.errors if name in ("RRULE", "DURATION")]:
            raise ValueError(f"its {broken[0]} is not valid")
        _mend_end(component)
        return component

    def _with_zone(self, moment: Any, zone_name: str) -> Any:
        if isinstance(moment, tuple):  # a period
            return tuple(self._with_zone(part, zone_name) for part in moment)
        if not isinstance(moment, datetime):
            return moment
        if moment.tzinfo:
            return moment.astimezone(self._home_zone or UTC)
        return moment.replace(tzinfo=self._zone(zone_name) if zone_name else self._floating_zone)

    def _zone(self, name: str) -> tzinfo:
        if name not in self._zones:
            self._zones[name] = _known_zone(name) or self._zone_defined_in_file(name) or _displayed_zone(name)
        if zone := self._zones[name]:
            return zone
        raise ValueError(f"its time zone “{shorten(name, 60)}” is unknown")

    def _zone_defined_in_file(self, name: str) -> tzinfo | None:
        for entry in self._entries:
            if entry.kind == "VTIMEZONE" and entry.raw("TZID").partition(":")[2].replace("\\", "").strip('"') == name:
                definition: Any = Timezone.from_ical(_component_text("VTIMEZONE", entry.lines))
                zone: tzinfo = definition.to_tz(lookup_tzid=False)
                return zone
        return None

    def _mend_rule(self, main: Any) -> None:
        """Check a series' repeat rules, and give UNTIL the type of the start, as the last repeat is otherwise lost."""
        start = main.get("DTSTART", main.get("DUE")).dt
        # A CalDAV server replaces the PRODID, but keeps the UID.
        by_outlook = "microsoft" in self.header.get("PRODID", "").lower() or _OUTLOOK_UID in str(main.get("UID"))
        for rule in values_of(main, "RRULE"):
            _check_rule(rule, start)
            for until in rule.get("UNTIL", []):
                rule["UNTIL"] = [self._last_moment(until, start, by_outlook)]

    def _last_moment(self, until: date, start: date, by_outlook: bool) -> date:
        """A rule's UNTIL in the type of the series' start: a time in UTC, or a date for whole days."""
        if isinstance(start, datetime):
            moment = until if isinstance(until, datetime) else datetime.combine(until, time(23, 59, 59))
            return moment.replace(tzinfo=moment.tzinfo or start.tzinfo).astimezone(UTC) if until.year < 9999 else moment
        if not isinstance(until, datetime):
            return until
        # Outlook ends a series of whole days at the last one's local midnight, written in UTC.
        is_midnight = until.tzinfo and until.minute % 15 == 0 and by_outlook
        return (until + _TO_LOCAL_DAY if is_midnight else until).date()


def values_of(component: Any, name: str) -> list[Any]:
    """All values of a component's property. The library gives a list only where there are several."""
    values = component.get(name, [])
    return values if isinstance(values, list) else [values]


def _mend_end(component: Any) -> None:
    """Move an end that lies before its start to the next day, if it is meant for after midnight, or to the start."""
    # The library would swap the two.
    if "DTSTART" not in component or "DTEND" not in component:
        return
    start, end = component["DTSTART"].dt, component["DTEND"].dt
    if isinstance(start, datetime) and not isinstance(end, datetime):
        end = datetime.combine(end, time.min, start.tzinfo)
    if type(start) is type(end) and end < start:
        overnight = end + timedelta(days=1)
        component["DTEND"].dt = overnight if start < overnight <= start + timedelta(hours=12) else start


def _check_rule(rule: Any, start: date) -> None:
    """Raise ValueError for a repeat rule that would take long to follow, or that matches no day."""
    frequency, interval = rule.get("FREQ", [""])[0], rule.get("INTERVAL", [1])[0]
    per_hour = len(rule.get("BYMINUTE", [0])) * len(rule.get("BYSECOND", [0]))
    per_day = per_hour * len(rule.get("BYHOUR", range(24 if frequency == "HOURLY" else 1)))
    if frequency in ("SECONDLY", "MINUTELY") or interval < 1 or per_day > _MOST_REPEATS_A_DAY:
        raise ValueError(f"it repeats more than {_MOST_REPEATS_A_DAY} times a day or by the minute")
    if per_day > 1 and per_day * (date.today() - date(start.year, 1, 1)).days > _MOST_REPEATS:
        raise ValueError("it has repeated too often since its start")
    # For a day that never comes, dateutil searches until the year 9999. So it is tried in a like year shortly before.
    like = next(year for year in range(9971, 9900, -1) if monthrange(year, 2) == monthrange(start.year, 2))
    endless = re.sub(r"(?:^|;)(?:UNTIL|COUNT)=[^;]*", "", rule.to_ical().decode())
    beyond = frequency == "HOURLY" and any(abs(place) > per_hour for place in rule.get("BYSETPOS", []))
    if beyond or not any(rrulestr(endless, dtstart=datetime(like, *start.timetuple()[1:6]))):
        raise ValueError("its repeat rule matches no day")


def _complete_repeat(component: Any, main: Any) -> None:
    """Give a changed repeat the properties that it lacks from its `main` event, and dates for whole days."""
    # Outlook leaves out what didn't change, and points at the repeats of a whole-day series with times.
    for name in ("SUMMARY", "LOCATION", *_MEETING_PROPERTIES):
        if name not in component and name in main:
            component[name] = main[name]
    if "DTSTART" not in main or isinstance(main["DTSTART"].dt, datetime):
        return
    for name in ("RECURRENCE-ID", "EXDATE"):
        for value in values_of(component, name):
            for moment in getattr(value, "dts", [value]):
                if isinstance(moment.dt, datetime):
                    moment.dt = (moment.dt + _TO_LOCAL_DAY).date()


def _is_time_property(line: str) -> bool:
    return line[:13].upper().startswith(_TIME_PROPERTIES)


def _component_text(kind: str, lines: Iterable[str]) -> str:
    return "\r\n".join([f"BEGIN:{kind}", *lines, f"END:{kind}", ""])


def _unfolded(text: str) -> Iterator[tuple[int, str]]:
    """The text's lines with their continuation lines joined, each with the number of its first line."""
    start, parts = 0, list[str]()
    for number, raw in enumerate(io.StringIO(text.lstrip("\ufeff"), newline=None), start=1):
        line = raw.rstrip("\n")
        if line[:1] in (" ", "\t") and parts:
            parts.append(line[1:])
        elif line.strip():
            if parts:
                yield start, "".join(parts)
            start, parts = number, [line.lstrip()]
    if parts:
        yield start, "".join(parts)


def _known_zone(name: str) -> tzinfo | None:
    """The zone with an IANA or Windows name, also behind a vendor's prefix such as /mozilla.org/20050126_1/."""
    parts = WINDOWS_TO_OLSON.get(name, name).strip("/ ").split("/")
    for start in range(len(parts)):
        with suppress(KeyError, ValueError, OSError):
            return ZoneInfo("/".join(parts[start:]))
    return None


def _displayed_zone(name: str) -> tzinfo | None:
    """The zone with a display name such as "(UTC+01:00) Amsterdam, Berlin", or None if it is unknown."""
    # The offset in such a name is winter's, so the places decide.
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
