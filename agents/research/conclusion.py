"""Finds a question's answer, and gives it as numbered findings, with who agrees, who disagrees, and how reliably."""

from datetime import date
from functools import partial

from pydantic import BaseModel

from agents.research.library import Library
from agents.research.overview import LEAST_LOG_ODDS_ON_THE_SUBJECT, Overview, write_overview
from agents.research.plan import DEPTHS, Searches, further_search
from agents.research.sources import reliability
from tools.evidence.answers import Answer, Citations, Finding
from tools.evidence.claims import agreement, unsupported_details
from tools.evidence.figures import CALENDAR
from tools.evidence.language import is_english, language_of
from tools.evidence.passages import ANSWER_WORDS, Document, Passage, first_words, word_count
from tools.evidence.ranking import Scores, best_first, rank
from tools.evidence.selection import Wanted, best_of_each_page, likeliest, read_closely, select, wanted_by, words_not_in
from tools.evidence.terms import names, terms
from tools.guide.writing import SURE_READER_LOG_ODDS
from tools.model.small.catalog import READER
from tools.text import one_line
from tools.writer.answering import answer_from
from tools.writer.piece import Paragraph, Sentence, leans_back, sentences_of, whole_sentences
from tools.writer.writing import Writer

MOST_RELATED = 3
LEAST_READER_LOG_ODDS_TO_READ_AGAIN = -2.0
LEAST_RANKER_LOG_ODDS = -6.0
NAMES_FOLLOWED, LINKS_READ = 4, 3
MOST_WORDS_OF_A_NAME = 6  # A longer title is a headline.


class Source(BaseModel):
    n: int
    title: str
    url: str
    site: str
    published: date | None
    reliability: float
    reasons: list[str]
    copies: list[str]  # Addresses that carry the same text, and count as this one source.


class Contradiction(BaseModel):
    about: str
    sides: list[Finding]


