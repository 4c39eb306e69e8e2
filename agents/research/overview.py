"""An account of a broad subject, as a report or a post: its searches, the passages to read, and the writing."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from agents.research.library import Library
from agents.research.plan import Outline, plan_outline
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import CANDIDATES, rank
from tools.evidence.selection import best_of_each_page, within
from tools.judge.verdicts import says_yes
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import RANKER
from tools.writer.piece import Paragraph, Sentence, as_quotation, sentences_of, whole_sentences
from tools.writer.writing import Writer

HEADLINES_SHOWN = 5
LEAD_WORDS, SECTION_WORDS, QUOTED_SENTENCES = 50, 95, 3
# A guided model reads one page for each paragraph, and a capable one all its pages at once.
GUIDED_SHARE_OF_EVIDENCE_A_PAGE = 0.6
CAPABLE_PAGES, CAPABLE_MULTIPLE_OF_EVIDENCE = 8, 3.5
# Of the ranker, for a page's best passage. Without it, only BM25's scores are there to compare.
LEAST_LOG_ODDS_ON_THE_SUBJECT, MOST_LOG_ODDS_BEHIND_THE_BEST = -3.0, 5.0
LEAST_SHARE_OF_THE_BEST_BM25 = 0.55
DISCOUNT_PER_PASSAGE_DOWN_THE_PAGE = 0.1
MOST_PASSAGES_OF_A_PAGE = 12


@dataclass(frozen=True)
class Shape:
    called: str
    sections: int
    fewest_words: int
    most_words: int
    is_report: bool = False


REPORT = Shape("report", 5, 250, 500, is_report=True)


@dataclass(frozen=True)
class Overview:
    lead: list[Sentence]
    paragraphs: list[Paragraph]
    left_open: list[str] = field(default_factory=list)
    """The headings of a guided model's plan that it found too little on. A capable model says that itself."""


def write_overview(library: Library, writer: Writer, shape: Shape = REPORT) -> Overview:
    """A lead and paragraphs on the library's question, in that shape. Empty if no page is on the subject.

    Where the model fails, or nothing of its passes the check, the sources are quoted.
    """
    question, run = library.inquiry.question, library.run
    run.stage("Weighing the evidence")
    outline = _plan_and_search(library, writer) if shape.sections > 1 else Outline(sections=[])
    evidence = run.model.budget.evidence
    searches = [section.search for section in outline.sections]
    task = partial(prompt, __file__, question=question, shape=shape, today=run.today)
    if writer.is_capable:
        # It has to fit beside a first version and its correction.
        tokens = min(int(CAPABLE_MULTIPLE_OF_EVIDENCE * evidence), run.model.room(5 * shape.most_words))
        read = excerpts(library, searches, CAPABLE_PAGES, tokens)
        run.stage("Writing")
        every = [passage for page in read for passage in page]
        lead, *paragraphs = writer.write(task("whole", outline=outline), every, shape.most_words) or [Paragraph([])]
        overview = Overview(lead.sentences, paragraphs)
    else:
        tokens = int(shape.sections * GUIDED_SHARE_OF_EVIDENCE_A_PAGE * evidence)
        read = excerpts(library, searches, shape.sections, tokens)
        paragraphs = [_write_section(task("section"), page, writer) for page in run.track(read, "Writing", len(read))]
        if shape.is_report and read[1:] and read[-2][0].day < read[-1][0].day:
            paragraphs[-1] = replace(paragraphs[-1], heading=f"Latest: {paragraphs[-1].heading}".rstrip(": "))
        paragraphs = [paragraph for paragraph in paragraphs if paragraph.sentences]
        opening = _write_lead(task("lead"), paragraphs, writer) if paragraphs[1:] else []
        left_open = _uncovered_headings(outline, paragraphs, writer) if shape.is_report else []
        overview = Overview(opening, paragraphs, left_open)
    if overview.lead or overview.paragraphs:
        return overview
    return Overview([], [quoted for page in read if (quoted := _quoted_paragraph(question, page, library)).sentences])


def _plan_and_search(library: Library, writer: Writer) -> Outline:
    """The model's plan, once it has seen the first headlines. Its search for each side is then made."""
    if not (writer.can_write and library.pages):
        return Outline(sections=[])
    best = sorted(list(pages_on_the_subject(library).values())[:HEADLINES_SHOWN], key=lambda passage: passage.day)
    titles = [passage.document.title for passage in best]
    outline = library.stage("outline", Outline, partial(plan_outline, library.inquiry.question, titles, writer.model))
    library.search_further([section.search for section in outline.sections])
    return outline


