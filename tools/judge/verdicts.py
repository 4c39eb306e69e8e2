"""The judge: "yes or no?", "which of these, or none?" and "quote the words that…". Each verdict is kept."""

import hashlib
import re
from collections.abc import Callable, Mapping
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, create_model

from memory import verdicts
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens

NONE = "other"  # A small model takes an option called "none" whatever the others are.
LONGEST_QUOTE_TOKENS = 200

Verdict = TypeVar("Verdict")


class Quotation(BaseModel):
    quote: str


def chance_of_yes(model: Model, question: str) -> float:
    """The model's chance, from 0 to 1, that the answer to the question is yes."""
    asked = f"{question} Answer Yes or No."
    return _kept(model, asked, lambda: model.chance_of_yes(asked))


def is_so(model: Model, question: str) -> bool:
    """Whether the model answers the question with yes."""
    return chance_of_yes(model, question) > 0.5


def pick(model: Model, about: str, wanted: str, options: Mapping[str, str]) -> str | None:
    """The name of the option that `wanted` describes for the text `about`, or None. Each name has a description.

    A small model picks far better by name than by letter.
    """
    asked = prompt(__file__, "pick", about=about, wanted=wanted, options=options)
    names: Any = Literal[*options, NONE]
    schema = create_model("Choice", choice=(names, ...))

    def decide() -> str:
        limit = 20 + max(map(estimate_tokens, options))
        return str(dict(model.ask(asked, schema, max_tokens=limit, temperature=0))["choice"])

    return choice if (choice := _kept(model, asked, decide)) in options else None


def quote(model: Model, text: str, wanted: str) -> str:
    """The words of the text that `wanted` describes. Empty if the model finds none, or makes them up."""
    asked = prompt(__file__, "quote", text=text, wanted=wanted)

    def place() -> list[int]:
        limit = 20 + min(estimate_tokens(text), LONGEST_QUOTE_TOKENS)
        return list(place_of(model.ask(asked, Quotation, max_tokens=limit, temperature=0).quote, text))

    start, end = _kept(model, asked, place)
    return text[start:end]


def place_of(words: str, text: str) -> tuple[int, int]:
    """The start and end of these whole words in the text, whatever their case and punctuation. (0, 0) if absent."""
    pattern = r"\W+".join(re.findall(r"\w+", words))
    found = re.search(rf"(?<![A-Za-z\d]){pattern}(?![A-Za-z\d])", text, re.IGNORECASE) if pattern else None
    return found.span() if found else (0, 0)


def _kept(model: Model, asked: str, decide: Callable[[], Verdict]) -> Verdict:
    """The verdict that this model has given on this prompt before, or else a new one."""
    key = hashlib.blake2b(f"{model.version}\0{asked}".encode(errors="replace"), digest_size=16).digest()
    verdict: Verdict | None = None if model.off else verdicts.load(key)
    if verdict is None:
        verdicts.save(key, verdict := decide())
    return verdict
