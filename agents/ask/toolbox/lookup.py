"""Looking a fact up, in the user's documents or on the web."""

import re
from typing import Any

from agents.ask.document_answers import answer_from_documents, best_by_words, coverage_in
from agents.ask.lookups import bearing_on, result_of
from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.ask.spoken_sums import as_expression, as_formula, numbers_in, with_digits
from agents.ask.talk import is_only_talk
from agents.ask.toolbox import files
from agents.ask.wording import MY_DOCUMENTS, as_question, is_remark, told_to_search
from memory.errors import DaybreakError
from tools.evidence.answering import answer_question
from tools.evidence.passages import passages_of
from tools.evidence.terms import terms
from tools.evidence.web_pages import read_hits
from tools.text import shorten
from tools.web.search import search

HITS = 8
PAGES_READ = 5
MAY_COVER = 0.5
COVERS = 0.75
_SUM_ORDER = re.compile(r"(?i)(?:please )?(?:split|share|divide|multiply|add|subtract)\b(?! price)")


def search_documents(session: Session, query: str) -> ToolResult:
    """Find a fact in the user's own documents, papers, contracts, tables and notes."""
    for problem in session.library.problems():
        session.run.warn(problem)
    found = answer_from_documents(session.library, query, session.run.model)
    return found or ToolResult(None, brief="Not found in your documents.")


def web_search(session: Session, query: str) -> ToolResult:
    """Find a public fact, general knowledge or news on the web."""
    run = session.run
    run.stage(f"Searching web: {shorten(query, 100)}")
    results = search([query], ["web"], limit=HITS)
    for warning in results.warnings:
        run.warn(warning)
    if results.warnings and not results.hits:
        raise DaybreakError("The web could not be searched.")
    fetched = read_hits(run, results.hits, PAGES_READ)
    if fetched.unread and not fetched.pages:
        run.warn(f"None of the pages found could be read: {next(iter(fetched.unread.values()))}.")
    answer = answer_question(query, [passage for page in fetched.pages for passage in passages_of(page)], run.model)
    return result_of(answer, query) if answer else ToolResult(None, brief="Not found on the web.")


def has_documents(session: Session) -> bool:
    return bool(session.library.roots)


def documents_apply(session: Session) -> bool:
    task = session.task
    if not _asks_something(session) or _is_for_the_web(session):
        return False
    if not session.wants_web or MY_DOCUMENTS.search(task):
        return True
    return coverage_in(session.library, as_question(task)) >= MAY_COVER


def web_applies(session: Session) -> bool:
    """Whether the web could help. Whether it may be used is for `consent` alone."""
    task = session.task
    if not _asks_something(session):
        return False
    if _is_for_the_web(session):
        return True
    if MY_DOCUMENTS.search(task) or is_remark(task):
        return False
    return not (has_documents(session) and _is_in_documents(session, as_question(task)))


def is_spelt_out(session: Session) -> bool:
    """Whether a document has the question almost word for word, so that its numbers or capitals are no cue."""
    question = as_question(session.task)
    is_long = sum(term.isalpha() for term in set(terms(question))) > 3
    return is_long and has_documents(session) and coverage_in(session.library, question) >= COVERS


def _is_in_documents(session: Session, question: str) -> bool:
    share = coverage_in(session.library, question)
    if not MAY_COVER <= share < COVERS:
        return share >= COVERS
    return bool(bearing_on(question, best_by_words(session.library, question), session.run.model))


def _is_for_the_web(session: Session) -> bool:
    return not session.offline and bool(told_to_search(session.task))


def _asks_something(session: Session) -> bool:
    """False for a bare sum, for small talk, and for an order to show or write a file."""
    task = session.task
    if not terms(task) or as_expression(task, "1") or as_formula(task, []) or is_only_talk(task):
        return False
    if _SUM_ORDER.match(task) and len(numbers_in(with_digits(task))) > 1:
        return False
    return not files.write_applies(session) and not files.read_applies(session)


def narrow(session: Session) -> dict[str, Any]:
    return {"query": as_question(session.task)}
