"""A guided model rewords a request before it works on it."""

from typing import Any

from pydantic import BaseModel, create_model

from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.model.tokens import clip, estimate_tokens
from tools.text import one_line

EARLIER_REPLY_TOKENS = 60
LEAST_KEPT_SHARE = 0.5  # of the request's words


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
    """The text in that language, by the chat model."""
    asked = prompt(__file__, "translate", language=language, text=text)
    fields: dict[str, Any] = {language: (str, ...)}  # Under any other name, a small model repeats the text.
    reply = model.ask(
        asked, create_model("Translation", **fields), max_tokens=30 + 2 * estimate_tokens(text), temperature=0
    )
    return one_line(dict(reply)[language])
