"""One JSON-able dict an agent."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from typing import Any

from memory.database import connection, transaction

_held_back: ContextVar[dict[str, dict[str, Any]] | None] = ContextVar("held_back", default=None)


def load_memory(agent: str) -> dict[str, Any]:
    """What `save_memory` last kept for this agent; empty at first."""
    if agent in (waiting := _held_back.get() or {}):
        return deepcopy(waiting[agent])
    row = connection().execute("SELECT data FROM agent_state WHERE agent = ?", [agent]).fetchone()
    return dict(json.loads(row["data"])) if row else {}


def save_memory(agent: str, data: dict[str, Any]) -> None:
    """Replace what is kept for this agent."""
    text = json.dumps(dict(data))
    if (waiting := _held_back.get()) is not None:
        waiting[agent] = json.loads(text)
        return
    with transaction() as db:
        db.execute("INSERT OR REPLACE INTO agent_state VALUES (?, ?)", [agent, text])


def forget(agent: str) -> None:
    with transaction() as db:
        db.execute("DELETE FROM agent_state WHERE agent = ?", [agent])


@contextmanager
def held_back() -> Iterator[dict[str, dict[str, Any]]]:
    """Collect what is saved rather than write it, so that it can wait for the run's file."""
    waiting: dict[str, dict[str, Any]] = {}
    token = _held_back.set(waiting)
    try:
        yield waiting
    finally:
        _held_back.reset(token)
