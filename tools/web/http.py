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
from ipaddress import ip_address, ip_network
from typing import Any, Literal
from urllib.parse import urljoin

import requests
from requests import PreparedRequest
from requests.adapters import HTTPAdapter
from requests.cookies import RequestsCookieJar
from requests.structures import CaseInsensitiveDict
from urllib3.exceptions import HTTPError

from memory.errors import DaybreakError
from tools.env import env, is_loopback, local_only
from tools.outbound import prepare_connections
from tools.web import network
from tools.web.addresses import Reach, endpoint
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
CONNECT_SECONDS = 6
# Some VPNs answer every name with an address from here, and look the name up themselves.
VPN_STAND_IN_NETWORK = ip_network("198.18.0.0/15")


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
        self.http_status = reply.status if reply else None


class AddressRefused(Exception):
    """A host has no address that the request may reach. It is no OSError, so that urllib3 passes it on as it is."""


class GuardedAdapter(HTTPAdapter):
    """The transport of one request. It resolves a name once, so the check and the connection see the same address."""

    def __init__(self, reach: Reach) -> None:
        super().__init__()
        self.reach = reach
        self.sockets: list[socket.socket] = []
        self.closed = False

    def get_connection_with_tls_context(
        self, request: PreparedRequest, verify: Any, proxies: Any = None, cert: Any = None
    ) -> Any:
        pool: Any = super().get_connection_with_tls_context(request, verify, proxies, cert)
        adapter = self

        class Connection(pool.ConnectionCls):  # type: ignore[misc]
            def _new_conn(self) -> socket.socket:
                # A proxy comes from the user's environment, so it counts as configured.
                reach = Reach((self.host, self.port)) if proxies else adapter.reach
                return adapter.connect(self.host, self.port, reach)

        pool.ConnectionCls = Connection
        return pool

    def connect(self, host: str, port: int, reach: Reach) -> socket.socket:
        failure = OSError()
        for address in allowed_addresses(host, port, reach):
            try:
                connected = socket.create_connection((address, port), CONNECT_SECONDS)
            except OSError as error:
                failure = error
                continue
            # TLS takes the socket over; a duplicate still controls the same connection.
            self.sockets.append(connected.dup())
            if self.closed:
                self.close()
            return connected
        raise failure

    def close(self) -> None:
        """Shut every connection down, which also ends a read that another thread waits in."""
        self.closed = True
        for duplicate in self.sockets:
            with duplicate, suppress(OSError):
                duplicate.shutdown(socket.SHUT_RDWR)
        super().close()


def _resolve(host: str, port: int) -> list[str]:
    return [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]


def allowed_addresses(host: str, port: int, reach: Reach) -> list[str]:
    found = _resolve(host, port)
    allowed = [address for address in found if reach.allows(host, port, address)]
    if not (allowed or reach.loopback_only) and host.rpartition(".")[2].isalpha():
        stand_ins = [address for address in found if ip_address(address) in VPN_STAND_IN_NETWORK]
        if stand_ins and any(ip_address(address) in VPN_STAND_IN_NETWORK for address in _resolve("example.com", port)):
            return stand_ins
    if not allowed:
        raise AddressRefused(host)
    return allowed


def host_of(url: str) -> str:
    server = endpoint(url)
    return server[0] if server else "the address"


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
    contact = env("CONTACT").encode("ascii", "ignore").decode().strip()
    user_agent = f"Daybreak/0.1 (personal reader; {contact})" if contact else "Daybreak/0.1 (personal reader)"
    sent = CaseInsensitiveDict({"User-Agent": user_agent, "Accept": "*/*", "Accept-Encoding": "gzip, deflate"})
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
            return _raise_for_status(reply)
    raise FetchError("failed", f"{host_of(url)} redirects too many times")


def wait_for_turn(host: str, pace: Pace) -> float:
    """Sleep until the pace allows a request to the host, and return the seconds slept. Raises if that is too long."""
    if (seconds := _pacer.reserve(host, pace, time.monotonic())) is None:
        raise FetchError("blocked", f"{host} allows only {pace.requests} requests in {pace.seconds:g} seconds")
    time.sleep(seconds)
    return seconds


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


def _raise_for_status(reply: HttpReply) -> HttpReply:
    host = host_of(reply.url)
    if reply.status in REFUSALS:
        what = "is limiting requests" if reply.status == 429 else "refused the request"
        raise FetchError("blocked", f"{host} {what} (HTTP {reply.status})", reply)
    if reply.status >= 400:
        what = "has nothing at that address" if reply.status in (404, 410) else "answered with an error"
        raise FetchError("failed", f"{host} {what} (HTTP {reply.status})", reply)
    return reply


def _send_before_deadline(outgoing: requests.Request, reach: Reach, deadline: float, max_bytes: int) -> HttpReply:
    """Send in a thread while this one keeps the time, as socket timeouts restart with each byte and miss DNS."""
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
