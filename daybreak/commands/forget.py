"""`daybreak forget`: removes runs from the log, and what other agents copied from them."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import repeat
from pathlib import Path
from typing import Annotated, Any

import typer

from agents.briefing.changes import forget_snapshots
from agents.briefing.report import BriefingReport
from agents.draft.verdicts import rejected_drafts
from agents.runner import after_run, execution
from agents.runner.catalog import built_in, declaration, open_home, own_agents
from agents.runner.console import complain
from memory import documents, drafts, embeddings, interactions, items, mail, marks, outputs, readings, state, verdicts
from memory.database import compact, transaction
from memory.errors import UsageError
from memory.http_cache import forget as forget_fetched_pages
from memory.interactions import Interaction
from memory.mail_texts import mail_texts
from memory.model_calls import of_run as calls_of_run
from tools.model.client import Usage
from tools.report import html, text
from tools.text import plural, sentences, suggest, words

# The keys of an agent's data that hold words of its own, which the assistant or a user's agent may quote.
QUOTABLE = {
    "inbox": {"quote", "quotes", "subject"},
    "digest": {"title", "summary"},
    "briefing": {"summary"},
    "market": {"outlook"},
}
# The lists in a briefing, at any depth, that it takes from another agent.
IN_A_BRIEFING = {"inbox": {"mail", "mail_gaps"}, "digest": {"stories"}, "draft": {"drafts"}}
FEWEST_OPENING_WORDS, MOST_OPENING_WORDS = 4, 8  # of a sentence's opening, by which a quote of it is known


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
    with transaction():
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
    pages = {path: path.stat().st_mtime_ns for path in outputs.paths(outputs.EDITION) if path.exists()}
    if settings and pages:
        after_run.refresh_page(settings)
    files += [path for path, written in pages.items() if path.stat().st_mtime_ns == written]
    compact()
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
        forget_fetched_pages(before)
    if agent and not before:
        state.forget(agent)
    elif not before:
        documents.clear()
        embeddings.clear()
        verdicts.clear()


def runs_that_quote(agent: str, forgotten: list[Interaction], before: datetime | None) -> list[Interaction]:
    """The assistant's and own agents' runs that quote the forgotten ones. For the inbox, also digests of mail."""
    texts = [found for run in forgotten for found in _strings_nested_under(run.data, QUOTABLE.get(agent, set()))]
    if agent == "inbox":
        texts += mail_texts()
    openings: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
    for opening in (tuple(words(sentence)[:MOST_OPENING_WORDS]) for found in texts for sentence in sentences(found)):
        if len(opening) >= FEWEST_OPENING_WORDS:
            openings[opening[:FEWEST_OPENING_WORDS]].add(opening)

    def quotes_the_agent(run: Interaction) -> bool:
        prompts = (call.prompt for call in calls_of_run(run.id))
        said = tuple(words(" ".join([run.output, json.dumps(run.data, ensure_ascii=False), *prompts])))
        candidates = ((at, openings.get(said[at : at + FEWEST_OPENING_WORDS], ())) for at in range(len(said)))
        return any(said[at : at + len(opening)] == opening for at, found in candidates for opening in found)

    readers = [name for name in interactions.agents() if declaration(name).is_own or not declaration(name).writes_file]
    quoting = [run for name in readers if openings for run in interactions.older(name, before) if quotes_the_agent(run)]
    digests = interactions.older("digest", before) if agent == "inbox" else []
    return quoting + [run for run in digests if run.data.get("newsletter_items")]


def remove_from_briefings(agent: str, before: datetime | None) -> list[Interaction]:
    """Rewrite each briefing logged before that time without the agent's part. Returns those that had one."""
    changed = []
    on_its_runs = re.compile(rf"\S+ {re.escape(agent)} runs? ")
    for run in (run for run in interactions.older("briefing", before) if run.data):
        taken = IN_A_BRIEFING.get(agent, set())
        data: dict[str, Any] = {key: _with_lists_emptied(key, value, taken) for key, value in run.data.items()}
        if agent == "inbox":
            data["stories"] = [story for story in data["stories"] if not story.get("is_newsletter")]
        data["trouble"] = [line for line in run.data["trouble"] if not on_its_runs.match(line)]
        if agent == "inbox" and (report := BriefingReport.model_validate(data)) != report.without_mail():
            data |= report.without_mail().model_dump(mode="json")
        # The model may have been shown a mail that then stood nowhere in the report.
        has_read_mail = agent == "inbox" and any(call.prompt.startswith("Email") for call in calls_of_run(run.id))
        if data != run.data or has_read_mail:
            report, usage = BriefingReport.model_validate(data), Usage(**run.data["model"])
            blocks = execution.framed(report.blocks(), run.warnings, run.data["hints"], usage, run.seconds)
            interactions.rewrite(run.id, text.render(blocks), data, html.render(blocks))
            changed.append(run)
    return changed


def _with_lists_emptied(key: str, value: object, keys: set[str]) -> object:
    """A copy of `value`, which stood under `key`, with every list under one of `keys` empty, at any depth."""
    if isinstance(value, list):
        return [] if key in keys else [_with_lists_emptied("", item, keys) for item in value]
    if isinstance(value, dict):
        return {name: _with_lists_emptied(name, inner, keys) for name, inner in value.items()}
    return value


def _strings_nested_under(value: object, keys: set[str], key: str = "") -> Iterator[str]:
    if isinstance(value, str) and key in keys:
        yield value
    elif isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else zip(repeat(key), value):
            yield from _strings_nested_under(item, keys, name)
