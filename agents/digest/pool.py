"""The new items as candidate stories, beside everything that they are compared with."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np

from agents.digest.grouping import group
from agents.digest.items import Item
from agents.digest.report import Article
from agents.digest.similarity import Indexes, Matrix, Texts
from agents.digest.subjects import nearness
from memory import items as memory
from memory.items import StoredStory
from memory.ratings import Rating
from tools.model.errors import ModelError
from tools.run import Run
from tools.text import shorten

MOST_ITEMS_EMBEDDED = 6000  # beyond this, a small machine would embed for longer than a run may take
EMBEDDED_CHARS = 300  # Embedding is most of a run, and an item's meaning is plain by then.
DELIVERED_STORIES_COMPARED = 1000
PASSED_STORIES_COMPARED = 200
TASTE_EMBEDDING_SHARE = 0.55
TYPICAL_ITEMS = 5
SAME_STAGE_WITHIN = timedelta(hours=12)  # articles further apart may tell different stages of a story


@dataclass(eq=False)
class Candidate:
    """A story that may be printed: its items, its score, and what has been found out about it."""

    rows: list[int]
    """Positions in the pool; the item that stands for the story comes first."""
    items: list[Item]
    score: float = 0.0
    nearness: dict[str, float] = field(default_factory=dict)
    """To each topic and muted subject."""
    follows: list[str] = field(default_factory=list)
    liked: str = ""
    """The title of a liked story that it resembles."""
    is_disliked: bool = False
    # Verdicts, which only the stories that may be printed get.
    concern: str = ""
    topic: str = ""
    muted: str = ""
    is_advert: bool = False
    section: str = ""
    continues: StoredStory | None = None
    told: str = ""
    """What earlier digests said of it."""
    is_repeat: bool = False
    absorbed: StoredStory | None = None
    """An unprinted story of the last days that these items carry on."""
    earlier: list[Article] = field(default_factory=list)

    @property
    def lead(self) -> Item:
        """The item that stands for the story, and gives it its headline."""
        return self.items[0]

    @property
    def articles(self) -> list[Article]:
        return [
            Article(outlet=item.outlet, title=item.title, url=item.link, is_newsletter=item.is_newsletter)
            for item in self.items
        ] + self.earlier

    @property
    def has_newsletter(self) -> bool:
        return any(item.is_newsletter for item in self.items)

    @property
    def outlets(self) -> set[str]:
        return {item.outlet for item in self.items} | {article.outlet for article in self.earlier}


class StoryPool:
    """The new items, recent stories, ratings, topics and muted subjects, in that order, as comparable texts."""

    def __init__(
        self, run: Run, items: list[Item], ratings: list[Rating], topics: Sequence[str] = (), muted: Sequence[str] = ()
    ) -> None:
        self.items, self.ratings, self.model, self._now = items, ratings, run.model, run.now
        self.topics, self.muted, subjects = list(topics), list(muted), [*topics, *muted]
        self.past = memory.recently_delivered(run.today, DELIVERED_STORIES_COMPARED)
        self.past += memory.recently_passed(run.today, PASSED_STORIES_COMPARED)
        is_private = any(item.is_newsletter for item in items) or any(story.has_newsletter for story in self.past)
        self.embedder = run.model.local if is_private or not all(rating.url for rating in ratings) else run.model
        parts = [[source.gist for source in part] for part in (items, self.past, ratings)] + [subjects]
        ends = np.cumsum([len(part) for part in parts])
        self.past_rows, self.rating_rows, subject_rows = (np.arange(*ends[at : at + 2]) for at in range(3))
        run.stage(f"Comparing {len(items):,} new items")
        vectors = None
        if len(items) <= MOST_ITEMS_EMBEDDED:
            with suppress(ModelError):
                vectors = self._embed(parts[0], parts[2] + parts[3])
        elif not run.model.off:
            run.hint(
                f"With more than {MOST_ITEMS_EMBEDDED:,} new items, stories were grouped and ranked by words alone."
            )
        self.texts = Texts([text for part in parts for text in part], vectors)
        self.nearness = {
            subject: nearness(self.texts, items, subject, row)
            for subject, row in zip(subjects, subject_rows, strict=True)
        }

    def candidates(self) -> list[Candidate]:
        """The new items grouped into stories."""
        return [self.candidate(rows) for rows in group(self.texts, len(self.items))]

    def candidate(self, rows: list[int]) -> Candidate:
        """The story of the items at these positions, which come most typical first."""
        lead = self._lead_row(rows[: max(TYPICAL_ITEMS, len(rows) // 2)]) if len(rows) > 1 else rows[0]
        rows = [lead, *(row for row in rows if row != lead)]
        return Candidate(rows, [self.items[row] for row in rows])

    def same_event(self, candidates: list[Candidate], columns: Indexes) -> Matrix:
        """For each story and each text in `columns`, a score that is above 0 if they tell one event."""
        return _mean_by_story(candidates, lambda rows: self.texts.same_event(rows, columns))

    def same_subject(self, candidates: list[Candidate], columns: Indexes) -> Matrix:
        """For each story and each text in `columns`, how alike their subjects are, mostly by meaning."""
        return _mean_by_story(candidates, lambda rows: self.texts.likeness(rows, columns, TASTE_EMBEDDING_SHARE))

    def _lead_row(self, typical: list[int]) -> int:
        """The position of the item that leads a story: a recent and typical one, with a whole headline and a link."""
        times = {
            row: time for row in typical if (time := self.items[row].published) and time < self._now + SAME_STAGE_WITHIN
        }
        newest = max(times.values(), default=self._now)
        latest = [row for row in typical if newest - times.get(row, newest) <= SAME_STAGE_WITHIN][:TYPICAL_ITEMS]
        return min(latest, key=lambda row: (self.items[row].title.endswith(("...", "…")), not self.items[row].link))

    def _embed(self, gists: list[str], lasting_texts: list[str]) -> Matrix:
        """The vectors of the new items' gists, of the recent stories, and of the ratings and subjects."""
        # Only the last are worth caching. Recent stories bring their own vectors.
        fresh = self.embedder.embed([shorten(gist, EMBEDDED_CHARS) for gist in gists], cache=False)
        past = np.zeros((len(self.past), fresh.shape[1]), dtype=np.float32)
        missing = []
        for row, story in enumerate(self.past):
            if story.embedder == self.embedder.embed_name and len(story.vector) == 2 * fresh.shape[1]:
                past[row] = np.frombuffer(story.vector, dtype=np.float16)
            else:
                missing.append(row)
        if missing:
            past[missing] = self.embedder.embed([self.past[row].gist for row in missing])
        kept = self.embedder.embed(lasting_texts) if lasting_texts else fresh[:0]
        if kept.shape[1] != fresh.shape[1]:  # the embedder's name now stands for another model
            kept = self.embedder.embed(lasting_texts, cache=False)
        return np.vstack([fresh, past, kept])


def _mean_by_story(candidates: list[Candidate], measure: Callable[[Indexes], Matrix]) -> Matrix:
    """A row a story: the mean of the rows that `measure` gives for its items."""
    sizes = np.array([len(candidate.rows) for candidate in candidates])
    by_item = measure(np.array([row for candidate in candidates for row in candidate.rows]))
    return np.asarray(np.add.reduceat(by_item, np.cumsum(sizes) - sizes) / sizes[:, None], dtype=np.float32)
