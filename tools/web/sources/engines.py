"""Public search engines through ddgs, tried in the order of WEB_BACKENDS.

Its engines are driven one by one, because `DDGS.text` reports a block as "no results" and, given a name it doesn't
know, sends the query to every engine it has.
"""

import re

from memory.errors import UsageError
from tools.env import env, is_loopback, local_only
from tools.outbound import prepare_connections
from tools.web import network
from tools.web.http import FetchError, wait_for_turn
from tools.web.pacing import Pace
from tools.web.sources.base import Hit, Query

BACKENDS = {"duckduckgo": "DuckDuckGo", "yahoo": "Yahoo"}
NOTHING_FOUND = ("no-results", "We did not find results")
WRAPPED = re.compile(r"^(?:https:)?//duckduckgo\.com/l/\?uddg=(.*?)(?:&rut=\w*)?$")
PACE = Pace(1, 1.0)
SECONDS = 10


def search(query: Query) -> list[Hit]:
    names = (env("WEB_BACKENDS") or ",".join(BACKENDS)).lower().replace(",", " ").split()
    if not names or set(names) - set(BACKENDS):
        raise UsageError(f"WEB_BACKENDS may name only {' and '.join(BACKENDS)}. Correct it in .env.")
    # ddgs has its own HTTP client, whose redirects and proxies we can't check.
    if local_only():
        raise FetchError("blocked", "no search engine was contacted, because LOCAL_ONLY is set; set SEARXNG_URL")
    failures = []
    for name in names:
        try:
            return _ask(name, query)
        except FetchError as error:
            failures.append(error)
    raise FetchError(failures[0].kind, "; ".join(map(str, failures)))


def _ask(name: str, query: Query) -> list[Hit]:
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException

    label = BACKENDS[name]
    url = env(f"{name.upper()}_SEARCH_URL") or ENGINES["text"][name].search_url
    prepare_connections()
    proxy = None if is_loopback(url) else env("DDGS_PROXY") or None
    engine = ENGINES["text"][name](proxy=proxy, timeout=SECONDS, verify=env("REQUESTS_CA_BUNDLE") or True)
    params = engine.build_payload(query.text, "us-en", "moderate", "w" if query.recent else None, 1)
    if not is_loopback(url):
        wait_for_turn(label, PACE)
    try:
        reply = engine.http_client.get(url, params=params)
    except DDGSException as error:
        network.unreachable(url, error)
        raise FetchError("unreachable", f"{label} could not be reached") from None
    network.reached()
    if reply.status_code >= 500:
        raise FetchError("failed", f"{label} answered with an error (HTTP {reply.status_code})")
    readable = reply.status_code == 200 and reply.text.strip()
    found = engine.extract_results(reply.text) if readable else []
    for result in found:  # ddgs would cut a wrapped link at its first `&`, and let a wrapped advert through.
        vars(result)["href"] = WRAPPED.sub(r"\1", result.href)
    found = engine.post_extract_results(found)
    hits = [Hit(result.title, result.href, result.body, "web", "") for result in found if result.href]
    if hits:
        return hits
    if reply.status_code != 200 or "anomaly-modal" in reply.text:
        raise FetchError("blocked", f"{label} took the search for a robot's; this can last an hour")
    if not any(marker in reply.text for marker in NOTHING_FOUND):
        raise FetchError("failed", f"{label} sent a page without results; updating ddgs may help")
    return []
