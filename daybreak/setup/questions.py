"""The questions that `start` asks on a terminal, and the saving of their answers."""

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
from tools.settings import PersonalSources, Settings

_MAIL_ADDRESS = re.compile(r"[^\s/@:]+@[^\s/@]+\.[^\s/@]+")
_DRAFTER_QUESTIONS = {
    "notes": "Rough notes to turn into drafts (a folder)",
    "voice": "Posts of your own, to learn your voice from (a folder)",
}


def ask_for_inputs(settings: Settings) -> None:
    """Ask for each source that is not set yet, save the answer, and say what the source holds."""
    print("Daybreak only ever reads your files and accounts. Press Enter to skip a question.")
    personal, digest, draft = settings.of(PersonalSources), settings.of(DigestSettings), settings.of(DraftSettings)
    if personal.tasks in ([], ["tasks.json"]):
        question = "Your task list (a file, a folder of notes, “todoist”, or a CalDAV login)"
        _save_and_check("briefing", "tasks", _ask_for_places(question, _task_account, web=False), checks.describe_tasks)
    if not personal.calendars:
        question = "Your calendar (an .ics file or its address, or the mail address of its account)"
        calendars = _ask_for_places(question, _calendar_account, web=True)
        _save_and_check("briefing", "calendars", calendars, checks.describe_calendars)
    if not digest.feeds:
        feeds = _ask_for_places("Feeds to read (addresses, or an OPML file)", web=True)
        _save_and_check("digest", "feeds", feeds, checks.describe_feeds)
    if not digest.topics:
        topics = _ask("Topics to follow, separated by commas (search services will see them)").split(",")
        _save_and_check("digest", "topics", [topic.strip() for topic in topics if topic.strip()])
    if not settings.mail.accounts:
        question = "Your mail (its address, a Maildir or an mbox file)"
        _save_and_check("mail", "accounts", _ask_for_places(question, _mail_account, web=False), checks.describe_mail)
    if not settings.documents.folders:
        folders = _ask_for_places("Papers to ask questions about (a folder)", web=False)
        _save_and_check("documents", "folders", folders, partial(checks.describe_folders, folders=folders))
    for key, question in _DRAFTER_QUESTIONS.items():
        folders = [] if getattr(draft, key) else _ask_for_places(question, web=False)[:1]
        _save_and_check("draft", key, "".join(folders), partial(checks.describe_folders, folders=folders))
    if not personal.weather:
        place = _ask("Your town, for the weather (Open-Meteo.com will see it)")
        _save_and_check("briefing", "weather", place, checks.describe_weather)


def _task_account(answer: str) -> list[str | None]:
    """Set up the Todoist or CalDAV account that the answer names. Returns as `_ask_for_places` expects."""
    if answer.lower() == TODOIST:
        return [accounts.todoist_account()]
    return [accounts.caldav_account(answer, "VTODO", _ask)] if _is_login(answer) else []


def _calendar_account(answer: str) -> list[str | None]:
    """Set up the CalDAV account that the answer names. Returns as `_ask_for_places` expects."""
    if is_caldav(answer) and is_feed(answer):
        return [answer]
    return [accounts.caldav_account(answer, "VEVENT", _ask)] if _is_login(answer) else []


def _mail_account(answer: str) -> list[str | None]:
    """Set up the IMAP account that the answer names. Returns as `_ask_for_places` expects."""
    is_account = _MAIL_ADDRESS.fullmatch(answer) or answer.lower().startswith(("imaps://", "imap://"))
    return [accounts.mail_account(answer, _ask)] if is_account else []


def _is_login(answer: str) -> bool:
    """Whether the answer is a CalDAV address or a mail address."""
    return is_caldav(answer) or bool(_MAIL_ADDRESS.fullmatch(answer))


def _save_and_check(section: str, key: str, value: str | list[str], check: checks.Check = lambda _: None) -> None:
    """Write a value that is not empty to daybreak.toml, and print what the check then finds."""
    if not value:
        return
    set_setting(section, key, value)
    run = checks.plain_run(load_settings())
    if found := checks.run_check(check, run):
        print(f"  Found {found}.")
    for warning in run.warnings:
        print(f"  {warning}")


def _ask(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False)).strip()


def _ask_for_places(
    question: str, account: Callable[[str], list[str | None]] = lambda _: [], *, web: bool
) -> list[str]:
    """Ask until the answer is empty or names paths, addresses (if `web`) or an account, and return those.

    `account` sets an account up. It returns [its address], [None] if the user gave up, or [] if the answer names none.
    """
    while answer := _ask(question):
        try:
            if not _existing_place(answer, web=False) and (found := account(answer)):
                return list(filter(None, found))
        except DaybreakError as error:
            print(redact(str(error)))
            continue
        # A path with spaces as typed; else several places, or a path as a terminal quotes a dropped file.
        readings = [[answer]] if " " not in answer or "://" not in answer else []
        with suppress(ValueError):
            readings.append([part.rstrip(",") for part in shlex.split(answer) if part != ","])
        for reading in readings:
            places = [place for text in reading if (place := _existing_place(text, web=web))]
            if len(places) == len(reading):
                return places
        print(f"There is nothing there. Type a path{' or an https:// address' if web else ''}, or press Enter.")
    return []


def _existing_place(text: str, *, web: bool) -> str | None:
    """The absolute path that the text names, or with `web` its address. None if there is nothing there."""
    if "://" in text:
        return text if web else None
    with suppress(OSError, RuntimeError):
        return str(typed_path(text).resolve(strict=True))
    return None
