"""The one fetcher: a cached, conditional GET that obeys robots.txt on links from outside content."""

import re
import threading
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache, partial
from urllib.parse import unquote, urljoin, urlsplit

from protego import Protego
from requests.structures import CaseInsensitiveDict

from memory import http_cache
from memory.http_cache import Copy
from tools.text import sha256_of
from tools.web.addresses import endpoint
from tools.web.http import FetchError, HttpReply, check_url, host_of, request
from tools.web.private_links import has_credentials

DAY_SECONDS = 86_400
ROBOTS_SECONDS = 8
ROBOTS_BYTES = 512_000
KEPT_HEADERS = ("Content-Type", "ETag", "Last-Modified", "Cache-Control")
CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
# Among a copy's headers, a hash of the address whose words were taken out of the body.
BLANKED_FOR = "Blanked-For"
_FEED = re.compile(rb"<(?:rss|feed|rdf:RDF)\b|jsonfeed\.org")


def fetch(
    url: str,
    *,
    origin: str | None = None,
    check: Callable[[HttpReply], object] | None = None,
    secret: bool = False,
    clean: Callable[[bytes], bytes] = lambda body: body,
) -> HttpReply:
    """Get `url`, or raise FetchError.

    Leave `origin` as None only for a URL that the user named. For a link from outside content, pass the URL of the
    configured source that supplied it ("" if none): the link then reaches only public addresses and that very server.
    `check` may raise to refuse new content, so that a login page doesn't replace the last good copy.
    `secret` is for a feed, which may repeat its private address: the copy is kept without the words of that address.
    `clean` takes out of new content what must be neither kept nor returned.
    """
    check_url(url)
    key, now = _key(url, origin), datetime.now(UTC)
    copy = http_cache.load(key)
    blanked_for = copy.headers.pop(BLANKED_FOR, "") if copy else ""
    if blanked_for and not secret:
        copy = None
    elif copy and secret and not blanked_for:
        http_cache.drop(key)  # An earlier release kept it whole. It serves this once more.
    # What the user named, such as a calendar, is always checked for changes, so its redirects need not be kept.
    is_public = origin is not None and not secret
    if copy and is_public and _age(copy) < _max_age(copy):
        return _as_reply(url, copy)
    conditions = {ask: copy.headers[had] for had, ask in CONDITIONS.items() if copy and had in copy.headers}
    obey: Callable[[str], None] = (lambda _: None) if origin is None else partial(_obey_robots, origin=origin)
    reply = request(url, headers=conditions, origin=origin, before_each=obey)
    if reply.status == 304 and copy:
        if not secret:
            http_cache.confirm(key, now)
            return replace(_as_reply(url, copy), url=reply.url)
        if blanked_for in ("", _key(reply.url, origin)):
            body = _filled_in(copy.body, _words_of(url, reply.url)) if blanked_for else copy.body
            reply = replace(_as_reply(url, copy), url=reply.url, body=body)
        else:  # It has moved, so the blanks can't be filled in.
            reply = request(url, origin=origin, before_each=obey)
    if reply.status >= 300:
        raise FetchError("failed", f"{host_of(url)} answered without content (HTTP {reply.status})", reply)
    if check:
        check(reply)
    reply = replace(reply, body=clean(reply.body))
    headers = {name: reply.headers[name] for name in KEPT_HEADERS if name in reply.headers}
    moved_to = reply.url if is_public and reply.url != url else ""
    if not secret:
        http_cache.save(key, Copy(moved_to, headers, reply.body, now))
    elif _FEED.search(reply.body[:2000]) and b"\0" not in reply.body:  # A page or list has other feeds' addresses.
        headers[BLANKED_FOR] = _key(reply.url, origin)
        # A credential in its links may be none of the address's words.
        if has_credentials(reply.body.decode("latin-1")):
            http_cache.drop(key)
        else:
            http_cache.save(key, Copy("", headers, _blanked(reply.body, _words_of(url, reply.url)), now))
    return reply


def last_copy(url: str, *, origin: str | None = None) -> tuple[HttpReply, datetime] | None:
    """What `fetch` last got from `url`, and when: something to go on while its server is down."""
    copy = http_cache.load(_key(url, origin))
    return (_as_reply(url, copy), copy.checked_at) if copy else None


def _key(url: str, origin: str | None) -> str:
    """Copies are kept apart by origin, or a link could read a private server's page from the cache."""
    scope = "named" if origin is None else endpoint(origin)
    return sha256_of(f"{scope} {url}")


def _words_of(*urls: str) -> list[bytes]:
    """Of logins, paths and queries, longest first. Letters and digits look the same however a body escapes them."""
    text = " ".join(f"{url.netloc.rpartition('@')[0]} {url.path} {url.query}" for url in map(urlsplit, urls))
    found = set(re.findall(rb"[A-Za-z0-9]{4,}", unquote(text).encode(errors="replace")))
    return sorted(found, key=lambda word: (-len(word), word))


def _blanked(body: bytes, words: list[bytes]) -> bytes:
    """With each word's number, between zero bytes, in its place."""
    return re.sub(b"|".join(words), lambda word: b"\0%d\0" % words.index(word[0]), body) if words else body


def _filled_in(body: bytes, words: list[bytes]) -> bytes:
    return re.sub(rb"\0(\d+)\0", lambda blank: words[int(blank[1])], body)


def _as_reply(url: str, copy: Copy) -> HttpReply:
    return HttpReply(copy.moved_to or url, 200, CaseInsensitiveDict(copy.headers), copy.body)


def _age(copy: Copy) -> float:
    return abs((datetime.now(UTC) - copy.checked_at).total_seconds())


def _max_age(copy: Copy) -> int:
    control = copy.headers.get("Cache-Control", "").lower()
    allowed = re.search(r"\bmax-age=(\d{1,10})", control)
    if not allowed or "no-cache" in control or "no-store" in control:
        return 0
    return min(int(allowed[1]), DAY_SECONDS)


def _obey_robots(url: str, origin: str) -> None:
    address = urljoin(url, "/robots.txt")
    with _lock_for(address):
        rules = _parse_robots(_robots_file(address, origin))
    if not rules.can_fetch(url, "Daybreak"):
        raise FetchError("blocked", f"{host_of(url)} forbids reading this page in its robots.txt")


@lru_cache(maxsize=256)
def _lock_for(address: str) -> threading.Lock:
    return threading.Lock()


@lru_cache(maxsize=32)
def _parse_robots(body: bytes) -> Protego:
    return Protego.parse(body.decode("utf-8-sig", errors="replace"))


def _robots_file(address: str, origin: str) -> bytes:
    """As RFC 9309 has it: a missing file allows everything, and a server in trouble nothing."""
    key = _key(f"rules at {address}", origin)
    copy = http_cache.load(key)
    if copy and _age(copy) < DAY_SECONDS:
        return copy.body
    try:
        body = request(address, origin=origin, seconds=ROBOTS_SECONDS).body[:ROBOTS_BYTES]
    except FetchError as error:
        if error.http_status is None or error.http_status == 429 or error.http_status >= 500:
            raise
        body = b""
    http_cache.save(key, Copy("", {}, body, datetime.now(UTC)))
    return body
