"""The assistant's answer, put together by code from what the tools gave."""

from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PrivateAttr

from agents.ask.consent import HOW_TO_ALLOW
from agents.ask.found import TOLD
from agents.ask.registry import ANSWER, CALCULATOR, TALK, WEB
from agents.ask.result import NOT_IN_FILES, ToolResult
from agents.ask.session import Session
from agents.market.table import StockRow
from agents.research.reliability import reliability
from tools.evidence.answers import is_quoted_in
from tools.evidence.findings import Citations, Finding
from tools.evidence.passages import ANSWER_WORDS, Document
from tools.personal.mail.passages import MAIL
from tools.report.blocks import Block, Bullets, Emphasis, Heading, Line, Link, Paragraph, Quote, Report
from tools.text import short_date

UNSOURCED = "The model's own words, not from your files."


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
    unsourced: bool
    """Whether the answer is the model's own talk, which rests on none of the user's files."""
    _blocks: list[Block] = PrivateAttr(default=[])

    def file_name(self, day: date) -> None:
        return None

    def blocks(self) -> list[Block]:
        return self._blocks


def write_report(session: Session, said: ToolResult | None) -> AskReport:
    """`said` is an answer that is no tool's: what a command led to."""
    results = session.results
    citations = Citations()
    findings = [citations.cite(quote, text) for result in results for quote, text in result.quotes.items()]
    report = AskReport(
        question=session.request,
        answer=_within_limit([said] if said else results),
        findings=findings,
        sources=[{"n": n, **_described(source, session.run.today)} for n, source in citations.documents.items()],
        tool_calls=_calls(session),
        unsourced=any(result.unsourced for result in results),
        rows=[row for result in results for row in result.stocks],
    )
    _name_what_was_passed_over(session, is_found=report.answer is not None)
    report._blocks = _answer_blocks(session, said, citations) + _source_blocks(citations)
    return report


def _calls(session: Session) -> list[Call]:
    """The look counts as a search of the documents where a step rests on it."""
    calls: list[Call] = []
    for step in session.steps:
        rests_on_look = step.call.name == ANSWER or (
            step.call.name == CALCULATOR and step.result and step.result.quotes
        )
        if rests_on_look and not calls and (step.result in session.results or not session.results):
            calls.append(Call(name="search_documents", arguments={"query": session.question}, error=None))
        if step.call.name not in (ANSWER, TALK):
            calls.append(Call(name=step.call.name, arguments=step.call.arguments, error=step.error or None))
    return calls


def _name_what_was_passed_over(session: Session, *, is_found: bool) -> None:
    """The answer may stand in just that file."""
    if session.found is None:
        return
    library = session.library
    for problem in library.problems_with_roots() + ([] if is_found else library.problems()):
        session.run.warn(problem)
    if not is_found and (others := library.other_kinds()):
        session.run.hint(others)


def _described(source: Document, today: date) -> dict[str, Any]:
    if _is_file(source):
        return {"title": Path(source.url).name, "file": source.url, "page": source.page}
    if source is TOLD or source.site == MAIL:
        return {"title": _name(source)}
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
            below = [not result.blocks and not is_quoted_in(result.answer, quote) for quote in result.quotes]
            own = "".join(dict.fromkeys(mark for mark, is_below in zip(marks, below, strict=True) if not is_below))
            blocks.append(Paragraph(f"{result.brief or result.answer} {own}".strip()))
            for quote, mark, is_below in zip(result.quotes, marks, below, strict=True):
                blocks += [Quote(f"{quote.text} {mark}")] if is_below else []
            blocks += [*result.blocks, *([Paragraph(Emphasis(UNSOURCED))] if result.unsourced else [])]
        elif step.refused or not made_good:
            missed: list[Block] = (
                [Paragraph(result.brief or "Not found."), *result.blocks] if result else [Paragraph(step.error)]
            )
            blocks += [block for block in missed if block not in blocks]
    if not said and not session.results and all(step.result and step.call.name != WEB for step in session.steps):
        blocks = [*(blocks[:1] or [Paragraph(NOT_IN_FILES.brief or "")]), *_advice(session)]
    return blocks


def _advice(session: Session) -> list[Block]:
    advice = [] if session.library.roots else ["To ask about your papers, pass --documents PATH."]
    advice += [] if session.offline or session.wants_web else [HOW_TO_ALLOW]
    return [Paragraph(" ".join(advice))] if advice else []


def _source_blocks(citations: Citations) -> list[Block]:
    lines: list[Line] = [
        [
            f"[{n}] ",
            _place(source) if _is_file(source) else Link(source.title, source.url) if source.url else _name(source),
        ]
        for n, source in citations.documents.items()
    ]
    return [Heading("Sources"), Bullets(lines)] if lines else []


def _name(source: Document) -> str:
    return f"{source.title} ({short_date(source.published)})" if source.published else source.title


def _place(file: Document) -> str:
    return f"{file.url}, page {file.page}" if file.page > 1 or file.url.lower().endswith(".pdf") else file.url
