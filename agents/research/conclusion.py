"""What was found, as numbered findings: with who agrees, who disagrees, and how reliable each source is."""

from datetime import date

from pydantic import BaseModel

from agents.research.library import Library
from agents.research.overview import Overview, write_overview
from agents.research.pointed import LEAST_RANKER_LOG_ODDS, find_answer
from agents.research.reliability import reliability
from tools.evidence.claims import agreement, unsupported_details
from tools.evidence.findings import Citations, Finding
from tools.evidence.language import is_english, language_of
from tools.evidence.passages import ANSWER_WORDS, Document, Passage, first_words, word_count
from tools.evidence.questions import Wanted, wanted_by
from tools.evidence.ranking import Scores
from tools.evidence.selection import best_of_each_page
from tools.text import one_line
from tools.writer.piece import Paragraph, Sentence, leans_back, sentences_of, whole_sentences
from tools.writer.writing import Writer

MOST_RELATED = 3


class Source(BaseModel):
    n: int
    title: str
    url: str
    site: str
    published: date | None
    reliability: float
    reasons: list[str]
    copies: list[str]
    """Addresses that carry the same text, and count as this one source."""


class Contradiction(BaseModel):
    about: str
    sides: list[Finding]


class Conclusion(BaseModel):
    answer: str | None = None
    short_answer: str | None = None
    standing: str | None = None
    """Whose words the answer is: checked, quoted or best match."""
    summary: list[Finding] = []
    paragraph_starts: list[int] = []
    """Indexes into the summary."""
    headings: list[str] = []
    """One for each paragraph, which may be empty."""
    lead: list[Finding] = []
    """The sentences of an open question's answer."""
    left_open: list[str] = []
    """Sides of an open question on which too little was found."""
    findings: list[Finding] = []
    related: list[Finding] = []
    contradictions: list[Contradiction] = []
    sources: list[Source] = []


def conclude(library: Library) -> Conclusion:
    """The report's content for the library's question: an overview, a pointed answer, or related reading."""
    question, model = library.inquiry.question, library.run.model
    wanted, writer = wanted_by(question, model), Writer(model, language_of(question))
    if wanted is Wanted.OVERVIEW and sentences_of((overview := write_overview(library, writer)).paragraphs):
        return _overview_conclusion(library, overview)
    answer, scores = find_answer(library, Wanted.FACT if wanted is Wanted.OVERVIEW else wanted)
    citations = Citations()
    if answer is None:
        related = [citations.cite(passage) for passage in _related_reading(scores)]
        return Conclusion(related=related, sources=_rated_sources(library, citations))
    if answer.standing == "best match":
        return _quoted_conclusion(library, answer.quotes[0], writer)
    findings = [citations.cite(quote) for quote in answer.quotes]
    claim = answer.short if wanted is not Wanted.VERDICT else None
    elsewhere = [passage for passage in scores if passage.document.site != answer.quotes[0].document.site]
    agreeing, denying = agreement(claim or answer.quotes[0].text, answer.quotes[0], elsewhere, model)
    findings[0].supporting = list(map(citations.cite, agreeing))
    contradictions = [
        Contradiction(about=_describe_difference(answer.quotes[0], other), sides=[findings[0], citations.cite(other)])
        for other in denying
    ]
    return Conclusion(
        answer=answer.text,
        short_answer=answer.short,
        standing=answer.standing,
        findings=findings,
        contradictions=contradictions,
        sources=_rated_sources(library, citations, findings[0], contradictions),
    )


def source_of(page: Document, number: int, library: Library, agreeing: int = 0, disputed: bool = False) -> Source:
    """The page as a numbered source of a report, with its reliability."""
    rated = reliability(page, library.run.today, agreeing=agreeing, disputed=disputed)
    return Source(
        n=number,
        title=page.title,
        url=page.url,
        site=page.site,
        published=page.published,
        reliability=rated.score,
        reasons=rated.reasons,
        copies=library.copies.get(page.url, []),
    )


