"""The tool that a request needs. No source is read for this, so none can cause a call.

A small chat model picks badly from many tools, and well from two or three. So a classifier makes a shortlist.
"""

import json
from collections import Counter
from functools import cache
from pathlib import Path

from agents.ask.facts import may_remember
from agents.ask.registry import AGENDA, SEARCH, TABLE, TOOLS
from agents.ask.session import Session, ToolCall
from tools.evidence.classifier import classify, groups_in
from tools.evidence.language import ENGLISH, is_english
from tools.evidence.terms import terms
from tools.guide.rewording import translated
from tools.judge.verdicts import is_so, pick
from tools.model.client import Model
from tools.model.tokens import clip

EXAMPLES = Path(__file__).with_name("request_kinds.txt")
IS_A_REMINDER = "Does the user want to be reminded of something that they have to do?"
MOST_OFFERED = 3
OPENING_TOKENS = 40  # What is asked stands before a text that is pasted in.
# In the classifier's score, from 0 to 1.
OFFERED_SCORE_GAP = 0.2
SETTLED_ARGUMENTS_SCORE_GAP = 0.12
LEAST_SURE_SCORE = 0.5


def choose(session: Session, likely: list[ToolCall]) -> list[ToolCall]:
    """The model's choice from the shortlist, and then the shortlist."""
    names = [call.name for call in likely]
    # A search tells better than a menu whether a text or a table has the answer.
    offered = [call for call in likely if not (call.name == TABLE and SEARCH in names)]
    chosen = _picked(session, offered) if offered[1:] else offered[0]
    # A weak model favours a place in the list, whatever stands there.
    if TOOLS[chosen.name].writes and offered[1:] and _picked(session, offered[::-1]) != chosen:
        chosen = ToolCall(SEARCH, {})
    return likely if chosen.name == SEARCH and names[0] == TABLE else [chosen, *likely]


def is_true_of_request(session: Session, question: str) -> bool:
    """Whether the model says yes to a question about the user's request."""
    return is_so(session.run.model, f'A user tells their assistant: "{session.request}"\n\n{question}')


@cache
def agenda_terms() -> set[str]:
    """The words that any question on the agenda may have, such as "meeting" and "next"."""
    examples = [text for kind, texts in groups_in(EXAMPLES).items() if kind.startswith(AGENDA) for text in texts]
    return {term for term, count in Counter(term for text in examples for term in terms(text)).items() if count > 1}


def _picked(session: Session, calls: list[ToolCall]) -> ToolCall:
    purposes = {call.name: TOOLS[call.name].purpose for call in calls}
    choice = pick(session.run.model, f"Request: {session.question}", "what the request asks for", purposes)
    return next((call for call in calls if call.name == choice), ToolCall(SEARCH, {}))


def shortlist(session: Session) -> list[ToolCall]:
    """The classifier's best few tools, with the arguments that their kind settles, and any that it does not know."""
    if may_remember(session):  # The user's own word leaves only the question of what is to be remembered.
        return [ToolCall("add_task" if is_true_of_request(session, IS_A_REMINDER) else "remember", {})]
    model, opening = session.run.model, clip(session.question, OPENING_TOKENS)
    kinds = _scored_calls(opening if is_english(opening) else translated(model, opening, ENGLISH), model)
    usable = [name for name, tool in TOOLS.items() if tool.usable(session)]
    scored = [(score, call) for score, call in kinds if call.name in (*usable, TABLE)]
    likely = [call for score, call in scored if score > scored[0][0] - OFFERED_SCORE_GAP][:MOST_OFFERED]
    if likely and scored[0][0] < LEAST_SURE_SCORE and SEARCH not in (call.name for call in likely):
        likely.append(ToolCall(SEARCH, {}))
    return likely + [ToolCall(name, {}) for name in usable if name not in {call.name for _, call in kinds}]


def _scored_calls(request: str, model: Model) -> list[tuple[float, ToolCall]]:
    """A call for each tool that has examples, best first, with the arguments of its likeliest kind."""
    by_tool: dict[str, list[tuple[float, str]]] = {}
    scores, (order, _, pasted) = classify(request, EXAMPLES, model), request.partition(": ")
    if pasted:  # In "proofread this: call Jo on Friday", what follows the colon looks like a request of its own.
        scores = {kind: (score + scores[kind]) / 2 for kind, score in classify(order, EXAMPLES, model).items()}
    for kind, score in sorted(scores.items(), key=lambda item: -item[1]):
        name, _, arguments = kind.partition(" ")
        by_tool.setdefault(name, []).append((score, arguments))
    calls = []
    for name, ((best, arguments), *others) in by_tool.items():
        if name == AGENDA and best - others[0][0] < SETTLED_ARGUMENTS_SCORE_GAP:
            arguments = '{"show": "both"}'
        score = best + sum(max(score, 0) for score, _ in others) / 2  # A tool with several kinds has its score split.
        calls.append((score, ToolCall(name, json.loads(arguments or "{}"))))
    return sorted(calls, key=lambda entry: -entry[0])
