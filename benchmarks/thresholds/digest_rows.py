"""The labelled rows of the digest's measures, and the runs that read them."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache
from html import escape
from pathlib import Path
from typing import NamedTuple

from agents.digest.feed_formats import parse_feed, summaries
from agents.digest.items import SUMMARY_CHARS, Item
from benchmarks.common import SHARED, read_rows, scratch_home
from benchmarks.digest_mornings import NO_CHAT
from benchmarks.digest_quality import Row, digest_run
from tools.model.ollama import DEFAULT_EMBED_MODEL
from tools.run import Run
from tools.text import decode

LABELS = tomllib.loads((Path(__file__).parents[1] / "digest_labels.toml").read_text("utf-8"))
WRONG = -2  # what a wrong result scores, where a right one scores 1


class Label(NamedTuple):
    """The numbers of the news articles that belong to something, and of those that count neither way."""

    right: set[int]
    doubtful: set[int]

    def worth(self, article: int) -> int:
        return 1 if article in self.right else 0 if article in self.doubtful else WRONG


def number_sets(text: str, separator: str) -> list[set[int]]:
    return [set(map(int, part.split())) for part in text.split(separator)]


TOPICS = {topic: Label(*number_sets(ids, "|")) for topic, ids in LABELS["topics"].items()}
TASKS = {task: Label(*number_sets(ids, "|")) for task, ids in LABELS["tasks"].items()}
ADVERTS = Label(*number_sets(LABELS["adverts"], "|"))
STORIES, SERIES = (number_sets(LABELS[key], ",") for key in ("stories", "series"))


def story_of(article: int) -> Label:
    return Label(*(set[int]().union(*(ids for ids in sets if article in ids)) for sets in (STORIES, SERIES)))


@cache
def rows_of(name: str) -> list[Row]:
    return read_rows(SHARED / f"data/{name}.jsonl")


@cache
def news() -> list[Item]:
    """The news articles in order of time, as their outlets' feeds list them. An item's guid is its number."""
    feeds = defaultdict(list)
    for row in rows_of("qa/news/corpus"):
        feeds[row["publisher"]].append(row)
    items = [
        Item(row["title"], "", summary, outlet, datetime.fromisoformat(row["time"]), guid=row["id"][-3:])
        for outlet, rows in feeds.items()
        for row, summary in zip(rows, summaries([escape(row["text"][:SUMMARY_CHARS]) for row in rows]), strict=True)
    ]
    return sorted(items, key=lambda item: item.guid)


@cache
def feed_items() -> list[Item]:
    """The items of the shared feeds."""
    files = sorted(SHARED.glob("data/feeds/*_*"))
    feeds = (parse_feed(decode(file.read_bytes()), f"https://example.org/{file.name}") for file in files)
    return [item for feed in feeds if feed for item in feed.items]


@contextmanager
def runs(*, chat: bool = False) -> Iterator[tuple[Run, Run]]:
    """A digest's run with the small models and one with no model, in an empty home."""
    with scratch_home(OLLAMA_EMBED_MODEL=DEFAULT_EMBED_MODEL, **{} if chat else NO_CHAT):
        yield digest_run(embeddings=True), digest_run(embeddings=False)
