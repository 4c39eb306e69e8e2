"""HTTP to a model server: streamed, with separate load and stall timeouts, and bounded retries."""

import json
import math
import queue
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from memory.errors import UsageError
from tools.env import env, is_loopback, local_only
from tools.model.errors import ModelDown, ModelError, ModelUnavailable
from tools.outbound import prepare_connections
from tools.text import shorten

CONNECT_SECONDS = 5
TRIES = 3
LONGEST_PAUSE_SECONDS = 30
RETRIED_STATUSES = {408, 409, 429, 500, 502, 503, 504, 529}


class Refused(ModelError):
    """The server answered with an error."""

    def __init__(self, server: str, status: int, reason: str, retry_after: float | None = None) -> None:
        super().__init__(f"{server} answered {status}: {shorten(reason, 200).rstrip('.')}.")
        self.status, self.reason, self.retry_after = status, reason, retry_after


def number_setting(name: str, default: float) -> float:
    with suppress(ValueError):
        if 0 <= (value := float(env(name, str(default)))) < 1e6:
            return value
    raise UsageError(f"{name}={env(name)} is not a usable number. Mend it in .env, for example {name}={default:g}.")


@dataclass(frozen=True)
class Server:
    """A model server's address and headers, with the time by the monotonic clock at which waiting for it ends."""

    label: str
    url: str
    headers: dict[str, str] = field(default_factory=dict)
    deadline: float = math.inf

    def __str__(self) -> str:
        return f"{self.label} at {self.url}"

    def session(self) -> requests.Session:
        """An HTTP session for this server, which follows no redirect. LOCAL_ONLY refuses one for another machine."""
        if local_only() and not is_loopback(self.url):
            raise ModelUnavailable(f"LOCAL_ONLY is set, and {self} is not on this machine. Choose a local model.")
        session = requests.Session()
        session.trust_env = not is_loopback(self.url)  # A proxy must not see what is meant for this machine.
        if session.trust_env or self.url.startswith("https"):
            prepare_connections()
            session.verify = env("REQUESTS_CA_BUNDLE") or True
        session.headers.update(self.headers)
        session.max_redirects = 0
        return session

    def call(self, path: str, body: dict[str, Any] | None = None) -> dict[str, Any]:
        """The JSON object that the server answers to a POST of `body`, or to a GET where there is none."""
        return self._json_object(b"\n".join(self._lines_with_retries(path, body, steady=True)))

    def stream(self, path: str, body: dict[str, Any], *, steady: bool = True) -> Iterator[dict[str, Any]]:
        """JSON objects as they arrive, one a line or as server-sent events. Unless `steady`, long pauses are normal."""
        for line in self._lines_with_retries(path, body, steady):
            line = line.removeprefix(b"data:").strip()
            if line and line != b"[DONE]" and not line.startswith((b":", b"event:", b"id:", b"retry:")):
                yield self._json_object(line)

    def _json_object(self, data: bytes) -> dict[str, Any]:
        try:
            value = json.loads(data)
        except ValueError:
            value = None
        if not isinstance(value, dict):
            raise ModelUnavailable(f"{self} does not answer as a model server does. Check its address in .env.")
        if value.get("error"):  # Once a stream has begun, an error comes as a line of it.
            raise ModelError(f"{self} failed: {shorten(_error_message(data), 200).rstrip('.')}.")
        return value

    def _lines_with_retries(self, path: str, body: dict[str, Any] | None, steady: bool) -> Iterator[bytes]:
        for attempt in range(1, TRIES + 1):
            try:
                yield from self._lines(path, body, steady)
                return
            except Refused as refusal:
                # OpenAI also answers 403 to a request for logprobs that a model does not give.
                if (refusal.status in (401, 403) and "logprobs" not in refusal.reason) or "quota" in refusal.reason:
                    raise ModelUnavailable(f"{refusal} Check the key in .env, and the account.") from None
                pause = attempt / 2 if refusal.retry_after is None else refusal.retry_after
                if refusal.status not in RETRIED_STATUSES:
                    raise
                if attempt == TRIES or pause > LONGEST_PAUSE_SECONDS:
                    raise ModelDown(f"{refusal} Try again later, or see that server's log.") from None
                time.sleep(pause)

    def _lines(self, path: str, body: dict[str, Any] | None, steady: bool) -> Iterator[bytes]:
        """The lines of the reply to one request. Raises ModelError after a long silence, or at the deadline."""
        # A slow CPU may load the model and read the prompt for minutes; once it writes, a long silence is a hang.
        patience = number_setting("LLM_LOAD_SECONDS", 600)
        stall = number_setting("LLM_STALL_SECONDS", 120) if steady else 3600
        exchange = _Exchange(self, path, body, max(patience, stall) + 1)
        try:
            while True:
                left = self.deadline - time.monotonic()
                if left <= 0:
                    raise ModelUnavailable(f"The run's time ran out waiting for {self}. Raise deadline_minutes.")
                try:
                    line = exchange.lines.get(timeout=min(patience, left))
                except queue.Empty:
                    if left <= patience:
                        continue
                    raise ModelDown(f"{self} was silent for {patience:g} s, and may hang. Restart it.") from None
                if line is None:
                    return
                if isinstance(line, Exception):
                    raise line
                yield line
                patience = stall
        finally:
            exchange.hang_up()


