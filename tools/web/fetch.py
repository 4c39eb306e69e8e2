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
from tools.web import addresses, private_links
from tools.web.http import FetchError, HttpReply, check_url, host_of, request

DAY_SECONDS = 86_400
ROBOTS_TIMEOUT_SECONDS = 8
ROBOTS_BYTES = 512_000
KEPT_HEADERS = ("Content-Type", "ETag", "Last-Modified", "Cache-Control")
CONDITIONS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
# Among a copy's headers, a hash of the address whose words were taken out of the body.
BLANKED_FOR = "Blanked-For"
# By address, so that two threads do not fetch the same robots.txt at once.
_lock_for = lru_cache(maxsize=256)(lambda address: threading.Lock())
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
    key, now = _cache_key(url, origin), datetime.now(UTC)
    copy = http_cache.load(key)
    blanked_for = copy.headers.pop(BLANKED_FOR, "") if copy else ""
    if blanked_for and not secret:
        copy = None
    # What the user named, such as a calendar, is always checked for changes, so its redirects need not be kept.
    is_public = origin is not None and not secret
    if copy and is_public and _age_seconds(copy) < _max_age_seconds(copy):
        return _reply_from_copy(url, copy)
    conditions = {ask: copy.headers[had] for had, ask in CONDITIONS.items() if copy and had in copy.headers}
    obey: Callable[[str], None] = (lambda _: None) if origin is None else partial(_obey_robots, origin=origin)
    reply = request(url, headers=conditions, origin=origin, before_each=obey)
    if reply.status == 304 and copy:
        if not secret:
            http_cache.confirm(key, now)
            return replace(_reply_from_copy(url, copy), url=reply.url)
        if blanked_for in ("", _cache_key(reply.url, origin)):
            words = _address_words(url, reply.url)
            body = re.sub(rb"\0(\d+)\0", lambda blank: words[int(blank[1])], copy.body) if blanked_for else copy.body
            reply = replace(_reply_from_copy(url, copy), url=reply.url, body=body)
        else:  # It has moved, so the blanks can't be filled in.
            reply = request(url, origin=origin, before_each=obey)
    if reply.status >= 300:
        raise FetchError("failed", f"{host_of(url)} answered without content (HTTP {reply.status})", reply)
    if check:
        check(reply)
    reply = replace(reply, body=clean(reply.body))
    if secret:
        _keep_without_address(key, url, reply, origin)
    else:
        moved_to = reply.url if is_public and reply.url != url else ""
        http_cache.save(key, Copy(moved_to, _kept_headers(reply), reply.body, now))
    return reply


def _keep_without_address(key: str, url: str, reply: HttpReply, origin: str | None) -> None:
    """Cache a private feed with the words of its address blanked, or drop its copy where that would not be enough."""
    # A page or a list has other feeds' addresses, and a credential in a link may be none of this address's words.
    is_feed = _FEED.search(reply.body[:2000]) and b"\0" not in reply.body
    if is_feed and not private_links.has_credentials(reply.body.decode("latin-1")):
        headers = _kept_headers(reply) | {BLANKED_FOR: _cache_key(reply.url, origin)}
        body, words = reply.body, _address_words(url, reply.url)
        if words:  # Each becomes its number in the list, between zero bytes, for `fetch` to fill in again.
            body = re.sub(b"|".join(words), lambda word: b"\0%d\0" % words.index(word[0]), body)
        http_cache.save(key, Copy("", headers, body, datetime.now(UTC)))
    else:
        http_cache.drop(key)


def _kept_headers(reply: HttpReply) -> dict[str, str]:
    return {name: reply.headers[name] for name in KEPT_HEADERS if name in reply.headers}


def last_copy(url: str, *, origin: str | None = None) -> tuple[HttpReply, datetime] | None:
    """The reply that `fetch` last got from `url`, and its time, for use while the server is down."""
    copy = http_cache.load(_cache_key(url, origin))
    return (_reply_from_copy(url, copy), copy.checked_at) if copy else None


def _cache_key(url: str, origin: str | None) -> str:
    """The hash that a URL's copy is kept under. Without the origin, a link could read a private server's copy."""
    scope = "named" if origin is None else addresses.endpoint(origin)
    return sha256_of(f"{scope} {url}")


def _address_words(*urls: str) -> list[bytes]:
    """The runs of letters and digits in the URLs but for their hosts, longest first. No escaping changes those."""
    text = " ".join(f"{url.netloc.rpartition('@')[0]} {url.path} {url.query}" for url in map(urlsplit, urls))
    found = set(re.findall(rb"[A-Za-z0-9]{4,}", unquote(text).encode(errors="replace")))
    return sorted(found, key=lambda word: (-len(word), word))


def _reply_from_copy(url: str, copy: Copy) -> HttpReply:
    return HttpReply(copy.moved_to or url, 200, CaseInsensitiveDict(copy.headers), copy.body)


def _age_seconds(copy: Copy) -> float:
    return abs((datetime.now(UTC) - copy.checked_at).total_seconds())


def _max_age_seconds(copy: Copy) -> int:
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


@lru_cache(maxsize=32)
def _parse_robots(body: bytes) -> Protego:
    return Protego.parse(body.decode("utf-8-sig", errors="replace"))


def _robots_file(address: str, origin: str) -> bytes:
    """A robots.txt, cached for a day. By RFC 9309, a missing one allows everything, and a failing server nothing."""
    key = _cache_key(f"rules at {address}", origin)
    copy = http_cache.load(key)
    if copy and _age_seconds(copy) < DAY_SECONDS:
        return copy.body
    try:
        body = request(address, origin=origin, seconds=ROBOTS_TIMEOUT_SECONDS).body[:ROBOTS_BYTES]
    except FetchError as error:
        if error.http_status is None or error.http_status == 429 or error.http_status >= 500:
            raise
        body = b""
    http_cache.save(key, Copy("", {}, body, datetime.now(UTC)))
    return body
