"""Which items are new. Feeds edit headlines, change ids and reuse them, so no one field decides."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from rapidfuzz import fuzz

from agents.digest.items import Item
from memory import items as memory
from memory.items import Mark
from tools.web.addresses import plain_link
from tools.web.private_links import without_credentials

ALIKE_TITLES = 75
DELIBERATE_GUID = 16  # characters
RIVALS = 20  # of the items that share a key, the latest are compared


@dataclass(frozen=True)
class MarkedItem:
    item: Item
    mark: Mark


def key_of(*parts: object) -> int:
    digest = hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def mark_items(items: list[Item]) -> list[MarkedItem]:
    """Mark each item that says anything. A value that a feed gives to different items identifies none of them."""
    items = [item for item in items if item.title]
    links = [plain_link(item.link) for item in items]
    titles: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for item, link in zip(items, links, strict=True):
        for kind, value in (("link", link), ("guid", item.guid), ("summary", item.summary)):
            titles[item.feed, kind, value].add(item.title)

    def trusted(item: Item, kind: str, value: str) -> bool:
        return bool(value) and (item.feed == "search" or len(titles[item.feed, kind, value]) == 1)

    marked = []
    for item, link in zip(items, links, strict=True):
        published = int(item.published.timestamp()) if item.published else None
        summary = item.summary if trusted(item, "summary", item.summary) else ""
        link_key = key_of(link) if trusted(item, "link", link) else None
        guid_key = key_of(item.feed, item.guid) if trusted(item, "guid", item.guid) else None
        text_key = key_of(item.feed, summary or item.title, published)
        mark = Mark(link_key, guid_key, text_key, item.feed, link, item.title, summary, published)
        marked.append(MarkedItem(item, mark))
    return marked


def unseen(marked: list[MarkedItem]) -> tuple[list[MarkedItem], set[int]]:
    """The new ones, each once, and the ids of the seen items that are still listed."""
    known: dict[int, list[tuple[int, Mark]]] = defaultdict(list)

    def learn(number: int, mark: Mark) -> None:
        for key in _keys(mark):
            known[key].append((number, mark))

    for number, mark in sorted(memory.seen_with(key for one in marked for key in _keys(one.mark)).items()):
        learn(number, mark._replace(link=without_credentials(mark.link)))  # An earlier release kept them.
    new: list[MarkedItem] = []
    listed = set()
    for one in marked:
        rivals = (rival for key in _keys(one.mark) for rival in known[key][-RIVALS:])
        same = next((number for number, mark in rivals if is_same(one, mark)), None)
        if same is None:
            learn(~len(new), one.mark)  # this run's items are numbered below zero
            new.append(one)
        elif same >= 0:
            listed.add(same)
        elif one.item.topic and not new[~same].item.topic:
            new[~same] = replace(new[~same], item=replace(new[~same].item, topic=one.item.topic))
    return new, listed


def is_same(new: MarkedItem, other: Mark) -> bool:
    one, is_deliberate = new.mark, len(new.item.guid) >= DELIBERATE_GUID
    same_link = one.link_key is not None and one.link_key == other.link_key
    if one.feed != other.feed:
        return same_link
    same_guid = one.guid_key is not None and one.guid_key == other.guid_key
    if (same_link and same_guid) or (one.text_key == other.text_key and one.link == other.link):
        return True
    title = _alike(one.title, other.title)
    summary = one.summary == other.summary if one.summary and other.summary else None
    time = one.published == other.published if one.published and other.published else None
    signs = [sign for sign in (title, summary, time) if sign is not None]
    if same_link:
        # Some feeds send every item to one page. Then all else differs, while an edit leaves something as it was.
        guids_differ = one.guid_key is not None and other.guid_key is not None
        is_home_page = not re.search(r"[/?#]", one.link)
        doubts = [summary, time].count(False) + guids_differ + 2 * is_home_page
        return bool(title or summary) or doubts - (time is True and not is_home_page) < 2
    if same_guid:
        if one.link == other.link or is_deliberate:
            return any(signs) or len(signs) == 1
        return sum(signs) >= min(len(signs), 2)  # a short id may be only the item's place in the feed
    return one.title == other.title and bool(summary and time)


def _alike(title: str, other: str) -> bool:
    numbers_agree = re.findall(r"\d+", title) == re.findall(r"\d+", other)
    return numbers_agree and fuzz.token_sort_ratio(title.casefold(), other.casefold()) >= ALIKE_TITLES


def _keys(mark: Mark) -> Iterable[int]:
    return (key for key in (mark.link_key, mark.guid_key, mark.text_key) if key is not None)
