"""What code can read off a request: its parts, and the question in it."""

import re

_VERBS = (
    r"(?:multiply|divide|subtract|add (?=\W?\d|it|that|them|the)|double|triple|halve|square|increase|decrease"
    r"|reduce|calculate|compute|work out|save|write|store|put|append|look up|find|search|read|get)"
)
_NEXT_PART = re.compile(
    rf"(?i)[,;.?]? (?:and )?(?<!back )(?<!since )then,? (?=\w)|[,;.?]? (?:and|and also|after that,?) (?={_VERBS}\b)"
    rf"|[,;.?] (?=(?:multiply|divide|subtract|double|triple|halve|save)\b)"
    r"|(?:(?<=[a-z]{3})|(?<=[a-z],)|(?<=[a-z]\?)) (?=(?:times|plus|minus|multiplied by|divided by) \d[\d.,]*%?\W*$)"
)
_QUOTED = re.compile(
    r"\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)|(?i:\b(?:saying|that says|containing)\b|\.(?:txt|md):).*"
)
_PLACES = r"(?:my|the|our|these|this) (?:own )?(?:documents?|docs|papers|notes|files|pdfs?|folders?)"
MY_DOCUMENTS = re.compile(
    rf"(?i)\b(?:(?:in|from|according to|search|check|through) {_PLACES}|\S+\.(?:pdf|md|txt|html?)\b"
    r"|(?:in|from|according to|does) th(?:e|is) (?:paper|table|contract|manual)\b)"
)
# A command, not a guess at meaning: it opens the request, or follows a lone question. Elsewhere it may be quoted.
_SEARCH_THE_WEB = r"(?:(?:please|can you|could you),? )*search the (?:web|internet)"
_WEB_COMMAND = re.compile(
    rf"(?i){_SEARCH_THE_WEB}(?: for:?| about| to find| and|[:,.]) \S.*"
    rf"|[^\"“”„«»‘`>:.!?]+\? {_SEARCH_THE_WEB}(?:,? please)?[.!]?"
)
_WHERE_TO_LOOK = re.compile(
    rf"(?i)\b(?:(?:look |search |check )?(?:in|from|according to|through)|search|check) {_PLACES}\b(?: for)?[,:]?"
    r"|\b(?:search|on|from|use|using|check) the (?:web|internet)(?: for| to find)?[,:]?"
    r"|\b(?:do a )?web search(?: for)?:?"
    r"|(?:(?<=up )|(?<=search )|(?<=find ))online\b|\bonline\W*$"
)
_ORDER = re.compile(
    r"(?i)^(?:(?:please|first|and|now|can you|could you)[ ,]+)*"
    r"(?:(find(?: out| me)?|look up|look for|search(?: for)?|get(?: me)?|tell me(?! about)|give me)\b[: ]*)?"
)
TO_BE_FOUND = re.compile(
    r"(?i)(?:save|write|put|store) (the [\w -]{1,40} (?:of|for) [^\"“]+) (?:to|in|into) \S+\.\w+\W*$"
)
_PRESENTATION = re.compile(r"(?i)(?:tell|give|show)(?: me)? (?:what (?:it|you)|it\b|the (?:result|answer))")
_ASKS = re.compile(r"(?i)wh(?:o|om|ose|at|ich|en|ere|y)\b|how\b|whether\b|if\b")
_MULTIPLE = re.compile(
    r"(?i)(?:^|(?<=\bis )|(?<='s )|(?<=find ))"
    r"(?:(?:\d[\d.]*|two|three|four|five|ten) times|twice|double|half(?: of)?|\d[\d.]* ?% of) (?=the |my )"
)
_STATEMENT = re.compile(
    r"(?i)(?!.*\b(?:need|want|wonder|like to|looking for|wh(?:at|en|ere|o|ich)|how)\b)"
    r"(?:(?:I|we)\b|(?:my|our) .*\b(?:is|are|was|were|has|have|\w+s) )[^?]*"
)


def is_remark(task: str) -> bool:
    """Whether the user says something about themselves, rather than asks."""
    return bool(_STATEMENT.fullmatch(task))


def parts(request: str) -> list[str]:
    """ "Find the rent, then multiply it by 3" has two. Text that is to be written is never cut."""
    masked = _QUOTED.sub(lambda quoted: "_" * len(quoted[0]), request)
    found, start = [], 0
    for joint in _NEXT_PART.finditer(masked):
        if len(request[start : joint.start()].split()) > 1 and not re.match(r"(?i)if\b", request[start:]):
            found.append(request[start : joint.start()].rstrip(","))
            start = joint.end()
    return found if found and _PRESENTATION.match(request, start) else [*found, request[start:]]


def told_to_search(request: str) -> str:
    """The part of the request that the user's own "search the web" covers; empty without that command."""
    first = parts(request)[0]
    return first if _WEB_COMMAND.fullmatch(first) and _WEB_COMMAND.fullmatch(request) else ""


def as_question(task: str) -> str:
    """Without the words that say where to look, or what to do with the answer."""
    if saved := TO_BE_FOUND.match(task):
        return f"What is {saved[1]}?"
    text = " ".join(_MULTIPLE.sub("", _WHERE_TO_LOOK.sub(" ", task)).split())
    order = _ORDER.match(text)
    rest = text[order.end() if order else 0 :].strip(" ,.:?!")
    if not rest:
        return task
    if order and order[1] and not _ASKS.match(rest):
        rest = (
            re.sub(r"(?i)^what is the number of\b", "How many", f"What is {rest}")
            if rest.lower().startswith(("the ", "my "))
            else rest
        )
    mark = "?" if _ASKS.match(rest) or "?" in task else ""
    return rest[0].upper() + rest[1:] + mark
