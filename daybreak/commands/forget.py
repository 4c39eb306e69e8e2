"""`daybreak forget`: remove runs from the log."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from agents.briefing.changes import forget_snapshots
from agents.draft.waiting import rejected_drafts
from agents.runner.catalog import built_in, open_home, own_agents
from memory import (
    database,
    documents,
    drafts,
    embeddings,
    http_cache,
    interactions,
    items,
    mail,
    outputs,
    readings,
    state,
)
from memory.errors import UsageError
from tools.text import plural, suggest


def forget(
    older_than: Annotated[
        int | None, typer.Option(min=0, max=36_500, metavar="DAYS", help="Runs older than this many days.")
    ] = None,
    agent: Annotated[str | None, typer.Option(help="This agent's runs.")] = None,
) -> None:
    """Remove runs, with their prompts and replies, from the log.

    The digest's stories and ratings and the briefing's notes and mail of that time go too. --older-than 0 also empties
    the caches and the index of your documents. --agent alone also clears what that agent remembers; otherwise
    rejected topics stay rejected. Files in the output folder stay.

    \b
    Examples:
      daybreak forget --older-than 90
      daybreak forget --agent chat
    """
    if older_than is None and agent is None:
        raise UsageError("Say what to forget: --older-than DAYS, --agent NAME, or both. --older-than 0 is every run.")
    with suppress(UsageError):  # Wrong settings are no reason to keep anything.
        open_home()
    known = {*built_in(), *own_agents(), *interactions.agents(), *state.agents()}
    if agent is not None and agent not in known:
        advice = suggest(agent, known) or " `daybreak history` shows the names."
        raise UsageError(f"There is no agent {agent!r}, so nothing was forgotten.{advice}")
    before = datetime.now(UTC) - timedelta(older_than) if older_than else None
    with database.transaction():
        rejected = rejected_drafts()
        count = interactions.forget(agent, before)
        still_logged = {draft.run for draft in drafts.written()}
        topics = {*drafts.rejected_topics(), *(draft.topic for draft in rejected if draft.run not in still_logged)}
        drafts.set_rejected_topics(set() if agent == "draft" and older_than is None else topics)
        _forget_beside_the_log(agent, before)
    database.compact()
    kept = len(drafts.rejected_topics()) if agent in (None, "draft") else 0
    note = f" Kept {plural(kept, 'rejected topic')}, which `daybreak forget --agent draft` clears." if kept else ""
    print(f"Forgot {plural(count, 'run')}.{note}")


def _forget_beside_the_log(agent: str | None, before: datetime | None) -> None:
    outputs.forget_unlogged()
    items.forget(agent, before)
    if agent in (None, "briefing"):
        forget_snapshots(before and before.date())
        if not before:
            readings.clear()
    if agent in (None, "inbox"):
        mail.forget(before)
        if agent and not before:
            mail.drop_marks()
    if agent is None:
        http_cache.forget(before)
    if agent and not before:
        state.forget(agent)
    elif not before:
        documents.clear()
        embeddings.clear()
