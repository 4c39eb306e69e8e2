"""One HTTP request, bounded in time, size and reach. Everything but the model and ddgs goes out through here."""

import json as jsonlib
import socket
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import closing, suppress
from dataclasses import dataclass
from email.message import Message
from typing import Any, Literal
from urllib.parse import urljoin

import requests
from requests.cookies import RequestsCookieJar
from requests.structures import CaseInsensitiveDict
from urllib3.exceptions import HTTPError

from memory.errors import DaybreakError
from tools.env import env, is_loopback, local_only
from tools.outbound import prepare_connections
from tools.web import network
from tools.web.addresses import Reach, endpoint
from tools.web.connection import AddressRefused, GuardedAdapter, allowed_addresses
from tools.web.pacing import POLITE, Pace, Pacer

DEADLINE_SECONDS = 20.0
MAX_BYTES = 30_000_000
MAX_REDIRECTS = 8
LONGEST_RETRY_AFTER_SECONDS = 5
REFUSALS = {401, 403, 429, 451}
REDIRECTS = {301, 302, 303, 307, 308}
# Any other header may hold a key, and stays behind when a redirect leaves the server.
PORTABLE_HEADERS = {"user-agent", "accept", "accept-encoding", "if-none-match", "if-modified-since"}

Failure = Literal["unreachable", "blocked", "failed"]
_pacer = Pacer()


@dataclass(frozen=True)
class HttpReply:
    url: str
    status: int
    headers: Mapping[str, str]  # in any letter case
    body: bytes

    @property
    def content_type(self) -> tuple[str, str | None]:
        """The media type and its charset."""
        header = Message()
        header["Content-Type"] = self.headers.get("Content-Type", "text/html")
        return header.get_content_type(), header.get_content_charset()

    def json(self) -> Any:
        try:
            return jsonlib.loads(self.body)
        except (ValueError, RecursionError):
            raise FetchError("failed", f"{host_of(self.url)} did not answer in JSON") from None


