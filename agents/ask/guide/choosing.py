"""A guided model rewords a request, chooses its tool, and writes the arguments under that tool's own JSON schema.

No source is read for the choice, so none can cause a call. A small chat model picks badly from many tools, and well
from two or three. So a classifier makes a shortlist.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, Field, create_model
from rapidfuzz import fuzz, process

from agents.ask.guide.classifier import likely_calls
from agents.ask.registry import CALCULATOR, SEARCH, TABLE, TOOLS
from agents.ask.session import Session, Step, ToolCall
from agents.ask.toolbox.keeping import may_remember
from tools.days import ANY_TIME, When, form_of, forms_in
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
LEAST_KEPT_SHARE = 0.5  # of the request's words
RESULT_TOKENS = 150
LEAST_LIKENESS_PERCENT = 60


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
    # A weak model favours a place in the list, whatever stands there.
    if TOOLS[chosen.name].writes and offered[1:] and _picked_call(session, offered[::-1]) != chosen:
        chosen = ToolCall(SEARCH, {})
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
    return question if question and sum(kept) >= LEAST_KEPT_SHARE * len(kept) else request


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
    """The question's words that name days, and their plain form. A small model finds them better than it rewrites."""
    days = session.run.model.ask(prompt(__file__, "days", request=session.question), Days, temperature=0)
    if not place_of(days.words, session.question)[1]:  # It may have spelt out a typo or a short form.
        said = words(session.question)
        typed = process.extractOne(days.words.lower(), said, scorer=fuzz.ratio, score_cutoff=LEAST_LIKENESS_PERCENT)
        return Days(words=typed[0], when=days.when) if typed else Days(words="", when=ANY_TIME)
    today = session.run.today
    # "Saturday's game" is on Saturday. Of several days, the first must not stand for the model's whole span.
    is_one_day = len(forms_in(days.words, today)) == 1
    when = form_of(re.sub(r"['’]s\b.*", "", days.words) if is_one_day else days.words, today) or days.when
    if when == ANY_TIME:  # It has pointed at a day, and could not rewrite all of the words.
        when = form_of(days.words.split()[0], today) or ANY_TIME
    return Days(words=days.words, when=when)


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
