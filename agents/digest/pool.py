"""The new items as candidate stories, beside everything that they are compared with."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from agents.digest.grouping import group
from agents.digest.items import Item
from agents.digest.report import Article
from agents.digest.similarity import Indexes, Matrix, Texts
from memory import items as memory
from memory.items import StoredStory
from memory.ratings import Rating
from tools.model.errors import ModelError
from tools.run import Run

MOST_EMBEDDED = 6000  # beyond this, a small machine would embed for longer than a run may take
DELIVERED_COMPARED = 1000
PASSED_COMPARED = 200
TASTE_EMBEDDING_SHARE = 0.55


@dataclass
class Candidate:
    rows: list[int]
    """Positions in the pool; the item that stands for the story comes first."""
    items: list[Item]
    score: float = 0.0
    reasons: list[str] = field(default_factory=list)
    topic: str = ""
    follows: list[str] = field(default_factory=list)
    continues: StoredStory | None = None
    told: str = ""
    """What earlier digests said of it."""
    is_repeat: bool = False
    absorbed: StoredStory | None = None
    """An unprinted story of the last days that these items carry on."""
    earlier: list[Article] = field(default_factory=list)

    @property
    def lead(self) -> Item:
        return self.items[0]

    @property
    def articles(self) -> list[Article]:
        return [Article(outlet=item.outlet, title=item.title, url=item.link) for item in self.items] + self.earlier

    @property
    def outlets(self) -> set[str]:
        return {item.outlet for item in self.items} | {article.outlet for article in self.earlier}


class StoryPool:
    """One space of texts: the items first, then recent stories, ratings and topics."""

    def __init__(self, run: Run, items: list[Item], ratings: list[Rating], topics: list[str]) -> None:
        self.items, self.ratings, self.topics, self.model = items, ratings, topics, run.model
        self.past = memory.recently_delivered(run.today, DELIVERED_COMPARED)
        self.past += memory.recently_passed(run.today, PASSED_COMPARED)
        parts = [[item.gist for item in items], [story.gist for story in self.past], [r.gist for r in ratings], topics]
        ends = np.cumsum([len(part) for part in parts])
        self.past_rows, self.rating_rows, self.topic_rows = (np.arange(*ends[at : at + 2]) for at in range(3))
        run.stage(f"Comparing {len(items):,} new items")
        vectors = None
        if len(items) <= MOST_EMBEDDED:
            with suppress(ModelError):
                vectors = self._embed(run, parts[0], parts[2] + parts[3])
        elif not run.model.off:
            run.hint(f"With more than {MOST_EMBEDDED:,} new items, stories were grouped and ranked by words alone.")
        self.texts = Texts([text for part in parts for text in part], vectors)

    def candidates(self) -> list[Candidate]:
        stories = [self._best_first(rows) for rows in group(self.texts, len(self.items))]
        return [Candidate(rows, [self.items[row] for row in rows]) for rows in stories]

    def same_event(self, candidates: list[Candidate], columns: Indexes) -> Matrix:
        """Whether each story is about the same event as each of `columns`."""
        return _averaged(candidates, lambda rows: self.texts.same_event(rows, columns))

    def same_subject(self, candidates: list[Candidate], columns: Indexes) -> Matrix:
        """Whether each story is the same kind of thing as each of `columns`, which meaning tells better than words."""
        return _averaged(candidates, lambda rows: self.texts.likeness(rows, columns, TASTE_EMBEDDING_SHARE))

    def _best_first(self, rows: list[int]) -> list[int]:
        """Of the most typical items, one with a whole headline and a link leads."""
        lead = min(rows[:5], key=lambda row: (self.items[row].title.endswith(("...", "…")), not self.items[row].link))
        return [lead, *(row for row in rows if row != lead)]

    def _embed(self, run: Run, gists: list[str], standing: list[str]) -> Matrix:
        """Only ratings and topics are worth caching. Recent stories bring their own vectors."""
        fresh = run.model.embed(gists, cache=False)
        past = np.zeros((len(self.past), fresh.shape[1]), dtype=np.float32)
        missing = []
        for row, story in enumerate(self.past):
            if story.embedder == run.model.embed_name and len(story.vector) == 2 * fresh.shape[1]:
                past[row] = np.frombuffer(story.vector, dtype=np.float16)
            else:
                missing.append(row)
        if missing:
            past[missing] = run.model.embed([self.past[row].gist for row in missing])
        kept = run.model.embed(standing) if standing else fresh[:0]
        if kept.shape[1] != fresh.shape[1]:  # the embedder's name now stands for another model
            kept = run.model.embed(standing, cache=False)
        return np.vstack([fresh, past, kept])


def _averaged(candidates: list[Candidate], measure: Callable[[Indexes], Matrix]) -> Matrix:
    """For each story, the mean over its items."""
    sizes = np.array([len(candidate.rows) for candidate in candidates])
    each = measure(np.array([row for candidate in candidates for row in candidate.rows]))
    return np.asarray(np.add.reduceat(each, np.cumsum(sizes) - sizes) / sizes[:, None], dtype=np.float32)
