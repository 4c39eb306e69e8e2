"""A choice among names, under a schema that allows no other reply."""

from collections.abc import Iterable
from typing import Any, Literal

from pydantic import create_model

from tools.model.client import Model


def pick(model: Model, prompt: str, key: str, options: Iterable[str], *, system: str = "") -> str:
    """The option that the model gives as `{key: option}`. Raises ModelError."""
    literal: Any = Literal
    fields: dict[str, Any] = {key: (literal[tuple(options)], ...)}
    reply = model.ask(prompt, create_model("Choice", **fields), system=system, max_tokens=40, temperature=0)
    return str(dict(reply)[key])
