"""An account of a broad subject: its main passages in order of events, retold in checked sentences."""

from collections import Counter
from datetime import date

from agents.research.library import Library
from tools.evidence.passages import Document, Passage, by_source, word_count
from tools.evidence.ranking import CANDIDATES, Scores, best_first, rank
from tools.evidence.retelling import Told, as_quote, retell, whole_sentences
from tools.evidence.selection import OVERTAKEN, best_of_each_page, opening
from tools.evidence.terms import share_in
from tools.model.small.catalog import RANKER

PARAGRAPHS, PASSAGES_EACH, SENTENCES_EACH = 4, 4, 5
FEWEST_WORDS, MOST_WORDS = 250, 500
# In the ranker's log odds: a page is on the subject; what each further passage of one page costs.
ON_THE_SUBJECT, NEAR_THE_BEST, SAME_PAGE_COST = -2.0, 5.0, 1.0
REPEATS = 0.6


def main_passages(topic: str, library: Library, count: int) -> list[Passage]:
    """Best first, spread over the pages that are about the topic. Empty when none is."""
    model = library.run.model
    scores = rank(topic, library.passages, model, 2 * CANDIDATES)
    top = max(scores.values(), default=0)
    floor = max(top - NEAR_THE_BEST, ON_THE_SUBJECT) if model.small(RANKER) else top / 3
    best = best_of_each_page(passage for passage in scores if scores[passage] >= floor)
    worth: Scores = {}
    taken = Counter[Document]()
    # A page's opening sums it up, whatever its words.
    for passage, score in best_first(scores | {opening(p, library.passages): scores[p] for p in best.values()}).items():
        if passage.document in best:
            worth[passage] = score - SAME_PAGE_COST * taken[passage.document]
            taken[passage.document] += 1
    return _unlike(list(best_first(worth)))[:count]


def write_overview(library: Library) -> list[list[Told]]:
    """Its paragraphs, from the oldest sources to the newest."""
    question, run = library.inquiry.question, library.run
    run.stage("Weighing the evidence")
    chosen = main_passages(question, library, PARAGRAPHS * PASSAGES_EACH)
    in_order = [passage for own in by_source(chosen) for passage in own]
    parts = [in_order[start : start + PASSAGES_EACH] for start in range(0, len(in_order), PASSAGES_EACH)]
    newest = max((passage.day for passage in chosen), default=date.min)
    paragraphs: list[list[Told]] = []
    said: list[str] = []
    for part in run.track(parts, "Writing the overview", len(parts)):
        is_old = newest - (part[-1].document.published or newest) > OVERTAKEN
        paragraph: list[Told] = []
        retold = retell(question, part, run.model, SENTENCES_EACH, is_old=is_old)
        spare = [as_quote(one) for one in rank(question, [s for p in part for s in whole_sentences(p)], run.model)]
        for told in [*retold, *spare]:
            length = sum(word_count(one.text) for one in paragraph)
            fits = length + word_count(told.text) <= MOST_WORDS / len(parts) or not paragraph
            if fits and (told in retold or length < FEWEST_WORDS / len(parts)) and not _repeats(told.text, said):
                paragraph.append(told)
                said.append(told.text)
        paragraph.sort(key=lambda one: one.quotes[0].day)
        paragraphs += [paragraph] if paragraph else []
    return paragraphs


def _unlike(passages: list[Passage]) -> list[Passage]:
    kept: list[Passage] = []
    for passage in passages:
        if not _repeats(passage.text, [other.text for other in kept]):
            kept.append(passage)
    return kept


def _repeats(text: str, earlier: list[str]) -> bool:
    return any(share_in(text, other) >= REPEATS for other in earlier)
