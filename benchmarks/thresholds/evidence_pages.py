"""Which passages research shows to the model, for pointed and for open questions."""

import atexit
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from itertools import zip_longest
from unittest import mock

import requests

from agents.research import conclusion, overview
from agents.research.library import Library, State
from agents.research.plan import DEPTHS, Searches, make_inquiry, plan_outline
from agents.runner.catalog import load_settings
from benchmarks.common import corpus_web, read_rows, scratch_home
from benchmarks.research import ASKED_ON, DATA, Row, is_right
from benchmarks.thresholds.sweep import Measure
from benchmarks.writing import matching
from tools.evidence.answers import Answer
from tools.evidence.passages import Document, Passage, passages_of, with_labels
from tools.evidence.selection import Wanted
from tools.model.client import Model
from tools.run import Run

COST_OF_A_VAIN_READING, COST_OF_A_SEARCH = 0.25, 0.02
WIKI_QUESTIONS = {"bridge": 18, "2hop": 12, "span": 6, "absent": 6}  # how many of each kind

_passages_of = cache(passages_of)


@contextmanager
def model_in_empty_home() -> Iterator[Model]:
    with scratch_home():
        yield (model := Model("", load_settings(), private=True))
    if model.failures:
        raise SystemExit(model.failures[0])


@cache
def pages_of(corpus: str) -> dict[str, Document]:
    """The corpus's documents by their ids, which stand in for addresses."""
    pages = {}
    for row in read_rows(DATA / "qa" / corpus / "corpus.jsonl"):
        day = date.fromisoformat(row["time"][:10]) if row.get("time") else None
        pages[row["id"]] = Document(row["title"], row["text"], row["id"], row.get("publisher", ""), day)
    return pages


@cache
def _search_engine(corpus: str) -> str:
    atexit.register((stack := ExitStack()).close)
    return stack.enter_context(corpus_web(DATA / "qa" / corpus / "corpus.jsonl"))


@cache
def found_pages(corpus: str, query: str) -> list[Document]:
    hits = requests.get(f"{_search_engine(corpus)}/search", {"q": query, "format": "json"}, timeout=60).json()
    return [pages_of(corpus)[hit["url"].rpartition("/")[2]] for hit in hits["results"]]


@dataclass
class CorpusLibrary(Library):
    """A library that takes its pages straight from a corpus, and saves no stage."""

    corpus: str = ""

    def __post_init__(self) -> None:
        self.states = {"web": "found"}

    def stage(self, name: str, kind: type[State], work: Callable[[], State]) -> State:
        return work()

    def _search_and_read(self, queries: list[str], sources: list[str], hits: int) -> None:
        ranked = zip_longest(*(found_pages(self.corpus, query)[:hits] for query in queries))
        new = dict.fromkeys(page for pages in ranked for page in pages if page and page not in self.pages)
        self.queries += queries
        self.pages += list(new)[: DEPTHS[1].pages]
        self.passages = [passage for page in self.pages for passage in _passages_of(page)]


def _library(corpus: str, question: str, model: Model, first_search: str = "") -> Library:
    run = Run("research", 0, load_settings(), datetime.fromisoformat(ASKED_ON), model, on_stage=lambda _: None)
    found = CorpusLibrary(run, make_inquiry(question, ["web"], 1), corpus=corpus)
    found.search_further([first_search or question])
    return found


@cache
def _pointed_questions() -> list[tuple[str, Row]]:
    wiki, news = read_rows(DATA / "qa/wiki/questions.jsonl")[::2], read_rows(DATA / "everyday/questions.jsonl")
    rows = [row for kind, count in WIKI_QUESTIONS.items() for row in [r for r in wiki if r["subkind"] == kind][:count]]
    facts = [row | {"question": row["request"]} for row in news if row["kind"] in ("fact", "absent")]
    return [*(("wiki", row) for row in rows), *(("news", row) for row in facts)]


