"""Turns chosen sentences into numbered findings, with who agrees, who disagrees and how reliable each source is."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from agents.research.library import Library
from tools.evidence.agreement import agree, disagreement
from tools.evidence.passages import Sentence
from tools.evidence.reliability import reliability
from tools.evidence.terms import language
from tools.web.http import host_of

NEAREST = 12
MOST_AGREEING = 2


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


class Citation(BaseModel):
    quote: str
    sources: list[int]


class Finding(Citation):
    text: str
    supporting: list[Citation]
    """The same in other sources' own words."""


class Contradiction(BaseModel):
    about: str
    sides: list[Citation]


class Evidence(BaseModel):
    findings: list[Finding]
    sources: list[Source]
    contradictions: list[Contradiction]


def weigh(library: Library, chosen: list[Sentence], today: date, confirming: Sequence[Sentence] = ()) -> Evidence:
    """`confirming` are sentences known to bear out the first of the chosen ones."""
    numbers: dict[int, int] = {}
    allies: dict[int, set[int]] = defaultdict(set)
    disputed: set[int] = set()

    def cite(sentence: Sentence) -> Citation:
        number = numbers.setdefault(sentence.document, len(numbers) + 1)
        return Citation(quote=_in_context(sentence, library), sources=[number])

    findings: list[Finding] = []
    contradictions: list[Contradiction] = []
    used: set[Sentence] = set()
    for sentence in chosen:
        if sentence in used:
            continue
        own, others = cite(sentence), _nearest(sentence, library)
        alike = [*(() if findings else confirming), *(other for other in others if agree(sentence, other))]
        agreeing = _witnesses(sentence, alike, library)
        used.update(alike, [sentence.previous] if sentence.previous and own.quote != sentence.text else [])
        for other in agreeing:
            allies[sentence.document].add(other.document)
            allies[other.document].add(sentence.document)
        text = own.quote
        if sentence.points_back and text == sentence.text and sentence.paragraph.subject:
            text = f"{sentence.paragraph.subject}: {text}"
        findings.append(Finding(text=text, quote=own.quote, sources=own.sources, supporting=list(map(cite, agreeing))))
        for other in others:
            if other not in used and (about := disagreement(sentence, other)):
                contradictions.append(Contradiction(about=about, sides=[own, cite(other)]))
                disputed |= {sentence.document, other.document}
                used |= {sentence, other}
                break
    sources = [_source(library, page, n, today, len(allies[page]), page in disputed) for page, n in numbers.items()]
    return Evidence(findings=findings, sources=sources, contradictions=contradictions)


def _witnesses(sentence: Sentence, alike: list[Sentence], library: Library) -> list[Sentence]:
    """One a publisher. The sentence's own publisher is no second witness."""
    by_site = {library.page_of(sentence).site: sentence}
    for other in alike:
        by_site.setdefault(library.page_of(other).site, other)
    return list(by_site.values())[1 : 1 + MOST_AGREEING]


def _nearest(sentence: Sentence, library: Library) -> list[Sentence]:
    """The sentences of other pages that have most in common with this one."""
    others = [
        other
        for other in library.relevance.sentences
        if other.document != sentence.document and len(other.terms & sentence.terms) >= 2
    ]
    others.sort(key=lambda other: -len(other.terms & sentence.terms) / len(other.terms | sentence.terms))
    # Names and figures alone match across languages, and a translation is no second witness.
    spoken = language(library.page_of(sentence).text)
    return [other for other in others[:NEAREST] if language(library.page_of(other).text) == spoken]


def _in_context(sentence: Sentence, library: Library) -> str:
    """The sentence, after the one before it if it needs that to be understood."""
    previous, text = sentence.previous, library.page_of(sentence).text
    if previous is None or not sentence.points_back:
        return sentence.text
    pairs = (f"{previous.text}{space}{sentence.text}" for space in (" ", ""))
    return next((pair for pair in pairs if pair in text), sentence.text)


def _source(library: Library, index: int, number: int, today: date, agreeing: int, disputed: bool) -> Source:
    page = library.pages[index]
    published = page.published.date() if page.published else None
    rated = reliability(
        page.url, page.text, published, today, read_in_full=page.in_full, agreeing=agreeing, disputed=disputed
    )
    return Source(
        n=number,
        title=page.title,
        url=page.url,
        site=page.site or host_of(page.url),
        published=published,
        reliability=rated.score,
        reasons=rated.reasons,
        copies=[copy.url for copy in library.copies.get(index, [])],
    )
