"""The user's day, tasks, calendars, documents and mail, from the sources in their settings.

A source that fails is a warning at the top of the report, and the others are still read.
"""

import threading
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from pathlib import Path

from memory import mail
from memory.errors import DaybreakError
from memory.message import Mail
from tools.own.current import current_run
from tools.personal import day
from tools.personal.calendars.event import Event
from tools.personal.tasks.task import Task
from tools.run import Run
from tools.settings import DocumentSettings, MailSettings, PersonalSources, SettingsTable
from tools.text import one_line

MOST_DAYS = 3660
MOST_QUERY_CHARACTERS = 1000
LEAST_RELEVANCE_LOG_ODDS = -3.0  # by the ranker

# The index and the copy of the mail are brought up to date by one thread, and the others then find that done.
_refresh_lock = threading.Lock()


@dataclass(frozen=True)
class Excerpt:
    text: str
    file: Path
    heading: str
    page: int | None


def today() -> date:
    """Today's date in the user's time zone. Under `--date`, that date."""
    with current_run() as run:
        return run.today


def open_tasks() -> list[Task]:
    """The user's unfinished tasks, the earliest due first, then by priority."""
    with current_run() as run:
        tasks = day.open_tasks(run)
        if not tasks and not run.settings.of(PersonalSources).tasks:
            _say_how_to_add(run, "tasks", PersonalSources)
    return sorted(tasks, key=lambda task: (task.due or date.max, task.rank))


def events(start: date | str | None = None, end: date | str | None = None) -> list[Event]:
    """The events from the day `start` to the day `end`, both included, in order and without declined ones."""
    with current_run() as run:
        first = run.today if start is None else _parse_day(start, run)
        last = first if end is None else _parse_day(end, run)
        if not 0 <= (last - first).days <= MOST_DAYS:
            raise DaybreakError(f"events() got {first} to {last}. Give the earlier day first, and ten years at most.")
        if not run.settings.of(PersonalSources).calendars:
            _say_how_to_add(run, "calendars", PersonalSources)
        return day.events_between(run, first, last)[0]


def search_documents(query: str, limit: int = 5) -> list[Excerpt]:
    """The passages of the user's documents and notes that best match, best first."""
    from tools.evidence.ranking import CANDIDATES, rank
    from tools.personal.documents.index import DocumentIndex, as_passages
    from tools.workspace import searched_folders

    if not isinstance(query, str) or not 0 < len(query := one_line(query)) <= MOST_QUERY_CHARACTERS:
        most = f"{MOST_QUERY_CHARACTERS:,} characters"
        raise DaybreakError(f"search_documents() needs a text of 1 to {most} to search for.")
    if not isinstance(limit, int) or limit < 1:
        raise DaybreakError(f"search_documents() got the limit {limit!r}. Give a whole number from 1.")
    with current_run() as run, _refresh_lock:
        if not (folders := searched_folders(run.settings)):
            _say_how_to_add(run, "folders", DocumentSettings)
            return []
        index = DocumentIndex(run, folders)
        for problem in index.problems_with_roots():
            run.warn(problem)
        for problem in index.problems():
            if problem not in run.warnings:
                run.hint(problem)
        query = index.respelt(query)
        found = as_passages(index.gather(query, max(limit, CANDIDATES // 2)))
        scores = rank(query, found, run.model, len(found))
    best = [passage for passage, score in scores.items() if score > LEAST_RELEVANCE_LOG_ODDS][:limit]
    return [Excerpt(hit.text, Path(hit.document.url), hit.heading, hit.document.page or None) for hit in best]


def recent_mail(days: int = 7) -> list[Mail]:
    """The mail received and sent today and on that many days before, newest first, without spam."""
    from tools.personal.mail.accounts import read_mailbox

    if not isinstance(days, int) or not 0 <= days <= mail.KEEP.days:
        raise DaybreakError(f"recent_mail() got {days!r} days. Give a whole number from 0 to {mail.KEEP.days}.")
    with current_run() as run, _refresh_lock:
        if not run.settings.mail.accounts:
            _say_how_to_add(run, "accounts", MailSettings)
        messages, zone = read_mailbox(run).messages, run.settings.zone
        local = [replace(message, sent=message.sent.astimezone(zone)) for message in messages]
        return [message for message in reversed(local) if message.sent.date() >= run.today - timedelta(days)]


def _parse_day(given: object, run: Run) -> date:
    try:
        value = datetime.fromisoformat(given) if isinstance(given, str) else given
    except ValueError:
        value = None
    if isinstance(value, datetime):
        value = (value.astimezone(run.settings.zone) if value.tzinfo else value).date()
    if not isinstance(value, date) or not 1900 <= value.year <= 2999:
        raise DaybreakError(f"events() got {given!r}. Give a date from 1900 to 2999, or a text such as '2027-03-17'.")
    return value


def _say_how_to_add(run: Run, key: str, kind: type[SettingsTable]) -> None:
    table = next(name for name, value in run.settings if isinstance(value, kind))
    run.hint(f"There are no {key} to read. Name them with `{key}` under [{table}] in daybreak.toml.")
