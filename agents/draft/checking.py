"""Holds what the model wrote against the notes: each sentence is cited, marked for the author, or removed."""

from rapidfuzz.distance import Indel

from agents.draft.piece import DraftSentence
from tools.evidence.claims import backing_quotes, entailment, unsupported_details
from tools.evidence.passages import Passage, with_labels, word_count
from tools.evidence.ranking import closest_sentences
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.text import STOP_WORDS, words

REPEATS = 0.7  # the share of a sentence's terms that one earlier sentence has, for it to say nothing new
COPIED = 0.92  # a sentence this like its note is shown as the quotation that it is
SHORTEST_SENTENCE = 4
LONGEST_HEADING = 10
ENDINGS = tuple('.!?。！？"”’')


class Checker:
    def __init__(self, notes: list[Passage], voice_samples: list[str], model: Model) -> None:
        self._model, self._evidence = model, with_labels(notes)
        self._known = frozenset(terms(self._evidence))
        # Any word that could only have come from a sample may be one of its facts.
        self._private = frozenset(terms("\n".join(voice_samples))) - self._known
        self._said: list[frozenset[str]] = []

    def admit(self, text: str, notes: list[Passage], *, follows_on: bool = False) -> DraftSentence | None:
        """The sentence with the notes that it rests on, or None if it has no place in the draft.

        `follows_on` says that the sentence before it was kept.
        """
        stems = frozenset(terms(text))
        whole = text.endswith(ENDINGS) and word_count(text) >= SHORTEST_SENTENCE
        if not whole or self._repeats(stems) or stems & self._private:
            return None
        if not follows_on and _leans_back(text, notes):
            return None
        sentence = self._rest_on(text, notes)
        if sentence:
            self._said.append(stems)
        return sentence

    def allows_heading(self, text: str, notes: list[Passage]) -> bool:
        """Headings carry no citation or mark, so they must be made of their own notes' words."""
        stems, evidence = frozenset(terms(text)), with_labels(notes)
        fitting = bool(stems) and word_count(text) <= LONGEST_HEADING and stems <= frozenset(terms(evidence))
        is_word_list = text.count(", ") > 1
        return fitting and not is_word_list and self._is_plausible(text, evidence)

    def allows_question(self, text: str) -> bool:
        """A question to the reader claims nothing, provided that it brings no detail of its own."""
        stems = frozenset(terms(text))
        on_topic = len(stems & self._known) > len(stems) / 3 and not stems & self._private
        return text.endswith(("?", "？")) and on_topic and not unsupported_details(text, self._evidence)

    def _repeats(self, stems: frozenset[str]) -> bool:
        return any(len(stems & earlier) >= REPEATS * len(stems) for earlier in self._said)

    def _rest_on(self, text: str, notes: list[Passage]) -> DraftSentence | None:
        for note in notes:
            if Indel.normalized_similarity(words(text), words(note.text)) >= COPIED:
                return DraftSentence(note.text, (note,), "quoted")
        # The chat model is asked last, and once at most.
        nearest = closest_sentences(text, notes, fewest_new=2)
        if not nearest or not self._is_plausible(text, with_labels(nearest)):
            return None
        cited = tuple(note for note in notes if any(quote.text in note.text for quote in nearest))
        return DraftSentence(text, cited, "checked" if backing_quotes(text, notes, self._model) else "unverified")

    def _is_plausible(self, text: str, evidence: str) -> bool:
        """Its details are in the evidence, and it follows more likely than not."""
        if unsupported_details(text, evidence):
            return False
        return any(follows > 0 for follows, _ in entailment([(evidence, text)], self._model) or [])


def _leans_back(text: str, notes: list[Passage]) -> bool:
    """Whether it opens with a small word that the model brought in, as "It" or "However" would be."""
    opening = set(words(text)[:1]) & STOP_WORDS
    return bool(opening.difference(*(words(note.text) for note in closest_sentences(text, notes, fewest_new=2))))
