"""Scores each sentence as an answer to a question, alone or as the second step of a chain.

"Which river runs through the author's birthplace?" is answered by a page that never names the author. Such a page
is reached from an anchor, a sentence on what the question does name, over a name that the two have in common.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tools.evidence.checking.vocabulary import CALENDAR
from tools.evidence.passages import Paragraph, Sentence
from tools.evidence.question import Question
from tools.evidence.terms import coverage, names, rarities, terms

ANCHORS = 3
CANDIDATES = 300
WORTH_A_STEP = 0.1  # the share of the question that an anchor must add
PLAIN_QUESTION_LINK = 0.4
TELLING_LINK = 0.5  # points of score; a link that adds less is a coincidence, and is neither read nor quoted
# Fitted by a listwise regression on the benchmark's tuning questions, and rounded.
WEIGHTS = {
    "sentence": 2.5,
    "with_title": 2.5,
    "with_previous": 3.3,
    "paragraph": 4.7,
    "phrases": 0.3,
    "right_sort": 3.0,
    "opens_page": 0.9,
    "anchor_page": 1.8,
    "chain_sentence": 1.0,
    "chain_paragraph": 3.4,
    "chain_needed": 1.8,
    "chain_to_title": 0.8,
    "chain_right_sort": 1.8,
    "whole_names": 1.1,
    "only_asks": -5,  # set by judgement: encyclopedias ask too few questions to fit it
    "meaning": 2.5,
}
_NATIONALITY = re.compile(r"\w+(?:ian|can|ean|ish|ese|ench|erman)")


@dataclass(frozen=True)
class Candidate:
    sentence: Sentence
    features: dict[str, float]
    via: Sentence | None
    """The sentence on another page that leads from the question to this one."""

    @cached_property
    def score(self) -> float:
        return _score(self.features)

    @cached_property
    def terms(self) -> frozenset[str]:
        """With those of its title, the sentence before it and its link."""
        around = (self.sentence, self.sentence.previous, self.via)
        return frozenset[str]().union(*(sentence.titled_terms for sentence in around if sentence))


@dataclass(frozen=True)
class Anchor:
    sentence: Sentence
    strength: float
    bridges: dict[str, Sentence]
    """The names that it adds to the question, each with the sentence that has it."""
    open_weights: dict[str, float]
    """The question's terms that it leaves open."""


