"""Opens the server's port, and runs it."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from daybreak.web.app import create_app
from daybreak.web.guard import Guard, lasting_token
from daybreak.web.reader import warm_up
from memory.errors import DaybreakError
from memory.secrets import keep_secret


@contextmanager
def listening(host: str, port: int, *, new_token: bool = False) -> Iterator[tuple[Guard, Callable[[], None]]]:
    """Gives the guard, which has the link, and a function that serves until the process is stopped."""
    with _listen(host, port) as listener:
        guard = Guard(host, listener.getsockname()[1], lasting_token(renew=new_token))
        keep_secret(guard.token)
        # An access log would hold the token.
        config = uvicorn.Config(create_app(guard), access_log=False, log_level="warning", timeout_graceful_shutdown=1)

        def run() -> None:
            threading.Thread(target=warm_up, daemon=True).start()
            uvicorn.Server(config).run([listener])

        yield guard, run


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise DaybreakError(f"Can't listen on {host} port {port}: {error}. Choose another --port or --host.") from None
    # Else a reply's body waits 40 ms for its headers to be acknowledged. asyncio sets this only on sockets of its own.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
