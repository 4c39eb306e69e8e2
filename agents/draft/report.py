"""The draft as a report: its text, its sources, and what the author should look at."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from pydantic import Field

from agents.draft.piece import CHECK_MARK, REVIEW_HEADING, SOURCES_HEADING, Piece, printed
from agents.draft.verdicts import APPROVE, REJECT
from agents.research.conclusion import Source
from tools.evidence.answers import Citations
from tools.evidence.passages import Document
from tools.report.blocks import Block, Bullets, Checkbox, Heading, Line, Link, Paragraph, Report, Strong
from tools.text import slug
from tools.writer.piece import Sentence, sentences_of

AsSource = Callable[[Document, int], Source]


class DraftReport(Report):
    topic: str | None
    format: str
    title: str
    text: str = ""
    sources: list[Source] = Field(default_factory=list)
    unverified: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    body: list[Block] = Field(default_factory=list, exclude=True)

    def file_name(self, day: date) -> str:
        return f"draft_{day:%Y%m%d}_{slug(self.topic or 'no topic')}.md"

    def blocks(self) -> list[Block]:
        return [Heading(self.title, 1), *self.body]


def no_draft(topic: str | None, form: str, why: str) -> DraftReport:
    title = f"No draft on “{topic}”" if topic else "No draft"
    return DraftReport(topic=topic, format=form, title=title, body=[Paragraph(why)])


def draft_report(
    topic: str, form: str, piece: Piece, run_id: int, source_of: AsSource | None = None, notes: Sequence[str] = ()
) -> DraftReport:
    citations = Citations()

    def citation(sentence: Sentence) -> str:
        return "".join(f"[{n}]" for n in sorted({citations.number(quote.document) for quote in sentence.quotes}))

    body: list[Block] = []
    texts = []
    for paragraph in piece.paragraphs:
        if paragraph.heading:
            body.append(Heading(paragraph.heading))
            texts.append(f"## {paragraph.heading}")
        texts.append(" ".join(printed(sentence, citation(sentence)) for sentence in paragraph.sentences))
        first, *rest = texts[-1].split(CHECK_MARK)
        body.append(Paragraph(first, *(span for part in rest for span in (Strong(CHECK_MARK), part))))

    sources = [source_of(page, number) for number, page in citations.documents.items()] if source_of else []
    if sources:
        body += [Heading(SOURCES_HEADING), Bullets([_source_line(source) for source in sources])]
    advice = "Cited sentences may stay close to their source's wording: make them yours before you publish. "
    body += [
        Heading(REVIEW_HEADING),
        *_review_notes(piece, notes),
        Paragraph(
            f"{advice if sources else ''}"
            f"Edit this file, then tick a box, or run daybreak approve {run_id} or daybreak reject {run_id}. "
            f'For a new version, run daybreak draft --revise {run_id} "what to change".'
        ),
        Checkbox("Approve: learn my voice from this text, as I have edited it", APPROVE),
        Checkbox("Reject: don't bring this topic back", REJECT),
    ]
    return DraftReport(
        topic=topic,
        format=form,
        title=piece.title,
        text="\n\n".join(texts),
        sources=sources,
        unverified=[line.text for line in sentences_of(piece.paragraphs) if line.fault],
        notes=list(notes),
        body=body,
    )


def _source_line(source: Source) -> Line:
    dated = f", {source.published.isoformat()}" if source.published else ""
    return [f"[{source.n}] ", Link(source.title or source.url, source.url), f", {source.site}{dated}"]


def _review_notes(piece: Piece, notes: Sequence[str]) -> list[Block]:
    every = sentences_of(piece.paragraphs)
    as_noted = [line.text for line in every if line.is_copied and not line.quotes]
    if len(as_noted) == len(every):  # No model wrote, which the report's top says.
        as_noted = []
    lists = {
        "These are marked unverified:": [f"“{line.text}”: {line.fault}" for line in every if line.fault],
        "These stand as you noted them, since no rewording passed the check:": as_noted,
        "These are in your notes, and were left out:": list(dict.fromkeys(piece.left_out)),
    }
    names = ", ".join(Path(file).name for file in notes)
    blocks: list[Block] = [Paragraph(f"Written from {names}.")] if names else []
    return blocks + [block for about, items in lists.items() if items for block in (Paragraph(about), Bullets(items))]
