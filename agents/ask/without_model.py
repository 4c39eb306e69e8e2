"""What code alone can do for a request: a sum in symbols, or a search by words."""

import re
from contextlib import suppress

from agents.ask.calls import note, take_step
from agents.ask.commands import told_to_search
from agents.ask.registry import AGENDA, CALCULATOR, SEARCH
from agents.ask.result import ToolResult, result_of
from agents.ask.search import candidates
from agents.ask.session import Session, Step, ToolCall
from memory.errors import DaybreakError
from tools.calculator import calculate
from tools.days import form_of
from tools.evidence.answers import Answer, best_match
from tools.evidence.ranking import rank
from tools.evidence.terms import terms
from tools.text import STOP_WORDS, words

BEST = 5
_SYMBOLS = re.compile(r"(?:[a-z]+\d*\(|[-($€£]*\d).*[\d)%]")


def is_a_sum(text: str) -> bool:
    with suppress(DaybreakError):
        calculate(text)
        return not re.fullmatch(r"[\w.,]+|\d{4}-\d\d-\d\d", text.rstrip("=? ")) or bool(re.search(r"\dx\d", text))
    return False


def work(session: Session) -> None:
    request, model = session.request, session.run.model
    symbols = _SYMBOLS.search(request)
    if symbols and not terms(request.replace(symbols[0], "")) and is_a_sum(symbols[0]):
        take_step(session, ToolCall(CALCULATOR, {"expression": symbols[0]}))
        return
    session.question = told_to_search(request) or request
    if when := form_of(" ".join(word for word in words(request) if word not in STOP_WORDS), session.run.today):
        take_step(session, ToolCall(AGENDA, {"when": when}))  # A request that only names a day asks what is on.
    elif session.offline or not told_to_search(request):
        session.has_searched = True
        best = list(rank(request, list(candidates(session, request)), model))[:BEST]
        clause = session.library.cited_clauses(request)[:1]
        found = Answer(clause[0].text, clause, "best match") if clause else best_match(request, best, model)
        note(session, Step(ToolCall(SEARCH, {"query": request}), result_of(found) if found else ToolResult(None)))
