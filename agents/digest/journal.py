"""Knows which items are new, and keeps a killed run from losing an item or delivering one twice.

A run notes the items that it read, and later the edition that it is about to write. The next run finds the notes of
one that did not finish. If the edition reached the file, it is committed then; if not, its items are weighed again.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from pydantic import ConfigDict, TypeAdapter
from rapidfuzz import fuzz

from agents.digest.items import Item, key_of
from agents.digest.report import Story, file_stem
from memory import items as memory
from memory.database import transaction
from memory.items import Mark, StoredStory
from tools.files import read_limited
from tools.outputs import LARGEST_OUTPUT, written_files
from tools.report.blocks import Link
from tools.run import Run
from tools.text import decode
from tools.web.addresses import plain_link

LEAST_PERCENT_OF_ALIKE_TITLES = 75
LEAST_CHARS_OF_A_DELIBERATE_GUID = 16
ITEMS_COMPARED_PER_KEY = 20  # the latest of those that share it


@dataclass(frozen=True)
class MarkedItem:
    item: Item
    mark: Mark


@dataclass(frozen=True)
class DigestRecord:
    """The stories that a run will store, and the keys of the unprinted stories that they replace."""

    __pydantic_config__ = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    now: datetime
    stories: list[StoredStory]
    absorbed: list[str]


_MARKED_ITEMS = TypeAdapter(list[MarkedItem])
_NOT_KEPT = {"__all__": {"item": {"packed_body", "private_link"}}}
_EDITION = TypeAdapter(DigestRecord)


def new_items(run: Run, items: list[Item]) -> list[MarkedItem]:
    """The items that no written digest has weighed, with any that a killed run read and a feed has dropped."""
    left_over = _recover_killed_run()
    new, listed = _unseen(mark_items(items) + left_over)
    if not run.rehearsal:
        with transaction():
            memory.still_listed(listed, run.now)
            memory.write_journal(items=_MARKED_ITEMS.dump_json(new, exclude=_NOT_KEPT) if new else None)
    return new


def commit_after_write(run: Run, new: list[MarkedItem], edition: DigestRecord) -> None:
    """Notes the edition in the journal, and has it stored once its file is written."""
    if not run.rehearsal:
        memory.write_journal(edition=_EDITION.dump_json(edition))
    run.after_write(lambda: _commit(new, edition))


def _recover_killed_run() -> list[MarkedItem]:
    """Stores a killed run's edition if its file was written. Otherwise returns its items, to weigh again."""
    notes = memory.journal()
    marked = _MARKED_ITEMS.validate_json(notes.get("items", b"[]"))
    if "edition" in notes:
        edition = _EDITION.validate_json(notes["edition"])
        if _has_reached_its_file(edition):
            _commit(marked, edition)
            return []
        memory.write_journal(edition=None)
    return marked


def _has_reached_its_file(edition: DigestRecord) -> bool:
    keys = [story.key for story in edition.stories if story.place in ("top", "listed")][:100]
    # A further headline has no checkbox, and is known by its link.
    links = (Link("", story.url).target for story in edition.stories if story.place == "headline")
    keys = keys or [link for link in links if link]
    files = [path for path in written_files("digest") if path.name.startswith(file_stem(edition.now))]
    texts = (decode(read_limited(path, LARGEST_OUTPUT)) for path in files)
    return bool(keys) and any(all(key in text for key in keys) for text in texts)


def _commit(marked: list[MarkedItem], edition: DigestRecord) -> None:
    delivered = [Story.model_validate_json(story.story) for story in edition.stories if story.place != "passed"]
    links = [key_of(plain_link(link)) for story in delivered for link in story.links]
    with transaction():
        memory.add_seen((entry.mark for entry in marked), links, edition.now)
        memory.add_stories(edition.stories, edition.absorbed)
        memory.write_journal(items=None, edition=None)
        memory.trim(edition.now)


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


def _unseen(marked: list[MarkedItem]) -> tuple[list[MarkedItem], set[int]]:
    """The items that no digest has seen, each once, and the ids of the seen items that are still listed."""
    known: dict[int, list[tuple[int, Mark]]] = defaultdict(list)
    for number, mark in sorted(memory.seen_with(key for entry in marked for key in entry.mark.trusted_keys).items()):
        for key in mark.trusted_keys:
            known[key].append((number, mark))
    new: list[MarkedItem] = []
    listed = set()
    for entry in marked:
        sharing_a_key = (seen for key in entry.mark.trusted_keys for seen in known[key][-ITEMS_COMPARED_PER_KEY:])
        same = next((number for number, mark in sharing_a_key if is_same_item(entry, mark)), None)
        if same is None:
            for key in entry.mark.trusted_keys:
                known[key].append((~len(new), entry.mark))  # this run's items are numbered below zero
            new.append(entry)
        elif same >= 0:
            listed.add(same)
        elif entry.item.topic and not new[~same].item.topic:
            new[~same] = replace(new[~same], item=replace(new[~same].item, topic=entry.item.topic))
    return new, listed


def is_same_item(new: MarkedItem, seen: Mark) -> bool:
    """Whether an item is one seen before. Feeds edit headlines, change ids and reuse them, so no one field decides."""
    mark = new.mark
    same_link = mark.link_key is not None and mark.link_key == seen.link_key
    if mark.feed != seen.feed:
        return same_link
    same_guid = mark.guid_key is not None and mark.guid_key == seen.guid_key
    if (same_link and same_guid) or (mark.text_key == seen.text_key and mark.link == seen.link):
        return True
    same_numbers = re.findall(r"\d+", mark.title) == re.findall(r"\d+", seen.title)
    percent_alike = fuzz.token_sort_ratio(mark.title.casefold(), seen.title.casefold())
    same_title = same_numbers and percent_alike >= LEAST_PERCENT_OF_ALIKE_TITLES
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
