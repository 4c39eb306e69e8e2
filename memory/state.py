"""One JSON-able dict an agent."""

import json
from typing import Any

from memory.database import connection, transaction


def load_memory(agent: str) -> dict[str, Any]:
    """What `save_memory` last kept for this agent; empty at first."""
    row = connection().execute("SELECT data FROM agent_state WHERE agent = ?", [agent]).fetchone()
    return dict(json.loads(row["data"])) if row else {}


def save_memory(agent: str, data: dict[str, Any]) -> None:
    """Replace what is kept for this agent."""
    with transaction() as db:
        db.execute("INSERT OR REPLACE INTO agent_state VALUES (?, ?)", [agent, json.dumps(dict(data))])
