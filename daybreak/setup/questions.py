"""What `start` asks on a terminal."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress

import typer

from agents.digest.declaration import DigestSettings
from daybreak.setup import accounts
from daybreak.setup.home_files import set_setting
from memory.errors import DaybreakError
from memory.secrets import redact
from tools.files import typed_path
from tools.personal.servers import TODOIST, is_caldav, is_feed
from tools.settings import PersonalSources, Settings

_MAIL_ADDRESS = re.compile(r"[^\s/@:]+@[^\s/@]+\.[^\s/@]+")


def ask_for_inputs(settings: Settings) -> None:
    """Asks only for what is not set yet."""
    print("Daybreak only ever reads your files and accounts. Press Enter to skip a question.")
    if settings.of(PersonalSources).tasks in ([], ["tasks.json"]):
        _save(
            "briefing",
            "tasks",
            _places(
                "Your task list (a file, a folder of notes, “todoist”, or a CalDAV login)", _task_account, web=False
            ),
        )
    if not settings.of(PersonalSources).calendars:
        _save(
            "briefing",
            "calendars",
            _places(
                "Your calendar (an .ics file or its address, or the mail address of its account)",
                _calendar_account,
                web=True,
            ),
        )
    if not settings.of(DigestSettings).feeds:
        _save("digest", "feeds", _places("Feeds to read (addresses, or an OPML file)", web=True))
    if not settings.of(DigestSettings).topics:
        topics = _answer("Topics to follow, separated by commas (search services will see them)").split(",")
        _save("digest", "topics", [topic.strip() for topic in topics if topic.strip()])
    if not settings.mail.accounts:
        _save(
            "mail", "accounts", _places("Your mail (its address, a Maildir or an mbox file)", _mail_account, web=False)
        )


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


def _save(section: str, key: str, values: list[str]) -> None:
    if values:
        set_setting(section, key, values)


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
