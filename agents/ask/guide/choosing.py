"""Chooses the tool that a request needs. No source is read for this, so none can cause a call.

A small chat model picks badly from many tools, and well from two or three. So a classifier makes a shortlist.
"""

from agents.ask.facts import may_remember
from agents.ask.guide.classifier import likely_calls
from agents.ask.guide.rewording import translated
from agents.ask.registry import SEARCH, TABLE, TOOLS
from agents.ask.session import Session, ToolCall
from tools.evidence.language import ENGLISH, is_english
from tools.judge.verdicts import is_so, pick
from tools.model.tokens import clip

IS_A_REMINDER = "Does the user want to be reminded of something that they have to do?"
OPENING_TOKENS = 40  # What is asked stands before a text that is pasted in.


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
    """Whether the model says yes to a question about the user's request."""
    return is_so(session.run.model, f'A user tells their assistant: "{session.request}"\n\n{question}')


def _picked_call(session: Session, calls: list[ToolCall]) -> ToolCall:
    """The call that the model picks from a menu of their purposes, or a search if it picks none."""
    purposes = {call.name: TOOLS[call.name].purpose for call in calls}
    choice = pick(session.run.model, f"Request: {session.question}", "what the request asks for", purposes)
    return next((call for call in calls if call.name == choice), ToolCall(SEARCH, {}))
