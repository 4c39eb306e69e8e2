"""Answers from the library: one checked fact for a pointed question, a checked summary for a broad one."""

from datetime import date

from pydantic import BaseModel, Field

from agents.research.evidence import Evidence, Finding, weigh
from agents.research.library import Library
from agents.research.overview import key_sentences
from agents.research.plan import BUDGETS
from tools.evidence.answering import read_answer
from tools.evidence.claims import is_supported
from tools.evidence.excerpts import ANSWER_WORDS, excerpt, word_count
from tools.evidence.terms import language
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.run import Run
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
    spoken = language(reading.quoted[0].paragraph.text)
    further = [sentence for sentence in reading.further if language(sentence.paragraph.text) == spoken]
    chosen = list(dict.fromkeys([*reading.quoted, *further]))[: max(count // 2, len(reading.quoted))]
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
    """The best findings in their order: in the model's words where those pass the check, else quoted."""
    count, notes, room = 2 + depth, [], NOTE_TOKENS * depth
    for finding in findings:
        if room > 0:
            notes.append(finding)
            room -= estimate_tokens(finding.quote)
    reworded: dict[str, str] = {}
    for claim in _draft(question, notes, min(count, len(notes)), model):
        backing = next((note for note in notes if _rewords(claim, note.quote)), None)
        model.count(kept=backing is not None)
        if backing:
            reworded.setdefault(backing.quote, claim)
    return [
        Statement(text=reworded.get(note.quote, f"“{note.quote}”"), quote=note.quote, sources=note.sources)
        for rank, note in enumerate(notes)
        if rank < count or note.quote in reworded
    ]


def _rewords(claim: str, quote: str) -> bool:
    """A translation may share all names and figures with the quote, but the rest of it can't be checked."""
    return language(claim) in (language(quote), None) and is_supported(claim, quote)


def _draft(question: str, notes: list[Finding], count: int, model: Model) -> list[str]:
    quotes = [note.quote for note in notes]
    text = prompt(
        __file__, "summary", question=question, notes=quotes, count=count, language=language(" ".join(quotes))
    )
    try:
        reply = model.ask(text, max_tokens=SENTENCE_TOKENS * count)
    except ModelError:
        return []
    drafted = [sentence.lstrip("-*• ").removeprefix(f"{n}. ") for n, sentence in enumerate(sentences(reply), 1)]
    return [claim for claim in drafted if claim.endswith((".", "。")) and word_count(claim) >= SHORTEST_SENTENCE][
        :count
    ]


def _opening(summary: list[Statement]) -> str:
    text = excerpt(summary[0].text, {}, ANSWER_WORDS)
    for statement in summary[1:]:
        if word_count(longer := f"{text} {statement.text}") <= ANSWER_WORDS:
            text = longer
    return text
