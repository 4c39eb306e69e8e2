"""The draft as a report: its text, its sources, and what the author should look at."""

from collections.abc import Callable
from datetime import date
from itertools import groupby

from pydantic import Field

from agents.draft.piece import CHECK_MARK, DraftSentence, Piece, printed
from agents.draft.prose import REVIEW_HEADING, SOURCES_HEADING
from agents.draft.waiting import APPROVE, REJECT
from agents.research.conclusion import Source
from tools.evidence.findings import Citations
from tools.evidence.passages import Document
from tools.report.blocks import Block, Bullets, Checkbox, Heading, Line, Link, Paragraph, Quote, Report, Span, Strong
from tools.text import plural, slug
from tools.web.addresses import link_to


class DraftReport(Report):
    topic: str | None
    format: str
    title: str
    text: str = ""
    sources: list[Source] = Field(default_factory=list)
    unverified: list[str] = Field(default_factory=list)
    body: list[Block] = Field(default_factory=list, exclude=True)

    def file_name(self, day: date) -> str:
        return f"draft_{day:%Y%m%d}_{slug(self.topic or 'no topic')}.md"

    def blocks(self) -> list[Block]:
        return [Heading(self.title, 1), *self.body]


def no_draft(topic: str | None, form: str, why: str) -> DraftReport:
    return DraftReport(
        topic=topic, format=form, title=f"No draft on “{topic}”" if topic else "No draft", body=[Paragraph(why)]
    )


def draft_report(
    topic: str, form: str, piece: Piece, run_id: int, source_of: Callable[[Document, int], Source]
) -> DraftReport:
    citations = Citations()

    def citation(sentence: DraftSentence) -> str:
        return "".join(f"[{n}]" for n in sorted({citations.number(note.document) for note in sentence.notes}))

    body: list[Block] = []
    paragraphs = []
    for section in piece.sections:
        if section.heading:
            body.append(Heading(section.heading))
            paragraphs.append(f"## {section.heading}")
        for is_quote, group in groupby(section.sentences, lambda sentence: sentence.standing == "quoted"):
            texts = [printed(sentence, citation(sentence)) for sentence in group]
            for text in texts if is_quote else [" ".join(texts)]:
                body.append(Quote(text) if is_quote else Paragraph(*_with_bold_marks(text)))
                paragraphs.append(text)
    if piece.closing:
        body.append(Paragraph(piece.closing))
        paragraphs.append(piece.closing)

    sources = [source_of(page, number) for number, page in citations.documents.items()]
    doubtful = [sentence for sentence in piece.sentences if sentence.standing == "unverified"]
    return DraftReport(
        topic=topic,
        format=form,
        title=piece.title,
        text="\n\n".join(paragraphs),
        sources=sources,
        unverified=[sentence.words for sentence in doubtful],
        body=[
            *body,
            Heading(SOURCES_HEADING),
            Bullets([_source(source) for source in sources]),
            *_review(doubtful, run_id),
        ],
    )


def _with_bold_marks(text: str) -> list[Span]:
    first, *rest = text.split(CHECK_MARK)
    return [first, *(span for part in rest for span in (Strong(CHECK_MARK), part))]


def _source(source: Source) -> Line:
    dated = f", {source.published.isoformat()}" if source.published else ""
    return [f"[{source.n}] ", Link(source.title or source.url, source.url), f", {source.site}{dated}"]


def _review(doubtful: list[DraftSentence], run_id: int) -> list[Block]:
    blocks: list[Block] = [Heading(REVIEW_HEADING)]
    if doubtful:
        evidence = dict.fromkeys(note for sentence in doubtful for note in sentence.notes)
        blocks += [
            Paragraph(
                f"Marked unverified: {plural(len(doubtful), 'sentence')} that may say more than the sources. These say:"
            ),
            Bullets(
                [
                    [f"“{note.text}” ", Link(note.document.site, link_to(note.document.url, note.text))]
                    for note in evidence
                ]
            ),
        ]
    return [
        *blocks,
        Paragraph(
            "Checked sentences stay close to their source's wording: make them yours before you publish. "
            f"Edit this file, then tick a box, or run daybreak approve {run_id} or daybreak reject {run_id}."
        ),
        Checkbox("Approve: learn my voice from this text, as I have edited it", APPROVE),
        Checkbox("Reject: don't bring this topic back", REJECT),
    ]
