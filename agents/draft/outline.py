"""What a draft on a topic will say: its point, a story's stages by date or a subject's sides, and its angle."""

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from agents.draft.angles import Angle
from agents.draft.formats import Format
from agents.draft.kinds import Kind, kind_of
from agents.draft.material import Material, leans_back, speaks_as_author
from agents.research.library import Library
from agents.research.overview import main_passages
from tools.evidence.classifier import classify
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import BEARS, CANDIDATES, best_first, rank
from tools.evidence.retelling import whole_sentences
from tools.evidence.selection import OVERTAKEN, best_of_each_page, opening
from tools.evidence.terms import terms
from tools.model.small.catalog import RANKER

ENDINGS, SETTLES = Path(__file__).with_name("endings.txt"), 0.5
MAIN_PASSAGES, SAMPLED = 30, 8
SAME_STAGE = timedelta(days=1)
SQUARELY = 2.0  # the ranker's log odds from which a passage is about the subject, and does not just mention it
OPENING_PASSAGES, BEST_PASSAGES = 3, 10
FEWEST_SENTENCES = 2
INTERVIEW = 0.5  # With fewer passages than this free of “I”, a page is someone's opinion after its opening.


@dataclass(frozen=True)
class Section:
    role: Literal["lead", "stage", "side", "angle"]
    sentences: list[Passage]
    day: date | None = None
    """Of a stage's report."""
    is_past: bool = False
    """Later reports may have overtaken all but what happened."""


