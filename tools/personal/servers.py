"""Reads calendars and task lists from servers. When one fails, its last good copy stands in, with its date."""

import json
import re
from collections.abc import Callable
from datetime import UTC, date, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from memory import http_cache
from memory.errors import DaybreakError
from memory.secrets import has_unescaped_password, keep_secret, redact, tokens_in
from tools.personal.logins import Login
from tools.personal.problems import Problem
from tools.personal.tasks.files import TaskSource
from tools.personal.tasks.json_lists import read_json
from tools.personal.tasks.readings import Reading
from tools.personal.tasks.task import Reader, TaskFile
from tools.run import Run
from tools.settings import PersonalSources
from tools.text import decode, sha256_of

if TYPE_CHECKING:
    from tools.personal.caldav import Component
    from tools.web.http import HttpReply

TextsByTitle = dict[str, str]  # the title of a calendar or a task list

TODOIST = "todoist"
# Every copy covers at least these days, whichever were asked for when it was made.
COPY_REACHES_BACK, COPY_REACHES_AHEAD = timedelta(days=31), timedelta(days=125)
OUTAGE_STATUSES = (500, 502, 503, 504)
_CALDAV = re.compile(r"(?i)https?://[^/:@]+@(?!.*\.ics(?:\?|$))")


def is_caldav(url: str) -> bool:
    """Whether an address looks like a CalDAV account: it has a user without a password, and names no .ics file."""
    return bool(_CALDAV.match(url.strip()))


def is_feed(url: str) -> bool:
    """Whether an address that looks like CalDAV gives a calendar without a password: its "user" is then a token."""
    from tools.web.http import FetchError

    if not _last_feed_copy(url) and Login.of("CALDAV", url).may_be_token and re.match(r"\w+://[^/?]*[/?].", url):
        try:
            _fetch_calendar(url)
        except DaybreakError as error:
            if isinstance(error, FetchError) and (error.kind == "unreachable" or error.http_status in OUTAGE_STATUSES):
                raise
    return bool(_last_feed_copy(url))


def web_address(place: str) -> str:
    return re.sub(r"(?i)^webcals?://", "https://", place.strip())


def calendar_files(run: Run, url: str, name: str, last: date, problems: list[Problem]) -> list[tuple[str, bytes]]:
    """The name and iCalendar data of each calendar at an address, up to the day `last`. Failures go to `problems`."""
    today = datetime.now(run.settings.zone).date()
    span = min(run.today, today) - COPY_REACHES_BACK, max(last + timedelta(days=2), today + COPY_REACHES_AHEAD)
    found = _read_address(run, url, "VEVENT", span, name, problems)
    return [(_titled(name, title), data) for title, data in found.items() if data]


def own_addresses(run: Run, url: str) -> list[str]:
    if run.settings.me or not is_caldav(url):
        return run.settings.me
    user = Login.of("CALDAV", url).user
    return [user] if "@" in user else []


def task_source(run: Run, place: str, reader: Reader) -> TaskSource:
    from tools.personal.tasks.todoist import as_json_list
    from tools.personal.tasks.vtodo import read_vtodo

    url, is_todoist = web_address(place), place.lower() == TODOIST
    if not is_todoist:
        keep_secret(url)
    name = "Todoist" if is_todoist else f"The tasks at {redact(url)}"
    source = TaskSource(Path(f"server {sha256_of(url)[:16]}"))
    try:
        if is_todoist:
            key = sha256_of(TODOIST)
            texts = _read_or_last_copy(run, key, lambda: ({"": as_json_list()}, {}), name, source.problems)
        else:
            found = _read_address(run, url, "VTODO", None, name, source.problems)
            texts = {title: decode(data) for title, data in found.items()}
        for title, text in texts.items():
            file = TaskFile("", _titled(name, title), reader, reader.today, project=title)
            if text:
                (read_json if is_todoist else read_vtodo)(text, file)
            source.take(Reading(True, file.tasks, file.problems))
    except DaybreakError as error:
        source.problems.append(Problem(name, 0, "", str(error)))
    return source


