"""Titles, days and lengths of time, as reports say them."""

from datetime import date

from tools.text import plural, shorten


def day_name(day: date, today: date) -> str:
    """The shortest name that can't be taken for another day."""
    ahead = (day - today).days
    if abs(ahead) <= 1:
        return ("yesterday", "today", "tomorrow")[ahead + 1]
    if 0 < ahead < 7:
        return f"{day:%A}"
    return f"{day.day} {day:%B}" + (f" {day.year}" if abs(ahead) > 120 else "")


def long_date(day: date) -> str:
    return f"{day:%A}, {day.day} {day:%B %Y}"


def quoted(title: str) -> str:
    return f"“{shorten(title, 120)}”"


def lateness(days: int) -> str:
    return f"{plural(days, 'day')} late"


def duration(minutes: int) -> str:
    hours, rest = divmod(minutes, 60)
    return " ".join(filter(None, [f"{hours} h" if hours else "", f"{rest} min" if rest else ""]))
