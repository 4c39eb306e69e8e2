"""The assistant's loop: the model makes a call, code runs it, and the model sees the result."""

from collections.abc import Iterator

from agents.ask import without_model
from agents.ask.calls import take_step
from agents.ask.commands import goes_on_after_search, told_to_search
from agents.ask.guide.steps import guided_calls
from agents.ask.planned import planned_calls
from agents.ask.registry import CALCULATOR, WEB
from agents.ask.report import answers
from agents.ask.session import CANNOT, Session, ToolCall
from tools.judge.profile import profile_of
from tools.model.errors import ModelError, ModelUnavailable


def use_tools(session: Session) -> None:
    """Work on the request. The steps are left in the session."""
    if without_model.is_a_sum(session.request):
        take_step(session, ToolCall(CALCULATOR, {"expression": session.request.rstrip("=? ")}))
        return
    if not session.offline and (query := told_to_search(session.request)):
        session.question = query
        take_step(session, ToolCall(WEB, {"query": query}))
        if not (session.results and goes_on_after_search(session.request)):
            return
    try:
        for call in _calls(session):
            take_step(session, call)
    except ModelError as error:  # The run's warning tells of it.
        if isinstance(error, ModelUnavailable) and not session.results:
            without_model.work(session)
    has_ended = any(step.refused or step.call.name in (CANNOT, WEB) for step in session.steps)
    may_search = not session.offline and (session.wants_web or session.is_attended)
    if session.has_searched and may_search and not has_ended and not answers(session):
        take_step(session, ToolCall(WEB, {"query": session.question}))


def _calls(session: Session) -> Iterator[ToolCall]:
    """The model's calls. Each is made once the one before it has been run."""
    model = session.run.model
    if model.off:
        raise ModelUnavailable("There is no model.")
    return planned_calls(session) if profile_of(model).is_capable else guided_calls(session)
