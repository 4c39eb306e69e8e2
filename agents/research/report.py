"""The research report, and how it is laid out."""

from datetime import date
from itertools import pairwise

from pydantic import BaseModel

from agents.research.conclusion import Conclusion, Source
from agents.research.library import Library
from tools.evidence.answers import Finding
from tools.report.blocks import Block, Bullets, Emphasis, Heading, Line, Link, Paragraph, Report, Span, Strong, Table
from tools.text import one_line, plural, sentences, short_date, shorten, slug
from tools.web.addresses import link_to
from tools.web.http import host_of

STALE_DAYS = 365
STATES = {"found": "had results", "empty": "had no results", "blocked": "was blocked", "failed": "failed"}


class SearchSummary(BaseModel):
    queries: list[str]
    sources: dict[str, str]  # For each: found, empty, blocked or failed.
    pages: int
    copies: int


class ResearchReport(Conclusion, Report):
    question: str
    limitations: list[str]
    searched: SearchSummary

    def file_name(self, day: date) -> str:
        return f"report_{day:%Y%m%d}_{slug(self.question)}.md"

    def blocks(self) -> list[Block]:
        disputes: list[list[Line]] = [[found.about, *map(self._quoted, found.sides)] for found in self.contradictions]
        states = "; ".join(f"{name} {STATES[state]}" for name, state in self.searched.sources.items())
        copies = f", and {plural(self.searched.copies, 'copy', 'copies')} set aside" if self.searched.copies else ""
        searched = f"Sources: {states}. {plural(self.searched.pages, 'page')} read{copies}. The searches:"
        sections: dict[str, list[Block]] = {
            "Answer": self._answer(),
            "Overview": self._overview(),
            "Related reading": self._quotes(self.related),
            "Key findings": [] if self.summary else self._quotes(self.findings),
            "Supporting evidence": self._quotes([other for finding in self.findings for other in finding.supporting]),
            "Contradictory evidence": [Table(["Difference", "One source", "Another"], disputes)] if disputes else [],
            "Sources": [self._source_table()] if self.sources else [],
            "What was searched": [Paragraph(searched), Bullets(self.searched.queries)],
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
        if self.lead:
            return [Paragraph(*self._cited(self.lead))]
        is_a_guess = self.standing == "best match"
        cited = self.findings[:1] if is_a_guess else self.findings
        marks = [*map(self._citation_link, {finding.sources[0]: finding for finding in reversed(cited)}.values())][::-1]
        short = self.short_answer if self.short_answer and self.answer.startswith(self.short_answer) else ""
        lead: list[Span] = [Emphasis("The best match, which may not answer:"), " "] if is_a_guess else []
        blocks: list[Block] = [Paragraph(*lead, Strong(short), self.answer.removeprefix(short), " ", *marks)]
        if self.standing == "checked" and len(steps := sentences(self.answer)) > 2:
            blocks = [Bullets([*steps[:-1], [steps[-1], " ", *marks]])]
        if self.contradictions:
            blocks.append(Paragraph(Strong("Disputed:"), " another source says otherwise. See below."))
        return blocks

    def _overview(self) -> list[Block]:
        """The overview's paragraphs, each under its sources' dates, so that none passes for today's state."""
        blocks: list[Block] = []
        bounds = pairwise([*self.paragraph_starts, len(self.summary)])
        for heading, (start, end) in zip(self.headings, bounds, strict=True):
            told = self.summary[start:end]
            days = sorted(day for finding in told for n in finding.sources if (day := self.sources[n - 1].published))
            span = " to ".join(dict.fromkeys(map(short_date, [*days[:1], *days[-1:]])))
            dates: list[Span] = [Emphasis(f"Reported {span}."), " "] if span else []
            blocks += [*([Heading(heading, 3)] if heading else []), Paragraph(*dates, *self._cited(told))]
        return blocks

    def _cited(self, told: list[Finding]) -> list[Span]:
        spans: list[Span] = []
        for line in told:
            spans += [line.text, " "]
            if line.sources:
                further = [Link(f"[{n}]", self.sources[n - 1].url) for n in line.sources[1:]]
                spans += [self._citation_link(line), *further, " "]
        return spans

    def _quotes(self, findings: list[Finding]) -> list[Block]:
        return [Bullets(list(map(self._quoted, findings)))] if findings else []

    def _source_table(self) -> Table:
        rows: list[list[Line]] = []
        for source in self.sources:
            copies = [span for url in source.copies for span in (" · ", Link("copy", url))]
            rating = f"{source.reliability:.2f}: {', '.join(source.reasons)}"
            link = Link(shorten(source.title, 120), source.url)
            rows.append([str(source.n), [link, *copies], _publisher_and_date(source), rating])
        return Table(["No.", "Source", "Publisher", "Reliability"], rows)

    def _quoted(self, finding: Finding) -> list[Span]:
        origin = _publisher_and_date(self._source(finding))
        return [f"“{one_line(finding.quote)}” — {origin} ", self._citation_link(finding)]

    def _citation_link(self, finding: Finding) -> Link:
        return Link(f"[{finding.sources[0]}]", link_to(self._source(finding).url, finding.quote))

    def _source(self, finding: Finding) -> Source:
        return self.sources[finding.sources[0] - 1]


def research_report(library: Library, conclusion: Conclusion) -> ResearchReport:
    copies = sum(map(len, library.copies.values()))
    searched = SearchSummary(queries=library.queries, sources=library.states, pages=len(library.pages), copies=copies)
    question, limitations = library.inquiry.question, _limitations(library, conclusion)
    return ResearchReport(**dict(conclusion), question=question, limitations=limitations, searched=searched)


def _limitations(library: Library, conclusion: Conclusion) -> list[str]:
    notes = []
    if conclusion.answer is None:
        notes.append("Not finding an answer does not show that there is none. Try other words, sources or --depth 2.")
    elif not conclusion.summary and not conclusion.findings[0].supporting:
        notes.append("No second source was found that says the same.")
    if conclusion.left_open:
        notes.append(f"Too little was found on: {'; '.join(conclusion.left_open)}.")
    if conclusion.contradictions:
        notes.append("Where sources disagree, both are shown. The report does not settle which is right.")
    dates = [source.published for source in conclusion.sources]
    if dates and all(dates) and (library.run.today - (newest := max(filter(None, dates)))).days > STALE_DAYS:
        notes.append(f"The newest source is from {newest:%B %Y}, so later events are missing.")
    if library.unread:
        hosts = ", ".join(list(dict.fromkeys(map(host_of, library.unread)))[:5])
        notes.append(f"{plural(len(library.unread), 'page')} could not be read ({hosts}).")
    if conclusion.findings:
        notes.append("Quotes are checked against their pages. Whether a page is right is not checked.")
    return notes


def _publisher_and_date(source: Source) -> str:
    return f"{source.site}, {short_date(source.published)}" if source.published else source.site
