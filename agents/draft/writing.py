"""Has the model write each section from its notes, and revise once what did not pass the check."""

import re

from agents.draft.checking import Checker
from agents.draft.formats import Format
from agents.draft.piece import DraftSection, DraftSentence, Piece, fit, quoted
from agents.draft.voice import Voice
from tools.evidence.passages import Passage
from tools.evidence.terms import names, terms
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import RANKER
from tools.model.tokens import estimate_tokens
from tools.run import Run
from tools.text import one_line, sentences

_MARKUP = re.compile(r"^[ \t]*(?:[-*•>#]+|\d{1,2}[.)]) |\*+|`|\[[^\]]{0,20}\]|(?<!\S)#[^\W\d]\w*", re.MULTILINE)
_LABEL = re.compile(r"^(?:heading|title|question): *", re.IGNORECASE)


class Writer:
    """Every prompt begins with the voice and then the notes, so that Ollama reads neither twice."""

    def __init__(self, run: Run, topic: str, form: Format, voice: Voice, outline: list[list[Passage]]) -> None:
        self._run, self._topic, self._form, self._outline = run, topic, form, outline
        self._checker = Checker([note for notes in outline for note in notes], voice.samples, run.model)
        self._system = prompt(__file__, "voice", piece=form.called, voice=voice)
        self._headings = [set(terms(topic))]

    def write(self) -> Piece:
        piece, is_long = Piece(self._topic), self._form.sections > 1
        for notes in self._run.track(self._outline, "Writing sections", len(self._outline)):
            written, heading = self._attempt("section", notes), ""
            if piece.sections:
                heading = self._heading("heading", notes) or self._subject(notes)
            elif is_long:
                piece.title = self._heading("title", notes) or self._topic
                piece.closing = self._closing_question(notes)
            piece.sections.append(DraftSection(heading, self._revised(written, notes)))
        fit(piece, self._form)
        return piece

    def _revised(self, written: list[DraftSentence], notes: list[Passage]) -> list[DraftSentence]:
        """Notes that nothing sound came of get a second try, and after that are quoted."""
        if missed := _unused(notes, written):
            written = written + self._attempt("revision", missed)
        written = written + [quoted(note, self._form) for note in _unused(notes, written)]
        # The section's first note is its point: where it had to be quoted or revised, it still comes first.
        return sorted(written, key=lambda sentence: notes[0] not in sentence.notes)

    def _attempt(self, template: str, notes: list[Passage]) -> list[DraftSentence]:
        reply = self._ask(template, notes, estimate_tokens(" ".join(note.text for note in notes)) + 10)
        written, follows_on = [], False
        for said in sentences(reply):
            sentence = self._checker.admit(one_line(said), notes, follows_on=follows_on)
            self._run.model.count(sentence is not None and sentence.standing != "unverified")
            follows_on = sentence is not None
            if sentence:
                written.append(sentence)
        return written

    def _heading(self, template: str, notes: list[Passage]) -> str:
        # Small models like to add a subtitle, and it is there that they claim too much.
        text = self._line(template, notes, 18).partition(": ")[0].rstrip(".:")
        return text if self._checker.allows_heading(text, notes) and self._is_new(text) else ""

    def _subject(self, notes: list[Passage]) -> str:
        """A heading by code: the name that the section uses most, of those that the topic does not give."""
        text, given = " ".join(note.text for note in notes), set(terms(self._topic))
        fresh = [name for name in names(text) if " " in name and not given & set(terms(name))]
        return next((name for name in sorted(fresh, key=text.count, reverse=True) if self._is_new(name)), "")

    def _is_new(self, heading: str) -> bool:
        stems = set(terms(heading))
        if any(stems <= earlier for earlier in self._headings):
            return False
        self._headings.append(stems)
        return True

    def _closing_question(self, notes: list[Passage]) -> str:
        first = next(iter(sentences(self._line("closing", notes, 30))), "")
        return first if self._checker.allows_question(first) else ""

    def _line(self, template: str, notes: list[Passage], max_tokens: int) -> str:
        return _LABEL.sub("", one_line(self._ask(template, notes, max_tokens).partition("\n")[0])).strip('"“” ')

    def _ask(self, template: str, notes: list[Passage], max_tokens: int) -> str:
        if not self._run.model.small(RANKER):  # Without the small models, no rewording could pass the check.
            return ""
        asked = prompt(__file__, template, notes=notes, topic=self._topic, short=self._form.sections == 1)
        try:
            return _MARKUP.sub("", self._run.model.ask(asked, system=self._system, max_tokens=max_tokens))
        except ModelError:
            return ""


def _unused(notes: list[Passage], written: list[DraftSentence]) -> list[Passage]:
    return [note for note in notes if not any(note in sentence.notes for sentence in written)]
