"""The big providers' servers, by the domain of an address."""

import re
from typing import NamedTuple

NO_OUTLOOK = (
    "Outlook, Hotmail and Microsoft 365 need OAuth, which Daybreak does not support. "
    "Let Thunderbird keep the account on this machine, and name its folder instead."
)
_OUTLOOK = re.compile(r"(?:.+\.)?(?:outlook|hotmail|live|msn|office365)\.(?:[a-z]{2,3}|com?\.[a-z]{2})")


class Provider(NamedTuple):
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
    Provider("yahoo.com yahoo.co.uk ymail.com", "imap.mail.yahoo.com", "Yahoo's Account Security page"),
    Provider("aol.com", "imap.aol.com", "AOL's Account Security page"),
    Provider("gmx.de gmx.net gmx.at gmx.ch", "imap.gmx.net", "GMX's security settings; switch IMAP on there too"),
    Provider("web.de", "imap.web.de", "WEB.DE's security settings; switch IMAP on there too"),
)


def provider_of(domain_or_host: str) -> Provider | None:
    name = domain_or_host.lower()
    return next((one for one in _PROVIDERS if name in (*one.domains.split(), one.imap, one.caldav or None)), None)


def is_outlook(domain_or_host: str) -> bool:
    return bool(_OUTLOOK.fullmatch(domain_or_host.lower()))