def _worth_of_reading(corpus: str, row: Row, model: Model) -> float:
    readings: list[bool] = []

    def read(question: str, wanted: Wanted, shown: list[Passage], model: Model) -> Answer | None:
        text = with_labels([passage for passage in shown if passage.document.url in row["gold_ids"]])
        has_it = matching(row["right"], text) == row["right"] if "right" in row else is_right(text, row)
        readings.extend([bool(text and has_it)] if shown else [])
        return Answer("", shown, "checked") if any(readings) else None

    found, no_search = _library(corpus, row["question"], model), lambda *_, **__: Searches(queries=[])
    with mock.patch.multiple(conclusion, answer_from=read, further_search=no_search):
        conclusion.find_answer(found, Wanted.FACT)
    return any(readings) - COST_OF_A_VAIN_READING * readings.count(False) - COST_OF_A_SEARCH * len(found.queries[1:])


def answers_shown() -> float:
    """Questions whose answer the model is shown, less 0.25 a reading without it and 0.02 a further search.

    The chat model is left out: it is taken to answer whenever it is shown the answer, and to word no search.
    """
    with model_in_empty_home() as model:
        return sum(_worth_of_reading(corpus, row, model) for corpus, row in _pointed_questions())


def open_questions() -> list[Row]:
    return read_rows(DATA / "qa/news/open_questions.jsonl")


def _report_excerpts(question: str, model: Model, planner: Model) -> list[list[Passage]]:
    found = _library("news", question, model)
    # The plan is made from the first hits, so that no threshold changes it.
    titles = [page.title for page in found.pages[: overview.HEADLINES_SHOWN]]
    searches = [section.search for section in plan_outline(question, titles, planner).sections]
    found.search_further(searches)
    tokens = int(overview.REPORT.sections * overview.GUIDED_SHARE_OF_EVIDENCE_A_PAGE * model.budget.evidence)
    return overview.excerpts(found, searches, overview.REPORT.sections, tokens)


def key_points_shown(*, no_model: bool = False) -> float:
    """Key points in the passages that a report is written from, less one for each page that makes none."""
    score = 0
    with model_in_empty_home() as planner:
        model = Model("", load_settings(), private=True, off=no_model)
        for row in open_questions():
            read = _report_excerpts(row["request"], model, planner)
            score += len(matching(row["points"], "\n".join(map(with_labels, read))))
            score -= sum(not matching(row["points"], page[0].document.text) for page in read)
    return score


def key_points_by_words() -> float:
    """The same, when the passages are ranked by their words alone."""
    return key_points_shown(no_model=True)


def subjects_told_apart() -> float:
    """Open questions that keep three of their own search's pages, less two if they keep any of another's."""
    rows, score = open_questions(), 0
    with model_in_empty_home() as model:
        for row, other in zip(rows, [*rows[1:], rows[0]], strict=True):
            own, strange = (_library("news", row["request"], model, asked["request"]) for asked in (row, other))
            score += len(overview.pages_on_the_subject(own)) >= 3
            score -= 2 * any(page not in own.pages for page in overview.pages_on_the_subject(strange))
    return score


CONCLUSION, OVERVIEW = "agents.research.conclusion", "agents.research.overview"
MEASURES = [
    Measure(
        answers_shown,
        {
            "tools.guide.writing.SURE_READER_LOG_ODDS": (-99, 0, 99),
            f"{CONCLUSION}.LEAST_READER_LOG_ODDS_TO_READ_AGAIN": (-99, 3, 99),
            f"{CONCLUSION}.LEAST_RANKER_LOG_ODDS": (-99, -2, 0),
            f"{CONCLUSION}.NAMES_FOLLOWED": (1, 2, 6),
            f"{CONCLUSION}.LINKS_READ": (1, 5),
            f"{CONCLUSION}.MOST_WORDS_OF_A_NAME": (0, 3, 99),
        },
        noise=1,
    ),
    Measure(
        key_points_shown,
        {
            f"{OVERVIEW}.MOST_LOG_ODDS_BEHIND_THE_BEST": (1, 3, 99),
            f"{OVERVIEW}.DISCOUNT_PER_PASSAGE_DOWN_THE_PAGE": (0, 1, 100),
        },
        noise=1,
    ),
    Measure(key_points_by_words, {f"{OVERVIEW}.LEAST_SHARE_OF_THE_BEST_BM25": (0, 0.4, 0.7, 0.9)}, noise=1),
    Measure(subjects_told_apart, {f"{OVERVIEW}.LEAST_LOG_ODDS_ON_THE_SUBJECT": (-99, -6, 0)}),
]
