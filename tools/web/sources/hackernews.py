"""Hacker News stories, through Algolia."""

from tools.env import base_url
from tools.html_text import plain_text
from tools.web.http import request
from tools.web.sources.base import Hit, Query
from tools.web.timestamps import timestamp

MIN_POINTS = 3


def search(query: Query) -> list[Hit]:
    base = base_url("HACKERNEWS_URL", "https://hn.algolia.com")
    params: dict[str, str | int] = {"query": " ".join(query.keywords()), "tags": "story", "hitsPerPage": 30}
    if query.recent:
        params["numericFilters"] = f"created_at_i>{int(query.since().timestamp())}"
    stories = [row for row in request(f"{base}/api/v1/search", params=params).json()["hits"] if row.get("title")]
    # The service has refused filters on points, so stories that nobody noticed go last here.
    stories.sort(key=lambda row: (row.get("points") or 0) < MIN_POINTS)
    hits = []
    for row in stories:
        post = plain_text(row.get("story_text") or "")
        url = row.get("url") or f"https://news.ycombinator.com/item?id={row['objectID']}"
        text = "" if row.get("url") else post
        hits.append(Hit(row["title"], url, post, "hackernews", base, timestamp(row.get("created_at")), text))
    return hits
