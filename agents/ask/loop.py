"""From a request to the results that answer it: the chosen tool, others if it finds nothing, then the rest."""

import re
from contextlib import suppress
from decimal import Decimal

from agents.ask import without_model
from agents.ask.arguments import completed
from agents.ask.calls import take_step
from agents.ask.choosing import choose
from agents.ask.commands import told_to_search
from agents.ask.found import Found
from agents.ask.look import look
from agents.ask.registry import AGENDA, ANSWER, CALCULATOR, TABLE, WEB
from agents.ask.session import Session, Step, ToolCall
from agents.ask.toolbox.tables import is_mentioned
from tools.evidence.details import figures_in
from tools.model.errors import ModelError
from tools.model.prompts import prompt

_LOOKUPS = (ANSWER, TABLE, AGENDA)
CLEAR_MATCH = 3.0  # in the ranker's log odds
_CODE = re.compile(r"[^\W\d]+\d+")  # as km2, which has no number in it
_FILE_NAME = re.compile(r"[\w-]+\.(?:txt|md)\b")


def use_tools(session: Session) -> None:
    """Its steps are left in the session."""
    if without_model.is_a_sum(session.request):
        take_step(session, ToolCall(CALCULATOR, {"expression": session.request.rstrip("=? ")}))
        return
    if not session.run.model.off:
        with suppress(ModelError):
            _find(session)
            _finish(session)
            return
    if not session.results:
        without_model.work(session)


def _find(session: Session) -> None:
    if not session.offline and (query := told_to_search(session.request)):
        session.question = query
        take_step(session, ToolCall(WEB, {"query": query}))
        return
    chosen, *others = choose(session)
    if chosen.name not in _LOOKUPS:
        step, others = _try(session, chosen), [call for call in others if call.name in _LOOKUPS]
        if session.results or step.refused or (step.error and not others):
            return
        chosen = next(iter(others), ToolCall(ANSWER, {}))
    for call in _lookups(session, chosen, others):
        _try(session, call)
        if session.results:
            return
    if chosen.name in (ANSWER, TABLE) and not session.offline and (session.wants_web or session.run.interactive):
        take_step(session, ToolCall(WEB, {"query": session.question}))


def _lookups(session: Session, chosen: ToolCall, others: list[ToolCall]) -> list[ToolCall]:
    """Those that the look gives something to work on. Between a text and a table, a clear match decides."""
    found = look(session)
    best = {"table": TABLE, "agenda": AGENDA}.get(found.best or "", ANSWER)
    is_clear = best == TABLE or (best == ANSWER and found.score >= CLEAR_MATCH)
    names = [
        best if is_clear and chosen.name != AGENDA else chosen.name,
        chosen.name,
        ANSWER,
        best,
        *(call.name for call in others),
    ]
    has_table = any(chosen.name == TABLE or is_mentioned(table, session.question) for table in found.tables)
    can_work = {ANSWER: bool(found.passages), TABLE: has_table, AGENDA: AGENDA in (chosen.name, best)}
    calls = {call.name: call for call in [ToolCall(AGENDA, {"show": "both"}), chosen, *others]}
    return [calls.get(name, ToolCall(name, {})) for name in dict.fromkeys(names) if can_work.get(name)]


def _try(session: Session, call: ToolCall) -> Step:
    """An error goes back to the model once, if the model had a say in the call."""
    step = take_step(session, first := completed(session, call))
    if step.result is None and not step.refused and (second := completed(session, call, step)) != first:
        return take_step(session, second)
    return step


def _finish(session: Session) -> None:
    """A number or a file's name that no step has used shows that the request goes on."""
    last = session.steps[-1] if session.steps else None
    if last and last.call.name in (ANSWER, TABLE, WEB, "get_stock_data") and _has_sum_left(session, last):
        _try(session, ToolCall(CALCULATOR, {}))
    if not session.results or last is None or last.call.name in ("write_file", "read_file", "add_task"):
        return
    for name in _FILE_NAME.findall(session.request)[-1:]:
        if not session.library.named_in(name) and _confirms(session, "save the result in a file", name):
            _try(session, ToolCall("write_file", {"path": name, "text": session.results[-1].in_full}))


def _has_sum_left(session: Session, last: Step) -> bool:
    if not session.results:  # A figure that the model worked out by itself is for the calculator.
        shown = [session.question, *(passage.text for passage in (session.found or Found()).passages)]
        return bool(_numbers(str(last.call.arguments.get("answer", ""))) - _numbers(*shown))
    left = _numbers(session.request) - _numbers(last.text, *(quote.titled for quote in session.results[-1].quotes))
    action = "multiply, divide, add or subtract"
    return bool(left and _numbers(last.text)) and _confirms(session, action, f"{min(left):f}")


def _numbers(*texts: str) -> set[Decimal]:
    return figures_in(_CODE.sub("", " ".join(texts)))


def _confirms(session: Session, action: str, thing: str) -> bool:
    asked = prompt(__file__, "further", request=session.request, action=action, thing=thing)
    return session.run.model.chance_of_yes(asked) >= 0.5
