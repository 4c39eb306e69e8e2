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

from agents.digest.feed_formats import Feed, FeedError, feeds_of_page, parse_feed, parse_opml
from agents.digest.items import Item
from memory.errors import DaybreakError
from memory.secrets import HIDDEN, keep_secret
from tools.files import read_limited, typed_path
from tools.run import Run
from tools.text import decode, plural, short_date, shorten
from tools.web.addresses import endpoint
from tools.web.fetch import fetch
from tools.web.http import MAX_BYTES

FEEDS_AT_ONCE = 24
MOST_FEEDS_IN_A_LIST = 2000
SILENT_FEEDS_DATED = 8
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
        """The address of the list on the web that named it, if one did, for the fetcher's guard."""
        return self.listed_in if endpoint(self.listed_in) else None

    @property
    def label(self) -> str:
        """The feed's name in a warning. An address is a password, so only its server is shown."""
        if self.origin is None and "://" not in self.address:
            where = shorten(self.address, 200)
            return f"{self.name} ({where})" if self.name else where
        server = _server(self.address)
        where = f"{server}/{HIDDEN}" if server else "with an invalid address"
        return f"{self.name} ({where}, {self.place})" if self.name else f"{where} ({self.place})"


def _server(address: str) -> str:
    """The scheme, host and port of an address. Empty for a file."""
    if not endpoint(address):
        return ""
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def kept_secret(typed: list[str] | None) -> list[str] | None:
    """Marks the URLs given with `--feed` as secrets, since options are logged, and returns the values."""
    for address in (locate(text, Path.cwd()) for text in typed or []):
        if "://" in address:
            keep_secret(address)
    return typed


def locate(text: str, folder: Path) -> str:
    """The URL or absolute path of a feed that the user typed. A relative path starts at `folder`."""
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
    pool = ThreadPoolExecutor(FEEDS_AT_ONCE)

    def start_reading(sources: list[FeedAddress]) -> list[tuple[FeedAddress, Future[Feed | list[FeedAddress]]]]:
        fresh = {source.address: source for source in sources if source.address not in asked}
        asked.update(fresh)
        return [(source, pool.submit(read_source, source)) for source in fresh.values()]

    named = [FeedAddress(address, place=f"number {n} in your list") for n, address in enumerate(addresses, 1)]
    try:
        reading = start_reading(named)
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
                    listed += start_reading(result)
                    continue
                feeds.append(result)
                if result.cut_short:
                    run.warn(f"The feed {source.label} breaks off after {plural(len(result.items), 'item')}.")
            reading = listed
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
    _note_silent_feeds(run, feeds)
    return [item for feed in feeds for item in feed.items]


def read_source(source: FeedAddress) -> Feed | list[FeedAddress]:
    """The feed at an address, or the feeds that an OPML list there names. A site gives its own feed."""
    text, url = _read_text(source.address, source.origin)
    if (listed := parse_opml(text)) is not None:
        return _feeds_of_opml_list(listed, source, url)
    feed = parse_feed(text, url, source.name)
    if feed is None and endpoint(url):
        feed = _feed_of_site(text, url, source)
    if feed is None:
        raise FeedError("it is empty" if not text.strip() else "it is not RSS, Atom, JSON Feed or OPML")
    origin = _server(source.origin or source.address)
    title = feed.title or Path(source.address).stem
    return replace(feed, title=title, items=[replace(item, origin=origin, outlet=title) for item in feed.items])


def _read_text(address: str, origin: str | None) -> tuple[str, str]:
    """The text of a file or URL, and the address that it came from after redirects."""
    if origin is None and "://" not in address:
        return decode(read_limited(Path(address), MAX_BYTES)), address
    reply = fetch(address, origin=origin, secret=True)
    return decode(reply.body, reply.content_type[1]), reply.url


def _feeds_of_opml_list(listed: dict[str, str], source: FeedAddress, url: str) -> list[FeedAddress]:
    if source.listed_in:
        raise FeedError("it is an OPML list inside another; name it under feeds instead")
    if not listed:
        raise FeedError("it is an OPML list without any feed; each outline needs an xmlUrl")
    if len(listed) > MOST_FEEDS_IN_A_LIST:
        raise FeedError(f"it lists {len(listed):,} feeds, and the limit is {MOST_FEEDS_IN_A_LIST:,}")
    sources = []
    list_name = f"the list at {_server(source.address)}" if endpoint(source.address) else Path(source.address).name
    for number, (address, name) in enumerate(listed.items(), 1):
        with suppress(ValueError):
            remote = endpoint(url) and not address.startswith("feed:")
            address = urljoin(url, address) if remote else locate(address, Path(url).parent)
        sources.append(FeedAddress(address, name, source.address, f"number {number} in {list_name}"))
    return sources


def _feed_of_site(html: str, url: str, source: FeedAddress) -> Feed:
    """The first feed that a web page announces, or that is in one of the usual places."""
    fault = "it is not a feed, nor a page that leads to one; check its address"
    for address in feeds_of_page(html, url):
        try:
            if feed := parse_feed(*_read_text(address, source.origin or source.address), source.name):
                return feed
        except DaybreakError as error:
            if "robots.txt" in str(error):
                fault = "the site's robots.txt forbids following this page to a feed; name the feed's own address"
    raise FeedError(fault)


def _note_silent_feeds(run: Run, feeds: list[Feed]) -> None:
    silent = sorted(((since, feed.title) for feed in feeds if (since := _silent_since(feed, run.now))), reverse=True)
    dated = [f"{title} (since {short_date(since)})" for since, title in silent[:SILENT_FEEDS_DATED]]
    if named := dated + [title for _, title in silent[SILENT_FEEDS_DATED:]]:
        run.hint(f"Silent for far longer than usual: {', '.join(named)}.")


def _silent_since(feed: Feed, now: datetime) -> datetime | None:
    """The last item's time, if the wait since then is far beyond the feed's habit."""
    times = sorted({item.published for item in feed.items if item.published})[-30:]
    gaps = [later - earlier for earlier, later in pairwise(times)]
    if len(gaps) < 2:
        return None
    usual = timedelta(seconds=median(gap.total_seconds() for gap in gaps))
    return times[-1] if now - times[-1] > max(timedelta(days=7), 6 * usual, 2 * max(gaps)) else None
