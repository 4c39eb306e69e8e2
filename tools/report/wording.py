"""Puts titles, days and lengths of time into the words that reports use."""

from datetime import date

from tools.text import plural, shorten


def day_name(day: date, today: date) -> str:
    """The shortest clear name of `day` as seen from `today`: "tomorrow", "Friday", "3 May" or "3 May 2027"."""
    ahead = (day - today).days
    if abs(ahead) <= 1:
        return ("yesterday", "today", "tomorrow")[ahead + 1]
    if 0 < ahead < 7:
        return f"{day:%A}"
    return f"{day.day} {day:%B}" + (f" {day.year}" if abs(ahead) > 120 else "")


def long_date(day: date) -> str:
    """The day in full, as in "Monday, 4 March 2024"."""
    return f"{day:%A}, {day.day} {day:%B %Y}"


def quoted(title: str) -> str:
    return f"“{shorten(title, 120)}”"


def lateness(days: int) -> str:
    return f"{plural(days, 'day')} late"


def duration(minutes: int) -> str:
    """A number of minutes in words, as in "1 h 30 min". Empty for 0."""
    hours, rest = divmod(minutes, 60)
    return " ".join(filter(None, [f"{hours} h" if hours else "", f"{rest} min" if rest else ""]))
