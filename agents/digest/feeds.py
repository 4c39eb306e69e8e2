"""Read every feed that the user named, side by side: files, URLs, OPML lists and sites."""

import re
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from pathlib import Path
from statistics import median
from urllib.parse import unquote, urljoin, urlsplit

from agents.digest.feed_formats import Feed, FeedError, parse_feed
from agents.digest.feed_lists import feeds_of_page, parse_opml
from agents.digest.items import Item
from memory.errors import DaybreakError
from memory.secrets import HIDDEN, keep_secret
from tools.files import read_limited, typed_path
from tools.run import Run
from tools.text import decode, plural, short_date, shorten
from tools.web.addresses import endpoint
from tools.web.fetch import fetch
from tools.web.http import MAX_BYTES

AT_ONCE = 24
MAX_FEEDS = 2000
SILENT_NAMED = 8
_NAME = r"(?:[\w-]+\.)+(?!(?:xml|opml|json|rss|atom|rdf|txt|html?)(?:/|$))[a-z]{2,}"
_SITE = re.compile(
    rf"(?:[^/@]+@)?(?:(?:{_NAME}|localhost|\d+(?:\.\d+){{3}})(?::\d+)?|[\w-]+:\d+)(?:[/?].*)?", re.IGNORECASE
)


@dataclass(frozen=True)
class FeedAddress:
    address: str  # a URL, or an absolute path
    name: str = ""
    listed_in: str = ""  # the address of the OPML list that named it
    place: str = ""  # where the user finds it, such as "number 2 in your list"

    @property
    def origin(self) -> str | None:
        """A list on the web is outside content; one on disk is the user's own."""
        return self.listed_in if endpoint(self.listed_in) else None

    @property
    def label(self) -> str:
        """An address is a password, so a feed on the web is told by its server, its name and its place."""
        if self.origin is None and "://" not in self.address:
            where = shorten(self.address, 200)
            return f"{self.name} ({where})" if self.name else where
        server = _server(self.address)
        where = f"{server}/{HIDDEN}" if server else "with an invalid address"
        return f"{self.name} ({where}, {self.place})" if self.name else f"{where} ({self.place})"


def _server(address: str) -> str:
    """The scheme, host and port alone; empty for a file."""
    if not endpoint(address):
        return ""
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def kept_secret(typed: list[str] | None) -> list[str] | None:
    """For `--feed`, whose values are logged with the run."""
    for address in (locate(text, Path.cwd()) for text in typed or []):
        if "://" in address:
            keep_secret(address)
    return typed


def locate(text: str, folder: Path) -> str:
    """A feed as the user typed it, as a URL or an absolute path."""
    text = re.sub(r"^feed:(?://|(?=(https?:)))", lambda scheme: "" if scheme[1] else "https://", text.strip())
    # Taken for a path, a mistyped address would be shown whole.
    text = re.sub(r"(?i)^(https?)(?::/*|//)", r"\1://", text)
    if text.startswith("file://"):
        return unquote(urlsplit(text).path)
    if "://" in text:
        return text
    with suppress(OSError, ValueError):
        path = folder / typed_path(text)
        if path.exists() or not _SITE.fullmatch(text):
            return str(path)
    return f"https://{text}" if _SITE.fullmatch(text) else str(folder / text)


def read_feeds(run: Run, addresses: list[str]) -> list[Item]:
    """The items of all feeds in the order named. Broken and silent feeds are named at the report's top."""
    feeds: list[Feed] = []
    asked: set[str] = set()
    pool = ThreadPoolExecutor(AT_ONCE)

    def start(sources: list[FeedAddress]) -> list[tuple[FeedAddress, Future[Feed | list[FeedAddress]]]]:
        fresh = {source.address: source for source in sources if source.address not in asked}
        asked.update(fresh)
        return [(source, pool.submit(read_source, source)) for source in fresh.values()]

    try:
        reading = start(
            [FeedAddress(address, place=f"number {n} in your list") for n, address in enumerate(addresses, 1)]
        )
        while reading:
            listed = []
            for source, future in run.track(reading, "Reading feeds", len(reading)):
                try:
                    result = future.result()
                except DaybreakError as error:
                    state = "is blocked" if getattr(error, "kind", "") == "blocked" else "failed"
                    run.warn(f"The feed {source.label} {state}: {str(error).rstrip('.')}.")
                    continue
                if isinstance(result, list):
                    listed += start(result)
                    continue
                feeds.append(result)
                if result.cut_short:
                    run.warn(f"The feed {source.label} breaks off after {plural(len(result.items), 'item')}.")
            reading = listed
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    _name_silent(run, feeds)
    return [item for feed in feeds for item in feed.items]


