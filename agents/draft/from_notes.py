"""A post from the user's notes: a paragraph for every few of them, in their order, and none lost or turned round."""

from itertools import pairwise

from agents.draft.faithful import NotesCheck
from agents.draft.formats import Format
from agents.draft.material import speaks_as_author
from agents.draft.notes import Notes
from agents.draft.pen import Pen
from agents.draft.piece import DraftParagraph, DraftSentence, Piece, as_heading, as_sentence, heads_and_tails
from agents.draft.remarks import Remarks, repeats
from agents.draft.voice import Voice
from tools.evidence.language import language_of
from tools.evidence.passages import Document, Passage, word_count
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.tokens import estimate_tokens
from tools.run import Run
from tools.text import sentences, shorten

MOST_POINTS, MOST_WORDS = 4, 70  # of the notes for one paragraph
BATCH_POINTS, BATCH_WORDS = 12, 160
READ_TOKENS = 700
FULL_POST = 210  # words


class NotesWriter:
    def __init__(self, run: Run, notes: Notes, form: Format, voice: Voice) -> None:
        self._run, self._notes, self._form, self._voice = run, notes, form, voice
        self._pen = Pen(run.model, form, voice, language_of(" ".join(notes.points)), is_own=True)
        evidence = [Passage(as_sentence(point), Document("", "")) for point in notes.points]
        self._remarks = Remarks(evidence, notes.text, voice, run.model)
        self._check = NotesCheck(notes, self._remarks, run.model)
        self._piece = Piece(as_heading(notes.title))

    def write(self) -> Piece:
        if self._form.is_brief:
            self._piece.add(self._brief())
            return self._piece
        for part in self._run.track(self._notes.parts, "Writing from the notes", len(self._notes.parts)):
            heading = as_heading(part.heading)
            for paragraphs in _batches(in_paragraphs(part.points, self._run.model)):
                told = self._told([point for points in paragraphs for point in points], part.heading)
                for points in paragraphs:
                    if own := [sentence for point in points for sentence in told.pop(point, [])]:
                        self._piece.add(own, heading)
                        heading = ""
        if any(one.standing == "checked" for one in self._piece.sentences):
            self._run.stage("Writing the opening and the ending")
            self._frame()
        return self._piece

    def _told(self, points: list[str], heading: str) -> dict[str, list[DraftSentence]]:
        """The sentences, each under the first note that it tells. A note that none tells is tried alone."""
        kept = self._sound(self._spelt_out(points, heading), points)
        # A sentence that garbles one note goes, and may take another's telling with it.
        while True:
            missed = [point for point in points if not self._is_told(point, kept)]
            if not (garbled := [text for text, about in kept.items() if set(about) & set(missed)]):
                break
            kept = {text: about for text, about in kept.items() if text not in garbled}
        told = {point: [self._alone(point, heading, may_retry=len(points) > 1)] for point in missed}
        for text, about in kept.items():
            others = [other for other in kept if other != text]
            told.setdefault(about[0], []).append(DraftSentence(self._without_echo(text, about[0], others), "checked"))
        return told

    def _without_echo(self, text: str, point: str, others: list[str]) -> str:
        """A sentence may run on into the next note, which has a sentence of its own."""
        heads = [head for head, tail in heads_and_tails(text) if tail and repeats(tail, others)]
        return next((head for head in heads if self._check.tells(head, point)), text)

    def _spelt_out(self, points: list[str], heading: str) -> list[str]:
        """Shown a sample of the voice here, a small model starts to tell stories. So it gets only the habits."""
        # It copies each note before its sentence, which keeps it from joining two notes into one false statement.
        tokens = 3 * estimate_tokens(" ".join(points)) + 20 * len(points)
        values = {"title": self._notes.title, "heading": heading, "points": points, "habits": self._voice.habits[1:2]}
        return self._pen.labelled("points", tokens, **values)

    def _sound(self, written: list[str], points: list[str]) -> dict[str, list[str]]:
        """What is kept of each sentence, with the notes that it is about."""
        kept = {}
        for text in written:
            about = _about(text, points)
            sound = self._check.sound_part(text, about, points) if about else ""
            self._run.model.count(bool(sound))
            if sound:
                kept[sound] = _about(sound, points) or about
        return kept

    def _is_told(self, point: str, kept: dict[str, list[str]]) -> bool:
        return self._check.tells(" ".join(text for text, about in kept.items() if point in about), point)

    def _alone(self, point: str, heading: str, *, may_retry: bool) -> DraftSentence:
        """Failing that, the user's own words."""
        kept = self._sound(self._spelt_out([point], heading)[: len(sentences(point))], [point]) if may_retry else {}
        if self._is_told(point, kept):
            return DraftSentence(" ".join(kept), "checked")
        return DraftSentence(as_sentence(point), "as noted")

    def _frame(self) -> None:
        """Every part speaks of the reader: asked about the writer, a small model retells the post or invents a past."""
        piece = self._piece
        post = {"title": piece.title, "text": "\n\n".join(_ends([one.words for one in piece.paragraphs]))}

        def written(part: str, tokens: int, *, is_retry: bool = False) -> list[str]:
            found = self._pen.sentences("remarks", tokens, part=part, is_retry=is_retry, **post)
            return [text for text in found if not speaks_as_author(text)]

        for is_retry in (False, True):
            texts = written("opening", 100, is_retry=is_retry)
            opening = self._remarks.of(texts, piece.said)
            # A lone later sentence would start in the middle of a thought.
            if len(opening) > 1 or (opening and opening[0].words == texts[0]):
                piece.paragraphs.insert(0, DraftParagraph(opening))
                break
        ending = self._remarks.of(written("ending", 130), piece.said)
        said = [*piece.said, *(one.words for one in ending)]
        if word_count(" ".join(said)) < FULL_POST:
            piece.add(self._remarks.of(written("choice", 100), said))
        piece.add(ending)

    def _brief(self) -> list[DraftSentence]:
        points = _ends(self._notes.points)
        kept: list[DraftSentence] = []
        for text in self._pen.sentences("brief", 80, title=self._notes.title, points=points):
            facts = [DraftSentence(sound, "checked") for sound in self._sound([text], points)]
            for one in facts or self._remarks.of([text], []):
                if len(" ".join(other.words for other in [*kept, one])) <= self._form.most_characters:
                    kept.append(one)
        if any(one.standing == "checked" for one in kept):
            return kept
        own = " ".join(map(as_sentence, dict.fromkeys([points[0], points[-1]])))
        return [DraftSentence(shorten(own, self._form.most_characters), "as noted")]


