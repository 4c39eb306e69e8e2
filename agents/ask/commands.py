"""The documented commands. These start an agent, remember, forget or allow something, so no model has a say in them."""

import re
from dataclasses import dataclass
from typing import Any

from tools.evidence.terms import terms

_POLITE = (
    r"(?:(?:please|now|ok|oh|and|also|hey|can you|could you|would you"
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

_REMEMBER = re.compile(
    rf"(?is){_POLITE}(?:remember|memori[sz]e|(?:keep|bear) in mind|do(?:n.?t| not) forget|note(?= that|:))"
    r"(?: this| that| for later)?[:, ]+(?!wh(?:at|en|ere|o)\b|how\b|(?:that|this)\W*$)(.+)"
    r"|(.+?)[.,;] (?:please )?remember (?:that|this|it)\W*"
)
_FORGET = re.compile(rf"(?is){_POLITE}forget(?: that| about| what I (?:said|told you) about)? (?!it\W*$)([^,;?]+)\??")
_EVERYTHING = re.compile(r"(?i)(?:everything|all)(?: facts| about me| you know(?: about me)?)?\W*")
# It opens the request, or follows a lone question. Elsewhere it may be quoted.
_SEARCH_THE_WEB = r"(?:(?:please|can you|could you),? )*search the (?:web|internet)"
_WEB_COMMAND = re.compile(
    rf"(?i){_SEARCH_THE_WEB}(?: for:?| about| to find| and|[:,.]) (\S.*?)([,;.?]? (?:and )?then,? .*)?"
    rf"|([^\"“”„«»‘`>:.!?]+\?) {_SEARCH_THE_WEB}(?:,? please)?[.!]?"
)


@dataclass(frozen=True)
class Route:
    agent: str
    options: dict[str, Any]


def route(request: str) -> Route | None:
    """The agent that a command such as "brief me" or "research X" starts. None for any other request."""
    for agent, pattern in _ROUTES.items():
        if found := re.fullmatch(_POLITE + pattern, request.replace("’", "'"), re.IGNORECASE):
            topic = (found.groupdict().get("topic") or "").removesuffix(" please").rstrip(" ,.")
            if agent == "draft":
                form = _draft_format(found["kind"].lower())
                return Route(agent, {"topic": topic.rstrip("?") or None, "format": form})
            return Route(agent, {"question": topic} if topic else {})
    return None


def told_to_search(request: str) -> str:
    """The query in a request that commands "search the web for …". Empty without that command."""
    return found[1] or found[3] if (found := _WEB_COMMAND.fullmatch(request)) else ""


def goes_on_after_search(request: str) -> bool:
    return bool((found := _WEB_COMMAND.fullmatch(request)) and found[2])


def told_to_remember(request: str) -> str:
    """The words after "remember" or its like, which may be a fact or a thing to do. Empty without that command."""
    return (found[1] or found[2]).rstrip("?") if (found := _REMEMBER.fullmatch(request)) else ""


def states_a_fact(request: str) -> bool:
    """Whether the request is "remember that …" or "note: …", which no model need read."""
    return bool(fact := told_to_remember(request)) and bool(re.search(r"(?i)\bthat\b|:", request.replace(fact, " ")))


def told_to_forget(request: str, facts: list[str]) -> list[str] | None:
    """The facts that have the words after a request's "forget". None without that command."""
    if not (found := _FORGET.fullmatch(request)):
        return None
    wanted = set(terms(found[1]))
    return [fact for fact in facts if _EVERYTHING.fullmatch(found[1]) or (wanted and wanted <= set(terms(fact)))]


def told_to_overwrite(request: str, name: str) -> bool:
    """Whether the request opens with "overwrite" and this file's name. Elsewhere the word may be mere text."""
    command = rf"""(?i)(?:please,? )?overwrite (?:the file )?["“'`]?(?:\S*/)?{re.escape(name)}(?!\.?\w)"""
    return bool(re.match(command, request))


def _draft_format(kind: str) -> str | None:
    if re.search("social|linkedin|tweet|thread", kind):
        return "social"
    return next((name for name in ("newsletter", "blog") if name in kind), None)
