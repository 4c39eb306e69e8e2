"""The one door through which a tool is run."""

from agents.ask import consent
from agents.ask.holdings import TOLD
from agents.ask.registry import TOOLS, WEB
from agents.ask.result import ToolResult
from agents.ask.session import ANSWER, REPLIES, Session, Step, ToolCall
from memory.errors import DaybreakError
from memory.secrets import redact
from tools.model.errors import ModelError


def take_step(session: Session, call: ToolCall) -> Step:
    """Show the call, run it, and note its result or its error."""
    if call.name not in REPLIES:
        session.show(call)
    try:
        step = Step(call, _run(session, call))
    except consent.NoConsent as refusal:
        step = Step(call, None, str(refusal), refused=True)
        if not session.is_attended:
            session.run.warn(f"{call.name} was not run. {refusal}")
    except ModelError:
        raise
    except DaybreakError as error:
        step = Step(call, None, redact(str(error)))
    note(session, step)
    return step


def note(session: Session, step: Step) -> None:
    """What was only looked at is dropped with the request. What an answer rests on has entered the conversation."""
    tool, conversation = TOOLS[step.call.name], session.conversation
    own = [quote for quote in (step.result.quotes if step.result else ()) if "://" not in quote.document.url]
    gave_text = bool(step.result.answer) if step.result else not step.refused  # Even an error can carry such text.
    is_untraced = step.call.name == ANSWER and bool(step.result) and session.has_searched and not own
    conversation.private |= bool(own) or is_untraced or (gave_text and tool.private)
    conversation.outside |= any(quote.document is not TOLD for quote in own) or is_untraced
    conversation.outside |= gave_text and tool.outside
    session.steps.append(step)


def _run(session: Session, call: ToolCall) -> ToolResult:
    tool, action = TOOLS[call.name], str(call)
    if session.has_searched and call.name != WEB and (tool.writes or tool.sends(session)):
        # A model that has read the sources worded this call. Only the web's query is settled before that.
        session.conversation.outside = session.conversation.private = True
    if tool.writes:
        consent.before_write(session, action)
    if tool.sends(session):
        consent.before_request(session, action, " ".join(map(str, call.arguments.values())))
    return tool.function(session, **call.arguments)
