"""Finds and removes what other agents copied from an agent whose runs are being forgotten."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from agents.briefing.report import BriefingReport
from agents.runner.catalog import declaration
from agents.runner.frame import framed
from memory import interactions, model_calls
from memory.interactions import Interaction
from memory.mail_texts import mail_texts
from tools.model.client import Usage
from tools.report import html, text
from tools.text import sentences, words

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


def runs_that_quote(agent: str, forgotten: list[Interaction], before: datetime | None) -> list[Interaction]:
    """The runs of the assistant and the user's agents, from before that time, that quote the forgotten runs.

    For the inbox, also the digests that read newsletters.
    """
    texts = [found for run in forgotten for found in _strings_under(run.data, QUOTABLE.get(agent, set()))]
    if agent == "inbox":
        texts += mail_texts()
    openings: dict[tuple[str, ...], set[tuple[str, ...]]] = defaultdict(set)
    for opening in (tuple(words(sentence)[:MOST_OPENING_WORDS]) for found in texts for sentence in sentences(found)):
        if len(opening) >= FEWEST_OPENING_WORDS:
            openings[opening[:FEWEST_OPENING_WORDS]].add(opening)

    def quotes_the_agent(run: Interaction) -> bool:
        prompts = (call.prompt for call in model_calls.of_run(run.id))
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
        data: dict[str, Any] = {
            key: _with_lists_emptied(key, value, IN_A_BRIEFING.get(agent, set())) for key, value in run.data.items()
        }
        if agent == "inbox":
            data["stories"] = [story for story in data["stories"] if not story.get("is_newsletter")]
        data["trouble"] = [line for line in run.data["trouble"] if not on_its_runs.match(line)]
        if agent == "inbox" and (report := BriefingReport.model_validate(data)) != report.without_mail():
            data |= report.without_mail().model_dump(mode="json")
        # The model may have been shown a mail that then stood nowhere in the report.
        has_read_mail = agent == "inbox" and any(call.prompt.startswith("Email") for call in model_calls.of_run(run.id))
        if data != run.data or has_read_mail:
            report, usage = BriefingReport.model_validate(data), Usage(**run.data["model"])
            blocks = framed(report.blocks(), run.warnings, run.data["hints"], usage, run.seconds)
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


def _strings_under(value: object, keys: set[str], key: str = "") -> Iterator[str]:
    """The strings under those keys, at any depth."""
    inner: Iterable[tuple[str, object]] = ()
    if isinstance(value, str) and key in keys:
        yield value
    elif isinstance(value, dict):
        inner = value.items()
    elif isinstance(value, list):
        inner = ((key, item) for item in value)
    for name, item in inner:
        yield from _strings_under(item, keys, name)
