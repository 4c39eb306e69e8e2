"""A guided model rewords a request, chooses its tool, and writes the arguments under that tool's own JSON schema.

No source is read for the choice, so none can cause a call. A small chat model picks badly from many tools, and well
from two or three. So a classifier makes a shortlist.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, Field, create_model

from agents.ask.guide.classifier import likely_calls
from agents.ask.registry import CALCULATOR, SEARCH, TABLE, TOOLS
from agents.ask.session import Session, Step, ToolCall
from agents.ask.toolbox.keeping import may_remember
from tools.days import ANY_TIME, SPAN, When, forms_in
from tools.evidence.language import ENGLISH, is_english
from tools.evidence.passages import Passage, as_source, by_source
from tools.evidence.terms import terms
from tools.judge.verdicts import pick, place_of, says_yes
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.model.tokens import clip, estimate_tokens
from tools.text import one_line, words

IS_A_REMINDER = "Does the user want to be reminded of something that they have to do?"
OPENING_TOKENS = 40  # What is asked stands before a text that is pasted in.
EARLIER_REPLY_TOKENS = 60
RESULT_TOKENS = 150


def shortlist(session: Session) -> list[ToolCall]:
    """The calls that may suit the session's question, best first, with any arguments that are already settled."""
    if may_remember(session):  # The user's own word leaves only the question of what is to be remembered.
        return [ToolCall("add_task" if is_true_of_request(session, IS_A_REMINDER) else "remember", {})]
    model, opening = session.run.model, clip(session.question, OPENING_TOKENS)
    usable = [name for name, tool in TOOLS.items() if tool.usable(session)]
    return likely_calls(opening if is_english(opening) else translated(model, opening, ENGLISH), usable, model)


def choose(session: Session, likely: list[ToolCall]) -> list[ToolCall]:
    """The call that the model chooses from the shortlist `likely`, followed by that shortlist."""
    names = [call.name for call in likely]
    # A search tells better than a menu whether a text or a table has the answer.
    offered = [call for call in likely if not (call.name == TABLE and SEARCH in names)]
    chosen = _picked_call(session, offered) if offered[1:] else offered[0]
    return likely if chosen.name == SEARCH and names[0] == TABLE else [chosen, *likely]


def is_true_of_request(session: Session, question: str) -> bool:
    return says_yes(session.run.model, f'A user tells their assistant: "{session.request}"\n\n{question}')


def _picked_call(session: Session, calls: list[ToolCall]) -> ToolCall:
    purposes = {call.name: TOOLS[call.name].purpose for call in calls}
    choice = pick(session.run.model, f"Request: {session.question}", "what the request asks for", purposes)
    return next((call for call in calls if call.name == choice), ToolCall(SEARCH, {}))


class Standalone(BaseModel):
    question: str


def standalone_question(model: Model, request: str, earlier: str, reply: str) -> str:
    """A follow-up reworded by the model to need no earlier turn. "And last year?" would find nothing."""
    asked = prompt(__file__, "alone", earlier=earlier, reply=clip(reply, EARLIER_REPLY_TOKENS), request=request)
    limit = 30 + estimate_tokens(earlier + request)
    question = one_line(model.ask(asked, Standalone, max_tokens=limit, temperature=0).question)
    # A small model may ask the earlier question again.
    kept = [term in " ".join(terms(question)) for term in terms(request)]
    return question if question and (any(kept) or not kept) else request


def translated(model: Model, text: str, language: str) -> str:
    asked = prompt(__file__, "translate", language=language, text=text)
    fields: dict[str, Any] = {language: (str, ...)}  # Under any other name, a small model repeats the text.
    limit = 30 + 2 * estimate_tokens(text)
    reply = model.ask(asked, create_model("Translation", **fields), max_tokens=limit, temperature=0)
    return one_line(dict(reply)[language])


class Days(BaseModel):
    words: str
    when: When


def calls_with_arguments(session: Session, call: ToolCall, sources: Sequence[Passage] = ()) -> Iterator[ToolCall]:
    """Yield the call with the arguments that the model writes, and a corrected call if that one fails."""
    yield (first := _fill_in_arguments(session, call, sources))
    step = session.steps[-1]
    if not (step.result or step.refused) and (second := _fill_in_arguments(session, call, sources, step)) != first:
        yield second


def days_named(session: Session) -> Days:
    """The question's words that name days, and their plain form, both by the model.

    Left free, it puts in another day. So it may take only days that the question spells out, or else words of it.
    """
    question, said = session.question, words(session.question)
    forms = list(forms_in(question, session.run.today).values())
    spans = [span for first, last in pairwise(forms) if re.fullmatch(SPAN, span := f"{first} to {last}")]
    allowed: list[Any] = [*spans, *forms, ANY_TIME] if forms else ["", *said, *map(" ".join, pairwise(said))]
    fields: dict[str, Any] = {"when" if forms else "words": (str, Field(json_schema_extra={"enum": allowed}))}
    schema = create_model("Days", __base__=Days, **fields)
    days = session.run.model.ask(prompt(__file__, "days", request=question), schema, temperature=0)
    return days if place_of(days.words, question)[1] else Days(words="", when=ANY_TIME)


def _fill_in_arguments(
    session: Session, call: ToolCall, sources: Sequence[Passage], failed: Step | None = None
) -> ToolCall:
    model, tool = session.run.model, TOOLS[call.name]
    fields: dict[str, Any] = {
        name: (field.annotation, Field(json_schema_extra=field.json_schema_extra))
        for name, field in tool.arguments.model_fields.items()
        if name not in call.arguments
    }
    if not fields:
        return call
    needs_own_words = tool.writes or tool.name == CALCULATOR
    asked = prompt(
        __file__,
        "arguments",
        sources=map(as_source, by_source(sources)),
        history=session.conversation.messages(model.budget.evidence // 3) if needs_own_words else [],
        results=[clip(result.in_full, RESULT_TOKENS) for result in session.results],
        request=session.request if needs_own_words else session.question,
        failed=failed,
        instruction=tool.instruction,
    )
    limit = model.budget.reply * (4 if tool.writes else 1) + estimate_tokens(session.request)
    given = model.ask(asked, create_model(tool.name, **fields), max_tokens=limit, temperature=0)
    return ToolCall(call.name, call.arguments | dict(given))