class Conclusion(BaseModel):
    answer: str | None = None
    short_answer: str | None = None
    standing: str | None = None  # Whose words the answer is: checked, quoted or best match.
    summary: list[Finding] = []
    paragraph_starts: list[int] = []  # Indexes into the summary.
    headings: list[str] = []  # One for each paragraph, which may be empty.
    lead: list[Finding] = []  # The sentences of an open question's answer.
    left_open: list[str] = []  # Sides of an open question on which too little was found.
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
        near = best_of_each_page(passage for passage in scores if scores[passage] > LEAST_LOG_ODDS_ON_THE_SUBJECT)
        related = [citations.cite(passage) for passage in list(near.values())[:MOST_RELATED]]
        return Conclusion(related=related, sources=_rated_sources(library, citations))
    if answer.standing == "best match":
        return _quoted_conclusion(library, answer.quotes[0], writer)
    findings = [citations.cite(quote) for quote in answer.quotes]
    claim = answer.short if wanted is not Wanted.VERDICT else None
    elsewhere = [passage for passage in scores if passage.document.site != answer.quotes[0].document.site]
    agreeing, denying = agreement(claim or answer.quotes[0].text, answer.quotes[0], elsewhere, model)
    findings[0].supporting = list(map(citations.cite, agreeing))
    contradictions = [
        Contradiction(about=_describe_disagreement(answer.quotes[0], other), sides=[findings[0], citations.cite(other)])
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
    conclusion = _overview_conclusion(library, write_overview(library, writer), lead)
    quoted = f"“{first_words(one_line(lead.text), ANSWER_WORDS - 2)}”"
    return conclusion.model_copy(update={"answer": quoted, "standing": "best match", "lead": []})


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


def _describe_disagreement(quote: Passage, other: Passage) -> str:
    ours, theirs = unsupported_details(quote.text, other.titled), unsupported_details(other.text, quote.titled)
    return f"{', '.join(ours)} against {', '.join(theirs)}" if ours and theirs else "One denies what the other states"


def _rated_sources(
    library: Library, citations: Citations, main: Finding | None = None, disputes: list[Contradiction] | None = None
) -> list[Source]:
    allies = {finding.sources[0]: len(main.supporting) for finding in [main, *main.supporting]} if main else {}
    disputed = {side.sources[0] for dispute in disputes or [] for side in dispute.sides}
    return [source_of(page, n, library, allies.get(n, 0), n in disputed) for n, page in citations.documents.items()]


def find_answer(library: Library, wanted: Wanted) -> tuple[Answer | None, Scores]:
    """The checked answer to the library's question, or None, and the scores of the passages."""
    question, model = library.inquiry.question, library.run.model
    scores, linked = likeliest(question, library.passages, model), []
    has_models = bool(model.small(READER))
    if wanted is Wanted.LATEST:
        scores = _search_again(library, scores, for_outcome=True)
    elif wanted is Wanted.FACT and has_models and _may_need_a_second_page(library, scores):
        linked = _follow_names(library, scores)
    library.run.stage("Reading the best passages")
    shown = select(question, wanted, scores, library.passages, model, linked)
    is_rated = has_models and bool(shown) and is_english(shown[0].text)
    is_hopeless = is_rated and max(scores.values()) < LEAST_RANKER_LOG_ODDS
    answer = None if is_hopeless else answer_from(question, wanted, shown, model)
    for _ in range(DEPTHS[library.inquiry.depth].rounds):
        if answer or not has_models:
            break
        scores = _search_again(library, scores)
        # Older pages would answer with what the newest have overtaken.
        since = min((passage.day for passage in shown), default=date.min) if wanted is Wanted.LATEST else date.min
        unseen = {passage: score for passage, score in scores.items() if passage not in shown and passage.day >= since}
        fresh = select(question, Wanted.FACT, unseen, library.passages, model, shown[:1])
        spans = read_closely(question, [passage.titled for passage in fresh if passage not in shown], model)
        if not spans or (is_english(question) and max(odds for _, odds in spans) < LEAST_READER_LOG_ODDS_TO_READ_AGAIN):
            break
        answer, shown = answer_from(question, wanted, fresh, model), [*shown, *fresh]
    return answer, scores


def _search_again(library: Library, scores: Scores, *, for_outcome: bool = False) -> Scores:
    """The passages' scores after a further search that the model words: for it or the question, whichever is higher."""
    question, model = library.inquiry.question, library.run.model
    near = [passage for passage, score in scores.items() if score >= LEAST_RANKER_LOG_ODDS]
    asking = partial(further_search, question, near, model, for_outcome=for_outcome)
    stage = f"plan after {library.rounds}{', for the outcome' if for_outcome else ''}"
    if not (queries := library.stage(stage, Searches, asking).queries):
        return scores
    library.search_further(queries)
    rankings = [likeliest(query, library.passages, model) for query in (question, *queries)]
    found = dict.fromkeys(passage for ranking in rankings for passage in ranking)
    return best_first({passage: max(by[passage] for by in rankings if passage in by) for passage in found})


def _may_need_a_second_page(library: Library, scores: Scores) -> bool:
    """Whether the best passage is on the subject, but none of the first few holds a sure answer."""
    question, best = library.inquiry.question, list(scores)[:3]
    if not best or scores[best[0]] < LEAST_RANKER_LOG_ODDS or not is_english(best[0].text):
        return False
    spans = read_closely(question, [passage.titled for passage in best], library.run.model)
    return max(odds for _, odds in spans) < SURE_READER_LOG_ODDS


def _follow_names(library: Library, scores: Scores) -> list[Passage]:
    """The best passages, and those found by searching for each name that the very best adds to the question.

    "Which river runs through the author's birthplace?" is answered by a page that never names the author.
    """
    question, start = library.inquiry.question, next(iter(scores))
    queries = {name: f"{name} {words_not_in(question, start)}" for name in _new_names(start, question)[:NAMES_FOLLOWED]}
    library.search_further([" ".join(word for word in query.split() if terms(word)) for query in queries.values()])
    elsewhere = [passage for passage in library.passages if passage.document != start.document]
    reached: Scores = {}
    for name, query in queries.items():
        reached |= rank(query, [end for end in elsewhere if set(terms(name)) <= set(end.terms)], library.run.model, 4)
    return [*list(scores)[:2], *list(best_first(reached))[:LINKS_READ]]


def _new_names(passage: Passage, question: str) -> list[str]:
    """The names in the passage and its title that the question lacks. A sentence's first capital makes no name."""
    found = [name for line in passage.sentences() for name in names(line.text) if " " in name or line.text.find(name)]
    asked = set(terms(question))
    title = [passage.document.title] if word_count(passage.document.title) <= MOST_WORDS_OF_A_NAME else []
    every = dict.fromkeys([*title, *found])
    return [name for name in every if set(terms(name)) - asked and name.lower() not in CALENDAR]
