"""Keeps other web pages, other users of the machine and the network away from the server."""

import ipaddress
import re
import secrets
import socket
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from daybreak.web.views import error_page, is_from_a_person
from memory.home import home
from tools.env import is_loopback
from tools.files import read_limited, write_atomic

LARGEST_BODY_BYTES = 64_000
COOKIE_SECONDS = 400 * 86_400  # the longest that browsers allow
# These show nothing private, and on loopback need no token.
API_PATHS = ("/research", "/docs", "/openapi.json")
_FOR_PROGRAMS = ", or send its token as `Authorization: Bearer`."
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    "base-uri 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def lasting_token(*, renew: bool = False) -> str:
    """The reader's token, kept so that a bookmark outlasts a restart. Its file is hidden, which keeps agents out."""
    path = home() / ".reader-token"
    is_kept = path.exists() and not renew
    token = read_limited(path, LARGEST_BODY_BYTES).decode(errors="replace").strip() if is_kept else ""
    if not re.fullmatch(r"[A-Za-z0-9_-]{32,}", token):
        write_atomic(path, token := secrets.token_urlsafe(24))
    return token


@dataclass(frozen=True)
class Guard:
    host: str
    port: int
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))

    @property
    def on_loopback(self) -> bool:
        return is_loopback(f"//{_host_in_url(self.host)}")

    @property
    def link(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://{_host_in_url(host)}:{self.port}/?token={self.token}"

    @property
    def cookie_name(self) -> str:
        return f"daybreak-{self.port}"  # Browsers share a host's cookies among its ports.

    def around(self, app: ASGIApp) -> ASGIApp:
        """The app behind this guard, which refuses requests, and adds the security headers and the token's cookie."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] != "http":
                return await app(scope, receive, send)
            request, answer, added = Request(scope), app, Response(status_code=204, headers=HEADERS)
            if refusal := self._status_and_reason_to_refuse(request):
                status, why = refusal
                answer = error_page(status, why) if is_from_a_person(request) else JSONResponse({"detail": why}, status)
            elif self._is_token(request.query_params.get("token", "")):
                added.set_cookie(self.cookie_name, self.token, COOKIE_SECONDS, httponly=True, samesite="strict")
            request.state.is_guest = not self._has_token(request)

            async def send_with_headers(message: Message) -> None:
                if message["type"] == "http.response.start":
                    MutableHeaders(scope=message).update(added.headers)
                await send(message)

            return await answer(scope, receive, send_with_headers)

        return guarded

    def _status_and_reason_to_refuse(self, request: Request) -> tuple[int, str] | None:
        headers = request.headers
        host = headers.get("host", "")
        if not self._is_our_name(host):
            return 403, "This server does not go by that host name. Use the link that `daybreak serve` printed."
        # Someone who follows the link from a mail or a note comes from another site too, but brings the token.
        brings_token = request.method == "GET" and self._is_token(request.query_params.get("token", ""))
        from_elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not brings_token
        if from_elsewhere or headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            return 403, "Other web pages may not use this server. Open the link that `daybreak serve` printed."
        if not (self.on_loopback and request.scope["path"] in API_PATHS) and not self._has_token(request):
            how = ". This browser will remember it." if is_from_a_person(request) else _FOR_PROGRAMS
            return 401, f"Open the whole link that `daybreak serve` printed when it started{how}"
        if "transfer-encoding" in headers:
            return 411, "Send the request with a Content-Length."
        if int(headers.get("content-length", 0)) > LARGEST_BODY_BYTES:
            return 413, f"The request is larger than the limit of {LARGEST_BODY_BYTES // 1000} kB."
        return None

    def _is_our_name(self, host: str) -> bool:
        """Whether a Host header names this machine. A hostile page can point its own name here, but can't use ours."""
        if self.on_loopback or "@" in host:
            return is_loopback(f"//{host}") and "@" not in host
        machine = socket.gethostname().lower()
        try:
            name = urlsplit(f"//{host}").hostname or ""
            our_names = ("localhost", self.host.lower(), machine, f"{machine}.local")
            return name in our_names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    def _has_token(self, request: Request) -> bool:
        offers = [request.query_params.get("token", ""), request.cookies.get(self.cookie_name, "")]
        return any(map(self._is_token, [*offers, request.headers.get("authorization", "").partition(" ")[2]]))

    def _is_token(self, offer: str) -> bool:
        return secrets.compare_digest(offer.encode(errors="replace"), self.token.encode())


def _host_in_url(host: str) -> str:
    return f"[{host}]" if ":" in host else host
