"""Documents that point at feeds: OPML lists, and web pages that announce theirs."""

import re
import warnings
from contextlib import suppress
from urllib.parse import urljoin

from bs4 import BeautifulSoup, UnusualUsageWarning

from tools.text import one_line

warnings.filterwarnings("ignore", category=UnusualUsageWarning)

FEED_TYPES = ("application/atom+xml", "application/rss+xml", "application/feed+json", "application/rdf+xml")
USUAL_PLACES = ("feed", "feed.xml", "rss.xml", "atom.xml", "index.xml", "rss")
_OPML = re.compile(r"<opml[\s>]", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,10};)")
_XML_ONLY = re.compile(r"<\?|<!\[")


def parse_opml(text: str) -> dict[str, str] | None:
    """Each feed's address with its name, in file order; None if `text` is no OPML list."""
    if not _OPML.search(text[:4000]):
        return None
    feeds: dict[str, str] = {}
    # Apps export OPML that is not well-formed, which only an HTML parser forgives.
    mended = _XML_ONLY.sub("<!", _BARE_AMPERSAND.sub("&amp;", one_line(text)))
    for outline in BeautifulSoup(mended, "html.parser")("outline"):
        if address := str(outline.get("xmlurl") or "").strip():
            name = one_line(str(outline.get("text") or outline.get("title") or ""))
            # Apps name an untitled feed by its address, which is a password.
            feeds.setdefault(address, "" if "://" in name or ("/" in name and name in address) else name)
    return feeds


def feeds_of_page(html: str, url: str) -> list[str]:
    """The addresses at which a web page's feed may be, likeliest first."""
    announced = []
    for link in BeautifulSoup(_XML_ONLY.sub("<!", html), "lxml")("link", href=True):
        kind = str(link.get("type") or "").partition(";")[0].strip().lower()
        href = str(link["href"]).strip()
        if kind in FEED_TYPES or (kind == "application/json" and "feed" in href):
            with suppress(ValueError):
                announced.append(urljoin(url, href))
    announced.sort(key=lambda address: "comments" in address.lower())
    return announced[:3] or [urljoin(url, place) for place in USUAL_PLACES]