class Relevance:
    """One question held against the sentences that were read for it."""

    def __init__(self, question: Question, sentences: Sequence[Sentence]) -> None:
        self.question = question
        self.sentences = sentences = [sentence for sentence in sentences if not sentence.gives_orders]
        self.weights = rarities(question.terms, [sentence.terms for sentence in sentences])
        self._name_weights = {term: self.weights.get(term, 0) for term in question.name_terms}
        self.named_subjects = set(filter(question.is_about, {s.paragraph.subject_terms for s in sentences}))
        self._own = {sentence: self._own_features(sentence) for sentence in sentences}
        self.gap = 1 - max((own["with_previous"] for own in self._own.values()), default=0)
        """The share of the question that even the best sentence, with the one before it, leaves open."""

    @cached_property
    def anchors(self) -> list[Anchor]:
        """The best sentence of each of the pages that match the question most directly."""
        direct = {sentence: self._directness(sentence) for sentence in self.sentences}
        best: dict[int, Sentence] = {}
        for sentence in sorted(direct, key=lambda sentence: -direct[sentence]):
            if direct[sentence] and len(best) < ANCHORS:
                best.setdefault(sentence.document, sentence)
        top = max(direct.values(), default=0)
        return [
            Anchor(
                sentence,
                (direct[sentence] / top) ** 3,
                self._bridges(sentence),
                {term: weight for term, weight in self.weights.items() if term not in sentence.titled_terms},
            )
            for sentence in best.values()
        ]

    @cached_property
    def candidates(self) -> list[Candidate]:
        """The likeliest sentences, best first."""
        scored = [self._candidate(sentence) for sentence in self.sentences if self._own[sentence]["paragraph"]]
        return sorted(scored, key=lambda candidate: -candidate.score)[:CANDIDATES]

    def _own_features(self, sentence: Sentence) -> dict[str, float]:
        previous = sentence.previous.terms if sentence.previous else frozenset()
        return {
            "sentence": coverage(self.weights, sentence.terms),
            "with_title": coverage(self.weights, sentence.titled_terms),
            "with_previous": coverage(self.weights, sentence.titled_terms | previous),
            "paragraph": coverage(self.weights, sentence.paragraph.terms),
            "phrases": len(self.question.pairs & sentence.pairs) / max(len(self.question.pairs), 1),
        }

    def _directness(self, sentence: Sentence) -> float:
        own = self._own[sentence]
        named = sentence.paragraph.subject_terms in self.named_subjects
        extras = own["with_previous"] + own["phrases"] + named + coverage(self._name_weights, sentence.titled_terms)
        extras += self._share_of_names(sentence, None) if own["with_title"] else 0
        return own["with_title"] + 0.7 * own["paragraph"] + 0.5 * extras

    def _bridges(self, anchor: Sentence) -> dict[str, Sentence]:
        paragraph = anchor.paragraph
        bridges = {} if paragraph.subject_terms in self.named_subjects else {paragraph.subject: anchor}
        for sentence in [anchor, *paragraph.sentences[:4]]:
            for name in names(sentence.text):
                stems = frozenset(terms(name))
                known = stems <= self.question.terms or stems & paragraph.subject_terms
                common = name.lower() in CALENDAR or _NATIONALITY.fullmatch(name)
                if not (known or common or (" " not in name and sentence.text.startswith(name))):
                    bridges.setdefault(name, sentence)
        return bridges

    @cached_property
    def _bridge_terms(self) -> dict[str, frozenset[str]]:
        return {name: frozenset(terms(name)) for anchor in self.anchors for name in anchor.bridges}

    def _candidate(self, sentence: Sentence) -> Candidate:
        paragraph = sentence.paragraph
        right_sort = self.question.could_be_answered_by(sentence.text)
        chain: dict[str, float] = {}
        via = None
        for anchor in self.anchors:
            link, origin = self._link(anchor, sentence)
            if not link:
                continue
            strength = link * anchor.strength * (1 if self.question.is_nested else PLAIN_QUESTION_LINK)
            still_open = sum(anchor.open_weights.values()) + 0.1
            features = {
                "chain_sentence": strength * coverage(anchor.open_weights, sentence.titled_terms) / still_open,
                "chain_paragraph": strength * coverage(anchor.open_weights, paragraph.terms) / still_open,
                "chain_needed": strength * self.gap,
                "chain_to_title": strength * (link == 1),
                "chain_right_sort": strength * right_sort,
            }
            adds = coverage(self.weights, origin.paragraph.terms - paragraph.terms)
            if adds > WORTH_A_STEP and sum(features.values()) > sum(chain.values()):
                chain, via = features, origin
        own = self._own[sentence] | {
            "right_sort": right_sort,
            "only_asks": sentence.text.rstrip('"”').endswith(("?", "？")),
            "whole_names": self._share_of_names(sentence, via),
            "opens_page": paragraph.number == sentence.position == 0,
            "anchor_page": self.gap * (sentence.document == self.anchors[0].sentence.document),
        }
        return Candidate(sentence, own | chain, via if _score(chain) >= TELLING_LINK else None)

    def _share_of_names(self, sentence: Sentence, via: Sentence | None) -> float:
        """How many of the question's names stand whole in the sentence, its title or its link."""
        texts = " ".join(f"{s.paragraph.subject} {s.text}" for s in (sentence, via) if s).casefold()
        return sum(name.casefold() in texts for name in self.question.names) / max(len(self.question.names), 1)

    def _link(self, anchor: Anchor, sentence: Sentence) -> tuple[float, Sentence]:
        """How firmly, from 0 to 1, the anchor's page leads to the sentence, and the sentence in which it does."""
        start, end = anchor.sentence.paragraph, sentence.paragraph
        if start.document == end.document or not anchor.open_weights:
            return 0, anchor.sentence
        named = start.subject_terms in self.named_subjects
        if not (named and end.subject_terms <= start.subject_terms) and (mention := _mention(end, anchor.sentence)):
            return 1, mention
        points_back = start.subject_terms <= end.terms and not start.subject_terms <= end.subject_terms
        if points_back and not named:
            return 0.8, anchor.sentence
        for link, present in ((0.8, end.subject_terms), (0.6, sentence.terms), (0.4, end.terms)):
            for name, origin in anchor.bridges.items():
                if self._bridge_terms[name] and self._bridge_terms[name] <= present:
                    return link, origin
        return 0, anchor.sentence


def _score(features: dict[str, float]) -> float:
    return sum(WEIGHTS[name] * value for name, value in features.items())


def _mention(target: Paragraph, anchor: Sentence) -> Sentence | None:
    """The sentence at or near the anchor that names the target's subject."""
    subject = target.subject.partition(",")[0]
    if not target.subject_terms & anchor.paragraph.terms or subject not in anchor.paragraph.text:
        return None
    return next((near for near in [anchor, *anchor.paragraph.sentences] if subject in near.text), None)


def with_context(candidates: Sequence[Candidate]) -> list[Sentence]:
    """Each sentence after those that it needs: the link of its chain, and the one that it points back to."""
    needed = ((c.via, c.sentence.previous if c.sentence.points_back else None, c.sentence) for c in candidates)
    return list(dict.fromkeys(sentence for group in needed for sentence in group if sentence))
