"""The user's own SearXNG."""

from tools.env import base_url
from tools.web.http import FetchError, request
from tools.web.sources.base import Hit, Query
from tools.web.timestamps import timestamp


def search(query: Query, source: str = "web") -> list[Hit]:
    base = base_url("SEARXNG_URL").removesuffix("/search")
    # A word that starts with ! or : would pick another engine or language.
    words = " ".join(word.lstrip("!:") for word in query.text.split())
    params = {"q": words, "format": "json"}
    if source == "news":
        params["categories"] = "news"
    if query.recent:
        params["time_range"] = "week"
    try:
        answer = request(f"{base}/search", params=params).json()
    except FetchError as error:
        if error.http_status == 403:
            raise FetchError("blocked", f"{error}; add json to search.formats in SearXNG's settings.yml") from None
        raise
    if not answer["results"] and (down := answer.get("unresponsive_engines")):
        raise FetchError("failed", f"SearXNG's engines did not answer ({', '.join(name for name, *_ in down)})")
    return [
        Hit(
            row.get("title") or "",
            row["url"],
            row.get("content") or "",
            source,
            base,
            timestamp(row.get("publishedDate")),
        )
        for row in answer["results"]
        if row.get("url")
    ]
