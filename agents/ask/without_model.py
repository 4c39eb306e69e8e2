"""What code alone can do for a request: a sum in symbols, or a search by words."""

import re
from contextlib import suppress

from agents.ask.calls import note, take_step
from agents.ask.commands import told_to_search
from agents.ask.found import AGENDA, Found
from agents.ask.look import candidates
from agents.ask.registry import ANSWER, CALCULATOR, WEB
from agents.ask.result import NOT_IN_FILES, result_of
from agents.ask.session import Session, Step, ToolCall
from agents.ask.toolbox.days import ANY_TIME, named_time
from memory.errors import DaybreakError
from tools.calculator import calculate
from tools.evidence.answers import best_match
from tools.evidence.ranking import rank
from tools.evidence.terms import terms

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
    if session.offline or not told_to_search(request):
        session.found = Found()
        best = list(rank(request, list(candidates(session, request)), model))[:BEST]
        found = best_match(request, best, model)
        # A few words that name a day ask what is on.
        when = named_time("", ANY_TIME, request, session.run.today)
        if found.quotes[0].document is AGENDA if found else (when and len(terms(request)) < 3):
            take_step(session, ToolCall("get_agenda", {"when": when or ANY_TIME}))
        else:
            note(session, Step(ToolCall(ANSWER, {}), result_of(found) if found else NOT_IN_FILES))
    if not session.results and not session.offline and (session.wants_web or session.run.interactive):
        take_step(session, ToolCall(WEB, {"query": session.question}))
