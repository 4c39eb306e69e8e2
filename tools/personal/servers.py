"""Calendars and task lists that live on a server. When it fails, the last good copy stands in, and is dated."""

import hashlib
import json
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from memory import http_cache
from memory.errors import DaybreakError
from memory.secrets import keep_secret, redact
from tools.personal.logins import Login
from tools.personal.problems import Problem
from tools.personal.tasks.files import TaskSource
from tools.personal.tasks.json_lists import read_json
from tools.personal.tasks.readings import Reading
from tools.personal.tasks.task import Reader, TaskFile
from tools.run import Run
from tools.settings import PersonalSources
from tools.text import decode

if TYPE_CHECKING:
    from tools.personal.caldav import Component
    from tools.web.http import HttpReply

TODOIST = "todoist"
# Every copy covers at least these days, whichever were asked for when it was made.
BEFORE, AHEAD = timedelta(days=31), timedelta(days=125)
_CALDAV = re.compile(r"(?i)https?://[^/:@]+@(?!.*\.ics(?:\?|$))")


def is_caldav(url: str) -> bool:
    """It names a user without a password, and no .ics file."""
    return bool(_CALDAV.match(url.strip()))


def web_address(place: str) -> str:
    return re.sub(r"(?i)^webcals?://", "https://", place.strip())


def calendar_files(run: Run, url: str, name: str, last: date, problems: list[Problem]) -> list[tuple[str, bytes]]:
    """The name and the iCalendar data of each calendar there."""
    if not is_caldav(url):
        return [(name, _download(run, url, name, problems))]
    today = datetime.now(run.settings.zone).date()
    span = min(run.today, today) - BEFORE, max(last + timedelta(days=2), today + AHEAD)
    texts = _or_last_copy(run, f"VEVENT {url}", partial(_from_caldav, run, url, "VEVENT", span), name, problems)
    return [(f"{name} ({title})", text.encode()) for title, text in texts.items() if text]


def own_addresses(run: Run, url: str) -> list[str]:
    """Those of the settings, else the one that a CalDAV account is named by."""
    return run.settings.me or [user for user in [Login.of("CALDAV", url).user if is_caldav(url) else ""] if "@" in user]


def task_source(run: Run, place: str, reader: Reader) -> TaskSource:
    """Of Todoist, a CalDAV account or an .ics address."""
    from tools.personal.tasks.todoist import as_json_list
    from tools.personal.tasks.vtodo import read_vtodo

    url, is_todoist = web_address(place), place.lower() == TODOIST
    if not is_todoist:
        keep_secret(url)
    name = "Todoist" if is_todoist else f"The tasks at {redact(url)}"
    source = TaskSource(Path(f"server {_hash(url)[:16]}"))
    try:
        if is_todoist:
            texts = _or_last_copy(run, TODOIST, lambda: {"": as_json_list()}, name, source.problems)
        elif is_caldav(url):
            texts = _or_last_copy(run, f"VTODO {url}", partial(_from_caldav, run, url, "VTODO"), name, source.problems)
        else:
            texts = {"": decode(_download(run, url, name, source.problems))}
        for title, text in texts.items():
            file = TaskFile("", f"{name} ({title})" if title else name, reader, reader.today, project=title)
            if text:
                (read_json if is_todoist else read_vtodo)(text, file)
            source.take(Reading(True, file.tasks, file.problems))
    except DaybreakError as error:
        source.problems.append(Problem(name, 0, "", str(error)))
    return source


def _from_caldav(run: Run, url: str, component: "Component", span: tuple[date, date] | None = None) -> dict[str, str]:
    from tools.personal.caldav import Account

    own = run.settings.of(PersonalSources)
    return Account(url, Login.of("CALDAV", url, filter(is_caldav, [*own.calendars, *own.tasks]))).read(component, span)


def _or_last_copy(
    run: Run, what: str, read: Callable[[], dict[str, str]], name: str, problems: list[Problem]
) -> dict[str, str]:
    try:
        texts = read()
    except DaybreakError as error:
        if not (copy := http_cache.load(_hash(what))):
            raise
        problems.append(_stands_in(run, name, error, copy.checked_at))
        return dict(json.loads(copy.body))
    http_cache.save(_hash(what), http_cache.Copy("", {}, json.dumps(texts).encode(), datetime.now(UTC)))
    return texts


def _download(run: Run, url: str, name: str, problems: list[Problem]) -> bytes:
    from tools.web.fetch import fetch, last_copy

    try:
        return fetch(url, check=_check_calendar).body
    except DaybreakError as error:
        if not (copy := last_copy(url)):
            raise
        problems.append(_stands_in(run, name, error, copy[1]))
        return copy[0].body


def _check_calendar(reply: "HttpReply") -> None:
    """A login page or half a download must not replace the last good copy."""
    if "END:VCALENDAR" not in decode(reply.body).upper():
        raise DaybreakError(
            "the answer was not a whole calendar; check that the address is the one ending in .ics, "
            "or for CalDAV that it has your user name and an @ before the server"
        )


def _stands_in(run: Run, name: str, error: DaybreakError, fetched: datetime) -> Problem:
    when = f"{fetched.astimezone(run.settings.zone):%Y-%m-%d %H:%M}"
    return Problem(name, 0, "", f"{str(error).rstrip('.')}. Its copy of {when} is used instead.")


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()
