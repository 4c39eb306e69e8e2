"""A chat's turns so far, and what kinds of text have entered it."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from memory import chats
from tools.model.provider import Message
from tools.model.tokens import clip, estimate_tokens

TURNS_KEPT = 200
TURN_TOKENS = 250


class Turn(BaseModel):
    request: str
    question: str  # The request as it would stand alone, where it was a follow-up.
    reply: str
    told: bool = False  # Whether it was talk, in which the user may have said something of themselves.
    # Both are of the whole chat so far, so they hold when older turns are forgotten.
    outside: bool = False
    private: bool = False


@dataclass
class Conversation:
    id: int | None = None
    turns: list[Turn] = field(default_factory=list)
    outside: bool = False
    """Whether text that someone else may have written has entered: a page, a document, an invitation."""
    private: bool = False

    @classmethod
    def resumed(cls, chat: int) -> "Conversation":
        """The stored conversation with that id. It has no turns if there is none."""
        turns = [Turn.model_validate_json(data) for data in chats.last_turns(chat, TURNS_KEPT)]
        return cls(chat, turns, any(turn.outside for turn in turns), any(turn.private for turn in turns))

    def messages(self, tokens: int) -> list[Message]:
        """The latest turns that fit in that many tokens, as messages, oldest first."""
        kept: list[Message] = []
        for turn in reversed(self.turns):
            said, reply = clip(turn.request, TURN_TOKENS), clip(turn.reply, TURN_TOKENS)
            tokens -= estimate_tokens(said + reply) + 12
            if tokens < 0:
                break
            kept += [Message("assistant", reply), Message("user", said)]
        return kept[::-1]
