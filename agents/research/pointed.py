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
from tools.evidence.selection import left_open, likeliest, read_closely, select
from tools.evidence.terms import names, terms
from tools.model.small.catalog import READER
from tools.writer.answering import answer_from

# In the reader's log odds: one passage settles the question; a new one is worth the chat model's time.
SETTLED, PROMISING = 5.0, -2.0
OFF_THE_SUBJECT = -6.0  # in the ranker's
LEFT_OPEN = 0.2
NAMES_FOLLOWED = (4, 2)  # of the best passage, and of the second
LINKS_READ = 3
LONGEST_NAME = 6  # words; a longer title is a headline


def find_answer(library: Library, wanted: Wanted) -> tuple[Answer | None, Scores]:
    """With the ranked passages, for whatever else the report shows."""
    question, model = library.inquiry.question, library.run.model
    scores, linked = likeliest(question, library.passages, model), []
    has_models = bool(model.small(READER))
    if wanted is Wanted.LATEST:
        scores = _search_again(library, scores, for_outcome=True)
    elif wanted is Wanted.FACT and has_models and _may_take_steps(library, scores):
        linked = _follow_names(library, scores)
    library.run.stage("Reading the best passages")
    shown = select(question, wanted, scores, library.passages, model, linked)
    is_hopeless = has_models and bool(shown) and is_english(shown[0].text) and max(scores.values()) < OFF_THE_SUBJECT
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
        if not spans or (is_english(question) and max(odds for _, odds in spans) < PROMISING):
            break
        answer, shown = answer_from(question, wanted, fresh, model), [*shown, *fresh]
    return answer, scores


def ask_for_search(library: Library, read: list[Passage], *, for_outcome: bool) -> list[str]:
    """Make the search that the model words, if it gives one."""
    asking = partial(further_search, library.inquiry.question, read, library.run.model, for_outcome=for_outcome)
    queries = library.stage(f"plan after {library.rounds}{', for the outcome' * for_outcome}", Searches, asking).queries
    library.search_further(queries)
    return queries


def _search_again(library: Library, scores: Scores, *, for_outcome: bool = False) -> Scores:
    """A passage then counts by whichever it fits better, the new search or the question."""
    question, model = library.inquiry.question, library.run.model
    near = [passage for passage, score in scores.items() if score >= OFF_THE_SUBJECT]
    if not (queries := ask_for_search(library, near, for_outcome=for_outcome)):
        return scores
    rankings = [likeliest(query, library.passages, model) for query in (question, *queries)]
    return best_first({p: max(one[p] for one in rankings if p in one) for ranking in rankings for p in ranking})


def _may_take_steps(library: Library, scores: Scores) -> bool:
    question, best = library.inquiry.question, list(scores)[:3]
    if not best or scores[best[0]] < OFF_THE_SUBJECT or not is_english(best[0].text):
        return False
    if len(terms(left_open(question, best[0]))) < LEFT_OPEN * len(terms(question)):
        return False
    spans = read_closely(question, [passage.titled for passage in best], library.run.model)
    return max(odds for _, odds in spans) < SETTLED


def _follow_names(library: Library, scores: Scores) -> list[Passage]:
    """ "Which river runs through the author's birthplace?" is answered by a page that never names the author.

    So each name that the best passages add is searched for, with the words that they leave open.
    """
    question = library.inquiry.question
    steps = [
        (start, set(terms(name)), f"{name} {left_open(question, start)}")
        for start, count in zip(scores, NAMES_FOLLOWED, strict=False)
        for name in _new_names(start, question)[:count]
    ]
    library.search_further([" ".join(word for word in query.split() if terms(word)) for _, _, query in steps])
    reached: dict[tuple[Passage, Passage], float] = {}
    for start, name, query in steps:
        named = [one for one in library.passages if one.document != start.document and name <= set(one.terms)]
        reached |= {(start, end): score for end, score in rank(query, named, library.run.model, 4).items()}
    best = sorted(reached, key=lambda pair: -reached[pair])[:LINKS_READ]
    return [*list(scores)[:2], *(end for _, end in best)]


def _new_names(passage: Passage, question: str) -> list[str]:
    """A lone capital at a sentence's start makes no name."""
    found = [name for one in passage.sentences() for name in names(one.text) if " " in name or one.text.find(name)]
    asked = set(terms(question))
    title = [passage.document.title] if word_count(passage.document.title) <= LONGEST_NAME else []
    return [
        name for name in dict.fromkeys([*title, *found]) if set(terms(name)) - asked and name.lower() not in CALENDAR
    ]
