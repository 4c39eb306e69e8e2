"""What a draft on a topic will say: its point, a story's stages by date or a subject's sides, and its angle."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from itertools import dropwhile, islice
from typing import Literal

from agents.draft.angles import Angle
from agents.draft.ending import SAME_STAGE, ending_of
from agents.draft.formats import Format
from agents.draft.kinds import Kind, kind_of
from agents.draft.material import Material, is_prose, speaks_as_author
from agents.research.library import Library
from agents.research.overview import main_passages
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import BEARS, CANDIDATES, best_first, rank
from tools.evidence.retelling import whole_sentences
from tools.evidence.selection import OVERTAKEN, best_of_each_page
from tools.evidence.terms import terms

MAIN_PASSAGES, SAMPLED = 30, 8
SQUARELY = 2.0  # the ranker's log odds from which a passage is about the subject, and does not just mention it
PAGES_WEIGHED, LEAD_REPORTS, OPENING_PASSAGES, ANGLE_PASSAGES = 10, 4, 6, 4
SPARE = 1  # sections
FEWEST_SENTENCES, LEAD_SENTENCES = 2, 3


@dataclass(frozen=True)
class Section:
    role: Literal["lead", "stage", "side", "angle"]
    sentences: list[Passage]
    day: date | None = None
    """Of its report, in a story."""
    is_past: bool = False
    """Later reports may have overtaken all but what happened."""

    @property
    def place(self) -> tuple[int, date]:
        """In the post. The outline has them in the order of their worth."""
        return {"lead": 0, "angle": 2}.get(self.role, 1), self.day or date.min


class Outliner:
    def __init__(self, topic: str, angle: Angle, library: Library, form: Format) -> None:
        self._topic, self._angle, self._passages, self._form = topic, angle, library.passages, form
        self._model, self._today = library.run.model, library.run.today
        self._news = cache(self._opening_of)  # Weighing a report, the lead and its stage all read it.
        self._main = main_passages(angle.subject, library, MAIN_PASSAGES)
        self._scores = rank(angle.subject, self._passages, self._model, 2 * CANDIDATES)
        self._reports = self._news_reports() if self._is_story() else []
        self._sequels = self._later_mentions() if self._reports else []
        days = list(map(_day, self._reports)) or [one.day for one in self._main]
        # In a story, a day can overtake what was expected.
        fresh_for = SAME_STAGE if self._reports else OVERTAKEN
        self._material = Material(max(days, default=date.min), fresh_for, self._model)

    def outline(self) -> list[Section]:
        """The lead first. Empty when nothing is on the subject. It has sections to spare, since some will fail."""
        sides = self._sides()
        if not (lead := self._outcome() if self._reports else next(sides, None)) or not lead.sentences:
            return []
        body = self._story() if len(self._reports) > 1 else sides
        if self._form.is_brief:
            return [replace(lead, role="lead")]
        return [replace(lead, role="lead"), *self._angled(), *islice(body, self._form.sections + SPARE)]

    def _is_story(self) -> bool:
        """Whether the best passages tell of events more than of how things are."""
        kinds = [kind_of(one.text, self._model) for best in self._main[:SAMPLED] for one in whole_sentences(best)]
        return kinds.count(Kind.HAPPENED) + kinds.count(Kind.PENDING) > kinds.count(Kind.LASTING)

    def _news_reports(self) -> list[Document]:
        """Dated pages whose headline and opening are on the subject, best first."""
        pages = best_of_each_page(one for one in self._scores if one.document.published)
        weighed, subject = list(pages)[:PAGES_WEIGHED], self._angle.subject
        starts = [Passage(" ".join(one.text for one in self._news(page)[:3]), page) for page in weighed]
        headlines = [
            Passage(page.title or start.text, Document("", "", page.url))
            for page, start in zip(weighed, starts, strict=True)
        ]
        by_start, by_headline = (rank(subject, own, self._model) for own in (starts, headlines))
        scores = {
            one: (by_start.get(one, BEARS) + by_headline.get(headline, BEARS)) / 2
            for one, headline in zip(starts, headlines, strict=True)
        }
        floor = max(BEARS, min(0, max(scores.values(), default=0) - SQUARELY))
        return [one.document for one in best_first(scores) if scores[one] >= floor]

    def _later_mentions(self) -> list[Passage]:
        """How a story ended is often told only in passing, by a later page on something else. Best first."""
        last = max(map(_day, self._reports))
        later = [one for one, score in self._scores.items() if score >= SQUARELY and one.day - last > OVERTAKEN]
        return list(best_of_each_page(later).values())[:3]

    def _outcome(self) -> Section:
        """The sentences that say how the story ended, or else the opening of the best of its recent reports."""
        newest = max(map(_day, self._reports))
        recent = [self._news(page) for page in self._reports if newest - _day(page) <= OVERTAKEN]
        told = [*(mention.sentences() for mention in self._sequels), *recent[:LEAD_REPORTS]]
        ending = ending_of(self._angle.subject, told, self._model)
        self._material.newest = max([self._material.newest, *(one.day for one in ending)])
        sentences = (self._material.take(ending, settled=True) or self._material.take(recent[0]))[:LEAD_SENTENCES]
        return Section("lead", sentences, is_past=bool(sentences) and self._material.is_old(sentences[0]))

    def _story(self) -> Iterator[Section]:
        """The best report of each stage, the newest stage for certain, and then further reports."""
        stages: list[Document] = []
        for page in self._reports:
            if all(abs(_day(page) - _day(other)) > SAME_STAGE for other in stages):
                stages.append(page)
        for page in dict.fromkeys([max(stages, key=_day), *stages, *self._reports]):
            if len(sentences := self._material.take(self._news(page))) >= FEWEST_SENTENCES:
                is_past = self._material.is_old(sentences[0]) or self._today - _day(page) > OVERTAKEN
                yield Section("stage", sentences, page.published, is_past)

    def _sides(self) -> Iterator[Section]:
        """Each starts from the best passage that is left."""
        used: set[Passage] = set()
        for seed in self._main:
            if seed not in used:
                own = [one for one in self._from(seed) if one not in used]
                used.update(own)
                if sentences := self._material.take(own):
                    yield Section("side", sentences)

    def _angled(self) -> list[Section]:
        """From the best passages on the subject that speak of whom it affects, the current ones first."""
        wanted = set(terms(self._angle.affected)) - set(terms(self._angle.subject))
        pages = {*self._reports, *(passage.document for passage in self._main)}
        held = {one: len(wanted & set(terms(one.text))) for one in self._passages if one.document in pages}
        fullest = max([1, *held.values()])
        near = [one for one in held if held[one] == fullest and not speaks_as_author(one.text)]
        best = sorted(rank(self._topic, near, self._model), key=self._material.is_old)[:ANGLE_PASSAGES]
        sentences = [one for passage in best for one in self._material.take([passage])]
        return [Section("angle", sentences, is_past=all(map(self._material.is_old, sentences)))] if sentences else []

    def _opening_of(self, page: Document) -> list[Passage]:
        """The sentences of its opening, where a report tells the most."""
        every = [one for passage in self._of(page)[:OPENING_PASSAGES] for one in passage.sentences()]
        return list(dropwhile(lambda one: not is_prose(one, self._model), every))

    def _from(self, passage: Passage) -> list[Passage]:
        """With the one after it."""
        own = self._of(passage.document)
        return own[own.index(passage) :][:2]

    def _of(self, page: Document) -> list[Passage]:
        return [passage for passage in self._passages if passage.document is page]


def _day(page: Document) -> date:
    return page.published or date.min
