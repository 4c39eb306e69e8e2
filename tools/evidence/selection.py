"""What kind of reply a question wants, and which of the ranked passages the model gets to read for it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from enum import StrEnum

from tools.evidence.language import ENGLISH, is_english, language_of
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import Scores, best_first, by_words, rank
from tools.evidence.terms import terms
from tools.judge.verdicts import chances
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.small.catalog import READER
from tools.model.tokens import estimate_tokens

# In the ranker's log odds: how far behind the best a passage is still worth reading, and still on the subject.
MOST_LOG_ODDS_BEHIND_TO_READ, MOST_LOG_ODDS_BEHIND_ON_THE_SUBJECT = 8.0, 3.0
AGE_OF_OLD_NEWS = timedelta(days=7)
LABEL_TOKENS = 10
LEAST_SHARE_OF_A_NOTES_WORDS = 0.25
PASSAGES_READ_CLOSELY, READER_WEIGHT = 10, 0.25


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
LEAST_CHANCE_OF_A_REPORT = 0.15  # In doubt it is a report, whose lead answers too.


def wanted_by(question: str, model: Model) -> Wanted:
    """The kind of answer that the model says the question wants. Without a model it is a fact."""
    with suppress(ModelError):
        found = chances(model, f'Someone searches for: "{question}"\n\nWhat kind of answer do they need?', DESCRIPTIONS)
        is_report = found[Wanted.OVERVIEW] >= LEAST_CHANCE_OF_A_REPORT
        return Wanted.OVERVIEW if is_report else Wanted(max(found, key=found.__getitem__))
    return Wanted.FACT


def likeliest(question: str, passages: Sequence[Passage], model: Model) -> Scores:
    """The passages with their scores for the question, best first: the ranker's, plus a part of the reader's."""
    scores = rank(question, passages, model)
    if not all(is_english(passage.text) for passage in list(scores)[:PASSAGES_READ_CLOSELY]):
        scores = _in_language(language_of(question), scores)
    best = [passage for passage in list(scores)[:PASSAGES_READ_CLOSELY] if is_english(passage.text)]
    spans = read_closely(question, [passage.titled for passage in best], model)
    found = {passage: odds for passage, (_, odds) in zip(best, spans, strict=False)}
    lowest = min(found.values(), default=0)
    return best_first({p: score + READER_WEIGHT * found.get(p, lowest) for p, score in scores.items()})


def _in_language(language: str, scores: Scores) -> Scores:
    """The scores of passages in that language alone, if it is not English and one of the best three is in it."""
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
    floor = max(scores.values()) - MOST_LOG_ODDS_BEHIND_TO_READ
    best, *others = [passage for passage, score in scores.items() if score >= floor]
    order = [best, *first]
    if wanted is Wanted.LATEST and (newest := _newest_on_the_subject(scores, passages)):
        # What they overtook is left out, since a small model would repeat it.
        pages = {passage.document for passage in newest}
        return within([*newest, *(passage for passage in scores if passage.document in pages)], model.budget.evidence)
    if wanted in (Wanted.COMPARISON, Wanted.VERDICT) and (left := words_not_in(question, best)):
        other_side = [passage for passage in scores if set(terms(left)) & set(passage.terms)]
        order += list(rank(left, other_side, model))[:1]
    if wanted in (Wanted.FACT, Wanted.VERDICT):  # What was only expected may have happened since.
        newest = _newest_on_the_subject(scores, passages)
        order += [passage for passage in newest[:1] if passage.day - best.day > AGE_OF_OLD_NEWS]
    # A news report tells its outcome first, often without the words that the rest of it has.
    lead = [_first_of_its_page(best, passages)] if best.document.published else []
    return within([*order, *others[:1], *lead, *others], model.budget.evidence)


def _newest_on_the_subject(scores: Scores, passages: Sequence[Passage]) -> list[Passage]:
    """The best passage and the opening of each of the newest pages on the subject."""
    floor = max(scores.values()) - MOST_LOG_ODDS_BEHIND_ON_THE_SUBJECT
    best = best_of_each_page(p for p in scores if p.document.published and scores[p] >= floor)
    newest = sorted(best.values(), key=lambda p: (p.day, scores[p]), reverse=True)
    current = [p for p in newest[:3] if newest[0].day - p.day <= AGE_OF_OLD_NEWS]
    return [*current, *(_first_of_its_page(passage, passages) for passage in current[:2])]


def with_later_note(best: list[Passage], passages: Sequence[Passage]) -> list[Passage]:
    """The best passages, and a later one that may overrule one of them.

    Such a note seldom has the question's words, but it has those of the earlier note.
    """
    for note in best:
        later = [passage for passage in passages if note.document.published and passage.day > note.day]
        for other in by_words(note.titled, later):
            if len(set(other.terms) & set(note.terms)) >= LEAST_SHARE_OF_A_NOTES_WORDS * len(set(note.terms)):
                return list(dict.fromkeys([*best, other]))
    return best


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
