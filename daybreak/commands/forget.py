"""`daybreak forget`: remove runs from the log."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

import typer

from agents.briefing.changes import forget_snapshots
from agents.draft.verdicts import rejected_drafts
from agents.runner.after_run import refresh_page
from agents.runner.catalog import built_in, open_home, own_agents
from agents.runner.console import complain
from daybreak.copied_words import remove_from_briefings, runs_that_quote
from memory import (
    database,
    documents,
    drafts,
    embeddings,
    http_cache,
    interactions,
    items,
    mail,
    marks,
    outputs,
    readings,
    state,
    verdicts,
)
from memory.errors import UsageError
from tools.settings import Settings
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
    rejected topics stay rejected.

    An agent's part leaves the logged briefings too, and the runs of the assistant or your agents that quote it go.
    today.html and the feed are written anew. Other files stay, and those that hold the forgotten words are listed.

    \b
    Examples:
      daybreak forget --older-than 90
      daybreak forget --agent chat
    """
    if older_than is None and agent is None:
        raise UsageError("Say what to forget: --older-than DAYS, --agent NAME, or both. --older-than 0 is every run.")
    settings = None
    with suppress(UsageError):  # Wrong settings are no reason to keep anything.
        settings = open_home()
    known = {*built_in(), *own_agents(), *interactions.agents(), *state.agents()}
    if agent is not None and agent not in known:
        advice = suggest(agent, known) or " `daybreak history` shows the names."
        raise UsageError(f"There is no agent {agent!r}, so nothing was forgotten.{advice}")
    before = datetime.now(UTC) - timedelta(older_than) if older_than else None
    with database.transaction():
        rejected = rejected_drafts()
        runs = interactions.older(agent, before)
        quoting = runs_that_quote(agent, runs, before) if agent else []
        interactions.forget([*runs, *quoting])
        briefings = remove_from_briefings(agent, before) if agent else []
        files = outputs.with_attachments([Path(run.file) for run in [*runs, *quoting, *briefings] if run.file])
        still_logged = {draft.run for draft in drafts.written()}
        topics = {*drafts.rejected_topics(), *(draft.topic for draft in rejected if draft.run not in still_logged)}
        drafts.set_rejected_topics(set() if agent == "draft" and older_than is None else topics)
        _forget_beside_the_log(agent, before)
    files += _renew_pages(settings)
    database.compact()
    kept = len(drafts.rejected_topics()) if agent in (None, "draft") else 0
    note = f" Kept {plural(kept, 'rejected topic')}, which `daybreak forget --agent draft` clears." if kept else ""
    if quoting:
        names = ", ".join(sorted({run.agent for run in quoting}))
        note += f" Also forgot {plural(len(quoting), 'run')} of {names}, for quoting it."
    if briefings:
        note += f" Took its part out of {plural(len(briefings), 'logged briefing')}."
    print(f"Forgot {plural(len(runs), 'run')}.{note}")
    if left := [str(file) for file in dict.fromkeys(files) if file.exists()]:
        complain("\n  ".join(["These files stay, and still hold what was forgotten. Delete them if you wish:", *left]))


def _renew_pages(settings: Settings | None) -> list[Path]:
    """Write the day's page and the feed anew. Returns the copies of them that stay as they were."""
    pages = {path: path.stat().st_mtime_ns for path in outputs.paths(outputs.EDITION) if path.exists()}
    if settings and pages:
        refresh_page(settings)
    return [path for path, written in pages.items() if path.stat().st_mtime_ns == written]


def _forget_beside_the_log(agent: str | None, before: datetime | None) -> None:
    """Remove the stories, mail, marks and caches of that agent from before that time. None stands for any."""
    outputs.forget_unlogged()
    items.forget(agent, before)
    if agent in (None, "briefing"):
        forget_snapshots(before and before.date())
        if not before:
            readings.clear()
        if agent and not before:
            marks.drop("task")
    if agent in (None, "inbox"):
        mail.forget(before)
        if agent and not before:
            marks.drop("done")
            marks.drop("mute")
            embeddings.clear()  # Some are of mail, and nothing tells which.
            verdicts.clear()
    if agent is None:
        http_cache.forget(before)
    if agent and not before:
        state.forget(agent)
    elif not before:
        documents.clear()
        embeddings.clear()
        verdicts.clear()
