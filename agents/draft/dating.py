"""A report's "on Monday" and "last year" as dates, which stay true in a draft that is written later."""

import re
from datetime import date, timedelta

from tools.dates import WEEKDAYS

FURTHEST_BACK = 2  # days. An earlier weekday may as well be a later one, on a page that was updated.
QUOTED = re.compile(r'(“[^”]*”|"[^"]*")')
# Not "on Monday, 3 May", "on Monday's show" or "on Sunday Night Football".
_WEEKDAY = re.compile(
    r"\b(?:([Oo])n|late|early|(?<=[a-z]ed )|(?<=said )) ?((?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)"
    r"(?: (?:morning|afternoon|evening|night))?\b(?!['’]s| [A-Z\d]|, (?:\d|[A-Z][a-z]+\.? \d))"
)
_RELATIVE = re.compile(
    r"(?<!the )(?<!of )"
    r"\b(?:(?:earlier |late )?(?:today|tonight|yesterday|(?:this|last) (?:week|month|year)))\b(?!['’]s)",
    re.IGNORECASE,
)


def with_dates(sentence: str, published: date) -> str:
    """For a sentence about the past. A quotation keeps its words."""

    def weekday(match: re.Match[str]) -> str:
        back = (published.weekday() - WEEKDAYS[match[2].lower()]) % 7
        return f"{match[1] or 'o'}n {spelt(published - timedelta(back))}" if back <= FURTHEST_BACK else match[0]

    def relative(match: re.Match[str]) -> str:
        if not match[0][1:].islower() or (match[0][0].isupper() and match.start()):  # part of a name
            return match[0]
        meant = {
            "today": f"on {spelt(published)}",
            "tonight": f"on {spelt(published)}",
            "yesterday": f"on {spelt(published - timedelta(1))}",
            "this week": "that week",
            "last week": "the week before",
            "this month": f"in {published:%B}",
            "last month": f"in {published.replace(day=1) - timedelta(1):%B}",
            "this year": f"in {published.year}",
            "last year": f"in {published.year - 1}",
        }[match[0].lower().removeprefix("earlier ").removeprefix("late ")]
        return meant[0].upper() + meant[1:] if match[0][0].isupper() else meant

    parts = QUOTED.split(sentence)
    parts[::2] = [_RELATIVE.sub(relative, _WEEKDAY.sub(weekday, part)) for part in parts[::2]]
    return "".join(parts)


def spelt(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
