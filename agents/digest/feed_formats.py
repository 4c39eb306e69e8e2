"""RSS, Atom and JSON Feed, read into items."""

import io
import json
import re
from dataclasses import dataclass
from html import escape
from typing import Any
from urllib.parse import urljoin

import feedparser

from agents.digest.feed_fields import feed_date, summaries
from agents.digest.items import BODY_CHARS, Item, packed
from memory.errors import DaybreakError
from tools.html_text import plain_text
from tools.text import one_line, sha256_of, shorten
from tools.web.addresses import endpoint
from tools.web.private_links import tokens_in, with_public_links, without_credentials

TITLE_CHARS = 250
LINK_CHARS = 2000
_XML_ENCODING = re.compile(r"\A\s*<\?xml[^>]*>")
_LOGIN = re.compile(r"(?<=://)[^/]*@")
_FEED_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf)\s*>", re.IGNORECASE)


class FeedError(DaybreakError):
    """Says what is wrong in words that can follow the feed's name."""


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


def parse_feed(text: str, address: str, name: str = "") -> Feed | None:
    """The feed read from `address`, a URL or a path; None if `text` is no feed. `name` is the user's for it."""
    parsed = _json_feed(text) if text.lstrip().startswith("{") else _xml_feed(text)
    if parsed is None:
        return None
    title, bases, entries, cut_short = parsed
    # Links must not inherit a private feed's password.
    base = _LOGIN.sub("", next((url for url in (address, *bases) if endpoint(url)), ""))
    title = "" if "://" in title else title  # An untitled feed may go by its own address.
    outlet = shorten((name or title).partition(" | ")[0] or (endpoint(base) or ("",))[0], 60)
    feed = sha256_of(address)[:16]
    shown = summaries([entry.description or entry.content for entry in entries])
    tokens = tokens_in(address) if endpoint(address) else []
    links = [_resolved(entry.link, base, address) for entry in entries]
    public_links = [without_credentials(link, tokens) for link in links]
    items = [
        Item(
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
        for entry, summary, link, public_link in zip(entries, shown, links, public_links, strict=True)
    ]
    return Feed(outlet, items, cut_short)


def _resolved(link: str, base: str, address: str) -> str:
    try:
        url = urljoin(base, link.strip()) if link.strip() else ""
    except ValueError:
        return ""
    if url.partition("#")[0] == _LOGIN.sub("", address):
        return ""  # The feed's own address is a password, and leads to no article.
    return re.sub(r"\s", "%20", url) if endpoint(url) and len(url) <= LINK_CHARS else ""


def _xml_feed(text: str) -> tuple[str, list[str], list[_Entry], bool] | None:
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
    return _xml_title(parsed.feed), bases, [_xml_entry(entry) for entry in parsed.entries], cut_short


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
        description=_as_html(entry.get("summary_detail") or {"value": entry.get("summary") or ""}),
        content=max(map(_as_html, entry.get("content", [])), key=len, default=""),
    )


def _links(element: Any, rel: str) -> list[Any]:
    return [link for link in element.get("links", []) if link.get("rel") == rel]


def _xml_title(element: Any) -> str:
    return plain_text(_as_html(element.get("title_detail") or {})[:BODY_CHARS])


def _as_html(detail: dict[str, str]) -> str:
    value = detail.get("value") or ""
    return escape(value, quote=False) if detail.get("type") == "text/plain" else value


def _json_feed(text: str) -> tuple[str, list[str], list[_Entry], bool] | None:
    try:
        feed = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise FeedError(f"its JSON is damaged at line {error.lineno}, column {error.colno}") from None
    except (RecursionError, ValueError):
        raise FeedError("its JSON is nested too deeply, or has an endless number") from None
    if not isinstance(feed.get("items"), list):
        return None
    entries = [
        _Entry(
            title=one_line(_field(item, "title")),
            link=_field(item, "url") or _field(item, "external_url") or _id_as_link(item),
            guid=_field(item, "id"),
            dates=(_field(item, "date_published"), _field(item, "date_modified")),
            description=escape(_field(item, "summary"), quote=False),
            content=_field(item, "content_html")
            or escape(_field(item, "content_text"), quote=False).replace("\n\n", "<br>"),
        )
        for item in feed["items"]
        if isinstance(item, dict)
    ]
    return one_line(_field(feed, "title")), [_field(feed, "feed_url"), _field(feed, "home_page_url")], entries, False


def _id_as_link(item: dict[str, object]) -> str:
    return _field(item, "id") if endpoint(_field(item, "id")) else ""


def _field(record: dict[str, object], key: str) -> str:
    value = record.get(key)
    # JSON can spell half a surrogate pair, which nothing downstream could store.
    return str(value).encode(errors="replace").decode() if isinstance(value, str | int | float) else ""
