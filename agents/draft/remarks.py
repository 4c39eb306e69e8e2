"""Which sentences may stand without a source: questions, advice and stance that bring no fact and deny none."""

from agents.draft.kinds import Kind, kind_of
from agents.draft.piece import DraftSentence
from agents.draft.voice import Voice
from tools.evidence.claims import entailment, unsupported_details
from tools.evidence.details import figures_in
from tools.evidence.language import is_english
from tools.evidence.passages import Passage, word_count
from tools.evidence.ranking import closest_sentences
from tools.evidence.terms import share_in, terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.text import words

LONGEST_REMARK = 45
DENIES = 1.5  # in log odds
BORROWED_RUN = 5  # words
REPEATS = 0.7  # the share of a sentence's terms that one earlier sentence has, for it to say nothing new
_POINTS_BACK = frozenset("it they this that these those but and however because instead".split())  # noqa: SIM905


class Remarks:
    """The judge of one draft's unsourced sentences."""

    def __init__(self, evidence: list[Passage], known: str, voice: Voice, model: Model) -> None:
        """`known` is the evidence's text, with whatever else may be named: titles, headings and the topic."""
        self._evidence, self._known, self._model = evidence, known, model
        self._private = set(terms("\n".join(voice.facts))) - set(terms(known))
        self._borrowed = set(terms("\n".join(voice.samples))) - set(terms(known))
        self._samples = [words(sample) for sample in voice.samples]
        self._is_readable = is_english(known)

    def of(self, written: list[str], said: list[str]) -> list[DraftSentence]:
        """Those of the sentences that may stand, and say something new."""
        kept: list[str] = []
        fits = True
        for text in written:
            dangles = not fits and bool(_POINTS_BACK.intersection(words(text)[:1]))
            self._model.count(fits := not (dangles or repeats(text, [*said, *kept])) and self.allows(text))
            kept += [text] * fits
        return [DraftSentence(text, "remark") for text in kept]

    def allows(self, text: str) -> bool:
        if not self._is_readable or word_count(text) > LONGEST_REMARK or self.leaks(text):
            return False
        if figures_in(text) or unsupported_details(text, self._known):
            return False
        stems = set(terms(text))
        asks_about_it = text.endswith("?") and 4 * len(stems.intersection(terms(self._known))) >= len(stems)
        if not asks_about_it and kind_of(text, self._model) is not Kind.REMARK:
            return False
        near = [one.text for one in closest_sentences(text, self._evidence, 2)]
        return all(denied < DENIES for _, denied in entailment([(one, text) for one in near], self._model) or [])

    def leaks(self, text: str, by_chance: int = 0) -> bool:
        """Whether it has words that only a fact of the voice samples has, or copies from any of them."""
        said = f" {' '.join(words(text))} "
        runs = (
            f" {' '.join(sample[at : at + BORROWED_RUN])} "
            for sample in self._samples
            for at in range(max(1, len(sample) - BORROWED_RUN + 1))
        )
        stems = set(terms(text))
        return (
            len(stems & self._private) > by_chance
            or len(stems & self._borrowed) > 2
            or any(run in said for run in runs)
        )


def likeness(text: str, others: list[str], model: Model) -> list[float]:
    """Its cosine to each of the others. Empty without an embedding model."""
    try:
        this, *vectors = model.embed([text, *others])
    except ModelError:
        return []
    return [float(this @ other) for other in vectors]


def repeats(text: str, earlier: list[str]) -> bool:
    return any(share_in(text, other) >= REPEATS for other in earlier) if terms(text) else text in earlier
