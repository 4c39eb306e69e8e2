"""What a run asked of its chat model."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass
class Usage:
    name: str | None
    calls: int = 0
    tokens: int = 0
    kept: int = 0
    replaced: int = 0
    schema_calls: int = 0
    repairs: int = 0
    """Of the schema calls, those whose first reply was not valid."""
    seconds: float = 0
    """Spent waiting for models, embeddings included."""

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"seconds": round(self.seconds, 3)}
