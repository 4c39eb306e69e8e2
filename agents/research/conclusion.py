"""What was found, as numbered findings: with who agrees, who disagrees, and how reliable each source is."""

from datetime import date

from pydantic import BaseModel

from agents.research.library import Library
from agents.research.overview import write_overview
from agents.research.pointed import OFF_THE_SUBJECT, ask_for_search, find_answer
from agents.research.reliability import reliability
from tools.evidence.claims import agreement, unsupported_details
from tools.evidence.findings import Citations, Finding
from tools.evidence.language import is_english
from tools.evidence.passages import ANSWER_WORDS, Document, Passage, first_words, word_count
from tools.evidence.questions import Wanted, wanted_by
from tools.evidence.ranking import Scores
from tools.evidence.retelling import Told, leans_back, whole_sentences
from tools.evidence.selection import best_of_each_page
from tools.model.small.catalog import READER
from tools.text import one_line, short_date

RELATED = 3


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
    findings: list[Finding] = []
    related: list[Finding] = []
    contradictions: list[Contradiction] = []
    sources: list[Source] = []


def conclude(library: Library) -> Conclusion:
    wanted = wanted_by(library.inquiry.question, library.run.model)
    if wanted is Wanted.OVERVIEW:
        if len({page.published for page in library.pages}) > 2:  # a story, whose end the first search may have missed
            ask_for_search(library, [], for_outcome=True)
        if paragraphs := write_overview(library):
            return _of_overview(library, paragraphs)
    answer, scores = find_answer(library, Wanted.FACT if wanted is Wanted.OVERVIEW else wanted)
    citations = Citations()
    if answer is None:
        related = [citations.cite(passage) for passage in _related(scores)]
        return Conclusion(related=related, sources=_sources(library, citations))
    if not library.run.model.small(READER):
        return _without_models(library, answer.quotes[0])
    findings = [citations.cite(quote) for quote in answer.quotes]
    claim = answer.short if answer.standing == "checked" and wanted is not Wanted.VERDICT else None
    elsewhere = [passage for passage in scores if passage.document.site != answer.quotes[0].document.site]
    agreeing, denying = agreement(claim or answer.quotes[0].text, answer.quotes[0], elsewhere, library.run.model)
    findings[0].supporting = list(map(citations.cite, agreeing))
    contradictions = [
        Contradiction(about=_difference(answer.quotes[0], other), sides=[findings[0], citations.cite(other)])
        for other in denying
    ]
    return Conclusion(
        answer=answer.text,
        short_answer=answer.short,
        standing=answer.standing,
        findings=findings,
        contradictions=contradictions,
        sources=_sources(library, citations, findings[0], contradictions),
    )


def source_of(page: Document, number: int, library: Library, agreeing: int = 0, disputed: bool = False) -> Source:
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


def _without_models(library: Library, best: Passage) -> Conclusion:
    """The best match, and a quoted overview: nothing can tell whether the question wants one fact."""
    lead = _with_its_run_up(best)
    return _of_overview(library, write_overview(library), lead).model_copy(
        update={"answer": f"“{first_words(one_line(lead.text), ANSWER_WORDS - 2)}”", "standing": "best match"}
    )


def _with_its_run_up(sentence: Passage) -> Passage:
    """The sentence, behind those that it leans on. Where they are too long, its page's opening stands in."""
    page, room = sentence.document, ANSWER_WORDS - 2
    start = page.text.find(sentence.text)
    end, earlier = start + len(sentence.text), Passage(page.text[:start], page).sentences()
    # Only an English sentence can be seen to lean, so any other gets the one before it.
    if leans_back(sentence.text) or not is_english(sentence.text):
        first = next((one for one in reversed(earlier) if not leans_back(one.text)), sentence)
        start = page.text.rfind(first.text, 0, end)
    if word_count(page.text[start:end]) <= room:
        return Passage(page.text[start:end], page)
    openings = (one for passage in earlier for one in whole_sentences(passage) if not leans_back(one.text))
    return next(openings, sentence) if leans_back(sentence.text) else sentence


def _of_overview(library: Library, paragraphs: list[list[Told]], lead: Passage | None = None) -> Conclusion:
    citations = Citations()
    told = [one for paragraph in paragraphs for one in paragraph]
    quotes = dict.fromkeys([*filter(None, [lead]), *(one.quotes[0] for one in told)])
    findings = [citations.cite(quote) for quote in quotes]
    summary = [citations.cite(one.quotes[0], one.text) for one in told]
    for finding, one in zip(summary, told, strict=True):
        finding.sources = list(dict.fromkeys(citations.number(quote.document) for quote in one.quotes))
    return Conclusion(
        answer=_in_brief(paragraphs) if paragraphs else None,
        standing="quoted" if all(one.text.startswith("“") for one in told) else "checked",
        summary=summary,
        paragraph_starts=[told.index(paragraph[0]) for paragraph in paragraphs],
        findings=findings,
        sources=_sources(library, citations),
    )


def _in_brief(paragraphs: list[list[Told]]) -> str:
    """How it opens or, of a story that moved, where the newest sources leave it."""
    first, last = (paragraph[-1].quotes[0].document.published for paragraph in (paragraphs[0], paragraphs[-1]))
    has_moved = first and last and first != last
    opening, *rest = sorted(paragraphs[-1 if has_moved else 0], key=lambda one: one.text.startswith("“"))
    text = first_words(f"As of {short_date(last)}: {opening.text}" if has_moved and last else opening.text)
    for one in rest:
        if word_count(longer := f"{text} {one.text}") <= ANSWER_WORDS:
            text = longer
    return text


def _related(scores: Scores) -> list[Passage]:
    near = (passage for passage, score in scores.items() if score > OFF_THE_SUBJECT / 2)
    return list(best_of_each_page(near).values())[:RELATED]


def _difference(one: Passage, other: Passage) -> str:
    ours, theirs = unsupported_details(one.text, other.titled), unsupported_details(other.text, one.titled)
    return f"{', '.join(ours)} against {', '.join(theirs)}" if ours and theirs else "One denies what the other states"


def _sources(
    library: Library, citations: Citations, main: Finding | None = None, disputes: list[Contradiction] | None = None
) -> list[Source]:
    allies = {one.sources[0]: len(main.supporting) for one in [main, *main.supporting]} if main else {}
    disputed = {side.sources[0] for dispute in disputes or [] for side in dispute.sides}
    return [source_of(page, n, library, allies.get(n, 0), n in disputed) for n, page in citations.documents.items()]
