"""Asks several search sources side by side, and merges their hits."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Literal

from memory.errors import UsageError
from tools.text import one_line, printable, shorten, suggest
from tools.web import sources as services
from tools.web.addresses import endpoint, plain_link
from tools.web.http import FetchError, host_of
from tools.web.sources import Hit as Hit
from tools.web.sources import Query

SOURCES: dict[str, Callable[[Query], list[Hit]]] = {
    "web": services.search_web,
    "news": services.search_news,
    "wikipedia": services.search_wikipedia,
    "hackernews": services.search_hackernews,
    "arxiv": services.search_arxiv,
    "reddit": services.search_reddit,
}
MAX_QUERY_CHARACTERS = 300  # the strictest service's limit
MAX_SNIPPET_CHARACTERS = 600

State = Literal["found", "empty", "blocked", "failed"]


@dataclass(frozen=True)
class Searched:
    hits: list[Hit]  # best first, each URL once
    warnings: list[str]  # one for each source that was blocked or failed
    states: dict[str, State]


def check_sources(names: Sequence[str]) -> list[str]:
    """The names as SOURCES spells them, each once. Raises UsageError for an unknown one."""
    spelt = list(dict.fromkeys(name.strip().lower() for name in names))
    for name in spelt:
        if name not in SOURCES:
            guess = suggest(name, SOURCES)
            raise UsageError(f"There is no source named {name!r}.{guess} The sources are {', '.join(SOURCES)}.")
    return spelt


def search(queries: Sequence[str], sources: Sequence[str], *, limit: int = 8, recent: bool = False) -> Searched:
    """Up to `limit` hits for each query from each source. A source in trouble becomes a warning."""
    names = check_sources(sources)
    texts = dict.fromkeys(one_line(text)[:MAX_QUERY_CHARACTERS] for text in queries if re.search(r"\w", text))
    wanted = [Query(text, limit, recent) for text in texts]
    with ThreadPoolExecutor(max_workers=16) as pool:
        asked = {name: [pool.submit(_search_source, name, query) for query in wanted] for name in names}
    rankings, warnings = [], []
    states: dict[str, State] = {}
    for name, futures in asked.items():
        found, errors = [], []
        for future in futures:
            try:
                found.append(future.result())
            except FetchError as error:
                errors.append(error)
        rankings += found
        states[name] = "found" if any(found) else "empty"
        if errors:
            blocked = errors[0].kind == "blocked"
            part = f" for {len(errors)} of {len(futures)} searches" if found else ""
            cause = shorten(str(errors[0]), 300).rstrip(".")
            warnings.append(f"The source {name} {'was blocked' if blocked else 'failed'}{part}: {cause}.")
            if not any(found):
                states[name] = "blocked" if blocked else "failed"
    return Searched(_merge_rankings(rankings), warnings, states)


def web_search(query: str, limit: int = 8) -> list[Hit]:
    """Search the web. An empty list means that nothing matched; a blocked or failed search raises FetchError."""
    if not query.strip():
        raise UsageError("There is nothing to search for: the query is empty.")
    return _merge_rankings([_search_source("web", Query(one_line(query)[:MAX_QUERY_CHARACTERS], limit))])


def _search_source(name: str, query: Query) -> list[Hit]:
    try:
        return [_shortened_and_printable(hit) for hit in SOURCES[name](query) if endpoint(hit.url)][: query.limit]
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise FetchError("failed", "its reply was not in the expected form") from error


def _shortened_and_printable(hit: Hit) -> Hit:
    title = shorten(hit.title, 300) or host_of(hit.url)
    snippet = shorten(hit.snippet, MAX_SNIPPET_CHARACTERS)
    return replace(hit, title=title, url=one_line(hit.url), snippet=snippet, text=printable(hit.text))


def _merge_rankings(rankings: list[list[Hit]]) -> list[Hit]:
    """One ranking with each page once, by reciprocal rank fusion: a page that several searches found rises."""
    scores: dict[str, float] = defaultdict(float)
    best: dict[str, Hit] = {}
    for ranking in rankings:
        for rank, hit in enumerate(ranking):
            key = plain_link(hit.url.partition("#")[0])
            scores[key] += 1 / (rank + 3)
            if key not in best or (hit.text and not best[key].text):
                best[key] = hit
    return [best[key] for key in sorted(scores, key=lambda key: -scores[key])]
