"""The tool loop for a model without tool calls of its own.

It takes the request a part at a time. The model chooses among the tools that could apply, and writes the arguments
that the request leaves open, each time under a JSON schema.
"""

from contextlib import suppress
from typing import Any

from pydantic import Field, create_model

from agents.ask import talk
from agents.ask.calls import take_step
from agents.ask.follow_ups import standing_alone
from agents.ask.registry import TOOLS
from agents.ask.session import Session, Step
from agents.ask.tool import Limited, Tool, shown
from agents.ask.wording import parts
from tools.model.client import pick
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.provider import ToolCall
from tools.model.tokens import clip

REPLY = "reply"
RESULT_TOKENS = 120


def work(session: Session) -> str | None:
    """Run tools until the request is met. Returns the model's reply where it needed none."""
    turns = session.conversation.turns
    for part in parts(session.request):
        is_first = turns and not session.steps
        session.task = standing_alone(part, turns[-1], session.run.model) if is_first else part
        if session.out_of_steps:
            break
        tool = choose(session, _local_first(session, _offered(session)))
        if tool is None:
            return None if session.steps else _reply(session)
        if not _work_on_part(session, tool):
            break  # The later parts would build on nothing.
    return None


def _offered(session: Session) -> list[Tool]:
    return [tool for tool in TOOLS.values() if tool.usable(session) and tool.applies(session)]


def _local_first(session: Session, tools: list[Tool]) -> list[Tool]:
    """Unless the user asked for the web, it is the last resort."""
    local = [tool for tool in tools if not tool.sends(session)]
    return tools if session.wants_web else local or tools


def _work_on_part(session: Session, tool: Tool | None) -> bool:
    """Whether it ended with a result."""
    tried: list[Tool] = []
    answered = False
    while tool and not session.out_of_steps:
        if not tool.follows:
            session.question = session.task
        step = _call(session, tool)
        # An error goes back to the model, once, if the model had any say in the arguments.
        if step and step.result is None and not step.refused and not session.out_of_steps:
            step = _call(session, tool, step) or step
        if step is None:
            session.run.hint(f"Not done, as {tool.name} needs the model for it: “{session.task}”")
        if step is None or step.refused:
            return False
        tried.append(tool)
        answered = bool(step.result and step.result.answer)
        if answered and tool.follows:
            break
        left = [other for other in _offered(session) if other not in tried and other.follows == answered]
        if not answered and step.result is None:
            break  # Its error is the answer.
        if session.conversation.private and not session.run.interactive:
            left = [other for other in left if not other.sends(session)]  # It would only be refused.
        tool = choose(session, _local_first(session, left), may_reply=False)
    return answered


def choose(session: Session, offered: list[Tool], *, may_reply: bool = True) -> Tool | None:
    """None is a reply without a tool."""
    options = {tool.name: tool.description for tool in offered}
    if may_reply and not session.steps and talk.applies(session):
        options[REPLY] = "Answer a greeting, thanks, small talk or a remark, or write something new."
    name = next(iter(options), REPLY)
    if len(options) > 1:
        system, text = prompt(__file__, "tools", tools=options), prompt(__file__, "choose", task=session.task)
        with suppress(ModelError):
            name = pick(session.run.model, text, "tool", options, system=system)
    return TOOLS.get(name)


def _reply(session: Session) -> str | None:
    with suppress(ModelError):
        return talk.reply(session) if talk.applies(session) else None
    return None


def _call(session: Session, tool: Tool, failed: Step | None = None) -> Step | None:
    """None if there is no call to make: the model is out, or has nothing new to try."""
    narrowed = tool.narrow(session)
    arguments = {name: value for name, value in narrowed.items() if not isinstance(value, Limited)}
    fields: dict[str, Any] = {}
    instructions = []
    for name, field in tool.arguments.model_fields.items():
        if name not in arguments:
            limited = narrowed.get(name, Limited(f"Write the {name} for this tool: {tool.description}", {}))
            fields[name] = (field.annotation, Field(json_schema_extra=limited.keywords))
            instructions.append(limited.instruction)
    if fields:
        text = prompt(
            __file__,
            "arguments",
            instructions=instructions,
            known=[clip(known, RESULT_TOKENS) for known in _known(session)] if tool.follows else [],
            task=session.task,
            failure=failed and f"{shown(failed.call)} failed: {failed.error}",
        )
        try:
            schema = create_model(tool.name, **fields)
            arguments |= dict(
                session.run.model.ask(text, schema, max_tokens=400 if tool.writes else 100, temperature=0)
            )
        except ModelError:
            return None
    call = ToolCall(tool.name, {name: arguments[name] for name in tool.arguments.model_fields})
    return None if failed and call == failed.call else take_step(session, call)


def _known(session: Session) -> list[str]:
    earlier = [turn.reply for turn in session.conversation.turns[-1:] if turn.numbers]
    return [result.answer or "" for result in session.results] or earlier
