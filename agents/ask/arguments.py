"""The model writes a call's arguments, under the tool's own JSON schema."""

from typing import Any

from pydantic import Field, create_model

from agents.ask.look import look
from agents.ask.registry import CALCULATOR, TOOLS
from agents.ask.session import Session, Step, ToolCall
from agents.ask.toolbox.days import ANY_TIME, named_time
from tools.evidence.passages import as_source, by_source
from tools.model.prompts import prompt
from tools.model.tokens import clip, estimate_tokens

RESULT_TOKENS = 150


def completed(session: Session, call: ToolCall, failed: Step | None = None) -> ToolCall:
    """With the arguments that were still open."""
    model, tool = session.run.model, TOOLS[call.name]
    fields: dict[str, Any] = {
        name: (field.annotation, Field(json_schema_extra=field.json_schema_extra))
        for name, field in tool.arguments.model_fields.items()
        if name not in call.arguments
    }
    if not fields:
        return call
    is_reworded = session.question != session.request and not tool.writes and tool.name != CALCULATOR
    text = prompt(
        __file__,
        "arguments",
        sources=map(as_source, by_source(look(session).passages)) if tool.reads(session) else [],
        history=[] if is_reworded else session.conversation.messages(model.budget.evidence // 3),
        results=[clip(result.in_full, RESULT_TOKENS) for result in session.results],
        request=session.question if is_reworded else session.request,
        failed=failed,
        instruction=tool.instruction,
    )
    limit = model.budget.reply * (4 if tool.writes else 1) + estimate_tokens(session.request)
    given = model.ask(text, create_model(tool.name, **fields), max_tokens=limit, temperature=0)
    arguments = call.arguments | dict(given)
    if {"words", "when"} <= arguments.keys():  # The user is shown the call, and so the time as it will be understood.
        arguments["when"] = (
            named_time(arguments["words"], arguments["when"], session.in_english, session.run.today) or ANY_TIME
        )
    return ToolCall(call.name, arguments)
