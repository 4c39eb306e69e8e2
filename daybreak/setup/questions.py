"""The questions that `start` asks on a terminal. Answers are saved, and each login is tried before it is kept."""

import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from urllib.parse import quote

import typer

from agents.digest.declaration import DigestSettings
from agents.draft.declaration import DraftSettings
from agents.runner.catalog import load_settings
from daybreak import checks
from daybreak.setup import home_files, sign_in
from memory.errors import DaybreakError
from memory.secrets import redact
from tools.env import set_env
from tools.files import typed_path
from tools.personal.caldav import Account, Component
from tools.personal.logins import Login, Secret
from tools.personal.mail.imap_login import logged_in
from tools.personal.providers import GOOGLE_CALDAV, OUTLOOK_IMAP, is_outlook, provider_of, takes_only_tokens
from tools.personal.servers import TODOIST, is_caldav, is_feed
from tools.personal.tasks import todoist
from tools.settings import PersonalSources, Settings

# Returns [the account's address], [None] if the user gave up, or [] if the answer names no account.
SetUpAccount = Callable[[str], list[str | None]]
_MAIL_ADDRESS = re.compile(r"[^\s/@:]+@[^\s/@]+\.[^\s/@]+")
_DRAFTER_QUESTIONS = {
    "notes": "Rough notes to turn into drafts (a folder)",
    "voice": "Posts of your own, to learn your voice from (a folder)",
}
LogIn = Callable[[Secret], object]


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
    if answer.lower() == TODOIST:
        print(f"Copy the API token from {todoist.WHERE_TOKEN_IS}.")
        works = _keep_if_it_works(todoist.TOKEN, _ask_for_secret, lambda token: todoist.as_json_list(token.value))
        return [TODOIST if works else None]
    return _caldav_account(answer, "VTODO")


def _calendar_account(answer: str) -> list[str | None]:
    return [answer] if is_caldav(answer) and is_feed(answer) else _caldav_account(answer, "VEVENT")


def _save_and_check(section: str, key: str, value: str | list[str], check: checks.Check = lambda _: None) -> None:
    if not value:
        return
    home_files.set_setting(section, key, value)
    run = checks.plain_run(load_settings())
    if found := checks.run_check(check, run):
        print(f"  Found {found}.")
    for warning in run.warnings:
        print(f"  {warning}")


def _ask(question: str) -> str:
    return str(typer.prompt(question, default="", show_default=False)).strip()


def _ask_for_places(question: str, account: SetUpAccount = lambda _: [], *, web: bool) -> list[str]:
    """Ask until the answer is empty or names paths, addresses (if `web`) or an account, and return those."""
    while answer := _ask(question):
        try:
            if not _existing_path_or_address(answer, web=False) and (found := account(answer)):
                return list(filter(None, found))
        except DaybreakError as error:
            print(redact(str(error)))
            continue
        # A path with spaces as typed; else several places, or a path as a terminal quotes a dropped file.
        readings = [[answer]] if " " not in answer or "://" not in answer else []
        with suppress(ValueError):
            readings.append([part.rstrip(",") for part in shlex.split(answer) if part != ","])
        for reading in readings:
            places = [place for text in reading if (place := _existing_path_or_address(text, web=web))]
            if len(places) == len(reading):
                return places
        print(f"There is nothing there. Type a path{' or an https:// address' if web else ''}, or press Enter.")
    return []


def _existing_path_or_address(text: str, *, web: bool) -> str | None:
    if "://" in text:
        return text if web else None
    with suppress(OSError, RuntimeError):
        return str(typed_path(text).resolve(strict=True))
    return None


