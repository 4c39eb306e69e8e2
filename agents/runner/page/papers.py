"""Prepares a report to be shown whole: on the edition's desk, or on a page of its own."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from html import escape
from itertools import cycle
from typing import Any
from urllib.parse import unquote

from agents.runner.catalog import declaration
from memory.interactions import Interaction
from tools.report.blocks import Link

_MOST_COLUMNS_ON_A_PHONE = 3
_LONG_TITLE_CHARACTERS = 120
# The renderer has escaped all text, so each `<` starts one of its own tags.
_LINK = re.compile(r'<a href="([^"]*)"[^>]*>(.*?)</a>', re.DOTALL)
_CITATION = re.compile(rf"{_LINK.pattern}|<[^>]*>|\[(?P<number>\d+)\]", re.DOTALL)
_LINK_ALONE = re.compile(r'<p><a href="([^"]*)"[^>]*>[^<]*</a></p>')
_TABLE = re.compile(r"<table>.*?</table>", re.DOTALL)
_HEADER = re.compile(r"<th(?: [^>]*)?>(.*?)</th>", re.DOTALL)


@dataclass(frozen=True)
class Paper:
    run: Interaction
    title: str
    document: str
    verdict: int = 0  # the user's: 1, -1, or 0 for none
    is_for_review: bool = False
    is_edited: bool = False
    figures: Mapping[str, str] = field(default_factory=dict)  # HTML to show in place of a link to that file

    @classmethod
    def of(cls, run: Interaction) -> "Paper":
        return cls(run, title_of(run), run.document, run.approved)

    @property
    def kind(self) -> str:
        return "your agent" if declaration(self.run.agent).is_own else self.run.agent

    @property
    def is_on_request(self) -> bool:
        return declaration(self.run.agent).on_request

    @property
    def state(self) -> str:
        """The user's verdict in words, or that one is awaited. Empty for a report that needs no review."""
        undecided = "waiting for your review" if self.is_for_review else ""
        return {1: "approved", -1: "rejected"}.get(self.verdict, undecided)

    def html(self, *, served: bool) -> str:
        """The report's HTML with its figures and linked citations. `served` makes its links fit `daybreak serve`."""
        document = _LINK_ALONE.sub(lambda link: self.figures.get(unquote(link[1]), link[0]), self.document)
        document = _with_linked_citations(document, self.run.data.get("sources", []))
        document = _TABLE.sub(lambda table: _labelled_table(table[0]), document)
        if len(self.title) > _LONG_TITLE_CHARACTERS:
            document = document.replace("<h1>", '<h1 class="long">', 1)
        return _LINK.sub(_link_as_served, document) if served else document


def title_of(run: Interaction) -> str:
    return str(run.data.get("title") or run.data.get("question") or run.agent.capitalize())


def _with_linked_citations(document: str, sources: list[dict[str, Any]]) -> str:
    web = {str(source.get("n")): source for source in sources if re.match("https?://", str(source.get("url")))}

    def linked(found: re.Match[str]) -> str:
        if not (source := web.get(found["number"])):
            return found[0]
        target, title = escape(Link("", source["url"]).target or ""), escape(source.get("title") or "")
        return f'<a href="{target}" title="{title}" rel="noopener noreferrer">{found[0]}</a>'

    return _CITATION.sub(linked, document) if web else document


def _labelled_table(table: str) -> str:
    """A table's HTML with a class for its kind. A wide one's cells name their column, as a phone stacks them."""
    names = [re.sub("<[^>]*>", "", name) for name in _HEADER.findall(table)]
    if len(names) <= _MOST_COLUMNS_ON_A_PHONE:
        return table if names else table.replace("<table>", '<table class="labels">')
    name, table = cycle(names), table.replace("<table>", '<table class="wide">')
    return re.sub(r"<td\b", lambda _: f'<td data-label="{next(name)}"', table)


def _link_as_served(link: re.Match[str]) -> str:
    """A link's HTML for a served page: a file: link becomes text, and a report's own file is under /files/."""
    if link[1].startswith("file:"):
        return link[2]
    return link[0] if ":" in link[1] or link[1].startswith("#") else link[0].replace('href="', 'href="/files/', 1)
