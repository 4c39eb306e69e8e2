"""Finds the answer to a pointed question, with further searches where the first pages do not give it."""

from datetime import date
from functools import partial

from agents.research.library import Library
from agents.research.plan import DEPTHS, Searches, further_search
from tools.evidence.answers import Answer
from tools.evidence.figures import CALENDAR
from tools.evidence.language import is_english
from tools.evidence.passages import Passage, word_count
from tools.evidence.questions import Wanted
from tools.evidence.ranking import Scores, best_first, rank
from tools.evidence.selection import likeliest, read_closely, select, words_not_in
from tools.evidence.terms import names, terms
from tools.model.small.catalog import READER
from tools.writer.answering import answer_from

# benchmarks.research measures the effect of these four.
READER_LOG_ODDS_OF_A_SETTLED_QUESTION, LEAST_READER_LOG_ODDS_TO_READ_AGAIN = 5.0, -2.0
LEAST_RANKER_LOG_ODDS = -6.0
LEAST_SHARE_OF_TERMS_UNMATCHED = 0.2
NAMES_FOLLOWED = (4, 2)  # of the best passage, and of the second
LINKS_READ = 3
MOST_WORDS_OF_A_NAME = 6  # A longer title is a headline.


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
    is_hopeless = (
        has_models and bool(shown) and is_english(shown[0].text) and max(scores.values()) < LEAST_RANKER_LOG_ODDS
    )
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
    """The passages' scores after a further search that the model words.

    Each passage counts by whichever it fits better, that search or the question.
    """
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
    """Whether the best passage is on the subject, but lacks words of the question and holds no sure answer."""
    question, best = library.inquiry.question, list(scores)[:3]
    if not best or scores[best[0]] < LEAST_RANKER_LOG_ODDS or not is_english(best[0].text):
        return False
    if len(terms(words_not_in(question, best[0]))) < LEAST_SHARE_OF_TERMS_UNMATCHED * len(terms(question)):
        return False
    spans = read_closely(question, [passage.titled for passage in best], library.run.model)
    return max(odds for _, odds in spans) < READER_LOG_ODDS_OF_A_SETTLED_QUESTION


def _follow_names(library: Library, scores: Scores) -> list[Passage]:
    """The best passages, and those found by searching for each name that they add to the question.

    "Which river runs through the author's birthplace?" is answered by a page that never names the author.
    """
    question = library.inquiry.question
    steps = [
        (start, set(terms(name)), f"{name} {words_not_in(question, start)}")
        for start, count in zip(scores, NAMES_FOLLOWED, strict=False)
        for name in _new_names(start, question)[:count]
    ]
    library.search_further([" ".join(word for word in query.split() if terms(word)) for _, _, query in steps])
    reached: dict[tuple[Passage, Passage], float] = {}
    for start, name, query in steps:
        named = [end for end in library.passages if end.document != start.document and name <= set(end.terms)]
        reached |= {(start, end): score for end, score in rank(query, named, library.run.model, 4).items()}
    best = sorted(reached, key=lambda pair: -reached[pair])[:LINKS_READ]
    return [*list(scores)[:2], *(end for _, end in best)]


def _new_names(passage: Passage, question: str) -> list[str]:
    """The names in the passage and its title that the question lacks. A sentence's first capital makes no name."""
    found = [name for line in passage.sentences() for name in names(line.text) if " " in name or line.text.find(name)]
    asked = set(terms(question))
    title = [passage.document.title] if word_count(passage.document.title) <= MOST_WORDS_OF_A_NAME else []
    return [
        name for name in dict.fromkeys([*title, *found]) if set(terms(name)) - asked and name.lower() not in CALENDAR
    ]
