"""One entry of a feed, or one hit for a standing topic."""

import zlib
from dataclasses import dataclass
from datetime import datetime
from html import escape

from memory.items import NEWSLETTER_FEED

SUMMARY_CHARS = 300
BODY_CHARS = 6000


@dataclass(frozen=True, slots=True)
class Item:
    """One article as a feed, a search or a newsletter lists it."""

    title: str
    link: str = ""
    summary: str = ""  # plain text, without the lines that the feed puts under every item
    outlet: str = ""
    published: datetime | None = None
    feed: str = ""  # an opaque name for where it was read: a feed's address may hold a token
    guid: str = ""
    packed_body: bytes = b""
    origin: str = ""  # for the fetcher's address guard
    topic: str = ""  # the standing topic that a search found it for
    private_link: str = ""  # the link with the credentials that the feed put in it: for fetching, and never kept
    has_page: bool = True  # false where the body is all there is to read
    label: str = ""  # the small heading above a newsletter's item

    @property
    def is_newsletter(self) -> bool:
        return self.feed.startswith(NEWSLETTER_FEED)

    @property
    def gist(self) -> str:
        """The text that stands for the item when it is compared with others."""
        return gist(self.title, self.summary)

    @property
    def body(self) -> str:
        """The start of the article as HTML, as far as the feed has it."""
        return zlib.decompress(self.packed_body).decode() if self.packed_body else escape(self.summary)


def packed(body: str) -> bytes:
    """The start of an article's HTML, compressed: thousands of bodies are held, and ten are read."""
    return zlib.compress(body[:BODY_CHARS].encode(errors="replace"), level=1)


def gist(title: str, summary: str) -> str:
    """A headline and its summary as one text. A summary that opens with the headline does not repeat it."""
    if summary.startswith(title[:40]):
        return max(title, summary, key=len)
    return f"{title}. {summary}" if summary else title
