"""The model of the running agent, for the user's own scripts."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from tools.model.client import Model, Schema
from tools.settings import read_settings

_current: ContextVar[Model | None] = ContextVar("model", default=None)
# A thread that a script starts has a context of its own, so it takes the main thread's model.
_in_main_thread: list[Model] = []


def current_model() -> Model:
    """The running agent's model. Outside a run, the user's Ollama: there is no telling what a prompt holds."""
    return _current.get() or next(reversed(_in_main_thread), None) or Model("", read_settings(), private=True)


def ask_model(
    prompt: str, schema: type[Schema] | None = None, temperature: float | None = None, max_tokens: int = 500
) -> str | Schema:
    """The reply of the running agent's model: text, or an instance of the pydantic `schema`."""
    return current_model().ask(prompt, schema, temperature=temperature, max_tokens=max_tokens)


@contextmanager
def using(model: Model) -> Iterator[None]:
    token = _current.set(model)
    shared = _in_main_thread if threading.current_thread() is threading.main_thread() else []
    shared.append(model)
    try:
        yield
    finally:
        shared.pop()
        _current.reset(token)
