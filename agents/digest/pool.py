"""The new items as candidate stories, beside everything that they are compared with."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from statistics import fmean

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
from tools.model.small.catalog import EMBEDDER
from tools.run import Run
from tools.text import shorten

MOST_ITEMS_OF_AN_ORDINARY_MORNING = 700
# A larger morning embeds an even sample, and then some rounds of the items that may be for the reader.
LARGE_MORNING_EMBEDDED_ITEMS, LARGE_MORNING_EMBEDDED_CHARS = 2000, 110_000  # at most
SHARE_SAMPLED, SEARCH_ROUNDS = 0.25, 6
MOST_ITEMS_EMBEDDED = 6000  # beyond this, so few would be a poor guide to the rest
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
        self.is_large = len(items) > MOST_ITEMS_OF_AN_ORDINARY_MORNING
        self.past = memory.recently_delivered(run.today, DELIVERED_STORIES_COMPARED)
        self.past += memory.recently_passed(run.today, PASSED_STORIES_COMPARED)
        is_private = any(item.is_newsletter for item in items) or any(story.has_newsletter for story in self.past)
        self.embedder = run.model.local if is_private or not all(rating.url for rating in ratings) else run.model
        parts = [[source.gist for source in part] for part in (items, self.past, ratings)] + [subjects]
        ends = np.cumsum([len(part) for part in parts])
        self.past_rows, self.rating_rows, self._subject_rows = (np.arange(*ends[at : at + 2]) for at in range(3))
        run.stage(f"Comparing {len(items):,} new items")
        gists = [text for part in parts for text in part]
        self.texts = Texts(gists)
        if len(items) <= MOST_ITEMS_EMBEDDED:
            with suppress(ModelError):
                self.texts.vectors = self._embed(gists)
        elif not run.model.off:
            run.hint(
                f"With more than {MOST_ITEMS_EMBEDDED:,} new items, stories were grouped and ranked by words alone."
            )
        self.nearness = {
            subject: nearness(self.texts, items, subject, row)
            for subject, row in zip(subjects, self._subject_rows, strict=True)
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

    def _embed(self, gists: list[str]) -> Matrix:
        """A vector for each of the pool's texts. On a large morning, most items' vectors are estimates."""
        count, has_interests = len(self.items), self.topics or self.muted or self.ratings
        mean_chars = fmean(min(len(gist), EMBEDDED_CHARS) for gist in gists[:count])
        affordable = min(LARGE_MORNING_EMBEDDED_ITEMS, int(LARGE_MORNING_EMBEDDED_CHARS / mean_chars))
        sampled = count
        if self.is_large and affordable < count:
            sampled = int(SHARE_SAMPLED * affordable) if has_interests else affordable
        known = self._embed_items([step * count // sampled for step in range(sampled)])
        width = len(known[0])
        for row, story in enumerate(self.past, count):
            if story.embedder == self.embedder.embed_name and len(story.vector) == 2 * width:
                known[row] = np.frombuffer(story.vector, dtype=np.float16).astype(np.float32)
        # Unlike the items, the other texts come again, and are worth caching.
        if missing := [row for row in range(count, len(gists)) if row not in known]:
            vectors = self.embedder.embed([gists[row] for row in missing])
            if vectors.shape[1] != width:  # the embedder's name now stands for another model
                vectors = self.embedder.embed([gists[row] for row in missing], cache=False)
            known.update(zip(missing, vectors, strict=True))
        if len(known) == len(gists):
            return np.array([known[row] for row in range(len(gists))])
        return self._search_and_estimate(gists, known, (affordable - sampled) // SEARCH_ROUNDS)

    def _search_and_estimate(self, gists: list[str], known: dict[int, Matrix], per_round: int) -> Matrix:
        """Estimates the vectors that are not `known`, and embeds the items that seem nearest to the reader's interests.

        What one round finds improves the estimates, so the next finds items that share no word with a topic.
        """
        small_embedder = self.model.small(EMBEDDER)
        rough = small_embedder.embed_roughly(gists) if small_embedder else None
        vectors = self.texts.estimate_vectors(known, rough)
        interests = [known[row] for row in self._subject_rows]
        if self.ratings:
            signs = np.array([-1 if rating.kind == "less" else 1 for rating in self.ratings], np.float32)
            interests.append(signs @ vectors[self.rating_rows])
        for _ in range(SEARCH_ROUNDS if interests else 0):
            cosines = vectors[: len(self.items)] @ np.array(interests).T
            nearest = dict.fromkeys(np.argsort(-cosines, axis=0).ravel().tolist())  # the interests take turns
            known |= self._embed_items([row for row in nearest if row not in known][:per_round])
            vectors = self.texts.estimate_vectors(known, rough)
        return vectors

    def _embed_items(self, rows: list[int]) -> dict[int, Matrix]:
        gists = [shorten(self.items[row].gist, EMBEDDED_CHARS) for row in rows]
        return dict(zip(rows, self.embedder.embed(gists, cache=False), strict=True))


def _mean_by_story(candidates: list[Candidate], measure: Callable[[Indexes], Matrix]) -> Matrix:
    """A row a story: the mean of the rows that `measure` gives for its items."""
    sizes = np.array([len(candidate.rows) for candidate in candidates])
    by_item = measure(np.array([row for candidate in candidates for row in candidate.rows]))
    return np.asarray(np.add.reduceat(by_item, np.cumsum(sizes) - sizes) / sizes[:, None], dtype=np.float32)
