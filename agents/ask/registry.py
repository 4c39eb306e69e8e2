"""Every tool of the assistant, and what it may do. A tool is a typed function with a docstring."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic import BaseModel, create_model

from agents.ask.session import Session, ToolResult
from agents.ask.toolbox import agenda, computing, files, keeping, replies, search, web
from tools.text import one_line

Condition = Callable[[Session], bool]


def always(session: Session) -> bool:
    return True


def after_search(session: Session) -> bool:
    return session.has_searched


def never(session: Session) -> bool:
    return False


@dataclass(frozen=True)
class Tool:
    """A function that the model may call, with what it may do. The function's docstring is shown to the model."""

    function: Callable[..., ToolResult]  # Takes the session, then the arguments that the model gives.
    writes: bool = False
    sends: Condition = never  # Whether its arguments leave the machine.
    outside: bool = False  # Whether it brings in text that someone else may have written.
    private: bool = False  # Whether it brings in the user's private text.
    available: Condition = always

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def arguments(self) -> type[BaseModel]:
        _session, *others = inspect.signature(self.function, eval_str=True).parameters.values()
        fields: dict[str, Any] = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in others}
        return create_model(self.name, **fields)

    @property
    def purpose(self) -> str:
        """The docstring's first paragraph, which says what the tool gives."""
        return one_line((inspect.getdoc(self.function) or self.name).partition("\n\n")[0])

    @property
    def instruction(self) -> str:
        """The rest of the docstring, which says how to fill in the arguments."""
        return one_line((inspect.getdoc(self.function) or "").partition("\n\n")[2])

    def usable(self, session: Session) -> bool:
        """Whether the tool may be offered now. With --documents, none that sends to the web is."""
        return self.available(session) and not (session.offline and self.sends(session))


_TOOLS = [
    Tool(search.search_documents),
    Tool(search.read_around, available=after_search),
    Tool(computing.query_table, outside=True, private=True, available=after_search),
    Tool(agenda.get_agenda, outside=True, private=True),
    Tool(computing.calculator),
    Tool(keeping.add_task, writes=True),
    Tool(keeping.mark_item, writes=True, outside=True, private=True),
    Tool(keeping.remember, available=keeping.may_remember),
    Tool(files.write_file, writes=True),
    Tool(files.read_file, outside=True, private=True),
    Tool(files.summarise, outside=True, private=True),
    Tool(web.get_stock_data, sends=web.prices_come_from_web),
    # The web is no model's choice: it is tried when the user says so, or when their own files have no answer.
    Tool(web.web_search, sends=always, outside=True, available=never),
    Tool(replies.talk),
    Tool(replies.cannot),
    Tool(replies.answer, available=replies.has_evidence),
    Tool(replies.not_found, available=replies.has_evidence),
]
TOOLS = {tool.name: tool for tool in _TOOLS}
SEARCH, TABLE, AGENDA, CALCULATOR, WEB = "search_documents", "query_table", "get_agenda", "calculator", "web_search"
