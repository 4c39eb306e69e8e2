"""An account of a broad subject, as a report or a post. The model plans its searches and writes from the finds."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from agents.research.excerpts import excerpts, pages_on_the_subject
from agents.research.library import Library
from agents.research.plan import Outline, plan_outline
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import rank
from tools.judge.verdicts import is_so
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.writer.piece import Paragraph, Sentence, as_quotation, sentences_of, whole_sentences
from tools.writer.writing import Writer

HEADLINES_SHOWN = 5
LEAD_WORDS, SECTION_WORDS, QUOTED_SENTENCES = 50, 95, 3
# A guided model reads one page for each paragraph, and a capable one all its pages at once.
GUIDED_SHARE_OF_EVIDENCE_A_PAGE = 0.6
CAPABLE_PAGES, CAPABLE_MULTIPLE_OF_EVIDENCE = 8, 3.5


@dataclass(frozen=True)
class Shape:
    """What kind of piece is wanted."""

    called: str
    sections: int
    fewest_words: int
    most_words: int
    is_report: bool = False


REPORT = Shape("report", 5, 250, 500, is_report=True)


@dataclass(frozen=True)
class Overview:
    lead: list[Sentence]
    paragraphs: list[Paragraph]
    left_open: list[str] = field(default_factory=list)
    """The headings of a guided model's plan that it found too little on. A capable model says that itself."""


def write_overview(library: Library, writer: Writer, shape: Shape = REPORT) -> Overview:
    """A lead and paragraphs on the library's question, in that shape. Empty if no page is on the subject.

    Where the model fails, or nothing of its passes the check, the sources are quoted.
    """
    question, run = library.inquiry.question, library.run
    run.stage("Weighing the evidence")
    outline = _plan_and_search(library, writer) if shape.sections > 1 else Outline(sections=[])
    evidence = run.model.budget.evidence
    searches = [section.search for section in outline.sections]
    task = partial(prompt, __file__, question=question, shape=shape, today=run.today)
    if writer.is_capable:
        # It has to fit beside a first version and its correction.
        tokens = min(int(CAPABLE_MULTIPLE_OF_EVIDENCE * evidence), run.model.room(5 * shape.most_words))
        read = excerpts(library, searches, CAPABLE_PAGES, tokens)
        run.stage("Writing")
        every = [passage for page in read for passage in page]
        lead, *paragraphs = writer.write(task("whole", outline=outline), every, shape.most_words) or [Paragraph([])]
        overview = Overview(lead.sentences, paragraphs)
    else:
        tokens = int(shape.sections * GUIDED_SHARE_OF_EVIDENCE_A_PAGE * evidence)
        read = excerpts(library, searches, shape.sections, tokens)
        paragraphs = [_write_section(task("section"), page, writer) for page in run.track(read, "Writing", len(read))]
        if shape.is_report and read[1:] and read[-2][0].day < read[-1][0].day:
            paragraphs[-1] = replace(paragraphs[-1], heading=f"Latest: {paragraphs[-1].heading}".rstrip(": "))
        paragraphs = [paragraph for paragraph in paragraphs if paragraph.sentences]
        opening = _write_lead(task("lead"), paragraphs, writer) if paragraphs[1:] else []
        overview = Overview(
            opening, paragraphs, _uncovered_headings(outline, paragraphs, writer) if shape.is_report else []
        )
    if overview.lead or overview.paragraphs:
        return overview
    return Overview([], [quoted for page in read if (quoted := _quoted_paragraph(question, page, library)).sentences])


def _plan_and_search(library: Library, writer: Writer) -> Outline:
    """The model's plan, once it has seen the first headlines. Its search for each side is then made."""
    if not (writer.can_write and library.pages):
        return Outline(sections=[])
    best = sorted(list(pages_on_the_subject(library).values())[:HEADLINES_SHOWN], key=lambda passage: passage.day)
    planning = partial(
        plan_outline, library.inquiry.question, [passage.document.title for passage in best], writer.model
    )
    outline = library.stage("outline", Outline, planning)
    library.search_further([section.search for section in outline.sections])
    return outline


def _write_section(task: str, passages: list[Passage], writer: Writer) -> Paragraph:
    """A guided model's checked paragraph from one page's passages."""
    written = replace(writer, quotes_refused=True).write(task, passages, SECTION_WORDS)
    return Paragraph(sentences_of(written), written[0].heading if written else "")


def _write_lead(task: str, paragraphs: list[Paragraph], writer: Writer) -> list[Sentence]:
    """A guided model's opening, summed up from its checked paragraphs and citing their quotes."""
    body = {sentence.text: sentence for sentence in sentences_of(paragraphs)}
    summary = Document("", "\n".join(paragraph.text for paragraph in paragraphs))
    passages = [Passage(paragraph.text, summary) for paragraph in paragraphs]
    lead = sentences_of(replace(writer, said=[]).write(task, passages, LEAD_WORDS))
    return [
        Sentence(line.text, tuple(body[quote.text].quotes[0] for quote in line.quotes if quote.text in body))
        for line in lead
    ]


def _uncovered_headings(outline: Outline, paragraphs: list[Paragraph], writer: Writer) -> list[str]:
    """The headings of the plan on which the model finds nothing in the paragraphs."""
    text, planned = "\n".join(part.text for part in paragraphs), [section.heading for section in outline.sections]
    with suppress(ModelError):
        question = f"{text}\n\nDoes this text say anything on"
        return [heading for heading in planned if not is_so(writer.model, f'{question} "{heading}"?')]
    return []


def _quoted_paragraph(question: str, passages: list[Passage], library: Library) -> Paragraph:
    """The sentences of one page that bear most on the question, in their order."""
    every = [sentence for passage in passages for sentence in whole_sentences(passage)]
    best = list(dict.fromkeys([*rank(question, every, library.run.model), *every]))[:QUOTED_SENTENCES]
    return Paragraph([as_quotation(sentence) for sentence in sorted(best, key=every.index)])
