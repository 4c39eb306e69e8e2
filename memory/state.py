"""One JSON-able dict an agent."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from memory.database import connection, decoding, transaction

# For the whole process, so that it binds the threads that a script starts too.
_held_back: dict[str, dict[str, Any]] | None = None


def load_memory(agent: str) -> dict[str, Any]:
    """What `save_memory` last kept for this agent; empty at first."""
    if agent in (waiting := _held_back or {}):
        return deepcopy(waiting[agent])
    row = connection().execute("SELECT data FROM agent_state WHERE agent = ?", [agent]).fetchone()
    with decoding():
        return dict(json.loads(row["data"])) if row else {}


def save_memory(agent: str, data: dict[str, Any]) -> None:
    """Replace what is kept for this agent."""
    text = json.dumps(dict(data))
    if (waiting := _held_back) is not None:
        waiting[agent] = json.loads(text)
        return
    with transaction() as db:
        db.execute("INSERT OR REPLACE INTO agent_state VALUES (?, ?)", [agent, text])


def agents() -> set[str]:
    return {row[0] for row in connection().execute("SELECT agent FROM agent_state")}


def forget(agent: str) -> None:
    with transaction() as db:
        db.execute("DELETE FROM agent_state WHERE agent = ?", [agent])


@contextmanager
def held_back() -> Iterator[dict[str, dict[str, Any]]]:
    """Collect what is saved rather than write it, so that it can wait for the run's file."""
    global _held_back
    outer, _held_back = _held_back, {}
    try:
        yield _held_back
    finally:
        _held_back = outer
