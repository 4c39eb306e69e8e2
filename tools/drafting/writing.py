"""Has the model write each section from its notes, and revise once what did not pass the check."""

import re
from contextlib import suppress

from pydantic import BaseModel, Field

from tools.drafting.checking import Checker
from tools.drafting.formats import Format
from tools.drafting.outline import Note
from tools.drafting.piece import Piece, Section, Sentence, fit, quoted
from tools.drafting.voice import Voice
from tools.evidence.terms import names, terms
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.runtime.run import Run
from tools.text import one_line, sentences

_MARKUP = re.compile(r"^\s*(?:[-*•>]+|\d{1,2}[.)])\s+|^#+ .*|\*+|`|\[[^\]]{0,20}\]|(?<!\S)#\w+", re.MULTILINE)


class Headline(BaseModel):
    headline: str = Field(max_length=90)


class Question(BaseModel):
    question: str = Field(max_length=160)


class Writer:
    def __init__(self, run: Run, topic: str, form: Format, voice: Voice, outline: list[list[Note]]) -> None:
        self._run, self._topic, self._form, self._outline = run, topic, form, outline
        self._checker = Checker([note for notes in outline for note in notes], voice.samples)
        # The same for every call of a run, so that Ollama reads it once.
        self._system = prompt("draft_voice", piece=form.called, voice=voice)
        self._headings: list[frozenset[str]] = []

    def write(self) -> Piece:
        piece = Piece(self._topic)
        for number, notes in enumerate(self._run.track(self._outline, "Writing sections", len(self._outline))):
            written = self._write_section(notes)
            headline = self._headline(notes, written) if self._form.sections > 1 else ""
            if number == 0:
                piece.title = headline or self._topic
            piece.sections.append(Section((headline or self._subject(notes)) if number else "", written))
        if self._form.sections > 1:
            piece.closing = self._closing_question()
        fit(piece, self._form)
        return piece

    def _write_section(self, notes: list[Note]) -> list[Sentence]:
        written = self._attempt("draft_section", notes)
        if missed := _unused(notes, written):
            written += self._attempt("draft_revision", missed)
        written += [quoted(note, self._form) for note in _unused(notes, written)]
        return sorted(written, key=lambda sentence: notes.index(sentence.notes[0]))

    def _attempt(self, template: str, notes: list[Note]) -> list[Sentence]:
        asked = prompt(template, notes=notes, short=self._form.sections == 1)
        room = estimate_tokens(" ".join(note.quote for note in notes)) + 10
        try:
            reply = self._run.model.ask(asked, system=self._system, max_tokens=room)
        except ModelError:
            return []
        admitted = [self._checker.admit(one_line(text), notes) for text in sentences(_MARKUP.sub("", reply))]
        for sentence in admitted:
            self._run.model.count(sentence is not None and sentence.standing != "unverified")
        return [sentence for sentence in admitted if sentence]

    def _headline(self, notes: list[Note], written: list[Sentence]) -> str:
        with suppress(ModelError):
            asked = prompt("draft_headline", notes=notes)
            text = one_line(self._run.model.ask(asked, Headline, system=self._system, max_tokens=60).headline).strip(
                '."'
            )
            if self._checker.allows_heading(text) and frozenset(terms(text)) not in self._headings:
                self._headings.append(frozenset(terms(text)))
                return text
        return ""

    def _subject(self, notes: list[Note]) -> str:
        """A heading by code: the name that the section uses most, of those that the topic does not give."""
        text, given = " ".join(note.quote for note in notes), set(terms(self._topic))
        fresh = [name for name in names(text) if " " in name and not given & set(terms(name))]
        return max(fresh, key=text.count, default="")

    def _closing_question(self) -> str:
        with suppress(ModelError):
            asked = prompt("draft_closing", topic=self._topic, notes=self._outline[0][:1])
            text = one_line(self._run.model.ask(asked, Question, system=self._system, max_tokens=70).question)
            if len(sentences(text)) == 1 and self._checker.allows_question(text):
                return text
        return ""


def _unused(notes: list[Note], written: list[Sentence]) -> list[Note]:
    return [note for note in notes if not any(note in sentence.notes for sentence in written)]
