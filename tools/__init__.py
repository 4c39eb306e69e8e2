"""The code that agents share. The names here are for the user's own agents, and each is imported on first use."""

from importlib import import_module
from typing import Any

_MODULE_OF = {
    "DaybreakError": "memory.errors",
    "Link": "tools.report.blocks",
    "ask_model": "tools.model.current",
    "calculate": "tools.calculator",
    "events": "tools.own.data",
    "fetch_page": "tools.web.pages",
    "is_supported": "tools.evidence.claims",
    "open_tasks": "tools.own.data",
    "print_markdown": "tools.own.current",
    "read_file": "tools.workspace",
    "recent_mail": "tools.own.data",
    "search_documents": "tools.own.data",
    "today": "tools.own.data",
    "web_search": "tools.web.search",
    "write_file": "tools.workspace",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'tools' has no attribute {name!r}")
    return getattr(import_module(_MODULE_OF[name]), name)
