"""`daybreak serve`: the reader and the research API."""

import socket
import threading
from typing import Annotated

import typer
import uvicorn

from agents.runner.catalog import load_settings
from agents.runner.console import complain
from daybreak.web.app import create_app
from daybreak.web.guard import Guard, lasting_token
from daybreak.web.reader import warm_up
from memory.errors import DaybreakError, UsageError
from memory.secrets import keep_secret
from tools.env import local_only


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    new_token: Annotated[bool, typer.Option("--new-token", help="Make a new link. The old one stops working.")] = False,
) -> None:
    """Read, search and rate editions in a browser, and answer POST /research.

    \b
    Examples:
      daybreak serve
      curl http://127.0.0.1:8000/research -d '{"question": "Why is the sky blue?"}'
    """
    load_settings()
    if local_only() and not Guard(host, port).on_loopback:
        raise UsageError(f"LOCAL_ONLY is set, and {host} is not a loopback address. Leave --host out.")
    with _listen(host, port) as listener:
        guard = Guard(host, listener.getsockname()[1], lasting_token(renew=new_token))
        keep_secret(guard.token)
        # An access log would hold the token.
        config = uvicorn.Config(create_app(guard), access_log=False, log_level="warning", timeout_graceful_shutdown=1)
        if not guard.on_loopback:
            complain("Warning: others on the network can reach this address, and its traffic is not encrypted.")
        print(f"Daybreak is at {guard.link}")
        print("Bookmark the link, and keep it to yourself. Ctrl-C stops the server.", flush=True)
        threading.Thread(target=warm_up, daemon=True).start()
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise DaybreakError(f"Can't listen on {host} port {port}: {error}. Choose another --port or --host.") from None
    # Else a reply's body waits 40 ms for its headers to be acknowledged. asyncio sets this only on sockets of its own.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
