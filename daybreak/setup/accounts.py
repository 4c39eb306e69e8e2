"""The accounts that `start` offers: mail, CalDAV and Todoist. Each login is tried before it is kept."""

from collections.abc import Callable
from urllib.parse import quote, urlsplit

import typer

from memory.errors import DaybreakError
from memory.secrets import keep_secret, redact
from tools.env import set_env
from tools.personal.caldav import Account, Component
from tools.personal.logins import Login
from tools.personal.mail.imap_login import logged_in
from tools.personal.mail.providers import NO_OUTLOOK, is_outlook, provider_of
from tools.personal.servers import TODOIST
from tools.personal.tasks import todoist

Ask = Callable[[str], str]


def mail_account(typed: str, ask: Ask) -> str | None:
    """From a mail address or an imaps:// address. None where it was given up."""
    url, domain = typed, typed.rpartition("@")[2]
    if "://" not in typed:
        if is_outlook(domain):
            raise DaybreakError(NO_OUTLOOK)
        known = provider_of(domain)
        if not (host := known.imap if known else ask(f"Its IMAP server, such as imap.{domain}")):
            return None
        url = f"imaps://{quote(typed, safe='')}@{host.rpartition('://')[2]}"
    login = Login.of("IMAP", url)
    if is_outlook(login.host):
        raise DaybreakError(NO_OUTLOOK)

    def log_in(password: str) -> None:
        with logged_in(login, starttls=url.lower().startswith("imap:"), password=password):
            pass

    return url if _keep_if_it_works(login.setting, _advice(login), log_in) else None


def caldav_account(typed: str, component: Component, ask: Ask) -> str | None:
    """From a mail address, or a server's address with the user in it."""
    url, domain = typed, typed.rpartition("@")[2]
    if "://" not in typed:
        known = provider_of(domain)
        if is_outlook(domain) or (known and not known.caldav):
            raise DaybreakError(
                f"{domain} has no CalDAV without OAuth. Give the calendar's secret .ics address instead."
            )
        if not (server := known.caldav if known else ask("Its CalDAV server, such as your Nextcloud's address")):
            return None
        address = urlsplit(server if "://" in server else f"https://{server}")
        user = typed if known else ask(f"Your user name there, if it is not {typed}") or typed
        url = address._replace(netloc=f"{quote(user, safe='')}@{address.netloc}").geturl()
    login = Login.of("CALDAV", url)

    def log_in(password: str) -> None:
        print(f"Found: {', '.join(Account(url, login, password).collections(component).values())}")

    return url if _keep_if_it_works(login.setting, _advice(login), log_in) else None


def todoist_account() -> str | None:
    works = _keep_if_it_works(todoist.TOKEN, f"Copy the API token from {todoist.WHERE_TOKEN_IS}.", todoist.as_json_list)
    return TODOIST if works else None


def _advice(login: Login) -> str:
    known = provider_of(login.host)
    where = known.app_password if known else "your provider's security settings"
    return f"Daybreak needs an app password. Make one here: {where}."


def _keep_if_it_works(setting: str, advice: str, log_in: Callable[[str], object]) -> bool:
    print(advice)
    while secret := str(typer.prompt("Paste it (it is not shown)", "", show_default=False, hide_input=True)).strip():
        keep_secret(secret)
        try:
            log_in(secret)
        except DaybreakError as error:
            print(f"{redact(str(error))}\nTry again, or press Enter to leave it.")
        else:
            set_env(**{setting: secret})
            print(f"The login works, and is kept in .env as {setting}.")
            return True
    return False
