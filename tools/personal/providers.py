"""The big providers' servers, by the domain of an address."""

import re
from typing import NamedTuple

OUTLOOK_IMAP = "outlook.office365.com"
GOOGLE_CALDAV = "apidata.googleusercontent.com"
_OUTLOOK = re.compile(r"(?:.+\.)?(?:outlook|hotmail|live|msn|office|office365)\.(?:[a-z]{2,3}|com?\.[a-z]{2})")


class Provider(NamedTuple):
    domains: str  # separated by spaces
    imap: str
    app_password: str  # where to get one
    caldav: str = ""


_AT_GOOGLE = "https://myaccount.google.com/apppasswords, once 2-Step Verification is on"
_AT_APPLE = "https://account.apple.com, under Sign-In and Security, App-Specific Passwords"
_AT_FASTMAIL = "Fastmail's settings, under Privacy & Security, Manage app passwords"
_AT_YAHOO = "Yahoo's Account Security page"
_AT_GMX = "GMX's security settings; switch IMAP on there too"
_PROVIDERS = (
    Provider("gmail.com googlemail.com", "imap.gmail.com", _AT_GOOGLE, GOOGLE_CALDAV),
    Provider("icloud.com me.com mac.com", "imap.mail.me.com", _AT_APPLE, "caldav.icloud.com"),
    Provider("fastmail.com fastmail.fm", "imap.fastmail.com", _AT_FASTMAIL, "caldav.fastmail.com"),
    Provider("yahoo.com yahoo.co.uk ymail.com", "imap.mail.yahoo.com", _AT_YAHOO, "caldav.calendar.yahoo.com"),
    Provider("aol.com", "imap.aol.com", "AOL's Account Security page"),
    Provider("gmx.de gmx.net gmx.at gmx.ch", "imap.gmx.net", _AT_GMX, "caldav.gmx.net"),
    Provider("web.de", "imap.web.de", "WEB.DE's security settings; switch IMAP on there too"),
)


def provider_of(domain_or_host: str) -> Provider | None:
    name = domain_or_host.lower()
    matches = (known for known in _PROVIDERS if name in (*known.domains.split(), known.imap, known.caldav or None))
    return next(matches, None)


def is_outlook(domain_or_host: str) -> bool:
    return bool(_OUTLOOK.fullmatch(domain_or_host.lower()))


def takes_only_tokens(host: str) -> bool:
    return is_outlook(host) or host.lower() == GOOGLE_CALDAV
