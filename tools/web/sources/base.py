"""A source's query and its hits, and the steps that several sources share."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from lxml import etree

from tools.text import STOP_WORDS, one_line
from tools.web.http import FetchError, HttpReply, host_of

RECENT = timedelta(days=7)


@dataclass(frozen=True)
class Query:
    text: str
    limit: int = 8
    recent: bool = False  # the last week only, where the source can tell

    def keywords(self) -> list[str]:
        """The query's words without stop words, for engines that demand every word and so fail on a whole question."""
        words = re.findall(r"\w+(?:[.-]\w+)*[+#]*", self.text)
        return [word for word in words if word.lower() not in STOP_WORDS or (word.isupper() and word[1:])] or words

    def since(self) -> datetime:
        """The earliest time that counts as recent."""
        return datetime.now(UTC) - RECENT


@dataclass(frozen=True)
class Hit:
    title: str
    url: str
    snippet: str
    source: str  # "web", "news"…
    origin: str  # pass it to fetch_page
    published: datetime | None = None
    text: str = ""  # if set, all there is to read: don't fetch the URL
    publisher: str = ""


def first_that_answers(services: Iterable[Callable[[Query], list[Hit]]], query: Query) -> list[Hit]:
    """The hits of the first service that does not fail. If all do, the FetchError names each one's cause."""
    failures = []
    for service in services:
        try:
            return service(query)
        except FetchError as error:
            failures.append(error)
    raise FetchError(failures[0].kind, "; ".join(map(str, failures)))


def feed_entries(reply: HttpReply) -> list[dict[str, str]]:
    """The entries of an RSS or Atom reply, each a dict of its fields' texts by lower-case name.

    Namespaces are left out, as Bing's changes with the query.
    """
    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
    root = etree.fromstring(reply.body, parser) if reply.body.strip() else None
    if root is None or _local_name(root.tag) not in ("rss", "feed"):
        raise FetchError("blocked", f"{host_of(reply.url)} sent a web page instead of results")
    return [
        {_local_name(field.tag): one_line(field.text or "") for field in entry.iterchildren("{*}*")}
        for entry in root.iter("{*}item", "{*}entry")
    ]


def _local_name(tag: str) -> str:
    return tag.rpartition("}")[2].lower()
