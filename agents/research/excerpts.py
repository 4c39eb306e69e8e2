"""Which pages an account of a broad subject is written from, and which of their passages."""

from collections import Counter
from contextlib import suppress

from agents.research.library import Library
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import CANDIDATES, rank
from tools.evidence.selection import best_of_each_page, within
from tools.judge.verdicts import chances
from tools.model.errors import ModelError
from tools.model.small.catalog import RANKER
from tools.text import shorten

# Of the ranker, for a page's best passage. benchmarks.writing measures the effect of these three.
LEAST_LOG_ODDS_ON_THE_SUBJECT, MOST_LOG_ODDS_BEHIND_THE_BEST = -3.0, 5.0
DISCOUNT_PER_PASSAGE_DOWN_THE_PAGE = 0.1
MOST_PASSAGES_OF_A_PAGE = 12
MOST_PAGES_JUDGED, FEWEST_PAGES, LEAST_CHANCE_ON_THE_SUBJECT = 10, 4, 0.1
IS_ON_THE_SUBJECT = "Is this article on the subject of the question?"


def pages_on_the_subject(library: Library) -> dict[Document, Passage]:
    """Each page that is about the question, with its best passage. The best comes first."""
    model = library.run.model
    scores = rank(library.inquiry.question, library.passages, model, CANDIDATES * 3 // 2)
    top = max(scores.values(), default=0)
    floor = max(top - MOST_LOG_ODDS_BEHIND_THE_BEST, LEAST_LOG_ODDS_ON_THE_SUBJECT) if model.small(RANKER) else top / 3
    return best_of_each_page(passage for passage, score in scores.items() if score >= floor)


def excerpts(library: Library, searches: list[str], count: int, tokens: int) -> list[list[Passage]]:
    """Passages of up to `count` pages, `tokens` in all: the newest page, one for each search, and then the best."""
    best = _without_strays(pages_on_the_subject(library), library)
    passages = [passage for passage in library.passages if passage.document in best]
    chosen = {page.document: page for page in sorted(best.values(), key=lambda page: page.day, reverse=True)[:1]}
    for search in searches:
        unused = [passage for passage in passages if passage.document not in chosen]
        chosen |= {hit.document: hit for hit in list(rank(search, unused, library.run.model, CANDIDATES // 4))[:1]}
    firsts = list((chosen | {page: hit for page, hit in best.items() if page not in chosen}).values())[:count]
    pages_with = Counter(
        term for page in best for term in _all_terms([hit for hit in passages if hit.document == page])
    )
    found: list[list[Passage]] = []
    for first in firsts:
        of_page = [passage for passage in passages if passage.document == first.document]
        # A page's opening says what it is about, whatever its words.
        order = _by_new_substance(
            of_page, [of_page[0], first], pages_with, _all_terms([hit for done in found for hit in done])
        )
        found.append(sorted(within(order, tokens // max(len(firsts), count - 2)), key=of_page.index))
    return sorted(found, key=lambda of_page: of_page[0].day)


def _without_strays(best: dict[Document, Passage], library: Library) -> dict[Document, Passage]:
    """The pages less those whose headline the model finds beside the subject, as long as a few remain."""

    def is_a_stray(page: Document) -> bool:
        asked = f"Question: {library.inquiry.question}\n\nHeadline: {shorten(page.title, 200)}\n\n{IS_ON_THE_SUBJECT}"
        with suppress(ModelError):
            return chances(library.run.model, asked, {"yes": "", "no": ""})["yes"] < LEAST_CHANCE_ON_THE_SUBJECT
        return False

    judged = list(best)[:MOST_PAGES_JUDGED]
    strays = list(filter(is_a_stray, judged)) if judged[FEWEST_PAGES:] else []
    kept = [page for page in judged if page not in strays]
    return {page: best[page] for page in [*kept, *strays[: max(FEWEST_PAGES - len(kept), 0)]]}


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
