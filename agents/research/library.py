"""Searches and reads in rounds, until the question is covered or the budget is spent."""

from dataclasses import dataclass, field
from datetime import date
from functools import partial
from importlib import import_module
from threading import Thread

from agents.research.gaps import gap_queries, side_queries
from agents.research.plan import BUDGETS, plan_searches, reword
from agents.research.reading import look_up, read
from agents.research.state import Documents, Fetched, Journal, Plan, Request, Results
from tools.evidence.copies import originals
from tools.evidence.passages import Document, Sentence, read_sentences
from tools.evidence.question import Question
from tools.evidence.relevance import Relevance
from tools.run import Run
from tools.text import plural

FOLLOW_UP_HITS = 5
FOLLOW_UP_QUERIES = 5
# Asked several things in a row, these sources make one wait.
PACED_QUERIES = {"wikipedia": 2, "arxiv": 1}


@dataclass
class Library:
    """Everything read for one question. A sentence's `document` is an index into `pages`."""

    relevance: Relevance
    pages: list[Fetched] = field(default_factory=list)
    copies: dict[int, list[Fetched]] = field(default_factory=dict)
    unread: dict[str, str] = field(default_factory=dict)
    queries: list[str] = field(default_factory=list)
    states: dict[str, str] = field(default_factory=dict)
    tried: set[str] = field(default_factory=set)

    @property
    def question(self) -> Question:
        return self.relevance.question

    @property
    def dates(self) -> dict[int, date]:
        return {index: page.published.date() for index, page in enumerate(self.pages) if page.published}

    def page_of(self, sentence: Sentence) -> Fetched:
        return self.pages[sentence.document]

    def add(self, documents: Documents) -> None:
        """Shelve new pages. A copy goes behind its original, and is not read again."""
        self.unread |= documents.unread
        self.tried |= documents.unread.keys() | {page.url for page in documents.pages}
        known, together = len(self.pages), [*self.pages, *documents.pages]
        firsts = originals([page.text for page in together])
        places = {index: index for index in range(known)}
        for index, page in enumerate(documents.pages, known):
            if firsts[index] == index:
                places[index] = len(self.pages)
                self.pages.append(page)
            else:
                self.copies.setdefault(places[firsts[index]], []).append(page)
        if new := [Document(page.title, page.text) for page in self.pages[known:]]:
            self.relevance = Relevance(self.question, [*self.relevance.sentences, *read_sentences(new, known)])


def collect(run: Run, journal: Journal, request: Request, question: Question) -> Library:
    budget, library = BUDGETS[request.depth], Library(Relevance(question, []))

    def go_round(label: str, queries: list[str], sources: list[str], hits: int) -> None:
        results = journal.stage(f"results{label}", Results, partial(look_up, run, queries, sources, hits))
        for warning in results.warnings:
            run.warn(warning)
        library.queries += results.queries
        library.states |= {name: state for name, state in results.states.items() if library.states.get(name) != "found"}
        most = max(budget.pages, hits)
        library.add(journal.stage(f"documents{label}", Documents, partial(read, run, results, library.tried, most)))

    _prepare_meanwhile(run)
    run.stage("Planning the searches")
    plan = journal.stage("plan", Plan, partial(plan_searches, request, run.model))
    go_round("", plan.queries, request.sources, request.max_results)

    working = [name for name, state in library.states.items() if state in ("found", "empty")]
    if working and not library.relevance.anchors and not library.unread:
        plan = journal.stage("reworded plan", Plan, partial(reword, request, run.model))
        if queries := [query for query in plan.queries if query not in library.queries]:
            go_round(" reworded", queries, working, request.max_results)

    for number in range(2, budget.rounds + 2):
        source = _best_source(library)
        ideas = side_queries(library.relevance) if question.is_broad else gap_queries(library.relevance)
        queries = [query for query in dict.fromkeys(ideas) if query not in library.queries]
        if source is None or not queries:
            break
        most = PACED_QUERIES.get(source, FOLLOW_UP_QUERIES)
        hits = request.max_results if question.is_broad else min(FOLLOW_UP_HITS, request.max_results)
        go_round(f" {number}", queries[:most], [source], hits)

    if library.unread and not library.pages:
        cause = next(iter(library.unread.values()))
        run.warn(f"The search found {plural(len(library.unread), 'page')}, but none could be read: {cause}")
    return library


def _prepare_meanwhile(run: Run) -> None:
    """The first search is spent waiting, and what follows it needs the model and two slow imports."""
    run.model.load_meanwhile()
    for module in ["trafilatura"] if run.model.off else ["trafilatura", "numpy"]:
        Thread(target=import_module, args=[module]).start()


def _best_source(library: Library) -> str | None:
    """Where to ask further: the most general source that has found something."""
    found = [name for name, state in library.states.items() if state == "found"]
    return next((name for name in ("web", "wikipedia", *found) if name in found), None)
