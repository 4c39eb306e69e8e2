"""Keeps secrets out of every log and message. A report's own text never passes through here."""

import json
import os
import re
from urllib.parse import quote, unquote

from memory.home import home

HIDDEN = "…"
SHORTEST_SECRET = 8  # A shorter value is a placeholder such as "ollama", and hiding it would garble ordinary text.

_HOST = r"(?:(?:[\w-]+\.)+(?:[a-z]{2,}|xn--[\w-]+)\.?|localhost|\d+(?:\.\d+){3}|\[[\w:.]+\])(?::\d+)?"
_WEB_ADDRESS = re.compile(r"(?is)(?:https?|webcals?)://(?P<server>[^/?#]+)(?P<tail>.*)")
_ADDRESS_WITHOUT_SCHEME = re.compile(
    rf"""(?isx) (?:https?|webcals?|imaps?)(?::|//)  # a mistyped scheme
    | (?![a-z]:[\\/]) [^\s/\\:]+ : .* @  # a user and a password, which a Windows drive is not
    | (?:[^\s/\\]*@)? {_HOST} [/?] ."""
)
_URL_LOGIN = re.compile(r"(?<=://)(?!USER@)[^\s/\"\\]{1,500}@")  # The USER of an example is no secret.
_URL_KEY = re.compile(r"(?i)([?&](?:access_token|api_?key|auth|password|secret|token)=)[^\s&\"'\\)<>]+")
_replacements: dict[str, str] = {}


def is_address(place: str) -> bool:
    """Whether a source is meant to be on a server, even if its scheme is missing or mistyped."""
    if "://" in place:
        return True
    first_part = place.split("/")[0]
    is_on_disk = os.path.lexists(first_part) or os.path.lexists(home() / first_part)
    return bool(_ADDRESS_WITHOUT_SCHEME.match(place.strip())) and not is_on_disk


def has_unescaped_password(url: str) -> bool:
    """Whether a /, ? or # in a password may have cut a web address short, so that part of it reads as the host."""
    if not (address := _WEB_ADDRESS.fullmatch(url.strip())):
        return False
    host = address["server"].rpartition("@")[2]
    return ":" in address["server"] and "@" in address["tail"] and not re.fullmatch(_HOST, host.lower())


def tokens_in(url: str) -> set[str]:
    """The parts of a web address that are tokens: a lone user name, a key's value, a mix of letters and digits."""
    if not (address := _WEB_ADDRESS.fullmatch(url.strip())):
        return set()
    login, tail = address["server"].rpartition("@")[0], address["tail"]
    words = [word for word in re.split(r"[/?#&=.]", tail) if "@" not in unquote(word)]
    found = [word for word in words if len(re.findall(r"(?i)(?=[a-z]\d|\d[a-z])", unquote(word))) > 1]
    found += [key[0].partition("=")[2] for key in _URL_KEY.finditer(tail)]
    found += [login.removesuffix(":").rpartition(":")[2]]
    return {spelling for word in found for spelling in (word, unquote(word)) if len(word) >= SHORTEST_SECRET}


def keep_secret(value: str) -> None:
    """Hide `value` in logs and messages from now on. A web address keeps its host, to show which one is meant."""
    if not (address := _WEB_ADDRESS.fullmatch(value.strip())):
        _hide(value.strip(), HIDDEN, shortest=SHORTEST_SECRET)
        return
    server, tail = address["server"], address["tail"]
    if has_unescaped_password(value):
        _hide(server + tail, HIDDEN, shortest=0)
    elif tail[1:] or "@" in server:
        _hide(server + tail, f"{server.rpartition('@')[2]}/{HIDDEN}", shortest=0)
    # HTTP libraries name the path alone in their errors.
    _hide(tail.partition("#")[0], f"/{HIDDEN}", shortest=2 * SHORTEST_SECRET)


def _hide(secret: str, replacement: str, shortest: int) -> None:
    """Hide a secret, unless it is under `shortest` characters: plain, in an address, on one line and in JSON."""
    if len(secret) >= shortest:
        in_address = [unquote(secret), quote(secret, safe="%/:?&=@+,;", errors="replace")]
        in_json = json.dumps(secret, ensure_ascii=False)[1:-1]
        for spelling in (secret, *in_address, " ".join(secret.split()), in_json):
            _replacements[spelling] = replacement


def without_secrets(text: str) -> str:
    """The text without the known secrets. For text that is not ours, such as a question or a prompt."""
    for secret in sorted(_replacements, key=len, reverse=True):
        text = text.replace(secret, _replacements[secret])
    return text


def redact(text: str) -> str:
    """An error or warning without the known secrets, and without what looks like an address's login or key."""
    return _URL_KEY.sub(rf"\1{HIDDEN}", _URL_LOGIN.sub("", without_secrets(text)))
