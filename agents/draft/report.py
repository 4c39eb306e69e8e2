"""The draft as a report: its text, its sources, and what the author should look at."""

from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path

from pydantic import Field

from agents.draft.piece import CHECK_MARK, Piece, printed
from agents.draft.prose import REVIEW_HEADING, SOURCES_HEADING
from agents.draft.verdicts import APPROVE, REJECT
from agents.research.conclusion import Source
from tools.evidence.findings import Citations
from tools.evidence.passages import Document
from tools.report.blocks import Block, Bullets, Checkbox, Heading, Line, Link, Paragraph, Report, Span, Strong
from tools.text import slug
from tools.writer.piece import Sentence, sentences_of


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
    """A report that says why no draft was written."""
    return DraftReport(
        topic=topic, format=form, title=f"No draft on “{topic}”" if topic else "No draft", body=[Paragraph(why)]
    )


def draft_report(
    topic: str,
    form: str,
    piece: Piece,
    run_id: int,
    source_of: Callable[[Document, int], Source] | None = None,
    notes: Sequence[str] = (),
) -> DraftReport:
    """The piece as a report, with numbered sources, what to look at, and the boxes for a verdict."""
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
        body.append(Paragraph(*_with_bold_marks(texts[-1])))

    sources = [source_of(page, number) for number, page in citations.documents.items()] if source_of else []
    if sources:
        body += [Heading(SOURCES_HEADING), Bullets([_source_line(source) for source in sources])]
    return DraftReport(
        topic=topic,
        format=form,
        title=piece.title,
        text="\n\n".join(texts),
        sources=sources,
        unverified=[line.text for line in sentences_of(piece.paragraphs) if line.fault],
        notes=list(notes),
        body=[
            *body,
            Heading(REVIEW_HEADING),
            *_review_notes(piece, notes),
            *_verdict_boxes(run_id, has_sources=bool(sources)),
        ],
    )


def _with_bold_marks(text: str) -> list[Span]:
    """The text as spans, with each "(unverified)" in bold."""
    first, *rest = text.split(CHECK_MARK)
    return [first, *(span for part in rest for span in (Strong(CHECK_MARK), part))]


def _source_line(source: Source) -> Line:
    dated = f", {source.published.isoformat()}" if source.published else ""
    return [f"[{source.n}] ", Link(source.title or source.url, source.url), f", {source.site}{dated}"]


def _review_notes(piece: Piece, notes: Sequence[str]) -> list[Block]:
    """The blocks that list what is unverified, what stands as noted, and what was left out."""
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


def _verdict_boxes(run_id: int, *, has_sources: bool) -> list[Block]:
    advice = "Cited sentences may stay close to their source's wording: make them yours before you publish. "
    return [
        Paragraph(
            f"{advice if has_sources else ''}"
            f"Edit this file, then tick a box, or run daybreak approve {run_id} or daybreak reject {run_id}. "
            f'For a new version, run daybreak draft --revise {run_id} "what to change".'
        ),
        Checkbox("Approve: learn my voice from this text, as I have edited it", APPROVE),
        Checkbox("Reject: don't bring this topic back", REJECT),
    ]
