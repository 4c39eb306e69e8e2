"""Keeps secrets out of every log and message. A report's own text never passes through here."""

import re
from urllib.parse import quote, unquote, urlsplit

HIDDEN = "…"
# A shorter value is a placeholder such as "ollama", and hiding it would garble ordinary text.
SHORTEST_SECRET = 8

_URL_LOGIN = re.compile(r"(?<=://)[^\s/@\"\\]{1,500}@")
_URL_KEY = re.compile(r"(?i)([?&](?:access_token|api_?key|auth|password|secret|token)=)[^\s&\"'\\)<>]+")
_replacements: dict[str, str] = {}


def keep_secret(value: str) -> None:
    """Hide `value` from now on. A web address keeps its host, so that messages still say which one is meant."""
    try:
        address = urlsplit(value)
    except ValueError:
        address = urlsplit("")
    if address.scheme in ("http", "https", "webcal", "webcals") and address.netloc:
        tail = address.path + (f"?{address.query}" if address.query else "")
        if tail[1:] or "@" in address.netloc:
            _hide(address.netloc + tail, f"{address.netloc.rpartition('@')[2]}/{HIDDEN}", shortest=0)
        # HTTP libraries name the path alone in their errors.
        _hide(tail, f"/{HIDDEN}", shortest=2 * SHORTEST_SECRET)
    else:
        _hide(value, HIDDEN, shortest=SHORTEST_SECRET)


def _hide(secret: str, replacement: str, shortest: int) -> None:
    if len(secret) >= shortest:
        for spelling in (secret, unquote(secret), quote(secret, safe="%/:?&=@+,;")):
            _replacements[spelling] = replacement


def without_secrets(text: str) -> str:
    """For text that is not ours, such as a question or a prompt: only what is known to be a secret goes."""
    for secret in sorted(_replacements, key=len, reverse=True):
        text = text.replace(secret, _replacements[secret])
    return text


def redact(text: str) -> str:
    """For an error or a warning: what looks like an address's login or key goes too."""
    return _URL_KEY.sub(rf"\1{HIDDEN}", _URL_LOGIN.sub("", without_secrets(text)))
