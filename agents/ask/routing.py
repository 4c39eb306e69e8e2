"""Plain requests that are another agent's job. Only the user's own words start one."""

import re
from dataclasses import dataclass
from typing import Any

_POLITE = (
    r"(?:(?:please|now|ok|hey|can you|could you|would you"
    r"|I(?:'d| would) like(?: you to)?|I (?:want|need)(?: you to)?)[ ,]+)*"
)
_GIVE = (
    r"(?:(?:give|show|get|make|write|run|do|prepare|what(?:'s| is))(?: me)? )?"
    r"(?:(?:my|the|a|today's) )?(?:(?:morning|daily|news) )?"
)
_END = r"(?: (?:for |on )?(?:today|my day|the day|now|please))*\W*"
_PIECE = r"(?P<kind>(?:blog |social(?: media)? |linkedin )?post|blog|article|newsletter|tweet|thread)"
_ROUTES = {
    "briefing": rf"(?:brief me|{_GIVE}brief(?:ing)?){_END}",
    "digest": rf"(?:{_GIVE}digest|what(?:'s| is) new in my feeds|catch me up on (?:my feeds|the news)){_END}",
    "market": rf"{_GIVE}market report{_END}",
    "research": r"(?:(?:do (?:some )?)?research|investigate|(?:write|make) (?:me )?a (?:research )?report"
    r"(?= on| about))(?: on| about| into)?:? (?P<topic>.+)",
    "draft": rf"(?:draft|write|compose)(?: me)?(?: an?)?(?: short| new)? {_PIECE}"
    rf"(?:(?: on| about|:) (?P<topic>.+)|{_END})",
}


@dataclass(frozen=True)
class Route:
    agent: str
    options: dict[str, Any]


def route(request: str) -> Route | None:
    for agent, pattern in _ROUTES.items():
        if found := re.fullmatch(_POLITE + pattern, request.replace("’", "'"), re.IGNORECASE):
            topic = (found.groupdict().get("topic") or "").removesuffix(" please").rstrip(" ,.")
            if agent == "draft":
                return Route(agent, {"topic": topic.rstrip("?") or None, "format": _format(found["kind"].lower())})
            return Route(agent, {"question": topic} if topic else {})
    return None


def _format(kind: str) -> str | None:
    if re.search("social|linkedin|tweet|thread", kind):
        return "social"
    return next((name for name in ("newsletter", "blog") if name in kind), None)
