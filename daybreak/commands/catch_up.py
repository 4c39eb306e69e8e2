"""`daybreak catch-up`: the tick. It runs every few minutes, so with nothing due it imports as little as it can."""

import os
from pathlib import Path
from typing import Annotated

import typer

from tools.schedule import heartbeat


def catch_up(
    entry: Annotated[
        str | None, typer.Argument(help="A [schedule] entry to run now, unless its latest slot has run.")
    ] = None,
    home: Annotated[Path | None, typer.Option(help="The home, for schedulers that pass no DAYBREAK_HOME.")] = None,
    no_model: Annotated[bool, typer.Option("--no-model", help="Make no call of any kind to a model.")] = False,
) -> None:
    """Run whatever [schedule] says is due and has not run, and send what waits for delivery.

    A missed slot runs once and is marked late; a stale one expires with a note. With nothing due it prints nothing.

    \b
    Examples:
      daybreak catch-up
      daybreak catch-up morning
    """
    if home:
        os.environ["DAYBREAK_HOME"] = str(home)
    heartbeat.beat()
    if entry or not heartbeat.is_resting():
        from daybreak.tick import tick

        raise typer.Exit(tick(entry, no_model=no_model))
