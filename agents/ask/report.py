"""The assistant's answer, put together by code from what the tools gave."""

from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PrivateAttr

from agents.ask.result import ToolResult
from agents.ask.session import Session
from agents.market.table import StockRow
from agents.research.reliability import reliability
from tools.evidence.findings import Citations, Finding
from tools.evidence.passages import ANSWER_WORDS, Document
from tools.report.blocks import Block, Bullets, Heading, Line, Link, Paragraph, Quote, Report


class Call(BaseModel):
    name: str
    arguments: dict[str, Any]
    error: str | None


class AskReport(Report):
    question: str
    answer: str | None
    findings: list[Finding]
    sources: list[dict[str, Any]]
    tool_calls: list[Call]
    rows: list[StockRow]
    _blocks: list[Block] = PrivateAttr(default=[])

    def file_name(self, day: date) -> None:
        return None

    def blocks(self) -> list[Block]:
        return self._blocks


def write_report(session: Session, said: ToolResult | None) -> AskReport:
    """`said` is an answer that is no tool's: the model's checked words, or what a plain request led to."""
    results = session.results
    citations = Citations()
    findings = [citations.cite(quote, text) for result in results for quote, text in result.quotes.items()]
    report = AskReport(
        question=session.request,
        answer=_within_limit([said] if said else results),
        findings=findings,
        sources=[{"n": n, **_described(source, session.run.today)} for n, source in citations.documents.items()],
        tool_calls=[Call(name=s.call.name, arguments=s.call.arguments, error=s.error or None) for s in session.steps],
        rows=[row for result in results for row in result.stocks],
    )
    report._blocks = _answer_blocks(session, said, citations) + _source_blocks(citations)
    return report


def _described(source: Document, today: date) -> dict[str, Any]:
    if _is_file(source):
        return {"title": Path(source.url).name, "file": source.url, "page": source.page}
    return {"title": source.title, "url": source.url, "reliability": reliability(source, today).score}


def _is_file(source: Document) -> bool:
    return source.page > 0


def _within_limit(results: list[ToolResult]) -> str | None:
    """The last result is the one asked for, so earlier ones give way to it."""
    words: list[str] = []
    for result in reversed(results):
        more = (result.answer or "").split()
        if words and len(words) + len(more) > ANSWER_WORDS:
            break
        words = more + words
    return " ".join(words[:ANSWER_WORDS]) + ("…" if words[ANSWER_WORDS:] else "") or None


def _answer_blocks(session: Session, said: ToolResult | None, citations: Citations) -> list[Block]:
    blocks: list[Block] = [Paragraph(said.brief or said.answer or ""), *said.blocks] if said else []
    for at, step in enumerate(session.steps):
        result = step.result
        made_good = any(later.result and later.result.answer for later in session.steps[at + 1 :])
        if result and result.answer:
            marks = [f"[{citations.number(quote.document)}]" for quote in result.quotes]
            is_quoted = [quote.text in result.answer for quote in result.quotes]
            if not said:
                own = "".join(dict.fromkeys(mark for mark, quoted in zip(marks, is_quoted, strict=True) if quoted))
                blocks.append(Paragraph(result.brief or f"{result.answer} {own}"))
            for quote, mark, quoted in zip(result.quotes, marks, is_quoted, strict=True):
                blocks += [Quote(f"{quote.text} {mark}")] if not result.blocks and (said or not quoted) else []
            blocks += result.blocks
        elif step.refused or not made_good:
            blocks += [Paragraph(result.brief or "Not found."), *result.blocks] if result else [Paragraph(step.error)]
    return blocks or [Paragraph(_nothing_applies(session))]


def _nothing_applies(session: Session) -> str:
    if session.offline:
        return "Not found. Ask about the documents, or for a sum."
    own = "Ask about your documents" if session.library.roots else "To ask about your papers, pass --documents PATH"
    return f"Not found. {own}, or say “search the web for …”."


def _source_blocks(citations: Citations) -> list[Block]:
    lines: list[Line] = [
        [f"[{n}] ", _place(source) if _is_file(source) else Link(source.title, source.url)]
        for n, source in citations.documents.items()
    ]
    return [Heading("Sources"), Bullets(lines)] if lines else []


def _place(file: Document) -> str:
    return f"{file.url}, page {file.page}" if file.page > 1 or file.url.lower().endswith(".pdf") else file.url
