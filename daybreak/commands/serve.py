"""`daybreak serve`: the reader and the research API."""

from typing import Annotated

import typer

from agents.runner import catalog, console
from daybreak import kept_reader
from daybreak.web.app import listening
from daybreak.web.guard import Guard, lasting_token
from memory.errors import UsageError
from tools.env import local_only


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = kept_reader.FIRST_PORT,
    new_token: Annotated[bool, typer.Option("--new-token", help="Make a new link. The old one stops working.")] = False,
) -> None:
    """Read editions and act on them in a browser, and answer POST /research.

    \b
    Examples:
      daybreak serve
      curl http://127.0.0.1:8000/research -d '{"question": "Why is the sky blue?"}'
    """
    catalog.load_settings()
    if local_only() and not Guard(host, port).on_loopback:
        raise UsageError(f"LOCAL_ONLY is set, and {host} is not a loopback address. Leave --host out.")
    if host == kept_reader.HOST and port in (kept_reader.FIRST_PORT, kept_reader.port()) and kept_reader.is_running():
        print(f"Daybreak is at {Guard(host, kept_reader.port(), lasting_token(renew=new_token)).link}")
        print("The schedule starts it anew within minutes." if new_token else "The schedule keeps it running.")
        return
    with listening(host, port, new_token=new_token) as (guard, run):
        if not guard.on_loopback:
            console.complain("Warning: others on the network can reach this address, and its traffic is not encrypted.")
        print(f"Daybreak is at {guard.link}")
        print("Bookmark the link, and keep it to yourself. Ctrl-C stops the server.", flush=True)
        run()
