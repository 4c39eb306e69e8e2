"""Finds the event or task that a mail moves, cancels or settles."""

import re
from contextlib import suppress
from datetime import date, time, timedelta
from typing import Any, NamedTuple

from agents.briefing.agenda import clock
from agents.briefing.facts import Facts
from agents.briefing.parts import ALL_DAY, Notice
from agents.inbox.marks import current_marks
from agents.inbox.report import InboxReport, Item
from tools.days import WEEK, days_in
from tools.evidence.terms import terms
from tools.judge.verdicts import chance_of_yes, chances, time_in
from tools.model.errors import ModelError
from tools.personal.calendars.event import Event
from tools.personal.mail.quoting import without_prefixes
from tools.personal.notes.entries import subject_terms
from tools.run import Run
from tools.text import shorten

MOST_MAILS, MOST_OFFERED = 30, 2
FRESH_FOR = timedelta(days=3)  # A mail that names no day is about a series' next meeting for this long.
# Set on smol3:3b with benchmarks.day_of_a_person. It is lukewarm on the right entry, and picks badly from a menu.
CHANCE_WITH_TWO_SIGNS, CHANCE_WITH_ONE_SIGN = 0.2, 0.75
CHANGES = {"moved": "", "cancelled": "", "done": "", "nothing": "it is about something else"}


class _DiaryEntry(NamedTuple):
    """An event or task that a mail may be about."""

    signs: int  # the number of words that it shares with the mail, plus one if the mail names its day
    title: str
    day: date | None
    event: Event | None


def find_notices(facts: Facts, inbox: InboxReport, run: Run) -> list[Notice]:
    """A notice for each of the week's events and tasks that a mail changes, from the newest such mail."""
    notices: dict[object, Notice] = {}
    # A request often leans to "change" as well, and so needs as much proof as mere news.
    changing = {item.id for item in inbox.changes} - {item.id for item in inbox.needs_reply}
    # A change is in both lists, and has its longer quote in the first.
    mail = {item.id: item for item in [*inbox.changes, *inbox.updates, *inbox.changes] if not item.namesake}
    marks = current_marks()
    # What is put off still changes the day.
    for item in [item for item in mail.values() if item.state(marks, run.today) in ("", "not today")][:MOST_MAILS]:
        named = days_in(f"{item.subject}. {item.quote}", item.since, run.settings.date_order)
        with suppress(ModelError):  # The run's warning tells of it.
            for entry in _likely_entries(item, named, facts):
                is_on_its_day = not (entry.event and named) or entry.day in named.values()
                is_likely = entry.signs > 1 and item.id in changing and is_on_its_day
                if (entry.signs > 1 or item.id in changing) and _is_about(item, entry, is_likely, run):
                    if notice := _judged_notice(item, entry, {day for day in named.values() if day >= run.today}, run):
                        notices.setdefault((notice.about, notice.day, notice.start), notice)
                    break
    return list(notices.values())


def _likely_entries(item: Item, named: dict[str, date], facts: Facts) -> list[_DiaryEntry]:
    """The two events or tasks of the week that share most words with the mail, or a day that it has `named`."""
    said = set(subject_terms(f"{item.who} {without_prefixes(item.subject)} {item.quote}")) - set(terms(" ".join(named)))

    def shared(*texts: str) -> int:
        # A firm's address runs its words together.
        return sum(word in said or (len(word) > 3 and word in item.address) for word in set(terms(" ".join(texts))))

    found = []
    for event in (event for event in [*facts.events, *facts.later_events] if event.start.date() <= facts.today + WEEK):
        is_named = event.start.date() in named.values()
        if is_named or not event.every or (not named and facts.today - item.since <= FRESH_FOR):
            signs = shared(event.title, event.location, *event.people) + is_named
            found.append(_DiaryEntry(signs, event.title, event.start.date(), event))
    found += [
        _DiaryEntry(shared(task.title), task.title, task.due, None)
        for task in facts.tasks.shown_until(facts.today + WEEK)
    ]
    return [entry for entry in sorted(found, key=lambda entry: -entry.signs)[:MOST_OFFERED] if entry.signs]


def _prompt_text(item: Item, entry: _DiaryEntry) -> str:
    """The mail and the diary entry as the model is shown them."""
    when = f" ({entry.day:%A} {clock(entry.event)})" if entry.event else ""
    mail = f"Email from {item.who} ({item.address})\nSubject: {shorten(item.subject, 100)}\n{item.quote}"
    return f"{mail}\n\nIn my diary: {shorten(entry.title, 120)}{when}"


def _is_about(item: Item, entry: _DiaryEntry, is_likely: bool, run: Run) -> bool:
    """Whether the model says that the mail is about the entry. A weaker yes will do if that `is_likely`."""
    chance = chance_of_yes(run.model, f"{_prompt_text(item, entry)}\n\nIs the email about this diary entry?")
    return chance >= (CHANCE_WITH_TWO_SIGNS if is_likely else CHANCE_WITH_ONE_SIGN)


def _judged_notice(item: Item, entry: _DiaryEntry, days: set[date], run: Run) -> Notice | None:
    """The notice for the entry, or None if the mail changes nothing. `days` are the coming days that it names."""
    answers = chances(run.model, f"{_prompt_text(item, entry)}\n\nWhat does the email say about that entry?", CHANGES)
    change: Any = max(answers, key=answers.__getitem__)
    if change == "nothing":
        return None
    notice = Notice(id=item.id, about=entry.title, quote=item.quote, who=item.who, since=item.since, change=change)
    other_days = days - {entry.day}
    if not entry.event:
        if other_days and change != "done":
            notice.change = "postponed" if max(other_days) > (entry.day or run.today) else "sooner"
        return notice
    notice.day, notice.start = entry.day, clock(entry.event)
    if change == "moved" and entry.day == run.today and notice.start != ALL_DAY and not other_days:
        start = time_in(run.model, _prompt_text(item, entry), "the new time that the email gives for it")
        if start and _has_time_in_digits(start, item.quote):
            # "3:30, not 1:30" of an afternoon's event is not at night.
            is_afternoon = 0 < start.hour < 6 and entry.event.start.hour > start.hour + 6
            notice.new_start = start.replace(hour=start.hour + 12) if is_afternoon else start
    return notice


def _has_time_in_digits(start: time, text: str) -> bool:
    """Whether the text has that time in digits, on either clock."""
    minutes = rf"[:.h]?{start.minute:02}" + (r"|(?![:.]?\d)" if not start.minute else "")
    return bool(re.search(rf"(?<![\d:])0?(?:{start.hour}|{start.hour % 12 or 12})(?:{minutes})", text))
