"""The one door through which a tool is run."""

from pydantic import ValidationError

from agents.ask import consent
from agents.ask.registry import TOOLS
from agents.ask.result import ToolResult
from agents.ask.session import Session, Step
from agents.ask.tool import shown
from memory.errors import DaybreakError
from memory.secrets import redact
from tools.model.provider import ToolCall
from tools.text import shorten


def take_step(session: Session, call: ToolCall) -> Step:
    """Show the call, run it, and note its result or its error."""
    (session.on_call or session.run.stage)(f"→ {shorten(shown(call), 200)}")
    try:
        step = Step(call, _run(session, call))
    except consent.NoConsent as refusal:
        step = Step(call, None, str(refusal), refused=True)
        if not session.run.interactive:
            session.run.warn(f"{call.name} was not run. {refusal}")
    except DaybreakError as error:
        step = Step(call, None, redact(str(error)))
    session.steps.append(step)
    return step


def _run(session: Session, call: ToolCall) -> ToolResult:
    tool = TOOLS.get(call.name)
    if tool is None or not tool.available(session):
        usable = ", ".join(name for name, tool in TOOLS.items() if tool.usable(session))
        raise DaybreakError(f"There is no tool {shorten(call.name, 40)}. The tools are {usable}.")
    try:
        arguments = dict(tool.arguments.model_validate(call.arguments))
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3])
        raise DaybreakError(f"The arguments of {tool.name} are wrong. {faults}.") from None
    action = shown(ToolCall(tool.name, arguments))
    if tool.writes:
        consent.before_write(session, action)
    if tool.sends(session):
        consent.before_request(session, action, " ".join(map(str, arguments.values())))
    # Before the tool runs, since even its error can carry such text.
    session.conversation.outside |= tool.outside
    session.conversation.private |= tool.private
    return tool.function(session, **arguments)
