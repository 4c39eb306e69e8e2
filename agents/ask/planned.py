"""A capable model's calls: it sees the tools, the tables and its steps so far, and chooses the next."""

import operator
from collections.abc import Iterator
from functools import reduce
from typing import Any, Literal

from pydantic import BaseModel, create_model

from agents.ask.registry import SEARCH, TOOLS, Tool, after_search
from agents.ask.session import ANSWER, NOT_FOUND, REPLIES, Session, ToolCall
from agents.ask.toolbox.computing import schemas
from agents.ask.toolbox.replies import has_evidence
from tools.model.prompts import prompt
from tools.model.tokens import clip, estimate_tokens

MOST_STEPS = 6  # after the first, which is chosen before any source is read
CONDITIONS_MET_LATER = (after_search, has_evidence)


def planned_calls(session: Session) -> Iterator[ToolCall]:
    """The calls that a capable model makes for a request, in turn. A refused answer goes back to it once."""
    steps_left, refusals = MOST_STEPS, 0
    while steps_left >= 0 and refusals < 2:
        call, is_last = next_call(session, only_replies=not steps_left)
        if TOOLS[call.name].writes and any(step.call == call and step.result for step in session.steps):
            return  # It has nothing left to do, and would write the same again.
        if call.name == SEARCH and session.conversation.turns and not session.steps:
            session.question = call.arguments["query"]
        yield call
        step = session.steps[-1]
        if step.refused or (step.result and (call.name in REPLIES or (is_last and step.result.answer))):
            return
        refusals += call.name == ANSWER
        steps_left -= call.name != ANSWER


def next_call(session: Session, *, only_replies: bool = False) -> tuple[ToolCall, bool]:
    """The model's next call, and whether it expects that call's result to finish the request."""
    model = session.run.model
    offered = [tool for tool in TOOLS.values() if tool.usable(session)]
    offered = [tool for tool in offered if tool.name in (ANSWER, NOT_FOUND) and only_replies] or offered
    # The same for every call, so that the server has it in its cache.
    described = [tool for tool in TOOLS.values() if tool.usable(session) or tool.available in CONDITIONS_MET_LATER]
    system = prompt(__file__, "planner", tools=described)
    values = {
        "today": f"{session.run.now:%A %Y-%m-%d, %H:%M}" if not session.run.rehearsal else f"{session.run.today:%A %F}",
        "tables": schemas(session) if session.has_searched else [],
        "history": session.conversation.messages(model.budget.evidence // 2),
        "request": session.request,
        "offered": [tool.name for tool in offered],
    }
    limit = 2 * model.budget.reply + estimate_tokens(session.request)
    frame = [system, prompt(__file__, "step", steps=[], **values)]
    frame += [f"{step.call} gave: ..." for step in session.steps]
    room = model.room(2 * limit) - estimate_tokens("\n\n".join(frame))
    texts = _cut_to_fit([step.text for step in session.steps], room)
    asked = prompt(__file__, "step", steps=zip(session.steps, texts, strict=True), **values)
    reply: Any = model.ask(asked, _step_schema(offered), system=system, max_tokens=limit, temperature=0)
    arguments = dict(reply.call)
    return ToolCall(arguments.pop("tool"), arguments), reply.last


def _step_schema(tools: list[Tool]) -> type[BaseModel]:
    calls = []
    for tool in tools:
        fields: dict[str, Any] = {"tool": (Literal[tool.name], ...)}
        fields |= {name: (field.annotation, field) for name, field in tool.arguments.model_fields.items()}
        calls.append(create_model(tool.name, **fields))
    return create_model("Step", thought=(str, ...), call=(reduce(operator.or_, calls), ...), last=(bool, ...))


def _cut_to_fit(texts: list[str], tokens: int) -> list[str]:
    """The texts, with the longest ones cut so that all together fit in that many tokens."""
    shortest_first = sorted(map(estimate_tokens, texts))
    for at, size in enumerate(shortest_first):
        if size > (share := tokens // (len(texts) - at)):
            return [text if estimate_tokens(text) <= share else f"{clip(text, share)} (cut)" for text in texts]
        tokens -= size
    return texts
