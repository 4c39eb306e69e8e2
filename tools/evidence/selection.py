"""What kind of reply a question wants, and which of the ranked passages the model gets to read for it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from enum import StrEnum

from tools.evidence.language import ENGLISH, language_of
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import Scores, rank
from tools.evidence.terms import terms
from tools.judge import verdicts
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.small.catalog import READER
from tools.model.tokens import estimate_tokens

MOST_LOG_ODDS_BEHIND_ON_THE_SUBJECT = 3.0  # by the ranker, behind the best passage
AGE_OF_OLD_NEWS = timedelta(days=7)
LABEL_TOKENS = 10


class Wanted(StrEnum):
    FACT = "fact"
    VERDICT = "whether"
    COMPARISON = "comparison"
    LATEST = "latest"
    STEPS = "steps"
    OVERVIEW = "report"


DESCRIPTIONS: dict[str, str] = {
    Wanted.FACT: "one name, number, date or place",
    Wanted.VERDICT: "yes or no, on a matter of fact",
    Wanted.COMPARISON: "which of two things has more of something",
    Wanted.LATEST: "the newest state of something that changes",
    Wanted.STEPS: "instructions",
    Wanted.OVERVIEW: "several paragraphs: an overview, reasons, opinions or advice",
}


def wanted_by(question: str, model: Model) -> Wanted:
    """The kind of answer that the model says the question wants. Without a model it is a fact."""
    with suppress(ModelError):
        asked = f'Someone searches for: "{question}"\n\nWhat kind of answer do they need?'
        return Wanted(verdicts.likeliest(model, asked, DESCRIPTIONS))
    return Wanted.FACT


def likeliest(question: str, passages: Sequence[Passage], model: Model) -> Scores:
    """The ranked passages. For a question that is not in English, those in its language, if one is near the top."""
    scores, language = rank(question, passages, model), language_of(question)
    if language == ENGLISH or language not in (language_of(passage.text) for passage in list(scores)[:3]):
        return scores
    return {passage: score for passage, score in scores.items() if language_of(passage.text) == language}


def best_of_each_page(passages: Iterable[Passage]) -> dict[Document, Passage]:
    """The first passage of each document, from passages that come best first."""
    best: dict[Document, Passage] = {}
    for passage in passages:
        best.setdefault(passage.document, passage)
    return best


def read_closely(question: str, texts: Sequence[str], model: Model) -> list[tuple[str, float]]:
    """The reader's answer from each text, with its log odds. Empty without the small models."""
    reader = model.small(READER)
    return reader.spans([(question, text) for text in texts]) if reader else []


def select(
    question: str, wanted: Wanted, scores: Scores, passages: Sequence[Passage], model: Model, first: list[Passage]
) -> list[Passage]:
    """The most useful passages that the model's budget allows it to read. Those in `first` are known to be needed."""
    if not scores:
        return []
    best, *others = scores
    if wanted is Wanted.LATEST and (newest := _newest_on_the_subject(scores, passages)):
        # What they overtook is left out, since a small model would repeat it.
        pages = {passage.document for passage in newest}
        return within([*newest, *(passage for passage in scores if passage.document in pages)], model.budget.evidence)
    # A news report tells its outcome first, often without the words that the rest of it has.
    lead = [_first_of_its_page(best, passages)] if best.document.published else []
    return within([best, *first, *others[:1], *lead, *others], model.budget.evidence)


def _newest_on_the_subject(scores: Scores, passages: Sequence[Passage]) -> list[Passage]:
    """The best passage and the opening of each of the newest pages on the subject."""
    floor = max(scores.values()) - MOST_LOG_ODDS_BEHIND_ON_THE_SUBJECT
    best = best_of_each_page(p for p in scores if p.document.published and scores[p] >= floor)
    newest = sorted(best.values(), key=lambda p: (p.day, scores[p]), reverse=True)
    current = [p for p in newest[:3] if newest[0].day - p.day <= AGE_OF_OLD_NEWS]
    return [*current, *(_first_of_its_page(passage, passages) for passage in current[:2])]


def _first_of_its_page(passage: Passage, passages: Sequence[Passage]) -> Passage:
    return next(other for other in [*passages, passage] if other.document == passage.document)


def words_not_in(question: str, passage: Passage) -> str:
    """The question without the words that the passage has. Empty if it has them all."""
    left = " ".join(word for word in question.split() if not terms(word) or set(terms(word)) - set(passage.terms))
    return left if terms(left) else ""


def within(passages: Iterable[Passage], tokens: int) -> list[Passage]:
    """The first passages that fit into that many tokens, each once. The very first always counts as fitting."""
    chosen: list[Passage] = []
    for passage in dict.fromkeys(passages):
        is_labelled = any((other.document, other.heading) == (passage.document, passage.heading) for other in chosen)
        tokens -= estimate_tokens(passage.text) + (0 if is_labelled else estimate_tokens(passage.label) + LABEL_TOKENS)
        if chosen and tokens < 0:
            break
        chosen.append(passage)
    return chosen
