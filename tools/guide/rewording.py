"""A guided model rewords a request before it works on it."""

from pydantic import BaseModel

from tools.model.client import Model
from tools.model.prompts import prompt
from tools.model.tokens import clip, estimate_tokens
from tools.text import one_line

EARLIER_REPLY_TOKENS = 60


class Standalone(BaseModel):
    message: str


class Translation(BaseModel):
    translation: str


def standing_alone(model: Model, request: str, earlier: str, reply: str) -> str:
    """The request with what it leaves to the turn before. "And last year?" would find nothing by itself."""
    asked = prompt(__file__, "alone", earlier=earlier, reply=clip(reply, EARLIER_REPLY_TOKENS), request=request)
    limit = 30 + estimate_tokens(earlier + request)
    return one_line(model.ask(asked, Standalone, max_tokens=limit, temperature=0).message) or request


def translated(model: Model, text: str, language: str) -> str:
    asked = prompt(__file__, "translate", language=language, text=text)
    return one_line(model.ask(asked, Translation, max_tokens=30 + 2 * estimate_tokens(text), temperature=0).translation)