def _ends(texts: list[str]) -> list[str]:
    """Long notes are judged by how they start and end."""
    kept = list(texts)
    while len(kept) > 2 and estimate_tokens(" ".join(kept)) > READ_TOKENS:
        del kept[len(kept) // 2]
    return kept


def in_paragraphs(points: list[str], model: Model) -> list[list[str]]:
    """The points in their order, cut where the subject changes most until each run is short enough."""
    try:
        vectors = model.embed(points, cache=False)
        ties = [float(one @ other) for one, other in pairwise(vectors)]
    except ModelError:
        ties = [0.0] * (len(points) - 1)

    def cut(start: int, end: int) -> list[list[str]]:
        own = points[start:end]
        if len(own) == 1 or (len(own) <= MOST_POINTS and word_count(" ".join(own)) <= MOST_WORDS):
            return [own]
        places = range(start + 2, end - 1) or range(start + 1, end)
        at = min(places, key=lambda at: (ties[at - 1], abs(2 * at - start - end)))
        return [*cut(start, at), *cut(at, end)]

    return cut(0, len(points))


def _batches(paragraphs: list[list[str]]) -> list[list[list[str]]]:
    """As many as the model spells out in one go."""
    batches: list[list[list[str]]] = []
    for points in paragraphs:
        together = [point for own in [*batches[-1], points] for point in own] if batches else []
        if together and len(together) <= BATCH_POINTS and word_count(" ".join(together)) <= BATCH_WORDS:
            batches[-1].append(points)
        else:
            batches.append([points])
    return batches


def _about(sentence: str, points: list[str]) -> list[str]:
    """The note that has most of the sentence's words, and any that it shares half of its other words with."""
    left, about = set(terms(sentence)), list[str]()
    stems = {point: set(terms(point)) for point in points}
    for point in sorted(points, key=lambda point: -len(left & stems[point])):
        own = stems[point].difference(*(stems[other] for other in about))
        if own & left and (not about or 2 * len(own & left) >= len(own)):
            about.append(point)
    return [point for point in points if point in about]
