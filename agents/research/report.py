"""The research report, and how it is laid out."""

from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from agents.research.evidence import Citation, Source
from agents.research.links import link_to
from agents.research.synthesis import Conclusion, Statement
from tools.report.blocks import Block, Bullets, Emphasis, Heading, Line, Link, Paragraph, Report, Span, Strong, Table
from tools.text import plural, short_date, shorten, slug

STATES = {"found": "had results", "empty": "had no results", "blocked": "was blocked", "failed": "failed"}


class Searched(BaseModel):
    queries: list[str]
    sources: dict[str, str]
    """For each: found, empty, blocked or failed."""
    pages: int
    copies: int


class ResearchReport(Conclusion, Report):
    question: str
    limitations: list[str]
    searched: Searched

    def file_name(self, day: date) -> str:
        return f"report_{day:%Y%m%d}_{slug(self.question)}.md"

    def blocks(self) -> list[Block]:
        sections: dict[str, list[Block]] = {
            "Answer": self._answer(),
            "Executive summary": self._summary(),
            "Key findings": self._findings(),
            "Supporting evidence": self._supporting(),
            "Contradictory evidence": self._contradictions(),
            "Sources": [self._source_table()] if self.sources else [],
            "What was searched": self._searches(),
            "Limitations": [Bullets(self.limitations)],
        }
        blocks: list[Block] = [Heading(self.question, 1)]
        for title, section in sections.items():
            blocks += [Heading(title), *section] if section else []
        return blocks

    def _answer(self) -> list[Block]:
        if self.answer is None:
            answered = {"found", "empty"} & set(self.searched.sources.values())
            cause = "No source could be searched." if not answered else "There was no page to read."
            if self.searched.pages:
                cause = f"The {plural(self.searched.pages, 'page')} that the search led to did not answer this."
            return [Paragraph(Strong("Not found."), " ", cause)]
        if self.summary:
            return [Paragraph(*self._stated([s for s in self.summary if s.text in self.answer] or self.summary[:1]))]
        short = self.short_answer or ""
        quoted = [finding for finding in self.findings if _overlaps(finding.quote, self.answer)] or self.findings[:1]
        marks = [self._mark(finding) for finding in {finding.sources[0]: finding for finding in quoted}.values()]
        lead: list[Span] = [Strong(short)] if short else [Emphasis("The closest that the sources come:"), " "]
        blocks: list[Block] = [Paragraph(*lead, self.answer.removeprefix(short), " ", *marks)]
        if any(side.quote == self.findings[0].quote for found in self.contradictions for side in found.sides):
            blocks.append(Paragraph(Strong("Disputed:"), " another source says otherwise. See below."))
        return blocks

    def _summary(self) -> list[Block]:
        if self.answer is None:
            return []
        more = [statement for statement in self.summary[1:] if statement.text not in self.answer]
        backed = sum(bool(finding.supporting) for finding in self.findings)
        dates = sorted(source.published for source in self.sources if source.published)
        span = " to ".join(dict.fromkeys(map(short_date, [*dates[:1], *dates[-1:]])))
        standing = (
            f"{plural(len(self.findings), 'finding')} from {plural(len(self.sources), 'source')}"
            f"{f', dated {span}' if span else ''}. "
            f"{backed or 'None'} {'are' if backed > 1 else 'is'} borne out by a second source, and "
            f"{len(self.contradictions) or 'none'} {'are' if len(self.contradictions) > 1 else 'is'} disputed."
        )
        return [*([Paragraph(*self._stated(more))] if more else []), Paragraph(standing)]

    def _findings(self) -> list[Block]:
        lines = [
            [f.text.removesuffix(f.quote), *self._quoted(f), *map(self._mark, f.supporting)] for f in self.findings
        ]
        return [Bullets(lines)] if lines else []

    def _supporting(self) -> list[Block]:
        lines = [self._quoted(other) for finding in self.findings for other in finding.supporting]
        return [Bullets(lines)] if lines else []

    def _contradictions(self) -> list[Block]:
        rows: list[list[Line]] = [[found.about, *map(self._quoted, found.sides)] for found in self.contradictions]
        return [Table(["Difference", "One source", "Another"], rows)] if rows else []

    def _source_table(self) -> Table:
        rows: list[list[Line]] = []
        for source in self.sources:
            copies = [span for url in source.copies for span in (" · ", Link("copy", url))]
            rating = f"{source.reliability:.2f}: {', '.join(source.reasons)}"
            rows.append([str(source.n), [Link(shorten(source.title, 120), source.url), *copies], _by(source), rating])
        return Table(["No.", "Source", "Publisher", "Reliability"], rows)

    def _searches(self) -> list[Block]:
        states = "; ".join(f"{name} {STATES[state]}" for name, state in self.searched.sources.items())
        copies = f", and {plural(self.searched.copies, 'copy', 'copies')} set aside" if self.searched.copies else ""
        read = f"Sources: {states}. {plural(self.searched.pages, 'page')} read{copies}. The searches:"
        return [Paragraph(read), Bullets(self.searched.queries)]

    def _stated(self, statements: Sequence[Statement]) -> list[Span]:
        return [span for statement in statements for span in (statement.text, " ", self._mark(statement), " ")]

    def _quoted(self, citation: Citation) -> list[Span]:
        return [f"“{citation.quote}” — {_by(self._source(citation))} ", self._mark(citation)]

    def _mark(self, cited: Citation | Statement) -> Link:
        source = self._source(cited)
        return Link(f"[{source.n}]", link_to(source.url, cited.quote))

    def _source(self, cited: Citation | Statement) -> Source:
        return self.sources[cited.sources[0] - 1]


def _overlaps(quote: str, answer: str) -> bool:
    """Whether the answer has an excerpt of the quote."""
    return any(piece.strip("… ") in quote for piece in answer.replace("”", "“").split("“")[1::2])


def _by(source: Source) -> str:
    return f"{source.site}, {short_date(source.published)}" if source.published else source.site
