"""A guided model writes one tool's arguments, under that tool's own JSON schema."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field, create_model
from rapidfuzz import fuzz, process

from agents.ask.registry import CALCULATOR, TOOLS
from agents.ask.session import Session, Step, ToolCall
from tools.days import ANY_TIME, When, form_of
from tools.evidence.passages import Passage, as_source, by_source
from tools.judge.verdicts import place_of
from tools.model.prompts import prompt
from tools.model.tokens import clip, estimate_tokens
from tools.text import words

RESULT_TOKENS = 150
LEAST_LIKENESS_PERCENT = 60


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
    """The question's words that name days, and their plain form. A small model finds them better than it rewrites."""
    days = session.run.model.ask(prompt(__file__, "days", request=session.question), Days, temperature=0)
    if not place_of(days.words, session.question)[1]:  # It may have spelt out a typo or a short form.
        typed = process.extractOne(
            days.words.lower(), words(session.question), scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS_PERCENT
        )
        return Days(words=typed[0], when=days.when) if typed else Days(words="", when=ANY_TIME)
    today = session.run.today
    when = form_of(days.words, today) or days.when
    if when == ANY_TIME:  # It has pointed at a day, and could not rewrite all of the words.
        when = form_of(days.words.split()[0], today) or ANY_TIME
    return Days(words=days.words, when=when)


def _fill_in_arguments(
    session: Session, call: ToolCall, sources: Sequence[Passage], failed: Step | None = None
) -> ToolCall:
    """The call with its missing arguments written by the model, which is shown the sources and any failed try."""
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
