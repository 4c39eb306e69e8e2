"""arXiv papers, read by their abstracts."""

from tools.env import base_url
from tools.web.http import FetchError, request
from tools.web.pacing import Pace
from tools.web.sources.base import Hit, Query
from tools.web.sources.xml_feed import entries
from tools.web.timestamps import timestamp

PACE = Pace(1, 3.0)
MAX_WORDS = 6


def search(query: Query) -> list[Hit]:
    base = base_url("ARXIV_URL", "https://export.arxiv.org")
    # Bare phrases can hang the service, and stray brackets draw an error.
    terms = " AND ".join(f'all:"{word}"' for word in query.keywords()[:MAX_WORDS])
    params: dict[str, str | int] = {"search_query": terms, "start": 0, "max_results": query.limit}
    params |= {"sortBy": "submittedDate" if query.recent else "relevance", "sortOrder": "descending"}
    try:
        reply = request(f"{base}/api/query", params=params, headers={"Accept": "application/atom+xml"}, pace=PACE)
    except FetchError as error:
        if error.http_status == 406:
            raise FetchError("blocked", "arXiv is limiting requests (HTTP 406)") from None
        if error.http_status != 400 or not error.reply:
            raise
        reply = error.reply
    hits = []
    for paper in entries(reply):
        if "/api/errors" in paper["id"]:
            raise FetchError("failed", f"arXiv says: {paper['summary']}")
        url, abstract = paper["id"].replace("http://", "https://"), paper["summary"]
        hits.append(Hit(paper["title"], url, abstract, "arxiv", base, timestamp(paper["published"]), abstract, "arXiv"))
    return [hit for hit in hits if not (query.recent and hit.published and hit.published < query.since())]
