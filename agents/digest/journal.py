"""Keeps a killed run from losing an item or delivering one twice.

A run notes the items that it read, and later the edition that it is about to write. The next run finds the notes of
one that did not finish. If the edition reached the file, it is committed then; if not, its items are weighed again.
"""

from dataclasses import dataclass
from datetime import datetime

from pydantic import ConfigDict, TypeAdapter

from agents.digest.identity import MarkedItem, key_of, mark_items, unseen
from agents.digest.items import Item
from agents.digest.report import Story, file_stem
from memory import items as memory
from memory.database import transaction
from memory.items import StoredStory
from tools.files import read_limited
from tools.outputs import LARGEST_OUTPUT, written_files
from tools.report.blocks import Link
from tools.run import Run
from tools.text import decode
from tools.web.addresses import plain_link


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
    new, listed = unseen(mark_items(items) + left_over)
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
        if _is_written(edition):
            _commit(marked, edition)
            return []
        memory.write_journal(edition=None)
    return marked


def _is_written(edition: DigestRecord) -> bool:
    """Whether one of that day's digest files has the edition's stories."""
    keys = [story.key for story in edition.stories if story.place in ("top", "listed")][:100]
    # A further headline has no checkbox, and is known by its link.
    links = (Link("", story.url).target for story in edition.stories if story.place == "headline")
    keys = keys or [link for link in links if link]
    files = [path for path in written_files("digest") if path.name.startswith(file_stem(edition.now))]
    texts = (decode(read_limited(path, LARGEST_OUTPUT)) for path in files)
    return bool(keys) and any(all(key in text for key in keys) for text in texts)


def _commit(marked: list[MarkedItem], edition: DigestRecord) -> None:
    """Marks the items as seen, stores the stories and empties the journal, in one transaction."""
    delivered = [Story.model_validate_json(story.story) for story in edition.stories if story.place != "passed"]
    links = [key_of(plain_link(link)) for story in delivered for link in story.links]
    with transaction():
        memory.add_seen((entry.mark for entry in marked), links, edition.now)
        memory.add_stories(edition.stories, edition.absorbed)
        memory.write_journal(items=None, edition=None)
        memory.trim(edition.now)
