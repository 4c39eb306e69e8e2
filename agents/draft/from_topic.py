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
from tools.evidence.passages import Document, Passage, by_source, with_labels, word_count
from tools.evidence.ranking import rank
from tools.evidence.retelling import leans_back, whole_sentences
from tools.evidence.selection import OVERTAKEN
from tools.evidence.terms import names, terms
from tools.run import Run
from tools.text import STOP_WORDS

CREDITS = ("As {site} reported on {day},", "On {day}, {site} reported that")
QUOTED_SHARE = 0.2
ENOUGH_SENTENCES, MOST_SENTENCES, SECTION_TOKENS = 3, 5, 160
ON_THE_SUBJECT = -8.0  # the ranker's log odds, for a paragraph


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
        told: list[tuple[Section, list[DraftSentence]]] = []
        for section in self._run.track(self._outline, "Writing sections", len(self._outline)):
            said = [one.words for _, own in told for one in own]
            if len(told) <= self._form.sections and (sentences := self._retold(section, said)):
                told.append((section, sentences))
        last_day = None
        for section, sentences in sorted(told, key=lambda pair: pair[0].place):
            day, last_day = spelt(section.day) if section.day and section.day != last_day else "", section.day
            heading = self._heading(section, sentences)
            piece.add(self._dated(section, sentences) if heading else sentences, heading or day)
        self._thin_quotations()
        has_angle = any(paragraph.heading == self._angle_heading for paragraph in piece.paragraphs)
        if framed and self._angle.affected and piece.paragraphs and not (self._form.is_brief or has_angle):
            self._run.hint(f"The sources say too little about {self._angle.affected}: that part is yours to write.")
        if framed and piece.paragraphs and not self._form.is_brief:
            ending = self._pen.sentences(
                "remarks", 100, part="outlook", title=piece.title, text=piece.paragraphs[0].words
            )
            piece.add(self._remarks.of(ending, piece.said))
        fit(piece, self._form)
        return piece

    def _retold(self, section: Section, said: list[str]) -> list[DraftSentence]:
        """Where nothing that the model wrote passes, the sources' own words."""
        if not (fresh := [one for one in section.sentences if not self._check.says_again(one.text, said)]):
            return []
        quotations = [as_quotation(one) for one in fresh if whole_sentences(one) and not leans_back(one.text)]
        if not (written := self._written(section, fresh, is_retry=False)):
            return quotations[:3]
        kept = self._sound(written, section, said)
        if len(kept) < (1 if section.role == "lead" else ENOUGH_SENTENCES):
            kept = max(kept, self._sound(self._written(section, fresh, is_retry=True), section, said), key=len)
        if section.role == "lead" and not kept:
            return quotations[:1]
        return self._with_as_of(section, kept) if section.role in ("lead", "angle") or self._earns_place(kept) else []

    def _sound(self, written: list[str], section: Section, said: list[str]) -> list[DraftSentence]:
        """The rest of a lead makes no sense without its first sentence."""
        kept = self._check.sound(written, section, said)
        is_headless = section.role == "lead" and kept and not written[0].startswith(kept[0].words[:-1])
        return [] if is_headless and not self._form.is_brief and kept[0].standing != "quoted" else kept

    def _written(self, section: Section, sentences: list[Passage], *, is_retry: bool) -> list[str]:
        # A headline says whom the text calls "he", but would take a lead's place.
        sources = [
            f"{own[0].document.title * (section.role != 'lead')}\n{' '.join(one.text for one in own)}".strip()
            for own in by_source(sentences)
        ]
        return self._pen.sentences(
            "section",
            SECTION_TOKENS,
            sources=sources,
            role="brief" if self._form.is_brief else section.role,
            topic=self._topic,
            affected=self._angle.affected,
            is_past=section.is_past,
            is_retry=is_retry,
            count=min(len(sentences) + (section.role != "lead"), MOST_SENTENCES),
        )

    def _earns_place(self, sentences: list[DraftSentence]) -> bool:
        """A lone sentence or a digression is no section."""
        text = Passage(" ".join(one.words for one in sentences), Document("", ""))
        return (
            sum(one.standing != "quoted" for one in sentences) > 1
            and max(rank(self._topic, [text], self._run.model).values(), default=0) >= ON_THE_SUBJECT
        )

    def _with_as_of(self, section: Section, sentences: list[DraftSentence]) -> list[DraftSentence]:
        """Once in a paragraph is enough, and a stage has its date anyway."""
        if section.day:
            return sentences
        marked = next((one for one in map(self._as_of, sentences) if one.as_of), None)
        return [marked if marked and marked.words == one.words else one for one in sentences]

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
            return self._angle_heading
        return self._named(" ".join(one.words for one in sentences))

    def _dated(self, section: Section, sentences: list[DraftSentence]) -> list[DraftSentence]:
        """A stage that names no day of its own gets that of its report."""
        first, *rest = sentences
        has_day = any(token.kind == "date" for one in sentences for token in tokens_of(one.words))
        if not section.day or has_day or first.standing in ("quoted", "remark") or not is_english(first.words):
            return sentences
        page = first.quotes[0].document
        said = first.words if _opens_with_name(first.words, page.text) else first.words[0].lower() + first.words[1:]
        credit = CREDITS[len(self._piece.paragraphs) % len(CREDITS)].format(site=page.site, day=spelt(section.day))
        return [replace(first, words=f"{credit} {said}"), *rest]

    def _named(self, text: str) -> str:
        # Small models like to add a subtitle, and it is there that they claim too much.
        name = self._pen.line("heading", 20, text=text).partition(": ")[0].rstrip(".:")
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
    """Whether the source always gives its first word a capital."""
    word = re.split(r"\W", sentence)[0]
    is_always_so = word in source and not re.search(rf"(?<!\S){word.lower()}\b", source)
    return word.lower() not in STOP_WORDS and (is_always_so or not word[1:].islower())
