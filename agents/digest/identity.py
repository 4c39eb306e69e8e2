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

LEAST_PERCENT_OF_ALIKE_TITLES = 75
LEAST_CHARS_OF_A_DELIBERATE_GUID = 16
ITEMS_COMPARED_PER_KEY = 20  # the latest of those that share it


@dataclass(frozen=True)
class MarkedItem:
    """An item with the mark by which later runs recognise it."""

    item: Item
    mark: Mark


def key_of(*parts: object) -> int:
    """A 64-bit hash of the values, which is the same in every run."""
    digest = hashlib.blake2b(repr(parts).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def mark_items(items: list[Item]) -> list[MarkedItem]:
    """Each item that has a headline, with its mark. A value that a feed gives to several items identifies none."""
    items = [item for item in items if item.title]
    links = [plain_link(item.link) for item in items]
    titles: dict[tuple[str, str, str], set[str]] = defaultdict(set)
    for item, link in zip(items, links, strict=True):
        for kind, value in (("link", link), ("guid", item.guid), ("summary", item.summary)):
            titles[item.feed, kind, value].add(item.title)

    def identifies_one_item(item: Item, kind: str, value: str) -> bool:
        return bool(value) and (item.feed == "search" or len(titles[item.feed, kind, value]) == 1)

    marked = []
    for item, link in zip(items, links, strict=True):
        published = int(item.published.timestamp()) if item.published else None
        summary = item.summary if identifies_one_item(item, "summary", item.summary) else ""
        link_key = key_of(link) if identifies_one_item(item, "link", link) else None
        guid_key = key_of(item.feed, item.guid) if identifies_one_item(item, "guid", item.guid) else None
        text_key = key_of(item.feed, summary or item.title, published)
        mark = Mark(link_key, guid_key, text_key, item.feed, link, item.title, summary, published)
        marked.append(MarkedItem(item, mark))
    return marked


def unseen(marked: list[MarkedItem]) -> tuple[list[MarkedItem], set[int]]:
    """The items that no digest has seen, each once, and the ids of the seen items that are still listed."""
    known: dict[int, list[tuple[int, Mark]]] = defaultdict(list)

    def index_by_keys(number: int, mark: Mark) -> None:
        for key in _trusted_keys(mark):
            known[key].append((number, mark))

    for number, mark in sorted(memory.seen_with(key for entry in marked for key in _trusted_keys(entry.mark)).items()):
        index_by_keys(number, mark)
    new: list[MarkedItem] = []
    listed = set()
    for entry in marked:
        sharing_a_key = (
            numbered for key in _trusted_keys(entry.mark) for numbered in known[key][-ITEMS_COMPARED_PER_KEY:]
        )
        same = next((number for number, mark in sharing_a_key if _is_same_item(entry, mark)), None)
        if same is None:
            index_by_keys(~len(new), entry.mark)  # this run's items are numbered below zero
            new.append(entry)
        elif same >= 0:
            listed.add(same)
        elif entry.item.topic and not new[~same].item.topic:
            new[~same] = replace(new[~same], item=replace(new[~same].item, topic=entry.item.topic))
    return new, listed


def _is_same_item(new: MarkedItem, seen: Mark) -> bool:
    """Whether a feed's item is the one that was seen before, though some of its fields may have changed."""
    mark = new.mark
    same_link = mark.link_key is not None and mark.link_key == seen.link_key
    if mark.feed != seen.feed:
        return same_link
    same_guid = mark.guid_key is not None and mark.guid_key == seen.guid_key
    if (same_link and same_guid) or (mark.text_key == seen.text_key and mark.link == seen.link):
        return True
    same_title = _are_alike_titles(mark.title, seen.title)
    same_summary = mark.summary == seen.summary if mark.summary and seen.summary else None
    same_time = mark.published == seen.published if mark.published and seen.published else None
    signs = [sign for sign in (same_title, same_summary, same_time) if sign is not None]
    if same_link:
        # Some feeds send every item to one page. Then all else differs, while an edit leaves something as it was.
        guids_differ = mark.guid_key is not None and seen.guid_key is not None
        is_home_page = not re.search(r"[/?#]", mark.link)
        doubts = [same_summary, same_time].count(False) + guids_differ - (same_time is True)
        return bool(same_title or same_summary) or (not is_home_page and doubts < 2)
    if same_guid:
        if mark.link == seen.link or len(new.item.guid) >= LEAST_CHARS_OF_A_DELIBERATE_GUID:
            return any(signs) or len(signs) == 1
        return sum(signs) >= min(len(signs), 2)  # a short id may be only the item's place in the feed
    return mark.title == seen.title and bool(same_summary and same_time)


def _are_alike_titles(first: str, second: str) -> bool:
    """Whether two headlines have the same numbers and much the same words."""
    if re.findall(r"\d+", first) != re.findall(r"\d+", second):
        return False
    return fuzz.token_sort_ratio(first.casefold(), second.casefold()) >= LEAST_PERCENT_OF_ALIKE_TITLES


def _trusted_keys(mark: Mark) -> Iterable[int]:
    return (key for key in (mark.link_key, mark.guid_key, mark.text_key) if key is not None)