class _Exchange:
    """One HTTP request, whose lines a thread puts into a queue, followed by None or an error.

    requests has one timeout for the first line and for all later ones, and the queue's reader needs two.
    """

    def __init__(self, server: Server, path: str, body: dict[str, Any] | None, timeout: float) -> None:
        self.lines: queue.SimpleQueue[bytes | Exception | None] = queue.SimpleQueue()
        self.server, self.session = server, server.session()
        self.response: requests.Response | None = None
        self.abandoned = False
        threading.Thread(target=self._read, args=(server.url + path, body, timeout), daemon=True).start()

    def _read(self, url: str, body: dict[str, Any] | None, timeout: float) -> None:
        method = "GET" if body is None else "POST"
        try:
            with self.session.request(method, url, json=body, stream=True, timeout=(CONNECT_SECONDS, timeout)) as reply:
                self.response = reply
                if not reply.ok:
                    reason = _error_message(reply.content)
                    raise Refused(str(self.server), reply.status_code, reason, _retry_after(reply))
                pending = b""
                while not self.abandoned and (chunk := reply.raw.read1(1 << 16, decode_content=True)):
                    *whole, pending = (pending + chunk).split(b"\n")
                    for line in whole:
                        self.lines.put(line)
                self.lines.put(pending)
            self.lines.put(None)
        except Refused as refusal:
            self.lines.put(refusal)
        except requests.exceptions.SSLError:
            advice = "See REQUESTS_CA_BUNDLE in .env."
            self.lines.put(ModelUnavailable(f"{self.server} has no trusted certificate. {advice}"))
        except Exception:
            fault = "does not answer" if self.response is None else "broke off its reply"
            self.lines.put(ModelDown(f"{self.server} {fault}. `daybreak doctor` says how to mend it."))
        finally:
            self.session.close()

    def hang_up(self) -> None:
        """Close the connection, which makes the server stop writing."""
        self.abandoned = True
        if self.response is not None:
            with suppress(OSError, ValueError, RuntimeError):
                self.response.raw.shutdown()


def _error_message(content: bytes) -> str:
    try:
        reply = json.loads(content)
        error = reply.get("error") or reply["detail"]
        return str(error["message"] if isinstance(error, dict) else error)
    except (ValueError, KeyError, AttributeError):
        return content.decode(errors="replace")


def _retry_after(reply: requests.Response) -> float | None:
    with suppress(KeyError, ValueError, InvalidHeader):
        if "retry-after-ms" in reply.headers:
            return abs(int(float(reply.headers["retry-after-ms"]))) / 1000
        return Retry().parse_retry_after(reply.headers["Retry-After"])
    return None
