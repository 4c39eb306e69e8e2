"""The new items as candidate stories, beside everything that they are compared with."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from statistics import fmean

import numpy as np

from agents.digest.items import Item
from agents.digest.report import Article, Quotation
from agents.digest.similarity import Indexes, Matrix, Texts, Weights
from memory import items as memory
from memory.items import Place, StoredStory
from memory.ratings import Rating
from tools.evidence.terms import terms
from tools.model.errors import ModelError
from tools.model.small.catalog import EMBEDDER
from tools.run import Run
from tools.text import shorten

EMBEDDED_CHARS_PER_RUN = 80_000  # The vectors of further items are estimated.
EMBEDDING_ROUNDS = 8  # The first is an even sample, and the others look for the reader's interests.
MOST_ITEMS_EMBEDDED = 6000  # beyond this, so few would be a poor guide to the rest
EMBEDDED_CHARS = 300  # Embedding is most of a run, and an item's meaning is plain by then.
DELIVERED_STORIES_COMPARED, PASSED_STORIES_COMPARED = 1000, 200
TYPICAL_ITEMS = 5
STORIES_AT_ONCE = 2000
SAME_STAGE_WITHIN = timedelta(hours=12)  # articles further apart may tell different stages of a story
COSINE_ADDED_FOR_ALL_WORDS = 0.2  # of a subject, in an item


@dataclass(eq=False)
class Candidate:
    rows: list[int]  # positions in the pool, the lead's first
    items: list[Item]
    score: float = 0.0
    nearness: dict[str, float] = field(default_factory=dict)  # to each topic and muted subject
    follows: list[str] = field(default_factory=list)
    liked: str = ""  # the title of a liked story that it resembles
    is_disliked: bool = False
    continues: StoredStory | None = None
    told: str = ""  # what earlier digests said of it
    is_repeat: bool = False
    absorbed: StoredStory | None = None  # an unprinted story of the last days that these items carry on
    earlier: list[Article] = field(default_factory=list)
    concern: str = ""  # the task, meeting or ticker that it touches, as a reason
    # Only the stories that may be printed get the rest.
    topic: str = ""
    muted: str = ""
    is_advert: bool = False
    section: str = ""
    place: Place = "passed"
    summary: str = ""
    quotes: list[Quotation] = field(default_factory=list)  # the passages that the summary was made from

    @property
    def lead(self) -> Item:
        return self.items[0]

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
        self.past_rows, self.rating_rows, self._subject_rows = map(np.arange, ends, ends[1:])
        run.stage(f"Comparing {len(items):,} new items")
        gists = [text for part in parts for text in part]
        self.texts = Texts(gists)
        if len(items) <= MOST_ITEMS_EMBEDDED:
            with suppress(ModelError):
                self.texts.vectors = self._embed(gists)
        elif not run.model.off:
            run.hint(f"With over {MOST_ITEMS_EMBEDDED:,} new items, stories were grouped and ranked by words alone.")
        self.nearness = {subject: self._nearness(subject, row) for row, subject in enumerate(subjects, ends[2])}

    def candidate(self, rows: list[int]) -> Candidate:
        """The story of the items at these positions, which come most typical first.

        Its lead is a recent and typical item, with a whole headline and a link.
        """
        typical, latest_time = rows[: max(TYPICAL_ITEMS, len(rows) // 2)], self._now + SAME_STAGE_WITHIN
        times = {row: time for row in typical if (time := self.items[row].published) and time < latest_time}
        newest = max(times.values(), default=self._now)
        latest = [row for row in typical if newest - times.get(row, newest) <= SAME_STAGE_WITHIN][:TYPICAL_ITEMS]
        lead = min(latest, key=lambda row: (self.items[row].title.endswith(("...", "…")), not self.items[row].link))
        rows = [lead, *(row for row in rows if row != lead)]
        return Candidate(rows, [self.items[row] for row in rows])

    def carried_on(
        self, stories: list[Candidate], earlier: Indexes, share_of_margin: float = 1
    ) -> Iterator[tuple[Candidate, list[int]]]:
        """Each story with the indexes into `earlier` of the texts that tell its event, the most alike first."""
        for start in range(0, len(stories), STORIES_AT_ONCE):
            batch = stories[start : start + STORIES_AT_ONCE]
            for story, same_event in zip(batch, mean_by_story(self.texts.same_event, batch, earlier), strict=True):
                margins = (self.texts.margins[story.rows[0]] + self.texts.margins[earlier]) / 2
                related = np.flatnonzero(same_event >= share_of_margin * margins / len(story.rows)).tolist()
                yield story, sorted(related, key=same_event.__getitem__, reverse=True)

    def _nearness(self, subject: str, row: int) -> Weights:
        """How near each item is to the subject at that position: their cosine, raised for the subject's words.

        Without embeddings it is the share of those words, if the item has most of them, and else 0.
        """
        shares = self.texts.shares_of_terms(terms(subject))[: len(self.items)]
        for place, item in enumerate(self.items):
            # A search engine has read more of its hits than we have.
            if _has_initials(item.title, subject) or (item.topic == subject and shares[place]):
                shares[place] = 1
        if (vectors := self.texts.vectors) is None:
            return np.where(2 * shares > 1, shares, 0)
        return np.asarray(vectors[: len(self.items)] @ vectors[row] + COSINE_ADDED_FOR_ALL_WORDS * shares**2)

    def _embed(self, gists: list[str]) -> Matrix:
        """A vector for each of the pool's texts. On a large morning, some items' vectors are estimates."""
        count, has_interests = len(self.items), self.topics or self.muted or self.ratings
        mean_chars = fmean(min(len(gist), EMBEDDED_CHARS) for gist in gists[:count])
        affordable = int(EMBEDDED_CHARS_PER_RUN / mean_chars)
        rounds = EMBEDDING_ROUNDS if has_interests and affordable < count else 1
        per_round = min(count, affordable // rounds)
        known = self._embed_items([step * count // per_round for step in range(per_round)])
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
        return self._search_and_estimate(gists, known, rounds - 1, per_round)

    def _search_and_estimate(self, gists: list[str], known: dict[int, Matrix], rounds: int, per_round: int) -> Matrix:
        """Estimates the vectors that are not `known`, and embeds the items that seem nearest to the reader's interests.

        What one round finds improves the estimates, so the next finds items that share no word with a topic.
        """
        small_embedder = self.model.small(EMBEDDER)
        rough = small_embedder.embed_roughly(gists) if small_embedder else None
        vectors = self.texts.estimate_vectors(known, rough)
        interests = list(vectors[self._subject_rows])
        if self.ratings:
            signs = np.array([-1 if rating.kind == "less" else 1 for rating in self.ratings], np.float32)
            interests.append(signs @ vectors[self.rating_rows])
        for _ in range(rounds):
            cosines = vectors[: len(self.items)] @ np.array(interests).T
            nearest = dict.fromkeys(np.argsort(-cosines, axis=0).ravel().tolist())  # the interests take turns
            known |= self._embed_items([row for row in nearest if row not in known][:per_round])
            vectors = self.texts.estimate_vectors(known, rough)
        return vectors

    def _embed_items(self, rows: list[int]) -> dict[int, Matrix]:
        gists = [shorten(self.items[row].gist, EMBEDDED_CHARS) for row in rows]
        return dict(zip(rows, self.embedder.embed(gists, cache=False), strict=True))


def mean_by_story(measure: Callable[[Indexes, Indexes], Matrix], stories: list[Candidate], columns: Indexes) -> Matrix:
    """For each story and each text in `columns`, the mean of a measure of `Texts` over the story's items."""
    sizes = np.array([len(story.rows) for story in stories])
    by_item = measure(np.array([row for story in stories for row in story.rows]), columns)
    return np.asarray(np.add.reduceat(by_item, np.cumsum(sizes) - sizes) / sizes[:, None], dtype=np.float32)


def _has_initials(headline: str, subject: str) -> bool:
    """Whether the headline has the subject's initials, as "AI" for artificial intelligence."""
    initials = "".join(word[0] for word in subject.upper().split() if word.isalpha())
    return len(initials) > 1 and initials in headline and bool(re.search(rf"\b{initials}s?\b", headline))
