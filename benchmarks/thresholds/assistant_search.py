"""The thresholds that decide which passages a model reads, for the assistant and for research."""

import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from agents.ask.guide.steps import best_sources
from agents.ask.loop import use_tools
from agents.ask.report import write_report
from agents.ask.session import Session
from agents.ask.toolbox.search import search_documents
from agents.runner.catalog import load_settings
from benchmarks.common import read_rows, scratch_home
from benchmarks.requests_of_a_person import day_of, settings_of
from benchmarks.research import DATA, Row, is_right
from benchmarks.thresholds.sweep import Measure, people
from tools import search_documents as search_from_a_script
from tools.evidence.passages import Document, Passage, passages_of, with_labels
from tools.evidence.ranking import by_words
from tools.evidence.selection import Wanted, likeliest, select
from tools.model.client import Model
from tools.model.ollama import DEFAULT_EMBED_MODEL
from tools.run import Run
from tools.text import one_line

ROWS = tomllib.loads((Path(__file__).parents[1] / "assistant_steps.toml").read_text("utf-8"))
COMPUTED_KINDS = ("sum", "math", "combined", "table")
TEXT_KINDS = ("documents", "notes", "absent", "unanswerable")
PAGES_READ = 6
WIKI_QUESTIONS_OF_A_KIND = 16


@cache
def _lasting_home(person: Path | None) -> TemporaryDirectory[str]:
    """A home that lasts as long as the process, so that a person's files are indexed once."""
    home = TemporaryDirectory(prefix="daybreak-")
    Path(home.name, "daybreak.toml").write_text(settings_of(person) if person else "", encoding="utf-8")
    return home


@contextmanager
def run_for(person: Path | None = None) -> Iterator[Run]:
    """A run of the assistant on that person's morning, or in an empty home."""
    with scratch_home(DAYBREAK_HOME=_lasting_home(person).name, OLLAMA_EMBED_MODEL=DEFAULT_EMBED_MODEL):
        settings = load_settings()
        now = datetime.fromisoformat(f"{day_of(person or people()[0])}T08:00").replace(tzinfo=settings.zone)
        yield Run("ask", 0, settings, now, Model("ask", settings, private=True))


def sessions(rows_of: Callable[[Path], list[Row]]) -> Iterator[tuple[Session, Row]]:
    """A new session for each of each person's rows. A person's sessions share what has been read."""
    for person in people():
        with run_for(person) as run:
            first = Session(run, "")
            for row in rows_of(person):
                session = Session(run, row["request"])
                session.library, session.holdings = first.library, first.holdings
                yield session, row


def _lookups(person: Path) -> list[Row]:
    rows = [row for row in read_rows(person / "requests.jsonl") if row["right"] and row["kind"] not in COMPUTED_KINDS]
    return rows + [row | {"request": words} for row in rows if (words := ROWS["reworded"].get(row["request"]))]


def _has_answer(text: str, row: Row) -> bool:
    return all(re.search(pattern, text, re.IGNORECASE) for pattern in row["right"])


def own_sources() -> float:
    """Requests, plain and reworded, whose answer is in the sources that a guided model is shown."""
    score = 0
    for session, row in sessions(_lookups):
        search_documents(session, session.request)
        score += _has_answer(with_labels(best_sources(session, session.sources)), row)
    return score


def _requests_on_texts(person: Path) -> list[Row]:
    return [row for row in read_rows(person / "requests.jsonl") if row["kind"] in (*TEXT_KINDS, "mail")]


def own_answers() -> float:
    """Answers from documents, notes and mail: 1 if right or rightly declined, -2 if wrong, and else 0."""
    score = 0
    for session, row in sessions(_requests_on_texts):
        use_tools(session)
        answer = write_report(session, None).answer
        score += 1 if is_right(answer, row) else -2 * bool(answer)
    return score


def own_scripts_excerpts() -> float:
    """A script's searches, for one excerpt and for five: 1 if they have the answer, -2 if not, 0 for none."""
    score = 0
    for person in people():
        with run_for(person):
            for row in read_rows(person / "requests.jsonl"):
                if row["kind"] in TEXT_KINDS:
                    texts = [found.text for found in search_from_a_script(row["request"])]
                    for shown in (texts[:1], texts) if texts else ():
                        score += 1 if row["right"] and _has_answer(" ".join(shown), row) else -2
    return score


@cache
def _corpus(name: str) -> list[Passage]:
    """Each page of a corpus as one passage, for a search by words."""
    pages = []
    for row in read_rows(DATA / "qa" / name / "corpus.jsonl"):
        day = date.fromisoformat(row["time"][:10]) if "time" in row else None
        pages.append(Passage(row["text"], Document(row["title"], row["text"], row["id"], published=day)))
    return pages


@cache
def _researched() -> list[tuple[Row, list[Passage]]]:
    """Questions with an answer, each with the passages of the pages that a search by words finds."""
    rows = [(row | {"question": row["request"]}, "news") for row in read_rows(DATA / "everyday/questions.jsonl")]
    wiki = read_rows(DATA / "qa/wiki/questions.jsonl")[::2]
    for origin in ("squad2", "hotpotqa"):
        rows += [(row, "wiki") for row in wiki if row["origin"] == origin][:WIKI_QUESTIONS_OF_A_KIND]
    found = [(row, list(by_words(row["question"], _corpus(name)))[:PAGES_READ]) for row, name in rows]
    return [(row, [p for page in pages for p in passages_of(page.document)]) for row, pages in found if row["gold_ids"]]


def _has_evidence(row: Row, shown: list[Passage]) -> bool:
    text = with_labels([passage for passage in shown if passage.document.url in row["gold_ids"]])
    if row.get("origin") == "hotpotqa":
        return all(one_line(needed["text"]) in text for needed in row["evidence"])
    if "answers" in row:
        return is_right(text, row)
    return bool(text) if row["kind"] == "yes-no" else _has_answer(text, row)


def researched_passages() -> float:
    """Research questions whose answer is in the passages that the model is shown."""
    score = 0.0
    with run_for() as run:
        for row, passages in _researched():
            question, wanted = row["question"], Wanted.LATEST if row["kind"] == "latest" else Wanted.FACT
            shown = select(question, wanted, likeliest(question, passages, run.model), passages, run.model, [])
            score += _has_evidence(row, shown)
    return score


MEASURES = [
    Measure(
        own_sources,
        {
            "agents.ask.toolbox.search.EVIDENCE_TOKENS_PER_CANDIDATE": (100, 375),
            "agents.ask.toolbox.search.MOST_ROWS_OF_A_TABLE": (1, 9),
            "tools.personal.documents.index.LEAST_TYPO_LETTERS": (4, 99),
        },
        noise=2,
    ),
    Measure(
        own_answers,
        {"agents.ask.guide.steps.MOST_SOURCES": (1, 3, 5), "agents.ask.guide.steps.MOST_SOURCE_TOKENS": (200,)},
        noise=3,
    ),
    Measure(own_scripts_excerpts, {"tools.own.data.LEAST_RELEVANCE_LOG_ODDS": (-9, -6, 0, 3)}, noise=3),
    Measure(
        researched_passages,
        {
            "tools.evidence.ranking.CANDIDATES": (10, 30, 45),
            "tools.evidence.selection.MOST_LOG_ODDS_BEHIND_ON_THE_SUBJECT": (0, 1.5, 5, 8, 99),
            "tools.evidence.selection.AGE_OF_OLD_NEWS": [timedelta(days) for days in (0, 2, 30)],
        },
        noise=1,
    ),
]
