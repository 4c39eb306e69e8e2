"""JSON schemas as hosted models want them."""

from collections.abc import Collection
from typing import Any


def strict(schema: Any, dropped: Collection[str] = ()) -> Any:
    """With every property required, no others allowed, and the `dropped` keywords left out."""
    if isinstance(schema, list):
        return [strict(item, dropped) for item in schema]
    if not isinstance(schema, dict):
        return schema
    result: dict[str, Any] = {}
    for keyword, value in schema.items():
        if keyword in ("properties", "$defs"):
            result[keyword] = {name: strict(inner, dropped) for name, inner in value.items()}
        elif keyword not in ("default", "discriminator", *dropped):
            result["anyOf" if keyword == "oneOf" else keyword] = strict(value, dropped)
    if "properties" in result:
        result |= {"required": list(result["properties"]), "additionalProperties": False}
    return result
