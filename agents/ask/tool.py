"""A tool is a typed function with a docstring."""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, create_model

from agents.ask.result import ToolResult
from agents.ask.session import Session
from tools.model.provider import ToolCall, ToolSpec

Test = Callable[[Session], bool]


@dataclass(frozen=True)
class Limited:
    """An argument that the model writes, within these JSON schema keywords."""

    instruction: str
    keywords: dict[str, Any]


def always(session: Session) -> bool:
    return True


def never(session: Session) -> bool:
    return False


@dataclass(frozen=True)
class Tool:
    function: Callable[..., ToolResult]
    """Takes the session, then the arguments that the model gives."""
    writes: bool = False
    sends: Test = never
    """Whether its arguments leave the machine."""
    outside: bool = False
    private: bool = False
    """These two say what kind of text it brings into the conversation."""
    available: Test = always
    applies: Test = always
    """For a model without tool calls of its own: whether the tool could serve the task in hand."""
    narrow: Callable[[Session], dict[str, Any]] = lambda session: {}
    """For that model too: arguments that the task itself settles, or leaves `Limited`."""
    follows: bool = False
    """Whether it can work on another tool's result."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def description(self) -> str:
        return " ".join(inspect.cleandoc(self.function.__doc__ or "").split())

    @cached_property
    def arguments(self) -> type[BaseModel]:
        parameters = list(inspect.signature(self.function, eval_str=True).parameters.values())[1:]
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        return create_model(self.name, **fields)

    @property
    def spec(self) -> ToolSpec:
        return ToolSpec(self.name, self.description, self.arguments.model_json_schema())

    def usable(self, session: Session) -> bool:
        return self.available(session) and not (session.offline and self.sends(session))


def shown(call: ToolCall) -> str:
    arguments = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.arguments.items())
    return f"{call.name}({', '.join(arguments)})"