def _read_address(
    run: Run, url: str, component: "Component", span: tuple[date, date] | None, name: str, problems: list[Problem]
) -> dict[str, bytes]:
    """The iCalendar data of a CalDAV account's collections by their titles, or under "" that of a feed."""
    from tools.personal.caldav import Account

    has_port = re.match(r"\w+://[^/]*:\d+/", url)
    if has_unescaped_password(url) and not has_port:
        raise DaybreakError("In an address's password, write / as %2F, ? as %3F, # as %23 and @ as %40.")
    if is_caldav(url):
        login, key = _login(run, url), sha256_of(f"{component} {url}")
        # An account that was read before is not tried without its password: servers count that as a failed login.
        if login.has_own_setting or http_cache.load(key) or not is_feed(url):
            texts = _read_or_last_copy(run, key, lambda: Account(url, login).read(component, span), name, problems)
            return {title: text.encode() for title, text in texts.items()}
    return {"": _download_or_last_copy(run, url, name, problems)}


def _login(run: Run, url: str) -> Login:
    """The login of a CalDAV address, which may use no password that fits another of the user's accounts."""
    sources = run.settings.of(PersonalSources)
    configured, named = (
        [address for address in map(web_address, places) if is_caldav(address) and not _last_feed_copy(address)]
        for places in ([*sources.calendars, *sources.tasks], run.named_sources)
    )
    return Login.of("CALDAV", url, configured, named)


def _read_or_last_copy(
    run: Run, key: str, read: Callable[[], tuple[TextsByTitle, TextsByTitle]], name: str, problems: list[Problem]
) -> TextsByTitle:
    """Keep and return the texts that `read` gives beside its faults. Where it fails, the last kept ones stand in."""
    copy = http_cache.load(key)
    kept: TextsByTitle = json.loads(copy.body) if copy else {}
    # The copy's headers date the texts that are older than the copy.
    dates = {title: copy.headers.get(title, copy.checked_at.isoformat()) for title in kept} if copy else {}
    try:
        texts, faults = read()
    except DaybreakError as error:
        if not dates:
            raise
        problems.append(_old_copy_problem(run, name, str(error), min(map(datetime.fromisoformat, dates.values()))))
        return kept
    unlisted = dict.fromkeys(kept.keys() - texts.keys(), faults[""]) if "" in faults else {}
    standing_in = {}
    for title, fault in (faults | unlisted).items():
        if kept.get(title) and not texts.get(title):
            texts[title], standing_in[title] = kept[title], dates[title]
            problems.append(_old_copy_problem(run, _titled(name, title), fault, datetime.fromisoformat(dates[title])))
        else:
            problems.append(Problem(_titled(name, title), 0, "", fault))
    http_cache.save(key, http_cache.Copy("", standing_in, json.dumps(texts).encode(), datetime.now(UTC)))
    return texts


def _download_or_last_copy(run: Run, url: str, name: str, problems: list[Problem]) -> bytes:
    try:
        return _fetch_calendar(url)
    except DaybreakError as error:
        if not (copy := _last_feed_copy(url)):
            raise
        problems.append(_old_copy_problem(run, name, str(error), copy[1]))
        return copy[0].body


def _fetch_calendar(url: str) -> bytes:
    from tools.web.fetch import fetch

    return fetch(_as_requested(url), check=_check_calendar, clean=partial(_without_tokens, url)).body


def _last_feed_copy(url: str) -> "tuple[HttpReply, datetime] | None":
    from tools.web.fetch import last_copy

    return last_copy(_as_requested(url))


def _as_requested(url: str) -> str:
    """The address with an empty password after a lone user name, which requests would otherwise drop."""
    return re.sub(r"^(\w+://[^/:@]+)@(?![^/]*@)", r"\1:@", url)


def _without_tokens(url: str, calendar: bytes) -> bytes:
    """The calendar without its address's tokens, which a feed may repeat in an event's link or description."""
    tokens = sorted(tokens_in(url), key=len, reverse=True)
    folded = (rb"(?:\r?\n[ \t])?".join(re.escape(bytes([byte])) for byte in token.encode()) for token in tokens)
    return re.sub(b"|".join(folded), b"...", calendar) if tokens else calendar


def _check_calendar(reply: "HttpReply") -> None:
    """Refuse a login page or half a download, which must not replace the last good copy."""
    if "END:VCALENDAR" not in decode(reply.body).upper():
        raise DaybreakError(
            "the answer was not a whole calendar; check that the address is the one ending in .ics, "
            "or for CalDAV that it has your user name and an @ before the server"
        )


def _old_copy_problem(run: Run, name: str, cause: str, fetched: datetime) -> Problem:
    when = f"{fetched.astimezone(run.settings.zone):%Y-%m-%d %H:%M}"
    return Problem(name, 0, "", f"{cause.rstrip('.')}. Its copy of {when} is used instead.")


def _titled(name: str, title: str) -> str:
    return f"{name} ({title})" if title else name
