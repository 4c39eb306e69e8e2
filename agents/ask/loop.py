"""The assistant's loop: the model makes a call, code runs it, and the model sees the result."""

import re
from contextlib import suppress

from agents.ask import consent
from agents.ask.commands import goes_on_after_search, told_to_search
from agents.ask.guide.steps import guided_calls
from agents.ask.holdings import REMEMBERED
from agents.ask.planned import planned_calls
from agents.ask.registry import AGENDA, CALCULATOR, SEARCH, TOOLS, WEB
from agents.ask.report import answers
from agents.ask.session import ANSWER, CANNOT, REPLIES, Session, Step, ToolCall, ToolResult, as_tool_result
from agents.ask.toolbox.search import candidates
from memory.errors import DaybreakError
from memory.secrets import redact
from tools.calculator import calculate
from tools.days import form_of
from tools.evidence.answers import Answer, best_match
from tools.evidence.ranking import rank
from tools.evidence.terms import terms
from tools.judge.profile import profile_of
from tools.model.errors import ModelError, ModelUnavailable
from tools.text import STOP_WORDS, words

MOST_MATCHES_WITHOUT_MODEL = 5
_SUM_IN_SYMBOLS = re.compile(r"(?:[a-z]+\d*\(|[-($€£]*\d).*[\d)%]")


def use_tools(session: Session) -> None:
    """Work on the session's request with tools, and leave the steps in the session.

    The web comes last, where the user allows it and a search of their files has given no answer.
    """
    if _is_a_sum(session.request):
        _take_step(session, ToolCall(CALCULATOR, {"expression": session.request.rstrip("=? ")}))
        return
    if not session.offline and (query := told_to_search(session.request)):
        session.question = query
        _take_step(session, ToolCall(WEB, {"query": query}))
        if not (session.results and goes_on_after_search(session.request)):
            return
    try:
        if session.run.model.off:
            raise ModelUnavailable("There is no model.")
        calls = planned_calls if profile_of(session.run.model).is_capable else guided_calls
        for call in calls(session):  # Each is chosen once the one before it has been run.
            _take_step(session, call)
    except ModelError as error:  # The run's warning tells of it.
        if isinstance(error, ModelUnavailable) and not session.results:
            _work_without_model(session)
    has_ended = any(step.refused or step.call.name in (CANNOT, WEB) for step in session.steps)
    may_search = not session.offline and (session.wants_web or session.is_attended)
    if session.has_searched and may_search and not has_ended and not answers(session):
        _take_step(session, ToolCall(WEB, {"query": session.question}))


def _take_step(session: Session, call: ToolCall) -> None:
    if call.name not in REPLIES:
        session.show(call)
    try:
        step = Step(call, _run_with_consent(session, call))
    except consent.NoConsent as refusal:
        step = Step(call, None, str(refusal), refused=True)
        if not session.is_attended:
            session.run.warn(f"{call.name} was not run. {refusal}")
    except ModelError:
        raise
    except DaybreakError as error:
        step = Step(call, None, redact(str(error)))
    _record_step(session, step)


def _record_step(session: Session, step: Step) -> None:
    """Add the step to the session, and mark the conversation if private or outside text has entered by it.

    Text that was only looked at is dropped with the request. Text that an answer rests on has entered.
    """
    tool, conversation = TOOLS[step.call.name], session.conversation
    private_quotes = [quote for quote in (step.result.quotes if step.result else ()) if "://" not in quote.document.url]
    gave_text = bool(step.result.answer) if step.result else not step.refused  # Even an error can carry such text.
    is_untraced = step.call.name == ANSWER and bool(step.result) and session.has_searched and not private_quotes
    conversation.private |= bool(private_quotes) or is_untraced or (gave_text and tool.private)
    conversation.outside |= any(quote.document is not REMEMBERED for quote in private_quotes) or is_untraced
    conversation.outside |= gave_text and tool.outside
    session.steps.append(step)


def _run_with_consent(session: Session, call: ToolCall) -> ToolResult:
    """Run the call's tool, once the consent rules allow it. No tool is run in any other way."""
    tool, action = TOOLS[call.name], str(call)
    if session.has_searched and call.name != WEB and (tool.writes or tool.sends(session)):
        # A model that has read the sources worded this call. Only the web's query is settled before that.
        session.conversation.outside = session.conversation.private = True
    if tool.writes:
        consent.require_for_write(session, action)
    if tool.sends(session):
        consent.require_for_sending(session, action, " ".join(map(str, call.arguments.values())))
    return tool.function(session, **call.arguments)


def _is_a_sum(text: str) -> bool:
    """Whether the text is arithmetic in symbols that the calculator accepts, and no bare number or date."""
    with suppress(DaybreakError):
        calculate(text)
        return not re.fullmatch(r"[\w.,]+|\d{4}-\d\d-\d\d", text.rstrip("=? ")) or bool(re.search(r"\dx\d", text))
    return False


def _work_without_model(session: Session) -> None:
    """Do what code alone can: a sum in symbols, the agenda of a day that is named, or a search by words."""
    request, model = session.request, session.run.model
    symbols = _SUM_IN_SYMBOLS.search(request)
    if symbols and not terms(request.replace(symbols[0], "")) and _is_a_sum(symbols[0]):
        _take_step(session, ToolCall(CALCULATOR, {"expression": symbols[0]}))
        return
    session.question = told_to_search(request) or request
    if when := form_of(" ".join(word for word in words(request) if word not in STOP_WORDS), session.run.today):
        _take_step(session, ToolCall(AGENDA, {"when": when}))  # A request that only names a day asks what is on.
    elif session.offline or not told_to_search(request):
        session.has_searched = True
        best = list(rank(request, list(candidates(session, request)), model))[:MOST_MATCHES_WITHOUT_MODEL]
        clause = session.library.cited_clauses(request)[:1]
        found = Answer(clause[0].text, clause, "best match") if clause else best_match(request, best, model)
        result = as_tool_result(found) if found else ToolResult(None)
        _record_step(session, Step(ToolCall(SEARCH, {"query": request}), result))
