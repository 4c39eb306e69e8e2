"""Searches and reads pages for one question. Each step is saved, so that an interrupted run can carry on."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from threading import Thread
from typing import TypeVar

from pydantic import BaseModel

from agents.research.plan import DEPTHS, Inquiry, Searches, plan_searches
from agents.research.sources import originals
from memory import research_runs
from memory.database import transaction
from tools.evidence.passages import Document, Passage, passages_of
from tools.evidence.web_pages import PagesRead, read_hits
from tools.run import Run
from tools.text import plural, sha256_of, shorten
from tools.web.search import Hit, search

FOLLOW_UP_HITS = 3
# Asked several things in a row, these sources make one wait.
PACED_QUERIES = {"wikipedia": 2, "arxiv": 1}

State = TypeVar("State", bound=BaseModel)


class SearchRound(BaseModel):
    queries: list[str]
    hits: list[Hit]
    states: dict[str, str]  # For each source: found, empty, blocked or failed.
    warnings: list[str]


@dataclass
class Library:
    run: Run
    inquiry: Inquiry
    pages: list[Document] = field(default_factory=list)
    passages: list[Passage] = field(default_factory=list)
    copies: dict[str, list[str]] = field(default_factory=dict)  # By a page's address, those that carry the same text.
    unread: dict[str, str] = field(default_factory=dict)
    queries: list[str] = field(default_factory=list)
    states: dict[str, str] = field(default_factory=dict)
    rounds: int = 0

    def __post_init__(self) -> None:
        run, asked = self.run, self.inquiry.model_dump_json()
        self._key = sha256_of(f"3 {run.agent} {run.model.off} {asked}")
        earlier = research_runs.unfinished(self._key)
        self._saved = research_runs.stages(earlier) if earlier and earlier != run.id else {}
        if self._saved:
            run.hint(f"Resumed run {earlier}, which was cut short after its stage “{list(self._saved)[-1]}”.")
        with transaction():
            for name, state in self._saved.items():
                research_runs.save(run.id, self._key, name, state)

    def stage(self, name: str, kind: type[State], work: Callable[[], State]) -> State:
        """The result of `work`, which is saved under that name. A resumed run gets the saved result."""
        if name in self._saved:
            return kind.model_validate_json(self._saved[name])
        state = work()
        research_runs.save(self.run.id, self._key, name, state.model_dump_json())
        return state

    def collect(self) -> None:
        """Plan the first searches, make them in every source, and read the pages that they find."""
        self.run.model.load_meanwhile()
        Thread(target=import_module, args=["trafilatura"]).start()  # a slow import, while the search is under way
        self.run.stage("Planning the searches")
        plan = self.stage("plan", Searches, partial(plan_searches, self.inquiry, self.run.model))
        self._search_and_read(plan.queries, self.inquiry.sources, self.inquiry.max_results)
        if self.unread and not self.pages:
            cause = next(iter(self.unread.values()))
            self.run.warn(f"The search found {plural(len(self.unread), 'page')}, but none could be read: {cause}")

    def search_further(self, queries: list[str]) -> None:
        """Make the searches that are new, in the most general source that works, and read their pages."""
        working = [name for state in ("found", "empty") for name in self.states if self.states[name] == state]
        source = next((name for name in ("web", "wikipedia", *working) if name in working), None)
        fresh = [query for query in dict.fromkeys(queries) if query not in self.queries]
        if source and fresh:
            hits = self.inquiry.max_results if len(fresh) == 1 else min(FOLLOW_UP_HITS, self.inquiry.max_results)
            self._search_and_read(fresh[: PACED_QUERIES.get(source)], [source], hits)

    def _search_and_read(self, queries: list[str], sources: list[str], hits: int) -> None:

        def look_up() -> SearchRound:
            self.run.stage(f"Searching {', '.join(sources)}: {shorten('; '.join(queries), 100)}")
            found = search(queries, sources, limit=hits)
            return SearchRound(queries=queries, hits=found.hits, states=dict(found.states), warnings=found.warnings)

        self.rounds += 1
        label = f" {self.rounds}" if self.rounds > 1 else ""
        results = self.stage(f"results{label}", SearchRound, look_up)
        for warning in results.warnings:
            self.run.warn(warning)
        self.queries += results.queries
        self.states |= {name: state for name, state in results.states.items() if self.states.get(name) != "found"}
        tried = {*self.unread, *(page.url for page in self.pages), *(u for urls in self.copies.values() for u in urls)}
        new, most = [hit for hit in results.hits if hit.url not in tried], max(DEPTHS[self.inquiry.depth].pages, hits)
        self._add_pages(self.stage(f"documents{label}", PagesRead, partial(read_hits, self.run, new, most)))

    def _add_pages(self, read: PagesRead) -> None:
        """Add the pages and their passages. A copy of an earlier page is only listed under its original."""
        self.unread |= read.unread
        known, together = len(self.pages), [*self.pages, *read.pages]
        for page, first in zip(read.pages, originals([page.text for page in together])[known:], strict=True):
            if together[first] is page:
                self.pages.append(page)
                self.passages += passages_of(page)
            else:
                self.copies.setdefault(together[first].url, []).append(page.url)
