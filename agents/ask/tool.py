"""A tool is a typed function with a docstring."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, create_model

from agents.ask.result import ToolResult
from agents.ask.session import Session
from tools.text import one_line

Test = Callable[[Session], bool]


def always(session: Session) -> bool:
    return True


def after_search(session: Session) -> bool:
    return session.has_searched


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

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def arguments(self) -> type[BaseModel]:
        parameters = list(inspect.signature(self.function, eval_str=True).parameters.values())[1:]
        fields: dict[str, Any] = {
            p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in parameters
        }
        return create_model(self.name, **fields)

    @property
    def purpose(self) -> str:
        """The docstring's first paragraph, which says what the tool gives."""
        return one_line(self._doc.partition("\n\n")[0])

    @property
    def instruction(self) -> str:
        """The rest of the docstring, which says how to fill in the arguments."""
        return one_line(self._doc.partition("\n\n")[2])

    @property
    def _doc(self) -> str:
        return inspect.cleandoc(self.function.__doc__ or self.name)

    def usable(self, session: Session) -> bool:
        return self.available(session) and not (session.offline and self.sends(session))
