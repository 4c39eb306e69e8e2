"""Holds what the model wrote against the notes: each sentence is cited, marked for the author, or removed."""

from itertools import combinations

from rapidfuzz.distance import Indel

from agents.draft.outline import Note
from agents.draft.piece import DraftSentence
from tools.evidence.claims import ENOUGH_GROUNDING, support, unsupported_details
from tools.evidence.passages import word_count
from tools.evidence.terms import terms
from tools.text import words

WORTH_CHECKING = 0.45  # the support from which a loose rewording is shown, marked, rather than removed
REPEATS = 0.7  # the share of a sentence's terms that one earlier sentence has, for it to say nothing new
COPIED = 0.92  # a sentence this like its note is shown as the quotation that it is
SHORTEST_SENTENCE = 4
LONGEST_HEADING = 10
ENDINGS = tuple('.!?。！？"”’')


class Checker:
    def __init__(self, notes: list[Note], voice_samples: list[str]) -> None:
        self._evidence = _text_of(notes)
        self._known = frozenset(terms(self._evidence))
        # Any word that could only have come from a sample may be one of its facts.
        self._private = frozenset(terms("\n".join(voice_samples))) - self._known
        self._said: list[frozenset[str]] = []

    def admit(self, text: str, notes: list[Note]) -> DraftSentence | None:
        """The sentence with the notes that it rests on, or None if it has no place in the draft."""
        stems = frozenset(terms(text))
        whole = text.endswith(ENDINGS) and word_count(text) >= SHORTEST_SENTENCE
        if not whole or self._repeats(stems) or stems & self._private:
            return None
        sentence = self._rest_on(text, notes)
        if sentence:
            self._said.append(stems)
        return sentence

    def allows_heading(self, text: str, notes: list[Note]) -> bool:
        """Headings carry no citation or mark, so they must be made of their own notes' words."""
        stems, evidence = frozenset(terms(text)), _text_of(notes)
        fitting = bool(stems) and word_count(text) <= LONGEST_HEADING and stems <= frozenset(terms(evidence))
        is_word_list = text.count(", ") > 1
        return fitting and not is_word_list and support(text, evidence) >= WORTH_CHECKING

    def allows_question(self, text: str) -> bool:
        """A question to the reader claims nothing, provided that it brings no detail of its own."""
        stems = frozenset(terms(text))
        on_topic = len(stems & self._known) > len(stems) / 3 and not stems & self._private
        return text.endswith(("?", "？")) and on_topic and not unsupported_details(text, self._evidence)

    def _repeats(self, stems: frozenset[str]) -> bool:
        return any(len(stems & earlier) >= REPEATS * len(stems) for earlier in self._said)

    def _rest_on(self, text: str, notes: list[Note]) -> DraftSentence | None:
        for note in notes:
            if Indel.normalized_similarity(words(text), words(note.quote)) >= COPIED:
                return DraftSentence(note.quote, (note,), "quoted")
        scores = {choice: support(text, _text_of(choice)) for size in (1, 2) for choice in combinations(notes, size)}
        # A second note is cited only if no single one is enough, and it adds something.
        enough = [choice for choice in scores if len(choice) == 1 and scores[choice] >= ENOUGH_GROUNDING]
        best = max(enough or scores, key=lambda choice: scores[choice] - 0.05 * len(choice))
        # Words from two notes may be joined wrongly, as when one's deed is given to the other's person.
        if enough:
            return DraftSentence(text, best, "checked")
        return DraftSentence(text, best, "unverified") if scores[best] >= WORTH_CHECKING else None


def _text_of(notes: list[Note] | tuple[Note, ...]) -> str:
    """With each page's title, which often has the full name of someone whom a quote calls "he"."""
    return "\n".join(f"{note.quote}\n{note.source.title}" for note in notes)
