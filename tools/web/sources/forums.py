"""Searches Hacker News and Reddit."""

from base64 import b64encode
from datetime import UTC, datetime

from memory.secrets import keep_secret
from tools.env import base_url, env
from tools.html_text import plain_text
from tools.web.http import FetchError, request
from tools.web.sources.base import Hit, Query
from tools.web.timestamps import timestamp

LEAST_POINTS_OF_A_NOTICED_STORY = 3


def search_hackernews(query: Query) -> list[Hit]:
    """Hacker News stories, through Algolia's index."""
    base = base_url("HACKERNEWS_URL", "https://hn.algolia.com")
    params: dict[str, str | int] = {"query": " ".join(query.keywords()), "tags": "story", "hitsPerPage": 30}
    if query.recent:
        params["numericFilters"] = f"created_at_i>{int(query.since().timestamp())}"
    stories = [row for row in request(f"{base}/api/v1/search", params=params).json()["hits"] if row.get("title")]
    # The service has refused filters on points, so stories that nobody noticed go last here.
    stories.sort(key=lambda row: (row.get("points") or 0) < LEAST_POINTS_OF_A_NOTICED_STORY)
    hits = []
    for row in stories:
        post = plain_text(row.get("story_text") or "")
        url = row.get("url") or f"https://news.ycombinator.com/item?id={row['objectID']}"
        text = "" if row.get("url") else post
        hits.append(Hit(row["title"], url, post, "hackernews", base, timestamp(row.get("created_at")), text))
    return hits


def search_reddit(query: Query) -> list[Hit]:
    """Reddit posts, found with the user's own OAuth keys: it refuses anonymous requests."""
    headers = {"Authorization": f"Bearer {_reddit_access_token()}"}
    base = base_url("REDDIT_API_URL", "https://oauth.reddit.com")
    params: dict[str, str | int] = {"q": " ".join(query.keywords()), "limit": query.limit, "type": "link"}
    params |= {"sort": "relevance", "t": "week" if query.recent else "all", "raw_json": 1}
    hits = []
    for child in request(f"{base}/search", params=params, headers=headers).json()["data"]["children"]:
        post = child["data"]
        if post.get("over_18"):
            continue
        body, published = post.get("selftext") or "", datetime.fromtimestamp(post["created_utc"], UTC)
        if post.get("is_self"):
            url, forum = f"https://www.reddit.com{post['permalink']}", f"r/{post['subreddit']}"
            hits.append(Hit(post["title"], url, body, "reddit", base, published, body or post["title"], forum))
        else:
            hits.append(Hit(post["title"], post["url"], body, "reddit", base, published))
    return hits


def _reddit_access_token() -> str:
    client, secret = env("REDDIT_CLIENT_ID"), env("REDDIT_CLIENT_SECRET")
    if not (client and secret):
        raise FetchError("blocked", "Reddit is off until REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET are in .env")
    answer = request(
        f"{base_url('REDDIT_URL', 'https://www.reddit.com')}/api/v1/access_token",
        method="POST",
        data={"grant_type": "client_credentials"},
        headers={"Authorization": f"Basic {b64encode(f'{client}:{secret}'.encode()).decode()}"},
    ).json()
    if "access_token" not in answer:
        raise FetchError("blocked", "Reddit did not accept REDDIT_CLIENT_ID and REDDIT_CLIENT_SECRET")
    keep_secret(answer["access_token"])
    return str(answer["access_token"])
