"""Keeps one dict for each agent, as JSON."""

import json
from copy import deepcopy
from typing import Any

from memory.database import connection, decoding, write

# What a user's script has saved, which counts only once its report is written.
_held_back: dict[str, dict[str, Any]] | None = None


def load_memory(agent: str) -> dict[str, Any]:
    """The dict that `save_memory` last kept for this agent; empty at first."""
    if _held_back and agent in _held_back:
        return deepcopy(_held_back[agent])
    row = connection().execute("SELECT data FROM agent_state WHERE agent = ?", [agent]).fetchone()
    with decoding():
        return dict(json.loads(row["data"])) if row else {}


def save_memory(agent: str, data: dict[str, Any]) -> None:
    """Replace the dict that is kept for this agent."""
    text = json.dumps(dict(data))
    if _held_back is not None:
        _held_back[agent] = json.loads(text)
        return
    write("INSERT OR REPLACE INTO agent_state VALUES (?, ?)", [agent, text])


def agents() -> set[str]:
    """The names under which a dict is kept."""
    return {row[0] for row in connection().execute("SELECT agent FROM agent_state")}


def forget(agent: str) -> None:
    write("DELETE FROM agent_state WHERE agent = ?", [agent])


def hold_back_saves() -> dict[str, dict[str, Any]]:
    """Make `save_memory` fill the returned dict instead of the database, for the rest of this process."""
    global _held_back
    _held_back = {}
    return _held_back