def _mail_account(typed: str) -> list[str | None]:
    if not (_MAIL_ADDRESS.fullmatch(typed) or typed.lower().startswith(("imaps://", "imap://"))):
        return []
    url, domain = typed, typed.rpartition("@")[2]
    if "://" not in typed:
        known = provider_of(domain)
        host = OUTLOOK_IMAP if is_outlook(domain) else known and known.imap
        if not (host := host or _ask(f"Its IMAP server, such as imap.{domain}, or {OUTLOOK_IMAP} for Microsoft 365")):
            return [None]
        url = _url_with_user(typed, host, "imaps")
    login = Login.of("IMAP", url)

    def log_in(secret: Secret) -> None:
        with logged_in(login, secret):
            pass

    return [url if _ask_for_login(login, sign_in.MICROSOFT, log_in) else None]


def _caldav_account(typed: str, component: Component) -> list[str | None]:
    if not (is_caldav(typed) or _MAIL_ADDRESS.fullmatch(typed)):
        return []
    url, domain = typed, typed.rpartition("@")[2]
    if "://" not in typed:
        known = provider_of(domain)
        server = known.caldav if known else ""
        if component == "VTODO" and (is_outlook(domain) or server == GOOGLE_CALDAV):
            raise DaybreakError(f"{domain} does not serve tasks by CalDAV. Name an export of them instead.")
        if is_outlook(domain):
            raise DaybreakError(
                "Outlook has no CalDAV. On its website, publish the calendar under Settings, Calendar, "
                "Shared calendars, and paste the ICS link here."
            )
        if server == GOOGLE_CALDAV:
            print(
                "The simplest way to Google Calendar is its secret address: on its website, under Settings, your "
                "calendar, Integrate calendar. Signing in reads all your calendars, but takes a Google Cloud project."
            )
            if address := _ask("Paste the secret address, or press Enter to sign in"):
                return [address]
        if not (host := server or _ask("Its CalDAV server, such as your Nextcloud's address")):
            return [None]
        user = typed if server else _ask(f"Your user name there, if it is not {typed}") or typed
        url = _url_with_user(user, host, "https")
    sources = load_settings().of(PersonalSources)
    login = Login.of("CALDAV", url, filter(is_caldav, [*sources.calendars, *sources.tasks]))

    def log_in(secret: Secret) -> None:
        print(f"Found: {', '.join(found.title for found in Account(url, login, secret).collections(component))}")

    return [url if _ask_for_login(login, sign_in.GOOGLE, log_in) else None]


def _url_with_user(user: str, server: str, usual_scheme: str) -> str:
    scheme, _, rest = server.rpartition("://")
    return f"{scheme or usual_scheme}://{quote(user, safe='')}@{rest}"


def _ask_for_login(login: Login, way: sign_in.SignIn, log_in: LogIn) -> bool:
    """Ask for the password, or guide the sign-in where the server takes only tokens. Returns whether it works."""
    if not takes_only_tokens(login.host):
        known = provider_of(login.host)
        where = known.app_password if known else "your provider's security settings"
        print(f"Daybreak needs an app password. Make one here: {where}.")
        return _keep_if_it_works(login.server_setting, _ask_for_secret, log_in)

    def ask_for_command() -> str:
        answer = _ask("When that is done, type “done”; or type another command that prints a token")
        return sign_in.token_command(way) if answer.lower().strip("“”\"'") == "done" else answer

    print(sign_in.steps(way))
    return _keep_if_it_works(login.server_setting, ask_for_command, log_in)


def _ask_for_secret() -> str:
    return str(typer.prompt("Paste it (it is not shown)", "", show_default=False, hide_input=True)).strip()


def _keep_if_it_works(setting: str, ask: Callable[[], str], log_in: LogIn) -> bool:
    """Ask for a secret until it logs in, and save it in .env under `setting`. False if the user gave up."""
    while True:
        try:
            if not (written := ask()):
                return False
            log_in(Secret.of(setting, written))
        except DaybreakError as error:
            print(f"{redact(str(error))}\nTry again, or press Enter to leave it.")
        else:
            set_env(**{setting: written})
            print(f"The login works, and is kept in .env as {setting}.")
            return True
