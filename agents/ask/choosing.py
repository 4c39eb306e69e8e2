"""Which tool a request needs. No source is read for this, so none can cause a call.

A small chat model picks badly from many tools, and well from two or three. So a classifier makes the shortlist.
"""

from pydantic import BaseModel

from agents.ask.kinds import kinds_of
from agents.ask.look import look, translated
from agents.ask.menu import CLOSE, picked, stands_by
from agents.ask.registry import ANSWER, CALCULATOR, CHOICES, TABLE, TALK, TOOLS
from agents.ask.session import Session, ToolCall
from tools.evidence.language import ENGLISH, is_english
from tools.evidence.ranking import BEARS
from tools.model.prompts import prompt
from tools.model.tokens import clip, estimate_tokens
from tools.text import one_line

MOST_OFFERED = 3
SURE = 0.5  # Below this score, the classifier alone never has anything written.
OPENING_TOKENS = 40  # What is asked stands before a text that is pasted in.
_NEEDS_NO_REWORDING = (CALCULATOR, "add_task", "write_file", "read_file", TALK)


class _Alone(BaseModel):
    message: str


def choose(session: Session) -> list[ToolCall]:
    """The likely tools with the arguments that their kind settles, the chosen one first."""
    likely = _shortlist(session)
    if session.conversation.turns:
        if (
            likely[0].name in _NEEDS_NO_REWORDING
            and (chosen := _in_order(session, likely))[0].name in _NEEDS_NO_REWORDING
        ):
            return chosen
        session.question = _standing_alone(session)
        likely = _shortlist(session)
    return _in_order(session, likely)


def _in_order(session: Session, likely: list[ToolCall]) -> list[ToolCall]:
    names = [call.name for call in likely]
    offered = [
        call for call in likely if not (call.name == TABLE and ANSWER in names)
    ]  # The look decides between them.
    question, purposes = "What do they want?", [TOOLS[call.name].purpose for call in offered]
    chosen = offered[choice := picked(session, question, purposes) or 0]
    if TOOLS[chosen.name].writes and not stands_by(session, question, purposes, choice):
        chosen = next((call for call in offered if not TOOLS[call.name].writes), chosen)
    # Talk always has a reply, so it must not go first where the user's files may have the answer.
    if (
        chosen.name == TALK
        and ANSWER in names
        and (names.index(ANSWER) < names.index(TALK) or look(session).score >= BEARS)
    ):
        chosen = likely[names.index(ANSWER)]
    return [chosen, *(call for call in likely if call is not chosen)]


def _shortlist(session: Session) -> list[ToolCall]:
    """A tool that the examples don't have is always on it, and so is every tool without the small models."""
    model, opening = session.run.model, clip(session.question, OPENING_TOKENS)
    session.in_english = session.question if is_english(opening) else translated(opening, ENGLISH, model)
    kinds = kinds_of(clip(session.in_english, OPENING_TOKENS), model)
    usable = [name for name in CHOICES if TOOLS[name].usable(session)]
    scored = [(score, call) for score, call in kinds if call.name in usable]
    likely = [call for score, call in scored if score > scored[0][0] - CLOSE][:MOST_OFFERED]
    if len(likely) == 1 and TOOLS[likely[0].name].writes and scored[0][0] < SURE:
        likely.append(ToolCall(ANSWER, {}))
    return likely + [ToolCall(name, {}) for name in usable if name not in {call.name for _, call in kinds}]


def _standing_alone(session: Session) -> str:
    """A follow-up such as "and last year?" would find nothing by itself."""
    earlier = session.conversation.turns[-1]
    text = prompt(__file__, "alone", earlier=earlier, reply=clip(earlier.reply, 60), request=session.request)
    limit = 60 + estimate_tokens(session.request)
    return one_line(session.run.model.ask(text, _Alone, max_tokens=limit, temperature=0).message) or session.request
