"""The judge: "yes or no?", "which of these, or none?" and "which sentences…?". Each verdict is kept."""

import hashlib
import re
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import time as clock_time
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, Field, create_model

from memory import verdicts
from tools.model.client import Model
from tools.model.errors import NoTimeLeft
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens

NONE = "other"  # A small model takes an option called "none" whatever the others are.
# A small model leans to yes, more on some questions than on others. A stronger one answers far from all three.
EVEN_CHANCE, LIKELY_CHANCE, SURE_CHANCE = 0.5, 0.6, 0.85

Verdict = TypeVar("Verdict")


class TimeOfDay(BaseModel):
    time: str = Field(pattern="^(([01][0-9]|2[0-3]):[0-5][0-9])?$")


def chance_of_yes(model: Model, question: str) -> float:
    asked = f"{question} Answer Yes or No."
    return _cached_verdict(model, asked, lambda: model.chance_of_yes(asked))


def says_yes(model: Model, question: str) -> bool:
    return chance_of_yes(model, question) > EVEN_CHANCE


def chances(model: Model, question: str, answers: Mapping[str, str]) -> dict[str, float]:
    """The model's chance of each one-word answer. An answer may have a description."""
    asked = prompt(__file__, "one_word", question=question, answers=answers)
    return _cached_verdict(model, asked, lambda: model.chances(asked, list(answers)))


def likeliest(model: Model, question: str, answers: Mapping[str, str]) -> str:
    """The one-word answer to which the model gives the greatest chance."""
    found = chances(model, question, answers)
    return max(found, key=found.__getitem__)


def pick(model: Model, about: str, wanted: str, options: Mapping[str, str]) -> str | None:
    """The name of the option that the model picks as `wanted` for the text `about`, or None.

    `options` gives each name a description. A small model picks far better by name than by letter.
    """
    asked = prompt(__file__, "pick", about=about, wanted=wanted, options=options)
    names: Any = Literal[*options, NONE]
    schema = create_model("Choice", choice=(names, ...))

    def decide() -> str:
        limit = 20 + max(map(estimate_tokens, options))
        return str(dict(model.ask(asked, schema, max_tokens=limit, temperature=0))["choice"])

    return choice if (choice := _cached_verdict(model, asked, decide)) in options else None


def point_at(model: Model, text: str, sentences: Sequence[str], wanted: str) -> list[int]:
    """The indexes of the text's sentences that the model finds to be `wanted`: at least one, in order."""
    if not sentences[1:]:
        return [0]
    asked = prompt(__file__, "point", text=text, wanted=wanted)
    # Not every server escapes these rightly in a schema's grammar.
    sentences = [sentence.replace('"', "'").replace("\\", "/") for sentence in sentences]
    one_of: Any = Literal[*sentences]

    def places() -> list[int]:
        schema = create_model("Sentences", sentences=(list[one_of], Field(min_length=1, max_length=len(sentences))))
        reply = model.ask(asked, schema, max_tokens=30 + estimate_tokens(text), temperature=0)
        return sorted(set(map(sentences.index, dict(reply)["sentences"])))

    return _cached_verdict(model, "\0".join([asked, *sentences]), places)


def time_in(model: Model, text: str, wanted: str) -> clock_time | None:
    asked = prompt(__file__, "time", text=text, wanted=wanted)
    said = _cached_verdict(model, asked, lambda: model.ask(asked, TimeOfDay, max_tokens=20, temperature=0).time)
    return clock_time.fromisoformat(said) if said else None


def place_of(words: str, text: str) -> tuple[int, int]:
    """The start and end of these whole words in the text, whatever their case and punctuation. (0, 0) if absent."""
    pattern = r"\W+".join(re.findall(r"\w+", words))
    found = re.search(rf"(?<![A-Za-z\d]){pattern}(?![A-Za-z\d])", text, re.IGNORECASE) if pattern else None
    return found.span() if found else (0, 0)


def _cached_verdict(model: Model, asked: str, decide: Callable[[], Verdict]) -> Verdict:
    """The verdict that this model has given on this prompt before, or else a new one. Raises ModelError.

    A verdict by an earlier version of the model is used only while the server is down or time is up.
    """
    key = hashlib.blake2b(f"{model.name}\0{asked}".encode(errors="replace"), digest_size=16).digest()
    kept: tuple[str, Verdict] | None = None if model.off else verdicts.load(key)
    is_late = time.monotonic() > model.verdicts_until
    if kept and (is_late or model.version in (kept[0], model.name)):
        return kept[1]
    if is_late and not model.off:
        model.is_out_of_time = True
        raise NoTimeLeft("There was no time left to ask the model.")
    verdicts.save(key, [model.version, verdict := decide()])
    return verdict
