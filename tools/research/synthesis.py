"""Answers from the library: one checked fact for a pointed question, a checked summary for a broad one."""

from datetime import date

from pydantic import BaseModel, Field

from tools.evidence.answering import MOST_WORDS, read_answer
from tools.evidence.claims import is_supported
from tools.evidence.excerpts import excerpt, word_count
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.research.evidence import Evidence, Finding, weigh
from tools.research.library import Library
from tools.research.overview import key_sentences
from tools.research.plan import BUDGETS
from tools.runtime.run import Run
from tools.text import sentences

NOTE_TOKENS = 260
SENTENCE_TOKENS = 45
SHORTEST_SENTENCE = 5


class Statement(BaseModel):
    text: str
    quote: str
    """What it was checked against."""
    sources: list[int]


class Conclusion(Evidence):
    answer: str | None
    short_answer: str | None = None
    summary: list[Statement] = Field(default_factory=list)


def conclude(run: Run, library: Library, depth: int) -> Conclusion:
    count = BUDGETS[depth].findings
    if library.question.is_broad:
        run.stage("Weighing the evidence")
        evidence = weigh(library, key_sentences(library.relevance, library.dates, count, run.model), run.today)
        if evidence.findings:
            run.stage("Writing the summary")
            summary = _summarise(library.question.text, evidence.findings, depth, run.model)
            evidence.findings = _in_reading_order(evidence, library)
            return Conclusion(**dict(evidence), answer=_opening(summary), summary=summary)
    run.stage("Reading the best passages")
    reading = read_answer(library.relevance, run.model)
    if reading is None:
        return Conclusion(answer=None, findings=[], sources=[], contradictions=[])
    chosen = list(dict.fromkeys([*reading.quoted, *reading.further]))[: max(count // 2, len(reading.quoted))]
    evidence = weigh(library, chosen, run.today, reading.confirming)
    return Conclusion(**dict(evidence), answer=reading.text, short_answer=reading.short)


def _in_reading_order(evidence: Evidence, library: Library) -> list[Finding]:
    """Sources from the earliest to the latest, and each one's findings as they stand on its page."""
    texts = {page.url: page.text for page in library.pages}

    def place(finding: Finding) -> tuple[date, int, int]:
        source = evidence.sources[finding.sources[0] - 1]
        return source.published or date.min, source.n, texts[source.url].find(finding.quote)

    return sorted(evidence.findings, key=place)


def _summarise(question: str, findings: list[Finding], depth: int, model: Model) -> list[Statement]:
    """A sentence that no single finding supports gives way to the quote that it is nearest to."""
    count, notes, room = 2 + depth, [], NOTE_TOKENS * depth
    for finding in findings:
        if room > 0:
            notes.append(finding)
            room -= estimate_tokens(finding.quote)
    summary: dict[str, Statement] = {}
    for claim in _draft(question, notes, min(count, len(notes)), model):
        nearest = sorted(notes, key=lambda note: -len(set(terms(claim)) & set(terms(note.quote))))
        backing = next((note for note in nearest[:2] if is_supported(claim, note.quote)), None)
        model.count(kept=backing is not None)
        note = backing or nearest[0]
        text = claim if backing else f"“{note.quote}”"
        summary.setdefault(note.quote, Statement(text=text, quote=note.quote, sources=note.sources))
    for note in notes:
        if len(summary) < count:
            summary.setdefault(note.quote, Statement(text=f"“{note.quote}”", quote=note.quote, sources=note.sources))
    return list(summary.values())


def _draft(question: str, notes: list[Finding], count: int, model: Model) -> list[str]:
    text = prompt("research_summary", question=question, notes=[note.quote for note in notes], count=count)
    try:
        reply = model.ask(text, max_tokens=SENTENCE_TOKENS * count)
    except ModelError:
        return []
    drafted = [sentence.lstrip("-*• ").removeprefix(f"{n}. ") for n, sentence in enumerate(sentences(reply), 1)]
    return [claim for claim in drafted if claim.endswith((".", "。")) and word_count(claim) >= SHORTEST_SENTENCE][
        :count
    ]


def _opening(summary: list[Statement]) -> str:
    text = excerpt(summary[0].text, {}, MOST_WORDS)
    for statement in summary[1:]:
        if word_count(longer := f"{text} {statement.text}") <= MOST_WORDS:
            text = longer
    return text
