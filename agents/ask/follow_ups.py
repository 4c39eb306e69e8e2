"""Rewords "And of Denmark?" or "What is its capital?" so that it stands alone."""

import re

from agents.ask.conversation import Turn
from agents.ask.spoken_sums import OPERATION, numbers_in
from tools.evidence.figures import CALENDAR
from tools.evidence.terms import names, terms
from tools.model.client import Model
from tools.model.errors import ModelError

_ELLIPSIS = re.compile(r"(?i)(?:(?:and|so|ok(?:ay)?|now),? )?(?:(?:what|how) about|same for|and|now)\b,? (.+?)[?.!]*")
_WHOLE = re.compile(
    r"(?i)(?:wh\w+|how|is|are|do|does|did|can|please|show|find|get|tell|save|write|read|compare|search)\b"
)
_PREPOSITION = re.compile(r"(?i)^(?:of|for|in|on|at|with|from|to|over) ")
_POSSESSIVE = re.compile(r"(?i)\b(?:its|his|her|their)\b")
_PRONOUN = re.compile(
    r"(?i)\b(?:it|he|she|they|him|them|that (?:country|city|company|state|one))\b|(?<!is )(?<!are )\bthere\W*$"
)
_PERIOD = re.compile(
    r"(?i)\b(?:(?:the )?(?:last|past) )?(?:\d+ |last |past |this )(?:trading )?(?:days?|weeks?|months?|years?)"
)
_DAY = re.compile(r"(?i)\b(?:today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d\b")
_SUBJECT = re.compile(r"(?i)\b(?:of|in|for|on) ((?:(?:my|our|the) )?[\w-]+(?: [\w-]+)?)\W*$|\b((?:my|our) [\w-]+)")


def standing_alone(task: str, last: Turn, model: Model) -> str:
    """`task` itself unless it leans on the turn before it."""
    if not last.question or (OPERATION.search(task) and (numbers_in(task) or len(terms(task)) < 4)):
        return task
    if ellipsis := _ELLIPSIS.fullmatch(task):
        rest = ellipsis[1]
        if not _WHOLE.match(rest) and not _POSSESSIVE.match(rest):
            return _with_swap(last.question, rest, model)
        task = f"{rest}?" if _WHOLE.match(rest) else f"What is {rest}?"
    subject = _subject(last, task)
    if not subject or _names(task) or re.match(r"(?i)(?:save|write|put|store|add|append|thank)", task):
        return task
    task, changed = _POSSESSIVE.subn(lambda _: f"{subject}'s", task, count=1)
    return (
        task
        if changed
        else _PRONOUN.sub(lambda found: f"in {subject}?" if "there" in found[0] else subject, task, count=1)
    )


def _with_swap(question: str, rest: str, model: Model) -> str:
    """The earlier question, with the new thing in the place of the old one of its kind."""
    new, marked = _PREPOSITION.subn("", rest)
    for kind in (_PERIOD, _DAY, _YEAR):
        if found := kind.search(new):
            swapped, changed = kind.subn(found[0], question, count=1)
            return swapped if changed else f"{question.rstrip('?')} {rest}?"
    subject = _topic(question)
    if not subject:
        return f"What is {new}?"
    is_attribute = subject[0].isupper() and new.startswith("the ")
    if not (names(new) or marked or (not is_attribute and _is_like(new, subject, question, model))):
        return f"What is {new} of {subject}?"
    # "Compare AAPL and TSLA", then "and GOOG?", asks about GOOG alone.
    listed = "".join(f"(?:{re.escape(name)}(?:, and|,| and| vs| with) )?" for name in _names(question)[:-1])
    article = "(?:the )?" if new.lower().startswith(("the ", "my ")) else ""
    return re.sub(listed + article + re.escape(subject), lambda _: new, question, count=1)


def _is_like(new: str, subject: str, question: str, model: Model) -> bool:
    """After "the area of Finland", "denmark" is nearer to the subject, and "the population" to what was asked of it."""
    try:
        own, old, asked = model.embed([new, subject, question.replace(subject, "")], cache=False)
    except ModelError:
        return " " not in new
    return bool(own @ old > own @ asked)


def _subject(last: Turn, task: str) -> str | None:
    """What a pronoun stands for: the person just named in answer to "who", else what was asked about."""
    if re.match(r"(?i)who\b", last.question) and re.search(r"(?i)\b(?:s?he|his|her|him)\b", task):
        return next((name for name in names(last.reply) if name not in last.question), None)
    return _topic(last.question)


def _topic(question: str) -> str | None:
    if named := _names(question):
        return named[-1]
    found = _SUBJECT.search(question)
    return (found[1] or found[2]) if found else None


def _names(text: str) -> list[str]:
    """A capital at the start makes no name, unless the word is all capitals."""
    first, _, rest = text.partition(" ")
    found = names(text if first.isupper() else rest)
    return [name for name in found if name.casefold() not in CALENDAR and name != "I"]
