"""Tavily's search API, with the user's key."""

from tools.env import base_url, env
from tools.web.http import FetchError, request
from tools.web.sources.base import Hit, Query
from tools.web.timestamps import timestamp

ADVICE = {401: "check TAVILY_API_KEY", 432: "the plan's limit is used up", 433: "the plan's limit is used up"}


def search(query: Query) -> list[Hit]:
    base = base_url("TAVILY_URL", "https://api.tavily.com")
    body = {"query": query.text, "search_depth": "basic", "max_results": min(query.limit, 20)}
    if query.recent:
        body["time_range"] = "week"
    headers = {"Authorization": f"Bearer {env('TAVILY_API_KEY')}"}
    try:
        answer = request(f"{base}/search", method="POST", json=body, headers=headers).json()
    except FetchError as error:
        if error.http_status in ADVICE:
            raise FetchError("blocked", f"Tavily refused the request: {ADVICE[error.http_status]}") from None
        raise
    return [
        Hit(
            row.get("title") or "",
            row["url"],
            row.get("content") or "",
            "web",
            base,
            timestamp(row.get("published_date")),
        )
        for row in answer["results"]
    ]
