"""Story grouping and learning from ratings, with embeddings and by words alone.

python -m benchmarks.digest_quality [--only grouping|taste|reserved]

The reserved rows are scored only when asked for.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from statistics import mean
from typing import Any

from agents.digest.feed_formats import summaries
from agents.digest.items import Item
from agents.digest.pool import Candidate, StoryPool
from agents.digest.selection import select
from agents.runner.catalog import load_settings
from benchmarks.common import SHARED, print_table, read_rows, run_parts, scratch_home
from memory.ratings import Rating
from tools.model.client import Model
from tools.model.vectors import Vectors
from tools.run import Run

Row = dict[str, Any]
SAMPLES = 5
TRIALS = 10


class _EmbedsOnce(Model):
    """A model that caches every embedding, since the samples overlap."""

    def embed(self, texts: Sequence[str], cache: bool = True) -> Vectors:
        return super().embed(texts)


def digest_run(*, embeddings: bool) -> Run:
    settings = load_settings()
    model = _EmbedsOnce("digest", settings, private=False, off=not embeddings)
    return Run("digest", 0, settings, datetime.now(UTC), model, on_stage=lambda _: None)


def _pool(rows: list[Row], ratings: list[Rating], *, embeddings: bool) -> StoryPool:
    pool = StoryPool(digest_run(embeddings=embeddings), items_of(rows), ratings)
    if embeddings and pool.texts.vectors is None:
        raise SystemExit("The embedding model did not answer.")
    return pool


def _every_story(pool: StoryPool) -> list[Candidate]:
    """All of the pool's stories in the digest's order, the best of them settled by the ranker."""
    return select(pool, {}, datetime.now(UTC), 20)


def items_of(rows: list[Row]) -> list[Item]:
    """The rows as items without times, links or outlets.

    An article's title gives its event away, so its first words stand in.
    """
    texts = summaries([escape(row.get("text", "")[:300]) for row in rows])
    return [
        Item(title=text[:60] if "title_is_lead" in row else row["title"], summary=text)
        for row, text in zip(rows, texts, strict=True)
    ]


def b_cubed(groups: list[list[int]], labels: list[str]) -> float:
    """The B-cubed F1 of groups of positions, against each position's true label."""
    sizes = Counter(labels)
    cells = [
        (n, len(group), sizes[label]) for group in groups for label, n in Counter(labels[i] for i in group).items()
    ]
    precision = sum(n * n / found for n, found, _ in cells) / len(labels)
    recall = sum(n * n / true for n, _, true in cells) / len(labels)
    return 2 * precision * recall / (precision + recall)


def samples_of(folder: Path) -> Iterator[tuple[str, list[list[Row]]]]:
    chance = random.Random(2024)
    headlines, articles = (read_rows(folder / f"{name}.jsonl") for name in ("headlines", "articles"))
    starts = [chance.randrange(len(headlines) - 600) for _ in range(SAMPLES)]
    yield "headlines, 600 at random", [chance.sample(headlines, 600) for _ in range(SAMPLES)]
    yield "headlines, 600 in a row", [headlines[start : start + 600] for start in starts]
    yield f"articles, all {len(articles)}", [articles]
    yield "articles, 300 at random", [chance.sample(articles, 300) for _ in range(SAMPLES)]
    yield f"headlines, all {len(headlines):,}", [headlines]


def grouping(folder: Path = SHARED / "data/stories") -> None:
    table = [["B-cubed F1: mean (lowest)", "with embeddings", "words alone"]]
    for name, samples in samples_of(folder):
        table.append([name])
        for embeddings in (True, False):
            scores = [
                b_cubed(
                    [story.rows for story in _every_story(_pool(rows, [], embeddings=embeddings))],
                    [row["story"] for row in rows],
                )
                for rows in samples
            ]
            table[-1].append(f"{mean(scores):.3f} ({min(scores):.3f})")
    print_table(table)


def reserved() -> None:
    grouping(SHARED / "data/reserved/stories")


def _lift(rows: list[Row], chance: random.Random, *, embeddings: bool) -> float:
    """The top 20 stories' relevant share over the base rate, after 10 likes and 10 dislikes drawn at random."""
    now = datetime.now(UTC)
    rated = [row for wanted in (True, False) for row in chance.sample([r for r in rows if r["relevant"] == wanted], 10)]
    ratings = [
        Rating(row["id"], "more" if row["relevant"] else "less", item.title, "", item.gist, now.date())
        for row, item in zip(rated, items_of(rated), strict=True)
    ]
    rest = [row for row in rows if row not in rated]
    top = _every_story(_pool(rest, ratings, embeddings=embeddings))[:20]
    share = mean(mean(rest[row]["relevant"] for row in story.rows) for story in top)
    return float(share / mean(row["relevant"] for row in rest))


def taste() -> None:
    table = [["top 20 over base rate: mean (lowest)", "base rate", "with embeddings", "words alone"]]
    everyone = read_rows(SHARED / "data/interest/ratings.jsonl")
    for user in sorted({row["user"] for row in everyone}):
        rows = [row for row in everyone if row["user"] == user]
        table.append([user, f"{mean(row['relevant'] for row in rows):.1%}"])
        for embeddings in (True, False):
            lifts = [_lift(rows, random.Random(trial), embeddings=embeddings) for trial in range(TRIALS)]
            table[-1].append(f"{mean(lifts):.1f} ({min(lifts):.1f})")
    print_table(table)


if __name__ == "__main__":
    with scratch_home():
        run_parts(__doc__, grouping, taste, *([reserved] if "reserved" in sys.argv else []))
