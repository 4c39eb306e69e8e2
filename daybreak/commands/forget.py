"""`daybreak forget`: remove runs from the log."""

from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from memory import database, interactions, items, state
from memory.errors import UsageError
from tools.text import plural


def forget(
    older_than: Annotated[
        int | None, typer.Option(min=0, max=36_500, metavar="DAYS", help="Runs older than this many days.")
    ] = None,
    agent: Annotated[str | None, typer.Option(help="This agent's runs.")] = None,
) -> None:
    """Remove runs, with their prompts and replies, from the log.

    The digest's stories and ratings of that time go too. --agent alone also clears what that agent
    remembers. Files in the output folder stay.

    \b
    Examples:
      daybreak forget --older-than 90
      daybreak forget --agent chat
    """
    if older_than is None and agent is None:
        raise UsageError("Say what to forget: --older-than DAYS, --agent NAME, or both. --older-than 0 is every run.")
    before = None if older_than is None else datetime.now(UTC) - timedelta(older_than)
    with database.transaction():
        count = interactions.forget(agent, before)
        items.forget(agent, before)
        if agent and not older_than:
            state.forget(agent)
    database.compact()
    print(f"Forgot {plural(count, 'run')}.")
