"""What `start` asks on a terminal."""

import shlex
from contextlib import suppress

import typer

from agents.digest.declaration import DigestSettings
from daybreak.setup.home_files import set_setting
from tools.files import typed_path
from tools.settings import PersonalSources, Settings


def ask_for_inputs(settings: Settings) -> None:
    """Asks only for what is not set yet."""
    print("Daybreak only ever reads your files. Press Enter to skip a question.")
    if settings.of(PersonalSources).tasks in ([], ["tasks.json"]):
        _save("briefing", "tasks", _places("Your task list (a file or a folder of notes)", web=False))
    if not settings.of(PersonalSources).calendars:
        _save("briefing", "calendars", _places("Your calendar (an .ics file or its address)", web=True))
    if not settings.of(DigestSettings).feeds:
        _save("digest", "feeds", _places("Feeds to read (addresses, or an OPML file)", web=True))
    if not settings.of(DigestSettings).topics:
        topics = _answer("Topics to follow, separated by commas (search services will see them)").split(",")
        _save("digest", "topics", [topic.strip() for topic in topics if topic.strip()])


def _save(section: str, key: str, values: list[str]) -> None:
    if values:
        set_setting(section, key, values)


def _answer(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False)).strip()


def _places(question: str, *, web: bool) -> list[str]:
    while answer := _answer(question):
        # A path with spaces as typed; else several places, or a path as a terminal quotes a dropped file.
        readings = [[answer]] if " " not in answer or "://" not in answer else []
        with suppress(ValueError):
            readings.append([part.rstrip(",") for part in shlex.split(answer) if part != ","])
        for reading in readings:
            places = [place for text in reading if (place := _place(text, web=web))]
            if len(places) == len(reading):
                return places
        print(f"There is nothing at {answer}. Type a path{' or an https:// address' if web else ''}, or press Enter.")
    return []


def _place(text: str, *, web: bool) -> str | None:
    if "://" in text:
        return text if web else None
    with suppress(OSError, RuntimeError):
        return str(typed_path(text).resolve(strict=True))
    return None