def read_source(source: FeedAddress) -> Feed | list[FeedAddress]:
    text, url = _load(source.address, source.origin)
    if (listed := parse_opml(text)) is not None:
        return _sources_in(listed, source, url)
    feed = parse_feed(text, url, source.name)
    if feed is None and endpoint(url):
        feed = _discover(text, url, source)
    if feed is None:
        raise FeedError("it is empty" if not text.strip() else "it is not RSS, Atom, JSON Feed or OPML")
    origin = _server(source.origin or source.address)
    title = feed.title or Path(source.address).stem
    return replace(feed, title=title, items=[replace(item, origin=origin, outlet=title) for item in feed.items])


def _load(address: str, origin: str | None) -> tuple[str, str]:
    """The text, and the address that it came from after redirects."""
    charset = None
    if origin is None and "://" not in address:
        data = read_limited(Path(address), MAX_BYTES)
    else:
        reply = fetch(address, origin=origin, secret=True)
        data, address, (_, charset) = reply.body, reply.url, reply.content_type
    return decode(data, charset), address


def _sources_in(listed: dict[str, str], source: FeedAddress, url: str) -> list[FeedAddress]:
    if source.listed_in:
        raise FeedError("it is an OPML list inside another; name it under feeds instead")
    if not listed:
        raise FeedError("it is an OPML list without any feed; each outline needs an xmlUrl")
    if len(listed) > MAX_FEEDS:
        raise FeedError(f"it lists {len(listed):,} feeds, and the limit is {MAX_FEEDS:,}")
    sources = []
    owner = f"the list at {_server(source.address)}" if endpoint(source.address) else Path(source.address).name
    for number, (address, name) in enumerate(listed.items(), 1):
        with suppress(ValueError):
            remote = endpoint(url) and not address.startswith("feed:")
            address = urljoin(url, address) if remote else locate(address, Path(url).parent)
        sources.append(FeedAddress(address, name, source.address, f"number {number} in {owner}"))
    return sources


def _discover(html: str, url: str, source: FeedAddress) -> Feed:
    fault = "it is not a feed, nor a page that leads to one; check its address"
    for address in feeds_of_page(html, url):
        try:
            if feed := parse_feed(*_load(address, source.origin or source.address), source.name):
                return feed
        except DaybreakError as error:
            if "robots.txt" in str(error):
                fault = (
                    "the site's robots.txt forbids following this page to a feed; name the feed's own address instead"
                )
    raise FeedError(fault)


def _name_silent(run: Run, feeds: list[Feed]) -> None:
    silent = sorted(((since, feed.title) for feed in feeds if (since := silent_since(feed, run.now))), reverse=True)
    named = [f"{title} (since {short_date(since)})" for since, title in silent[:SILENT_NAMED]]
    if named:
        run.hint(
            f"Silent for far longer than usual: {', '.join(named + [title for _, title in silent[len(named) :]])}."
        )


def silent_since(feed: Feed, now: datetime) -> datetime | None:
    """The last item's time, if the wait since then is far beyond the feed's habit."""
    times = sorted({item.published for item in feed.items if item.published})[-30:]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    if len(gaps) < 2:
        return None
    usual = timedelta(seconds=median(gap.total_seconds() for gap in gaps))
    return times[-1] if now - times[-1] > max(timedelta(days=7), 6 * usual, 2 * max(gaps)) else None