def _quoted_conclusion(library: Library, best: Passage, writer: Writer) -> Conclusion:
    """The best match and a quoted overview, for a run with no model to tell what kind of answer is wanted."""
    lead = _with_preceding_context(best)
    return _overview_conclusion(library, write_overview(library, writer), lead).model_copy(
        update={
            "answer": f"“{first_words(one_line(lead.text), ANSWER_WORDS - 2)}”",
            "standing": "best match",
            "lead": [],
        }
    )


def _with_preceding_context(sentence: Passage) -> Passage:
    """The sentence with the earlier ones that it needs. Where they are too long, its page's opening stands in."""
    page, room = sentence.document, ANSWER_WORDS - 2
    start = page.text.find(sentence.text)
    end, earlier = start + len(sentence.text), Passage(page.text[:start], page).sentences()
    # Only an English sentence can be seen to lean, so any other gets the one before it.
    if leans_back(sentence.text) or not is_english(sentence.text):
        first = next((line for line in reversed(earlier) if not leans_back(line.text)), sentence)
        start = page.text.rfind(first.text, 0, end)
    if word_count(page.text[start:end]) <= room:
        return Passage(page.text[start:end], page)
    openings = (line for passage in earlier for line in whole_sentences(passage) if not leans_back(line.text))
    return next(openings, sentence) if leans_back(sentence.text) else sentence


def _overview_conclusion(library: Library, overview: Overview, best_match: Passage | None = None) -> Conclusion:
    """The overview's sentences as numbered findings, with its lead as the answer."""
    citations, body = Citations(), sentences_of(overview.paragraphs)
    quotes = [*filter(None, [best_match]), *(quote for line in [*overview.lead, *body] for quote in line.quotes[:1])]
    findings = list(map(citations.cite, dict.fromkeys(quotes)))

    def cited(sentence: Sentence) -> Finding:
        numbers = list(dict.fromkeys(citations.number(quote.document) for quote in sentence.quotes))
        return Finding(text=sentence.text, quote=sentence.quotes[0].text if numbers else "", sources=numbers)

    # Where no lead passed the check, the newest paragraph's first sentence stands in.
    lead = overview.lead or [line for paragraph in overview.paragraphs[-1:] for line in paragraph.sentences[:1]]
    lead = [line for at, line in enumerate(lead, 1) if at == 1 or word_count(Paragraph(lead[:at]).text) <= ANSWER_WORDS]
    lengths = [len(paragraph.sentences) for paragraph in overview.paragraphs]
    return Conclusion(
        answer=first_words(Paragraph(lead).text) or None,
        standing="quoted" if all(line.is_copied for line in body) else "checked",
        lead=list(map(cited, lead)),
        summary=list(map(cited, body)),
        paragraph_starts=[sum(lengths[:at]) for at in range(len(lengths))],
        headings=[paragraph.heading for paragraph in overview.paragraphs],
        left_open=overview.left_open,
        findings=findings,
        sources=_rated_sources(library, citations),
    )


def _related_reading(scores: Scores) -> list[Passage]:
    """The best passage of each of a few pages that are near the subject."""
    near = (passage for passage, score in scores.items() if score > LEAST_RANKER_LOG_ODDS / 2)
    return list(best_of_each_page(near).values())[:MOST_RELATED]


def _describe_difference(quote: Passage, other: Passage) -> str:
    """A few words on how two quotes disagree."""
    ours, theirs = unsupported_details(quote.text, other.titled), unsupported_details(other.text, quote.titled)
    return f"{', '.join(ours)} against {', '.join(theirs)}" if ours and theirs else "One denies what the other states"


def _rated_sources(
    library: Library, citations: Citations, main: Finding | None = None, disputes: list[Contradiction] | None = None
) -> list[Source]:
    """The cited pages as sources, each rated with the agreement and the disputes that it is part of."""
    allies = {finding.sources[0]: len(main.supporting) for finding in [main, *main.supporting]} if main else {}
    disputed = {side.sources[0] for dispute in disputes or [] for side in dispute.sides}
    return [source_of(page, n, library, allies.get(n, 0), n in disputed) for n, page in citations.documents.items()]