class FetchError(DaybreakError):
    """A request that failed. Its message names the host and never the rest of the URL, which may be a secret."""

    def __init__(self, kind: Failure, message: str, reply: HttpReply | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.reply = reply

    @property
    def http_status(self) -> int | None:
        return self.reply.status if self.reply else None


def host_of(url: str) -> str:
    """The URL's host name for use in a message, or "the address" if it has none."""
    server = endpoint(url)
    return server[0] if server else "the address"


def user_agent() -> str:
    contact = env("CONTACT").encode("ascii", "ignore").decode().strip()
    return f"Daybreak/0.1 (personal reader; {contact})" if contact else "Daybreak/0.1 (personal reader)"


def check_url(url: str) -> tuple[str, int]:
    """The host and port of `url`, if it may be asked for at all. Looks nothing up."""
    server = endpoint(url)
    if not server:
        raise FetchError("failed", "the address is not a valid http:// or https:// URL")
    if local_only() and not is_loopback(url):
        raise FetchError("blocked", f"{server[0]} was not contacted, because LOCAL_ONLY is set")
    return server


def request(
    url: str,
    *,
    method: str = "GET",
    params: Mapping[str, str | int | float] | None = None,
    headers: Mapping[str, str] | None = None,
    json: object = None,
    data: Mapping[str, str] | bytes | None = None,
    origin: str | None = None,
    pace: Pace = POLITE,
    seconds: float = DEADLINE_SECONDS,
    max_bytes: int = MAX_BYTES,
    before_each: Callable[[str], None] = lambda url: None,
    follow: bool = True,
) -> HttpReply:
    """Send a request and follow its redirects. A status of 400 or more raises FetchError, which holds the reply.

    Only public addresses are reached, and the host and port of `origin` (by default those of `url`).
    `seconds` covers everything from the first name lookup to the last byte, except waiting for our turn.
    """
    prepare_connections()
    reach = Reach(endpoint(url if origin is None else origin), local_only())
    sent = CaseInsensitiveDict({"User-Agent": user_agent(), "Accept": "*/*", "Accept-Encoding": "gzip, deflate"})
    sent.update(headers or {})
    cookies = RequestsCookieJar()
    deadline = time.monotonic() + seconds
    retried = False
    for _ in range(MAX_REDIRECTS + 1):
        server = check_url(url)
        before_each(url)
        deadline += 0 if is_loopback(url) else wait_for_turn(server[0], pace)
        outgoing = requests.Request(method, url, sent, data=data, params=params, json=json, cookies=cookies)
        reply = _send_before_deadline(outgoing, reach, deadline, max_bytes)
        if follow and reply.status in REDIRECTS and "Location" in reply.headers:
            url, params = _redirect_target(reply), None
            if endpoint(url) not in (server, (server[0], 443)):
                sent = CaseInsensitiveDict({k: v for k, v in sent.items() if k.lower() in PORTABLE_HEADERS})
            if reply.status < 307:
                method, data, json = "GET", None, None
        elif not retried and (pause := _retry_after_seconds(reply)) is not None:
            retried = True
            time.sleep(pause)
        else:
            return _reply_or_error(reply)
    raise FetchError("failed", f"{host_of(url)} redirects too many times")


def wait_for_turn(host: str, pace: Pace) -> float:
    """Sleep until the pace allows a request to the host, and return the seconds slept.

    Raises FetchError if the turn is too far off.
    """
    waited = _pacer.wait(host, pace)
    if waited is None:
        raise FetchError("blocked", f"{host} allows only {pace.requests} requests in {pace.seconds:g} seconds")
    return waited


def _redirect_target(reply: HttpReply) -> str:
    try:
        # Headers arrive as Latin-1, but servers write UTF-8 paths in them.
        return urljoin(reply.url, reply.headers["Location"].encode("latin-1").decode(errors="replace"))
    except ValueError:
        raise FetchError("failed", f"{host_of(reply.url)} redirects to an invalid address") from None


def _retry_after_seconds(reply: HttpReply) -> int | None:
    """The pause that a 429 or 503 reply asks for, if it is short enough to wait out."""
    pause = reply.headers.get("Retry-After", "")
    short = len(pause) == 1 and pause.isdecimal() and int(pause) <= LONGEST_RETRY_AFTER_SECONDS
    return int(pause) if reply.status in (429, 503) and short else None


def _reply_or_error(reply: HttpReply) -> HttpReply:
    """Return the reply, or raise FetchError if its status is 400 or more."""
    host = host_of(reply.url)
    if reply.status in REFUSALS:
        what = "is limiting requests" if reply.status == 429 else "refused the request"
        raise FetchError("blocked", f"{host} {what} (HTTP {reply.status})", reply)
    if reply.status >= 400:
        what = "has nothing at that address" if reply.status in (404, 410) else "answered with an error"
        raise FetchError("failed", f"{host} {what} (HTTP {reply.status})", reply)
    return reply


def _send_before_deadline(outgoing: requests.Request, reach: Reach, deadline: float, max_bytes: int) -> HttpReply:
    """Send one request and return its reply. Any fault, and the deadline, raise FetchError.

    Socket timeouts restart with every byte and don't cover DNS, so a thread works while this one keeps the time.
    """
    host = host_of(outgoing.url)
    adapter = GuardedAdapter(reach)
    outcome: Future[HttpReply] = Future()

    def work() -> None:
        try:
            outcome.set_result(_send(adapter, outgoing, max_bytes))
        except Exception as error:
            outcome.set_exception(error)

    with closing(adapter):
        threading.Thread(target=work, daemon=True).start()
        try:
            return outcome.result(deadline - time.monotonic())
        except (TimeoutError, requests.Timeout) as error:
            network.unreachable(outgoing.url, error)
            raise FetchError("unreachable", f"{host} took too long to answer") from None
        except AddressRefused:
            raise FetchError("blocked", f"{host} is not a public address, so the link was not followed") from None
        except requests.exceptions.SSLError:
            raise FetchError("failed", f"{host} has no valid certificate for a secure connection") from None
        except requests.ConnectionError as error:
            network.unreachable(outgoing.url, error)
            raise FetchError("unreachable", f"{host} could not be reached") from None
        except ValueError:
            raise FetchError("failed", f"the request to {host} has an invalid address or header") from None
        except (OSError, HTTPError):
            raise FetchError("failed", f"{host} sent a broken or incomplete reply") from None


def _send(adapter: GuardedAdapter, outgoing: requests.Request, max_bytes: int) -> HttpReply:
    """Send one request and read its body, up to `max_bytes` after decompression."""
    prepared = outgoing.prepare()
    url = str(prepared.url)
    proxies = _proxies(url, adapter.reach)
    certificates = env("REQUESTS_CA_BUNDLE") or True
    with adapter.send(prepared, stream=True, timeout=None, verify=certificates, proxies=proxies) as response:
        network.reached()
        outgoing.cookies.update(response.cookies)
        body = bytearray()
        for chunk in response.raw.stream(65536, decode_content=True):
            body += chunk
            if len(body) > max_bytes:
                raise FetchError("failed", f"{host_of(url)} sent more than the limit of {max_bytes / 1e6:g} MB")
        return HttpReply(url, response.status_code, response.headers, bytes(body))


def _proxies(url: str, reach: Reach) -> dict[str, str]:
    """The environment's proxies for the URL. A proxy makes the connection itself, so the target is checked here."""
    proxies = {} if is_loopback(url) else requests.utils.get_environ_proxies(url)
    if not requests.utils.select_proxy(url, proxies):
        return {}
    # Behind some proxies, no outside name resolves.
    with suppress(socket.gaierror):
        allowed_addresses(*check_url(url), reach)
    return proxies
