"""The assistant's answer, put together by code from what the tools gave."""

from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PrivateAttr

from agents.ask.consent import HOW_TO_ALLOW
from agents.ask.registry import TOOLS, WEB
from agents.ask.session import ANSWER, CANNOT, NOT_FOUND, REPLIES, Session, Step, ToolResult
from agents.market.table import StockRow
from agents.research.sources import reliability
from tools.evidence.answers import Citations, Finding, is_quoted_in
from tools.evidence.passages import ANSWER_WORDS, Document
from tools.report.blocks import Block, Bullets, Emphasis, Heading, Line, Link, Paragraph, Quote, Report
from tools.text import short_date

UNSOURCED = "The model's own words, not from your files."
LONGEST_SOURCE_CHARACTERS = 4000  # of a mail, which is kept with the answer so that the reader can show it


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
    unsourced: bool  # Whether the answer is the model's own talk, which rests on none of the user's files.
    _blocks: list[Block] = PrivateAttr(default=[])

    def file_name(self, day: date) -> None:
        """None, since an answer is printed and written to no file."""
        return

    def blocks(self) -> list[Block]:
        return self._blocks


def answers(session: Session) -> list[ToolResult]:
    """The results with an answer that the user is to be told, without those that only led to one."""
    return [step.result for step in _told_steps(session) if step.result and step.result.answer]


def write_report(session: Session, said: ToolResult | None) -> AskReport:
    """The report on a request: its answer, with the quotes, workings and sources behind it.

    `said` is the result of a command, which takes the place of the tools' answers.
    """
    told = answers(session)
    # What led to an answer stands under it: a query, a sum, a list.
    workings = [result for result in session.workings if told and result not in told]
    citations = Citations()
    quotes = {quote: text for result in told + workings for quote, text in result.quotes.items()}
    findings = [citations.cite(quote, text) for quote, text in quotes.items()]
    ran = [step for step in session.steps if step.call.name not in REPLIES]
    report = AskReport(
        question=session.request,
        answer=_short_answer([said] if said else told),
        findings=findings,
        sources=[{"n": n, **_source_as_json(source, session.run.today)} for n, source in citations.documents.items()],
        tool_calls=[Call(name=step.call.name, arguments=step.call.arguments, error=step.error or None) for step in ran],
        unsourced=any(result.unsourced for result in told),
        rows=[row for result in told + workings for row in result.stocks],
    )
    _warn_of_unsearched_sources(session, is_found=report.answer is not None)
    blocks: list[Block] = [Paragraph(said.brief or said.answer or ""), *said.blocks] if said else []
    blocks += [block for result in told for block in _result_blocks(result, citations)]
    blocks += [block for result in workings for block in result.blocks or [Quote(result.answer or "")]]
    blocks += [] if said else _failure_blocks(session)
    cited: list[Line] = [[f"[{n}] ", _source_label(source)] for n, source in citations.documents.items()]
    report._blocks = [*blocks, Heading("Sources"), Bullets(cited)] if cited else blocks
    return report


def _told_steps(session: Session) -> list[Step]:
    """The steps from the model's last answer on, and every write. Earlier ones only led to that answer."""
    start = max((at for at, step in enumerate(session.steps) if step.call.name in (ANSWER, NOT_FOUND)), default=0)
    return [step for at, step in enumerate(session.steps) if at >= start or TOOLS[step.call.name].writes]


def _warn_of_unsearched_sources(session: Session, *, is_found: bool) -> None:
    """Warn of what could not be searched, since the answer may stand just there."""
    if not session.has_searched:
        return
    library = session.library
    for problem in session.holdings.faults + library.problems_with_roots() + ([] if is_found else library.problems()):
        session.run.warn(problem)
    if not is_found and (others := library.other_kinds()):
        session.run.hint(others)


def _source_as_json(source: Document, today: date) -> dict[str, Any]:
    if source.page:  # Only a file has pages.
        return {"title": Path(source.url).name, "file": source.url, "page": source.page}
    if not source.url:
        text = {"text": source.text[:LONGEST_SOURCE_CHARACTERS]} if source.text else {}
        return {"title": _title_with_day(source)} | text
    return {"title": source.title, "url": source.url, "reliability": reliability(source, today).score}


def _short_answer(results: list[ToolResult]) -> str | None:
    """The results' answers joined, within the limit of words. Earlier ones give way to the last. None if empty."""
    words: list[str] = []
    for result in reversed(results):
        more = (result.answer or "").split()
        if words and len(words) + len(more) > ANSWER_WORDS:
            break
        words = more + words
    return " ".join(words[:ANSWER_WORDS]) + ("…" if words[ANSWER_WORDS:] else "") or None


def _result_blocks(result: ToolResult, citations: Citations) -> list[Block]:
    answer, marks = result.answer or "", {quote: f"[{citations.number(quote.document)}]" for quote in result.quotes}
    below = [quote for quote in marks if not result.blocks and not is_quoted_in(answer, quote)]
    beside = "".join(dict.fromkeys(mark for quote, mark in marks.items() if quote not in below))
    return [
        Paragraph(f"{answer if result.brief is None else result.brief} {beside}".strip()),
        *(Quote(f"{quote.text} {marks[quote]}") for quote in below),
        *result.blocks,
        *([Paragraph(Emphasis(UNSOURCED))] if result.unsourced else []),
    ]


def _failure_blocks(session: Session) -> list[Block]:
    """A paragraph for each step that was refused, failed or found nothing, unless a later one made up for it."""
    steps, lines = _told_steps(session), []
    for at, step in enumerate(steps):
        is_made_good = any(later.result and later.result.answer for later in steps[at:])
        if step.refused or not (is_made_good or step.call.name == ANSWER):
            lines.append((step.result.brief or "") if step.result else step.error)
    if session.has_searched and not answers(session) and not any(step.call.name in (WEB, CANNOT) for step in steps):
        lines.append(_why_no_answer(session))
    return [Paragraph(line) for line in dict.fromkeys(lines) if line]


def _why_no_answer(session: Session) -> str:
    if session.run.model.failures and not session.run.model.down:
        return "No answer, since the model failed."
    if session.steps[-1].call.name == ANSWER:
        return "No answer: the model gave one that your files do not bear out."
    advice = ["Not found in what could be read of your files." if session.run.warnings else "Not found in your files."]
    advice += [] if session.library.roots else ["To ask about your papers, pass --documents PATH."]
    advice += [] if session.offline or session.wants_web else [HOW_TO_ALLOW]
    return " ".join(advice)


def _source_label(source: Document) -> str | Link:
    if source.page:
        has_pages = source.page > 1 or source.url.lower().endswith(".pdf")
        return f"{source.url}, page {source.page}" if has_pages else source.url
    return Link(source.title, source.url) if source.url else _title_with_day(source)


def _title_with_day(source: Document) -> str:
    return f"{source.title} ({short_date(source.published)})" if source.published else source.title
