"""What `start` asks on a terminal."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import partial

import typer

from agents.digest.declaration import DigestSettings
from agents.draft.declaration import DraftSettings
from agents.runner.catalog import load_settings
from daybreak import checks
from daybreak.setup import accounts
from daybreak.setup.home_files import set_setting
from memory.errors import DaybreakError
from memory.secrets import redact
from tools.files import typed_path
from tools.personal.servers import TODOIST, is_caldav, is_feed
from tools.run import Run
from tools.settings import PersonalSources, Settings

_MAIL_ADDRESS = re.compile(r"[^\s/@:]+@[^\s/@]+\.[^\s/@]+")
_FOR_THE_DRAFTER = {
    "notes": "Rough notes to turn into drafts (a folder)",
    "voice": "Posts of your own, to learn your voice from (a folder)",
}


def ask_for_inputs(settings: Settings) -> None:
    """Asks only for what is not set yet, and answers each source with what it holds."""
    print("Daybreak only ever reads your files and accounts. Press Enter to skip a question.")
    own, digest, draft = settings.of(PersonalSources), settings.of(DigestSettings), settings.of(DraftSettings)
    if own.tasks in ([], ["tasks.json"]):
        question = "Your task list (a file, a folder of notes, “todoist”, or a CalDAV login)"
        _save("briefing", "tasks", _places(question, _task_account, web=False), checks.tasks_found)
    if not own.calendars:
        question = "Your calendar (an .ics file or its address, or the mail address of its account)"
        _save("briefing", "calendars", _places(question, _calendar_account, web=True), checks.events_found)
    if not digest.feeds:
        _save("digest", "feeds", _places("Feeds to read (addresses, or an OPML file)", web=True), checks.items_found)
    if not digest.topics:
        topics = _answer("Topics to follow, separated by commas (search services will see them)").split(",")
        _save("digest", "topics", [topic.strip() for topic in topics if topic.strip()])
    if not settings.mail.accounts:
        question = "Your mail (its address, a Maildir or an mbox file)"
        _save("mail", "accounts", _places(question, _mail_account, web=False), checks.messages_found)
    if not settings.documents.folders:
        folders = _places("Papers to ask questions about (a folder)", web=False)
        _save("documents", "folders", folders, partial(checks.files_found, folders=folders))
    for key, question in _FOR_THE_DRAFTER.items():
        folders = [] if getattr(draft, key) else _places(question, web=False)[:1]
        _save("draft", key, "".join(folders), partial(checks.files_found, folders=folders))
    if not own.weather:
        place = _answer("Your town, for the weather (Open-Meteo.com will see it)")
        _save("briefing", "weather", place, checks.weather_found)


def _task_account(answer: str) -> list[str | None]:
    if answer.lower() == TODOIST:
        return [accounts.todoist_account()]
    return [accounts.caldav_account(answer, "VTODO", _answer)] if _is_login(answer) else []


def _calendar_account(answer: str) -> list[str | None]:
    if is_caldav(answer) and is_feed(answer):
        return [answer]
    return [accounts.caldav_account(answer, "VEVENT", _answer)] if _is_login(answer) else []


def _mail_account(answer: str) -> list[str | None]:
    is_account = _MAIL_ADDRESS.fullmatch(answer) or answer.lower().startswith(("imaps://", "imap://"))
    return [accounts.mail_account(answer, _answer)] if is_account else []


def _is_login(answer: str) -> bool:
    return is_caldav(answer) or bool(_MAIL_ADDRESS.fullmatch(answer))


def _save(section: str, key: str, value: str | list[str], check: Callable[[Run], str | None] = lambda _: None) -> None:
    if not value:
        return
    set_setting(section, key, value)
    run = checks.plain_run(load_settings())
    try:
        if (found := check(run)) and not run.warnings:
            print(f"  Found {found}.")
    except DaybreakError as error:
        run.warn(str(error))
    for warning in run.warnings:
        print(f"  {warning}")


def _answer(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False)).strip()


def _places(question: str, account: Callable[[str], list[str | None]] = lambda _: [], *, web: bool) -> list[str]:
    """`account` gives nothing for an answer that names none, and None for one that was given up."""
    while answer := _answer(question):
        try:
            if not _place(answer, web=False) and (found := account(answer)):
                return list(filter(None, found))
        except DaybreakError as error:
            print(redact(str(error)))
            continue
        # A path with spaces as typed; else several places, or a path as a terminal quotes a dropped file.
        readings = [[answer]] if " " not in answer or "://" not in answer else []
        with suppress(ValueError):
            readings.append([part.rstrip(",") for part in shlex.split(answer) if part != ","])
        for reading in readings:
            places = [place for text in reading if (place := _place(text, web=web))]
            if len(places) == len(reading):
                return places
        print(f"There is nothing there. Type a path{' or an https:// address' if web else ''}, or press Enter.")
    return []


def _place(text: str, *, web: bool) -> str | None:
    if "://" in text:
        return text if web else None
    with suppress(OSError, RuntimeError):
        return str(typed_path(text).resolve(strict=True))
    return None
