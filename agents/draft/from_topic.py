"""A post on a topic: the model retells each section of the outline, and what passes the check is kept."""

import re
from dataclasses import replace

from agents.draft.angles import Angle, angle_of
from agents.draft.dating import spelt
from agents.draft.formats import Format
from agents.draft.kinds import Kind, kind_of
from agents.draft.outline import Outliner, Section
from agents.draft.pen import Pen
from agents.draft.piece import DraftSentence, Piece, as_heading, fit
from agents.draft.remarks import Remarks
from agents.draft.sourced import SourceCheck, as_quotation
from agents.draft.voice import Voice
from agents.research.declaration import ResearchSettings
from agents.research.library import Library
from agents.research.plan import make_inquiry
from agents.research.pointed import ask_for_search
from tools.evidence.details import tokens_of
from tools.evidence.language import is_english, language_of
from tools.evidence.passages import by_source, with_labels, word_count
from tools.evidence.selection import OVERTAKEN
from tools.evidence.terms import names, terms
from tools.run import Run
from tools.text import STOP_WORDS

QUOTED_SHARE = 0.2
MOST_SENTENCES, SECTION_TOKENS = 4, 130


def look_into(run: Run, topic: str, form: Format) -> tuple[Angle, Library]:
    """Sources report on the subject, so that is searched for first."""
    research, angle = run.settings.of(ResearchSettings), angle_of(topic, run.model)
    library = Library(run, make_inquiry(angle.subject, research.sources, max(form.depth, research.depth)))
    library.collect()
    if angle.subject != topic:
        library.search_further([topic])
    if len({page.published for page in library.pages}) > 2:  # a story, whose end the first search may have missed
        library.search_further([" ".join(names(angle.subject)) or angle.subject])
        ask_for_search(library, [], for_outcome=True)
    return angle, library


class TopicWriter:
    def __init__(self, topic: str, angle: Angle, library: Library, form: Format, voice: Voice) -> None:
        self._run, self._topic, self._angle, self._form = library.run, topic, angle, form
        self._run.stage("Weighing the evidence")
        self._outline = Outliner(topic, angle, library, form).outline()
        evidence, model = [one for section in self._outline for one in section.sentences], self._run.model
        self._pen = Pen(model, form, voice, language_of(topic), is_own=False)
        self._remarks = Remarks(evidence, f"{topic}\n{with_labels(evidence)}", voice, model)
        self._check = SourceCheck(self._remarks, model)
        self._piece, self._angle_heading = Piece(as_heading(topic)), f"What it means for {angle.affected}"

    def write(self, *, framed: bool = True) -> Piece:
        """It has no paragraph if nothing was found."""
        piece = self._piece
        for section in self._run.track(self._outline, "Writing sections", len(self._outline)):
            if sentences := self._retold(section):
                piece.add(self._dated(section, sentences), self._heading(section, sentences))
        self._thin_quotations()
        has_angle = any(paragraph.heading == self._angle_heading for paragraph in piece.paragraphs)
        if framed and self._angle.affected and piece.paragraphs and not (self._form.is_brief or has_angle):
            self._run.hint(f"The sources say too little about {self._angle.affected}: that part is yours to write.")
        if framed and piece.paragraphs and not self._form.is_brief:
            lead = piece.paragraphs[0].words
            if not self._angle.affected and (title := self._named("title", f"{piece.title}. {lead}")):
                piece.title = title
            ending = self._pen.sentences("remarks", 70, part="outlook", title=piece.title, text=lead)
            piece.add(self._remarks.of(ending, piece.said))
        fit(piece, self._form)
        return piece

    def _retold(self, section: Section) -> list[DraftSentence]:
        """Where nothing that the model wrote passes, the sources' own words."""
        written = self._pen.sentences(
            "section",
            SECTION_TOKENS,
            sources=[" ".join(one.text for one in own) for own in by_source(section.sentences)],
            role="brief" if self._form.is_brief else section.role,
            topic=self._topic,
            affected=self._angle.affected,
            is_past=section.is_past,
            count=min(len(section.sentences) + 1, MOST_SENTENCES),
        )
        if kept := self._check.sound(written, section, self._piece.said):
            return list(map(self._as_of, kept))
        fresh = [one for one in section.sentences if not self._check.says_again(one.text, self._piece.said)]
        return list(map(as_quotation, fresh[: 1 if written else 3]))

    def _as_of(self, sentence: DraftSentence) -> DraftSentence:
        """What was still open when it was reported may be settled by now."""
        day = max((quote.document.published for quote in sentence.quotes if quote.document.published), default=None)
        if not day or self._run.today - day <= OVERTAKEN or sentence.standing == "quoted":
            return sentence
        if kind_of(sentence.words, self._run.model) is not Kind.PENDING:
            return sentence
        return replace(sentence, as_of=day)

    def _heading(self, section: Section, sentences: list[DraftSentence]) -> str:
        if section.role == "lead":
            return ""
        if section.role == "angle":
            heading = self._angle_heading
            return "" if any(one.heading == heading for one in self._piece.paragraphs) else heading
        return self._named("heading", " ".join(one.words for one in sentences))

    def _dated(self, section: Section, sentences: list[DraftSentence]) -> list[DraftSentence]:
        """A stage that names no day of its own gets that of its report."""
        first, *rest = sentences
        has_day = any(token.kind == "date" for one in sentences for token in tokens_of(one.words))
        if not section.day or has_day or first.standing in ("quoted", "remark") or not is_english(first.words):
            return sentences
        page = first.quotes[0].document
        said = first.words if _opens_with_name(first.words, page.text) else first.words[0].lower() + first.words[1:]
        return [replace(first, words=f"As {page.site} reported on {spelt(section.day)}, {said}"), *rest]

    def _named(self, template: str, text: str) -> str:
        # Small models like to add a subtitle, and it is there that they claim too much.
        name = self._pen.line(template, 20, text=text).partition(": ")[0].rstrip(".:")
        earlier = [self._topic, *(paragraph.heading for paragraph in self._piece.paragraphs)]
        is_new = not any(set(terms(name)) <= set(terms(other)) for other in earlier)
        return name if is_new and self._check.allows_heading(name, text) else ""

    def _thin_quotations(self) -> None:
        """The longest go first, though never the lead's. A draft that has nothing else keeps them all."""
        piece = self._piece

        def share() -> float:
            sizes = [(word_count(one.words), one.standing == "quoted") for one in piece.sentences]
            return sum(size for size, is_quoted in sizes if is_quoted) / sum(size for size, _ in sizes)

        if not any(one.standing == "checked" for one in piece.sentences):
            return
        quotations = [(one, own) for own in piece.paragraphs for one in own.sentences if one.standing == "quoted"]
        for one, paragraph in sorted(quotations, key=lambda pair: -len(pair[0].words)):
            if share() > QUOTED_SHARE and one is not piece.sentences[0]:
                paragraph.sentences.remove(one)
        piece.paragraphs = [own for own in piece.paragraphs if any(one.quotes for one in own.sentences)]


def _opens_with_name(sentence: str, source: str) -> bool:
    """Whether the source gives its first word a capital in mid-sentence too."""
    word = re.split(r"\W", sentence)[0]
    return word.lower() not in STOP_WORDS and bool(re.search(rf"[a-z,] {word}\b", source))
