"""Reads RSS, Atom and JSON Feed into items, and finds the feeds that an OPML list or a web page names."""

import io
import json
import re
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape
from typing import Any, NamedTuple
from urllib.parse import urljoin

import feedparser
from bs4 import BeautifulSoup, UnusualUsageWarning

from agents.digest.items import BODY_CHARS, SUMMARY_CHARS, Item, packed
from memory.errors import DaybreakError
from tools.html_text import plain_text
from tools.text import one_line, sentences, sha256_of, shorten
from tools.web.addresses import endpoint
from tools.web.private_links import tokens_in, with_public_links, without_credentials
from tools.web.timestamps import timestamp

warnings.filterwarnings("ignore", category=UnusualUsageWarning)

TITLE_CHARS = 250
LINK_CHARS = 2000
FEED_TYPES = ("application/atom+xml", "application/rss+xml", "application/feed+json", "application/rdf+xml")
USUAL_PLACES = ("feed", "feed.xml", "rss.xml", "atom.xml", "index.xml", "rss")
_OPML = re.compile(r"<opml[\s>]", re.IGNORECASE)
_BARE_AMPERSAND = re.compile(r"&(?!#?\w{1,10};)")
_XML_ONLY = re.compile(r"<\?|<!\[")
_XML_ENCODING = re.compile(r"\A\s*<\?xml[^>]*>")
_LOGIN = re.compile(r"(?<=://)[^/]*@")
_FEED_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.IGNORECASE)
LANGUAGES = ["de", "fr", "es", "it", "pt", "nl", "sv", "pl", "ru"]
FIRST_YEAR = 1990  # earlier dates are placeholders, such as the start of Unix time
_WEEKDAY = re.compile(r"^[^\W\d]+[.-]?\w*,\s*")
_DAY_MONTH_YEAR = re.compile(r"\d{1,2}\.? (?:de )?[^\W\d]{3,12}\.? (?:de )?\d{4}\b")
_YEAR_MONTH_DAY = re.compile(r"\d{4}([-/.]?)\d\d?\1\d")
_NUMBERS = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})")
_NAMED_MONTH = re.compile(r"[A-Za-z]{3}\.? \d{1,2}\w{0,2},? |\d[ -][A-Za-z]{3,9}\.?[ -]\d")
_BREAK = re.compile(r"</(?:p|div|li|h\d|figure|blockquote)>|<br ?/?>", re.IGNORECASE)
_UNREADABLE = re.compile(r"<(script|style|figcaption)\b.*?(?:</\1>|\Z)", re.IGNORECASE | re.DOTALL)
_VARYING = re.compile(r"<a\b[^<>]*>[^<>]*|<[^<>]*>|https?://\S+|[\d\W]")
_ADDRESS = re.compile(r"https?://\S+")
_SUMMARY_MARKUP_CHARS = 4000
# A sentence this long, in so many items of one feed, is the site's own.
STOCK_SENTENCE_USES, STOCK_SENTENCE_CHARS = 3, 30


class FeedError(DaybreakError):
    """A fault of a feed, in words that can follow the feed's name."""


@dataclass(frozen=True)
class Feed:
    title: str
    items: list[Item]
    cut_short: bool = False


@dataclass(frozen=True)
class _Entry:
    title: str
    link: str
    guid: str
    dates: tuple[str, ...]
    description: str  # HTML
    content: str  # HTML


class _RawFeed(NamedTuple):
    title: str
    addresses: list[str]  # its own and its site's, for relative links
    entries: list[_Entry]
    cut_short: bool = False


def parse_feed(text: str, address: str, name: str = "") -> Feed | None:
    """The feed read from `address`, a URL or a path; None if `text` is no feed. `name` is the user's for it."""
    raw = _parse_json_feed(text) if text.lstrip().startswith("{") else _parse_rss_or_atom(text)
    if raw is None:
        return None
    # Links must not inherit a private feed's password.
    base = _LOGIN.sub("", next((url for url in (address, *raw.addresses) if endpoint(url)), ""))
    title = "" if "://" in raw.title else raw.title  # An untitled feed may go by its own address.
    outlet = shorten((name or title).partition(" | ")[0] or (endpoint(base) or ("",))[0], 60)
    feed = sha256_of(address)[:16]
    tokens = tokens_in(address) if endpoint(address) else []

    def item_from(entry: _Entry, summary: str) -> Item:
        link = _article_url(entry.link, base, address)
        public_link = without_credentials(link, tokens)
        return Item(
            title=shorten(with_public_links(entry.title, tokens) or summary, TITLE_CHARS),
            link=public_link,
            private_link="" if link == public_link else link,
            summary=summary,
            outlet=outlet,
            published=next(filter(None, map(feed_date, filter(None, entry.dates))), None),
            feed=feed,
            guid=entry.guid.strip()[:LINK_CHARS],
            packed_body=packed(with_public_links(max(entry.content, entry.description, key=len)[:BODY_CHARS], tokens)),
        )

    shown = summaries([entry.description or entry.content for entry in raw.entries])
    return Feed(outlet, list(map(item_from, raw.entries, shown)), raw.cut_short)


def _article_url(link: str, base: str, address: str) -> str:
    """An item's link as an absolute web address. Empty if it is none, or leads to the feed at `address`."""
    try:
        url = urljoin(base, link.strip()) if link.strip() else ""
    except ValueError:
        return ""
    if url.partition("#")[0] == _LOGIN.sub("", address):
        return ""  # The feed's own address is a password, and leads to no article.
    return re.sub(r"\s", "%20", url) if endpoint(url) and len(url) <= LINK_CHARS else ""