def _write_section(task: str, passages: list[Passage], writer: Writer) -> Paragraph:
    written = replace(writer, quotes_refused=True).write(task, passages, SECTION_WORDS)
    return Paragraph(sentences_of(written), written[0].heading if written else "")


def _write_lead(task: str, paragraphs: list[Paragraph], writer: Writer) -> list[Sentence]:
    """A guided model's opening, summed up from its checked paragraphs and citing their quotes."""
    body = {sentence.text: sentence for sentence in sentences_of(paragraphs)}
    summary = Document("", "\n".join(paragraph.text for paragraph in paragraphs))
    passages = [Passage(paragraph.text, summary) for paragraph in paragraphs]
    lead = sentences_of(replace(writer, said=[]).write(task, passages, LEAD_WORDS))
    return [
        Sentence(line.text, tuple(body[quote.text].quotes[0] for quote in line.quotes if quote.text in body))
        for line in lead
    ]


def _uncovered_headings(outline: Outline, paragraphs: list[Paragraph], writer: Writer) -> list[str]:
    text, planned = "\n".join(part.text for part in paragraphs), [section.heading for section in outline.sections]
    with suppress(ModelError):
        question = f"{text}\n\nDoes this text say anything on"
        return [heading for heading in planned if not says_yes(writer.model, f'{question} "{heading}"?')]
    return []


def _quoted_paragraph(question: str, passages: list[Passage], library: Library) -> Paragraph:
    """The sentences of one page that bear most on the question, in their order."""
    every = [sentence for passage in passages for sentence in whole_sentences(passage)]
    best = list(dict.fromkeys([*rank(question, every, library.run.model), *every]))[:QUOTED_SENTENCES]
    return Paragraph([as_quotation(sentence) for sentence in sorted(best, key=every.index)])


def pages_on_the_subject(library: Library) -> dict[Document, Passage]:
    """Each page that is about the question, with its best passage. The best comes first."""
    model = library.run.model
    scores = rank(library.inquiry.question, library.passages, model, CANDIDATES * 3 // 2)
    top = max(scores.values(), default=0)
    floor = max(top - MOST_LOG_ODDS_BEHIND_THE_BEST, LEAST_LOG_ODDS_ON_THE_SUBJECT)
    floor = floor if model.small(RANKER) else LEAST_SHARE_OF_THE_BEST_BM25 * top
    return best_of_each_page(passage for passage, score in scores.items() if score >= floor)


def excerpts(library: Library, searches: list[str], count: int, tokens: int) -> list[list[Passage]]:
    """Passages of up to `count` pages, `tokens` in all: the newest page, one for each search, and then the best."""
    best = pages_on_the_subject(library)
    passages = [passage for passage in library.passages if passage.document in best]
    chosen = {page.document: page for page in sorted(best.values(), key=lambda page: page.day, reverse=True)[:1]}
    for search in searches:
        unused = [passage for passage in passages if passage.document not in chosen]
        chosen |= {hit.document: hit for hit in list(rank(search, unused, library.run.model, CANDIDATES // 4))[:1]}
    firsts = list((chosen | {page: hit for page, hit in best.items() if page not in chosen}).values())[:count]
    by_page = {page: [passage for passage in passages if passage.document == page] for page in best}
    pages_with = Counter(term for of_page in by_page.values() for term in _all_terms(of_page))
    found: list[list[Passage]] = []
    for first in firsts:
        of_page, told = by_page[first.document], _all_terms([hit for done in found for hit in done])
        # A page's opening says what it is about, whatever its words.
        order = _by_new_substance(of_page, [of_page[0], first], pages_with, told)
        found.append(sorted(within(order, tokens // max(len(firsts), count - 2)), key=of_page.index))
    return sorted(found, key=lambda of_page: of_page[0].day)


def _by_new_substance(
    of_page: list[Passage], first: list[Passage], pages_with: Counter[str], told: set[str]
) -> list[Passage]:
    """A page's passages in the order of their worth, beginning with `first`.

    Next comes the one with most terms that other pages have too, and that are not yet `told`.
    """
    order = list(dict.fromkeys(first))
    left = {passage: at for at, passage in enumerate(of_page) if passage not in order}
    told = told | _all_terms(order)

    def substance(passage: Passage) -> float:
        shared = sum(pages_with[term] - 1 for term in set(passage.terms) - told)
        return (1 + shared) / (1 + DISCOUNT_PER_PASSAGE_DOWN_THE_PAGE * left[passage])

    while left and len(order) < MOST_PASSAGES_OF_A_PAGE:
        order.append(max(left, key=substance))
        told.update(order[-1].terms)
        del left[order[-1]]
    return order


def _all_terms(passages: list[Passage]) -> set[str]:
    return {term for passage in passages for term in passage.terms}