class Outliner:
    def __init__(self, topic: str, angle: Angle, library: Library, form: Format) -> None:
        self._topic, self._angle, self._passages, self._form = topic, angle, library.passages, form
        self._model = library.run.model
        self._main = main_passages(angle.subject, library, MAIN_PASSAGES)
        self._scores = rank(angle.subject, self._passages, self._model, 2 * CANDIDATES)
        self._reports = self._news_reports() if self._is_story() else []
        self._sequels = self._later_mentions() if self._reports else []
        days = [*map(_day, self._reports), *(one.day for one in self._sequels)] or [one.day for one in self._main]
        # In a story, a day can overtake what was expected.
        fresh_for = SAME_STAGE if self._reports else OVERTAKEN
        self._material = Material(angle.subject, max(days, default=date.min), fresh_for, self._model)

    def outline(self) -> list[Section]:
        """The lead first. Empty when nothing is on the subject."""
        lead = self._outcome() if self._reports else []
        if not (lead := lead or self._material.take(self._main, most=3)):
            return []
        self._material.latest = lead if self._reports else []
        angled = self._angled(self._form.sections // 2)
        count = self._form.sections - len(angled)
        body = self._story(count) if len(self._reports) > 1 else self._sides(count)
        return [Section("lead", lead), *body, *angled]

    def _is_story(self) -> bool:
        """Whether the best passages tell of events more than of how things are."""
        kinds = [kind_of(one.text, self._model) for best in self._main[:SAMPLED] for one in whole_sentences(best)]
        return kinds.count(Kind.HAPPENED) + kinds.count(Kind.PENDING) > kinds.count(Kind.LASTING)

    def _news_reports(self) -> list[Document]:
        """Dated pages that open with the subject, best first."""
        pages = best_of_each_page(one for one in self._scores if one.document.published)
        scores = rank(self._angle.subject, [opening(one, self._passages) for one in pages.values()], self._model)
        floor = max(BEARS, min(SQUARELY, max(scores.values(), default=0) - SQUARELY))
        return [one.document for one, score in scores.items() if score >= floor]

    def _later_mentions(self) -> list[Passage]:
        """How a story ended is often told only in passing, by a later page on something else. Newest first."""
        last = max(map(_day, self._reports))
        later = [one for one, score in self._scores.items() if score >= SQUARELY and one.day - last > OVERTAKEN]
        return sorted(best_of_each_page(later).values(), key=lambda one: one.day, reverse=True)[:3]

    def _outcome(self) -> list[Passage]:
        """The newest news."""
        subject = set(terms(self._angle.subject))
        for mention in sorted(self._sequels, key=lambda one: -self._scores[one]):
            told = [one for one in mention.sentences() if subject & set(terms(one.text)) or leans_back(one.text)]
            if self._ending(told) and (ending := self._material.take(told, most=2)):
                return ending
        # A page that is kept up to date may have the end of a story under the date of its start.
        newest = max(map(_day, self._reports))
        recent = [page for page in self._reports if newest - _day(page) <= OVERTAKEN]
        openings = [one for page in recent for passage in self._of(page)[:2] for one in whole_sentences(passage)]
        last = next(page for page in recent if newest - _day(page) <= SAME_STAGE)
        ending = self._ending([one for one in openings if subject & set(terms(one.text))])
        return self._material.take([*ending, *self._telling(ending[0].document if ending else last)], most=3)

    def _ending(self, sentences: list[Passage]) -> list[Passage]:
        """The one that most clearly settles a story, if any does."""
        past = [one for one in sentences if kind_of(one.text, self._model) is Kind.HAPPENED]
        scores = {one: classify(one.text, ENDINGS, self._model).get("ending", 0) for one in past}
        return [one for one in best_first(scores) if scores[one] >= SETTLES][:1]

    def _story(self, count: int) -> list[Section]:
        """The best report of each stage, the newest stage for certain, and then further reports."""
        stages: list[Document] = []
        for page in self._reports:
            if all(abs(_day(page) - _day(other)) > SAME_STAGE for other in stages):
                stages.append(page)
        sections: list[Section] = []
        odd: list[Passage] = []
        for page in dict.fromkeys([max(stages, key=_day), *stages, *self._reports]):
            if len(sections) < count:
                passages = self._telling(page)
                is_past = self._material.is_old(passages[0])
                if len(sentences := self._material.take(passages, is_past=is_past)) >= FEWEST_SENTENCES:
                    sections.append(Section("stage", sentences, page.published, is_past))
                else:
                    odd += sentences
        if len(odd) >= FEWEST_SENTENCES and len(sections) < count:
            sections.append(Section("stage", sorted(odd, key=lambda one: one.day), is_past=True))
        return sorted(sections, key=lambda section: section.sentences[0].day)

    def _sides(self, count: int) -> list[Section]:
        """Each starts from the best passage that is left, and adds those most like it."""
        sections: list[Section] = []
        left = list(self._main)
        while left and len(sections) < count:
            seed = left.pop(0)
            floor = BEARS if self._model.small(RANKER) else 0
            alike = [one for one, score in rank(seed.text, left, self._model).items() if score >= floor]
            if len(sentences := self._material.take([seed, *alike[:2]])) >= FEWEST_SENTENCES:
                sections.append(Section("side", sentences))
        return sections

    def _angled(self, count: int) -> list[Section]:
        """From the passages on the subject that speak of whom it affects, the current ones first."""
        wanted = set(terms(self._angle.affected)) - set(terms(self._angle.subject))
        pages = {*self._reports, *(passage.document for passage in self._main)}
        held = {one: len(wanted & set(terms(one.text))) for one in self._passages if one.document in pages}
        fullest = max([1, *held.values()])
        near = [one for one in held if held[one] == fullest and not speaks_as_author(one.text)]
        best = sorted(rank(self._topic, near, self._model) if count else [], key=self._material.is_old)
        taken = [self._material.take(best[2 * at : 2 * at + 2]) for at in range(count)]
        return [Section("angle", sentences) for sentences in taken if len(sentences) >= FEWEST_SENTENCES]

    def _telling(self, page: Document) -> list[Passage]:
        """Its opening, where a report tells the most, and its best passages."""
        own = self._of(page)
        reported = [one for one in own if not speaks_as_author(one.text)]
        if len(reported) < INTERVIEW * len(own):
            return own[:1]
        best = list(rank(self._angle.subject, reported, self._model, 2 * BEST_PASSAGES))[:BEST_PASSAGES]
        return [passage for at, passage in enumerate(own) if at < OPENING_PASSAGES or passage in best]

    def _of(self, page: Document) -> list[Passage]:
        return [passage for passage in self._passages if passage.document is page]


def _day(page: Document) -> date:
    return page.published or date.min
