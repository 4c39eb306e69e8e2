"""Wikipedia's API. WIKIPEDIA_URL picks the language."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from tools.env import base_url, env
from tools.html_text import plain_text
from tools.web.http import FetchError, request
from tools.web.pacing import Pace
from tools.web.sources.base import Hit, Query

WITH_CONTACT, WITHOUT_CONTACT = Pace(200, 60), Pace(10, 60)
HEADING = re.compile(r"^=+ (.*) =+$", re.MULTILINE)


def search(query: Query) -> list[Hit]:
    base = base_url("WIKIPEDIA_URL", "https://en.wikipedia.org")
    rows = _ask(base, list="search", srsearch=" ".join(query.keywords()), srlimit=query.limit)["search"]
    hits = [
        Hit(
            row["title"],
            _address(base, row["title"]),
            plain_text(row["snippet"]),
            "wikipedia",
            base,
            publisher="Wikipedia",
        )
        for row in rows
    ]
    # A full text costs a request of its own. The other hits can still be read as pages.
    for index, hit in enumerate(hits[: 3 if env("CONTACT") else 1]):
        with suppress(FetchError):
            hits[index] = replace(hit, text=_full_text(base, hit.title))
    return hits


def _address(base: str, title: str) -> str:
    return f"{base}/wiki/{quote(title.replace(' ', '_'), safe='/:,()')}"


def _full_text(base: str, title: str) -> str:
    pages = _ask(base, prop="extracts", explaintext=1, redirects=1, titles=title)["pages"]
    return HEADING.sub(r"\1", "".join(page.get("extract", "") for page in pages.values()))


def _ask(base: str, **params: str | int) -> Any:
    pace = WITH_CONTACT if env("CONTACT") else WITHOUT_CONTACT
    try:
        answer = request(f"{base}/w/api.php", params={"action": "query", "format": "json", **params}, pace=pace).json()
    except FetchError as error:
        if error.kind == "blocked" and error.http_status and not env("CONTACT"):
            raise FetchError("blocked", f"{error}; it allows more once CONTACT in .env has your mail address") from None
        raise
    if problem := answer.get("error"):
        limited = problem.get("code") == "ratelimited"
        raise FetchError("blocked" if limited else "failed", f"Wikipedia says: {problem.get('info')}")
    return answer["query"]
