"""Takes the reader's credentials out of the links of a private feed."""

import re
from collections.abc import Collection
from urllib.parse import unquote, urlsplit

# The names under which servers take a credential in a query, such as `access_token`, `apiKey` or `user[token]`.
_PARAMETER = (
    r"(?:[\w.%\[-]{0,30}(?:token|secret|passw(?:or)?d|signature|credential|session_?id|access_code"
    r"|(?:api|auth|access|feed|rss|user|private|pass)[_-]?key)|auth|jwt|sig|token-hash)(?:\]|%5D)?(?:=|%3D)"
    r"|key=[\w%-]{16}"
)
_CREDENTIAL = re.compile(rf"(?i)(?:[?&#;]|\\u0026|%3F|%26)(?:{_PARAMETER})|://[^\s/@\"<]{{1,200}}@")
_SEPARATOR = re.compile(r"(&amp;|&#0?38;|[?&#;])")
_LOGIN = re.compile(r"(?<=://)[^/?#]*@")
_LINK = re.compile(r"https?://[^\s<>\"']+")
# Unlike a name or a slug: a long run of letters with digits, or a UUID.
_RANDOM = re.compile(r"(?i)\b(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{16,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
# Mailchimp's and Acast's public feeds, whose random parts name the publisher and not the reader.
_PUBLIC_FEED = re.compile(
    r"https?://(?:[\w.-]+\.campaign-archive\d?\.com/feed/?\?|feeds\.acast\.com/public/shows/[\w-]+$)"
)


def tokens_in(address: str) -> list[str]:
    """The parts of a feed's address that look random, and so may be what opens it."""
    if _PUBLIC_FEED.match(address):
        return []
    parts = urlsplit(address)
    return _RANDOM.findall(unquote(f"{parts.netloc.rpartition('@')[0]} {parts.path} {parts.query}").replace("_", " "))


def without_credentials(link: str, tokens: Collection[str] = ()) -> str:
    """The link without its login and the parameters that hold a credential or token. Empty if its path has a token."""
    public, *rest = _SEPARATOR.split(_LOGIN.sub("", link, count=1))
    if any(token in public for token in tokens):
        return ""
    opener = ""  # the ? or # of a parameter that was taken out, which the next one needs
    for separator, part in zip(rest[::2], rest[1::2], strict=True):
        opener = separator if separator in ("?", "#") else opener
        if not (has_credentials(f"&{part}") or any(token in part for token in tokens)):
            public += (opener or separator) + part
            opener = ""
    return public


def with_public_links(text: str, tokens: Collection[str]) -> str:
    """The text or HTML with the credentials and tokens taken out of each link in it."""
    return _LINK.sub(lambda link: without_credentials(link[0], tokens), text)


def has_credentials(text: str) -> bool:
    """Whether the text has a link with a login, or with a parameter that is named like a credential."""
    return bool(_CREDENTIAL.search(text))
