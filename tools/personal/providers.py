"""The big providers' servers, by the domain of an address."""

import re
from typing import NamedTuple

OUTLOOK_IMAP = "outlook.office365.com"
GOOGLE_CALDAV = "apidata.googleusercontent.com"
_OUTLOOK = re.compile(r"(?:.+\.)?(?:outlook|hotmail|live|msn|office|office365)\.(?:[a-z]{2,3}|com?\.[a-z]{2})")


class Provider(NamedTuple):
    """A mail provider's domains, separated by spaces, and its IMAP and CalDAV hosts."""

    domains: str
    imap: str
    app_password: str
    """Where to get one."""
    caldav: str = ""


_PROVIDERS = (
    Provider(
        "gmail.com googlemail.com",
        "imap.gmail.com",
        "https://myaccount.google.com/apppasswords, once 2-Step Verification is on",
        GOOGLE_CALDAV,
    ),
    Provider(
        "icloud.com me.com mac.com",
        "imap.mail.me.com",
        "https://account.apple.com, under Sign-In and Security, App-Specific Passwords",
        "caldav.icloud.com",
    ),
    Provider(
        "fastmail.com fastmail.fm",
        "imap.fastmail.com",
        "Fastmail's settings, under Privacy & Security, Manage app passwords",
        "caldav.fastmail.com",
    ),
    Provider(
        "yahoo.com yahoo.co.uk ymail.com",
        "imap.mail.yahoo.com",
        "Yahoo's Account Security page",
        "caldav.calendar.yahoo.com",
    ),
    Provider("aol.com", "imap.aol.com", "AOL's Account Security page"),
    Provider(
        "gmx.de gmx.net gmx.at gmx.ch",
        "imap.gmx.net",
        "GMX's security settings; switch IMAP on there too",
        "caldav.gmx.net",
    ),
    Provider("web.de", "imap.web.de", "WEB.DE's security settings; switch IMAP on there too"),
)


def provider_of(domain_or_host: str) -> Provider | None:
    """The known provider that has this mail domain, IMAP host or CalDAV host, if any."""
    name = domain_or_host.lower()
    matches = (known for known in _PROVIDERS if name in (*known.domains.split(), known.imap, known.caldav or None))
    return next(matches, None)


def is_outlook(domain_or_host: str) -> bool:
    return bool(_OUTLOOK.fullmatch(domain_or_host.lower()))


def takes_only_tokens(host: str) -> bool:
    """Whether the server refuses every password, app passwords too."""
    return is_outlook(host) or host.lower() == GOOGLE_CALDAV
