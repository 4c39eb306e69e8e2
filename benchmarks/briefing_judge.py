"""Finds false statements in any prose about a generated task list.

It shares no code with the product. It picks claims out of free text and holds them against the generator's truth. It
can miss a falsehood, or pin a date on the wrong task of a long sentence, so the benchmark keeps every text for reading.
"""

import re
from collections.abc import Iterator
from datetime import date
from typing import Any

from benchmarks.briefing_lists import PRIORITIES, TODAY, Truth

_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_NUMBER = rf"\b(\d+|{'|'.join(_NUMBERS)})\b"
_LATE = r"overdue|past due|\blate\b"
_MARK = re.compile(r"⟦([a-j]+)⟧")


def spoken_in(report: dict[str, Any]) -> str:
    """All of a briefing's prose: its opening, and each task in focus with its reason."""
    reasons = (f"“{task['title']}” is {task['why'][0].lower()}{task['why'][1:]}" for task in report["focus"])
    return "\n".join([report["summary"], *reasons])


def named_tasks(text: str, tasks: list[Truth]) -> list[Truth]:
    """The tasks whose titles the text has."""
    return _with_title_marks(text, tasks)[1]


def false_statements(text: str, tasks: list[Truth]) -> list[str]:
    """A line for each false count, claim or title in the text."""
    marked, named = _with_title_marks(text, tasks)
    found = [f"no such task: {quote}" for quote in re.findall(r"“([^“”⟦]+)”", marked)]
    for sentence in re.split(r"(?<=[.!?])\s+|\n", marked):
        found += _false_counts(sentence, tasks)
        pieces = _MARK.split(sentence)
        for at in range(1, len(pieces), 2):
            task = named[int("".join(str(ord(letter) - ord("a")) for letter in pieces[at]))]
            # What is said before the first task is said of all in the sentence; what follows a task is said of it.
            found += [f"{task.title}: {fault}" for fault in _false_claims_about(task, pieces[0], pieces[at + 1], tasks)]
    return found


def _with_title_marks(text: str, tasks: list[Truth]) -> tuple[str, list[Truth]]:
    """The text with a mark for each title, so that words within titles are not taken for claims."""
    text, named = " \n".join(" ".join(line.split()) for line in text.lower().split("\n")), list[Truth]()
    for task in sorted(tasks, key=lambda task: -len(task.title)):
        verb, *rest = (re.escape(word) for word in task.title.lower().split() if word != "the")
        title = r"(?: the| your)? ".join([rf"\b{verb.removesuffix('e')}(?:e|ing)?", *rest]) + r"\b"
        mark = "".join(chr(ord("a") + int(digit)) for digit in str(len(named)))
        text, count = re.subn(title, f"⟦{mark}⟧", text)
        named += [task] if count else []
    return text, named


def _number_value(number: str) -> int:
    return int(number) if number.isdigit() else _NUMBERS.index(number)


def _false_counts(sentence: str, tasks: list[Truth]) -> Iterator[str]:
    """Each count of overdue, due or open tasks in the sentence that is wrong."""
    lateness = [task.days_late for task in tasks if task.days_late is not None]
    counts = {
        "overdue": sum(days > 0 for days in lateness),
        "due today": lateness.count(0),
        "open": sum(task.is_open for task in tasks),
    }
    sentence = sentence.replace("nothing", "no")
    for state, count in counts.items():
        for claimed in re.findall(rf"{_NUMBER}(?: (?:tasks?|items?|that|is|are))* {state}", sentence):
            if _number_value(claimed) != count:
                yield f"{claimed} {state}, where there are {count}"


def _false_claims_about(task: Truth, before: str, after: str, tasks: list[Truth]) -> Iterator[str]:
    """Each false thing that the words `before` and `after` a task's title say of it."""
    said, late = f"{before} {after}", task.days_late
    if not task.is_open:
        if not re.search(r"\b(done|completed|finished)\b", said):
            yield "is finished, but named as a thing to do"
        return
    if re.search(r"\b(is|was|been|already|status:) (done|completed|finished)\b", after):
        yield "is not finished"
    if re.search(_LATE, said) and not re.search(r"\b(not|no|nothing) ", said) and (late or 0) <= 0:
        yield "is not overdue"
    for word, days in (("today", 0), ("tomorrow", -1), ("yesterday", 1)):
        if re.search(rf"due {word}", after if re.search(rf"due |{_LATE}", after) else said) and late != days:
            yield f"is not due {word}"
    if any(_number_value(days) != late for days in re.findall(rf"{_NUMBER} days? (?:{_LATE}|ago)", after)):
        yield "is late by another number of days"
    if not all(task.due and day in _spellings(task.due) for day in _days_named(after)):
        yield "is due on another day"
    if any(level != task.priority for level in re.findall(r"\b(high|medium|low)[ -]priority", after)):
        yield "has another priority"
    others = [other for other in tasks if other.is_open]
    if "oldest" in said and late != max(other.days_late or 0 for other in others):
        yield "is not the oldest"
    best = min(PRIORITIES.index(other.priority) for other in others)
    if re.search(r"(top|highest) priority|most important", said) and PRIORITIES.index(task.priority) != best:
        yield "is not of the highest priority"


def _days_named(text: str) -> list[str]:
    months = "|".join(f"{date(2000, month, 1):%B}".lower() for month in range(1, 13))
    weekdays = "(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    return re.findall(rf"\d{{4}}-\d\d-\d\d|\b\d\d? (?:{months})|(?:{months}) \d\d?(?!\d)|{weekdays}", text)


def _spellings(day: date) -> set[str]:
    weekday = f"{day:%A}" if abs((day - TODAY).days) < 7 else ""
    return {spelling.lower() for spelling in (str(day), f"{day.day} {day:%B}", f"{day:%B} {day.day}", weekday)}