def _parse_rss_or_atom(text: str) -> _RawFeed | None:
    # The text is decoded already. Handed a string instead of a stream, feedparser would try it as a path or URL.
    stream = io.BytesIO(_XML_ENCODING.sub("", text).strip().encode(errors="replace"))
    try:
        parsed = feedparser.parse(stream, sanitize_html=False, resolve_relative_uris=False)
    except (ValueError, OverflowError, LookupError, AssertionError, UnboundLocalError) as error:
        raise FeedError("its XML is damaged") from error
    if not parsed.get("version") and not parsed.entries:
        return None
    bases = [link.get("href", "") for rel in ("self", "alternate") for link in _links(parsed.feed, rel)]
    cut_short = bool(parsed.bozo) and not _FEED_END.search(text)
    return _RawFeed(_xml_title(parsed.feed), bases, list(map(_xml_entry, parsed.entries)), cut_short)


def _xml_entry(entry: Any) -> _Entry:
    guid = entry.get("id") or ""
    link = entry.get("link") or ""
    if link == guid and not _links(entry, "alternate") and not endpoint(guid):
        link = ""  # feedparser takes any guid for a link
    enclosures = (enclosure.get("href", "") for enclosure in _links(entry, "enclosure"))
    return _Entry(
        title=_xml_title(entry),
        link=entry.get("feedburner_origlink") or link or next(enclosures, ""),
        guid=guid,
        dates=(dict.get(entry, "published") or "", dict.get(entry, "updated") or ""),
        description=_field_html(entry.get("summary_detail") or {"value": entry.get("summary") or ""}),
        content=max(map(_field_html, entry.get("content", [])), key=len, default=""),
    )


def _links(element: Any, rel: str) -> list[Any]:
    return [link for link in element.get("links", []) if link.get("rel") == rel]


def _xml_title(element: Any) -> str:
    return plain_text(_field_html(element.get("title_detail") or {})[:BODY_CHARS])


def _field_html(detail: dict[str, str]) -> str:
    value = detail.get("value") or ""
    return escape(value, quote=False) if detail.get("type") == "text/plain" else value


def _parse_json_feed(text: str) -> _RawFeed | None:
    try:
        feed = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise FeedError(f"its JSON is damaged at line {error.lineno}, column {error.colno}") from None
    except (RecursionError, ValueError):
        raise FeedError("its JSON is nested too deeply, or has an endless number") from None
    if not isinstance(feed.get("items"), list):
        return None
    entries = [_json_entry(item) for item in feed["items"] if isinstance(item, dict)]
    return _RawFeed(one_line(_field(feed, "title")), [_field(feed, "feed_url"), _field(feed, "home_page_url")], entries)


def _json_entry(item: dict[str, object]) -> _Entry:
    guid, plain_content = _field(item, "id"), escape(_field(item, "content_text"), quote=False)
    return _Entry(
        title=one_line(_field(item, "title")),
        link=_field(item, "url") or _field(item, "external_url") or (guid if endpoint(guid) else ""),
        guid=guid,
        dates=(_field(item, "date_published"), _field(item, "date_modified")),
        description=escape(_field(item, "summary"), quote=False),
        content=_field(item, "content_html") or plain_content.replace("\n\n", "<br>"),
    )


def _field(record: dict[str, object], key: str) -> str:
    """The text or number under that key of a JSON object, as text. Empty for any other value."""
    value = record.get(key)
    # JSON can spell half a surrogate pair, which nothing downstream could store.
    return str(value).encode(errors="replace").decode() if isinstance(value, str | int | float) else ""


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


def feed_date(text: str) -> datetime | None:
    """The time that a feed's date field gives, or None if it is unreadable or ambiguous."""
    # feedparser knows too few formats, and takes CEST for UTC.
    # The weekday adds nothing, and the Italian for Tuesday reads as March.
    text = _WEEKDAY.sub("", text.strip()[:80])
    if numbers := _NUMBERS.match(text):
        first, mark, second, year = numbers.groups()
        if mark != "." and first != second and max(int(first), int(second)) <= 12:
            return None  # 03/04/2024 could be either of two days
        day, month = (second, first) if int(second) > 12 else (first, second)
        text = f"{year}-{month}-{day}{text[numbers.end() :]}"
    moment = timestamp(text) if _YEAR_MONTH_DAY.match(text) or _NAMED_MONTH.search(text) else None
    if moment is None and _DAY_MONTH_YEAR.match(text):
        import dateparser

        settings = {"STRICT_PARSING": True, "PARSERS": ["absolute-time"]}
        if moment := dateparser.parse(text, languages=LANGUAGES, settings=settings):
            moment = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return moment if moment and moment.year >= FIRST_YEAR else None


def summaries(descriptions: list[str]) -> list[str]:
    """Each of one feed's descriptions as short plain text, without the lines that many of them share."""
    # Those lines would make all items look alike.
    cut = [_BREAK.split(_UNREADABLE.sub("", html[:_SUMMARY_MARKUP_CHARS])) for html in descriptions]
    blocks = [[(block, _VARYING.sub("", block)) for block in item] for item in cut]
    uses = Counter(shape for item in blocks for shape in {shape for _, shape in item})
    most_uses = max(2, len(descriptions) // 2)
    unshared = (" ".join(block for block, shape in item if uses[shape] <= most_uses) for item in blocks)
    texts = [one_line(_ADDRESS.sub("", plain_text(html)))[: 3 * SUMMARY_CHARS] for html in unshared]
    split = [sentences(text) for text in texts]
    uses = Counter(sentence for item in split for sentence in set(item) if len(sentence) >= STOCK_SENTENCE_CHARS)
    for place, item in enumerate(split):
        for stock in (sentence for sentence in item if uses[sentence] >= STOCK_SENTENCE_USES):
            texts[place] = texts[place].replace(stock, "")
    return [shorten(text, SUMMARY_CHARS) for text in texts]
