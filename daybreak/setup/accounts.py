"""The accounts that `start` offers: mail, CalDAV and Todoist. Each login is tried before it is kept."""

from collections.abc import Callable
from urllib.parse import quote

import typer

from agents.runner.catalog import load_settings
from daybreak.setup import sign_in
from memory.errors import DaybreakError
from memory.secrets import redact
from tools.env import set_env
from tools.personal.caldav import Account, Component
from tools.personal.logins import Login, Secret
from tools.personal.mail.imap_login import logged_in
from tools.personal.providers import GOOGLE_CALDAV, OUTLOOK_IMAP, is_outlook, provider_of, takes_only_tokens
from tools.personal.servers import TODOIST, is_caldav
from tools.personal.tasks import todoist
from tools.settings import PersonalSources

Ask = Callable[[str], str]
LogIn = Callable[[Secret], object]

_OUTLOOKS_CALENDAR = (
    "Outlook has no CalDAV. On its website, publish the calendar under Settings, Calendar, Shared calendars, "
    "and paste the ICS link here."
)
_GOOGLES_CALENDAR = (
    "The simplest way to Google Calendar is its secret address: on its website, under Settings, your calendar, "
    "Integrate calendar. Signing in reads all your calendars, but takes a Google Cloud project."
)


def mail_account(typed: str, ask: Ask) -> str | None:
    """Set up an IMAP login from a mail or imaps:// address. Returns the account's URL, or None if the user gave up."""
    url, domain = typed, typed.rpartition("@")[2]
    if "://" not in typed:
        known = provider_of(domain)
        host = OUTLOOK_IMAP if is_outlook(domain) else known and known.imap
        if not (host := host or ask(f"Its IMAP server, such as imap.{domain}, or {OUTLOOK_IMAP} for Microsoft 365")):
            return None
        url = _url_with_user(typed, host, "imaps")
    login = Login.of("IMAP", url)

    def log_in(secret: Secret) -> None:
        with logged_in(login, secret):
            pass

    return url if _ask_for_login(login, sign_in.MICROSOFT, log_in, ask) else None


def caldav_account(typed: str, component: Component, ask: Ask) -> str | None:
    """Set up a CalDAV login from a mail or server address. Returns the account's URL, or None if the user gave up."""
    url, domain = typed, typed.rpartition("@")[2]
    if "://" not in typed:
        known = provider_of(domain)
        server = known.caldav if known else ""
        if component == "VTODO" and (is_outlook(domain) or server == GOOGLE_CALDAV):
            raise DaybreakError(f"{domain} does not serve tasks by CalDAV. Name an export of them instead.")
        if is_outlook(domain):
            raise DaybreakError(_OUTLOOKS_CALENDAR)
        if server == GOOGLE_CALDAV:
            print(_GOOGLES_CALENDAR)
            if address := ask("Paste the secret address, or press Enter to sign in"):
                return address
        if not (host := server or ask("Its CalDAV server, such as your Nextcloud's address")):
            return None
        url = _url_with_user(
            typed if server else ask(f"Your user name there, if it is not {typed}") or typed, host, "https"
        )
    sources = load_settings().of(PersonalSources)
    login = Login.of("CALDAV", url, filter(is_caldav, [*sources.calendars, *sources.tasks]))

    def log_in(secret: Secret) -> None:
        print(f"Found: {', '.join(found.title for found in Account(url, login, secret).collections(component))}")

    return url if _ask_for_login(login, sign_in.GOOGLE, log_in, ask) else None


def todoist_account() -> str | None:
    """Ask for a Todoist token and try it. Returns the source's name for the settings, or None if the user gave up."""
    print(f"Copy the API token from {todoist.WHERE_TOKEN_IS}.")
    works = _keep_if_it_works(todoist.TOKEN, _ask_for_secret, lambda token: todoist.as_json_list(token.value))
    return TODOIST if works else None


def _url_with_user(user: str, server: str, usual_scheme: str) -> str:
    scheme, _, rest = server.rpartition("://")
    return f"{scheme or usual_scheme}://{quote(user, safe='')}@{rest}"


def _ask_for_login(login: Login, way: sign_in.SignIn, log_in: LogIn, ask: Ask) -> bool:
    """Ask for the password, or guide the sign-in where the server takes only tokens. Returns whether it works."""
    if not takes_only_tokens(login.host):
        known = provider_of(login.host)
        where = known.app_password if known else "your provider's security settings"
        print(f"Daybreak needs an app password. Make one here: {where}.")
        return _keep_if_it_works(login.server_setting, _ask_for_secret, log_in)

    def ask_for_command() -> str:
        answer = ask("When that is done, type “done”; or type another command that prints a token")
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
