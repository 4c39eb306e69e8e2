"""One entry of a feed, or one hit for a standing topic."""

import hashlib
import zlib
from dataclasses import dataclass
from datetime import datetime
from html import escape

from memory.items import NEWSLETTER_FEED
from tools.evidence.figures import CALENDAR
from tools.evidence.terms import terms

SUMMARY_CHARS = 300
BODY_CHARS = 6000
_DATES = frozenset(terms(" ".join(CALENDAR.values())))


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
        return gist(self.title, self.summary)

    @property
    def body(self) -> str:
        """The start of the article as HTML, as far as the feed has it."""
        return zlib.decompress(self.packed_body).decode() if self.packed_body else escape(self.summary)


def key_of(*parts: object) -> int:
    """A 64-bit hash of the values, which is the same in every run."""
    digest = hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def packed(body: str) -> bytes:
    """The start of an article's HTML, compressed: thousands of bodies are held, and ten are read."""
    return zlib.compress(body[:BODY_CHARS].encode(errors="replace"), level=1)


def subject_terms(title: str) -> set[str]:
    """A title's terms, without numbers and the names of days and months."""
    return {term for term in terms(title) if term not in _DATES and not term.isdigit()}


def gist(title: str, summary: str) -> str:
    """The one text that stands for a headline and its summary in comparisons. It has the headline only once."""
    if summary.startswith(title[:40]):
        return max(title, summary, key=len)
    return f"{title}. {summary}" if summary else title
