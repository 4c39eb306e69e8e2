"""The days and sums of money that a message names, among which its deadline and its bill are sought."""

import re
from datetime import date, timedelta
from typing import NamedTuple

from agents.inbox.addressing import enclosures_of
from agents.inbox.report import day_of
from memory.message import Mail
from tools.days import dates_in, days_in
from tools.run import Run

FARTHEST_DEADLINE = timedelta(days=400)
_SUM = re.compile(r"(?<![\d.,])\d+(?:[.,]\d{3})*[.,]\d\d(?![.,]?\d)|(?<=[$€£¥₹])\d+(?![.,]?\d)")


class NamedDay(NamedTuple):
    """A day, with the words that name it, their sentence, and the attached file that has it, if any."""

    day: date
    words: str
    sentence: str
    attachment: str


def named_days(mail: Mail, sentences: list[str], run: Run) -> list[NamedDay]:
    """The days from its writing on that these sentences of a message name, and the coming ones in its enclosures.

    In a list's mail or an enclosure only dates count, since nothing tells which "Friday" is meant.
    """
    written = day_of(mail, run)
    reader, earliest = (dates_in, written + timedelta(1)) if mail.kind == "list" else (days_in, written)
    texts = [("", sentences, reader, earliest)]
    texts += [(name, enclosed, dates_in, run.today) for name, enclosed in enclosures_of(mail)]
    return [
        NamedDay(day, words, sentence, attachment)
        for attachment, text, read_days, first in texts
        for sentence in text
        for words, day in read_days(sentence, written, run.settings.date_order).items()
        if first <= day <= run.today + FARTHEST_DEADLINE
    ]


def sums_in(text: str) -> set[str]:
    """The sums of money in the text, as written: numbers with two decimals, or after a currency's sign."""
    return set(_SUM.findall(text))
