"""Chooses the quotes that an answer rests on, and fits them into its length."""

from dataclasses import dataclass

from tools.evidence.excerpts import ANSWER_WORDS, excerpt, word_count
from tools.evidence.passages import Sentence
from tools.evidence.relevance import Candidate, Relevance
from tools.evidence.short_answers import bears_out
from tools.evidence.terms import coverage, terms

FEWEST_QUOTED_WORDS = 15
# In points of a candidate's score: how far behind the best a sentence is worth listing, and level with it.
QUOTE_WITHIN = 2.5
LEVEL = 1.5
SUBJECT_WEIGHT = 0.1  # a cut quote should still say whom it is about


@dataclass(frozen=True)
class Quote:
    document: int
    """An index into the documents that were given."""
    text: str


@dataclass(frozen=True)
class Answer:
    text: str
    """At most 60 words: the checked short answer, then the sources' words that it rests on."""
    short: str | None
    """The model's own words, if it gave any that passed the check."""
    quoted: list[Sentence]
    further: list[Sentence]
    """Other sentences that bear on the question."""
    confirming: list[Sentence]
    """Sentences of other documents that give the same short answer."""

    @property
    def quotes(self) -> list[Quote]:
        return [Quote(sentence.document, sentence.text) for sentence in self.quoted]


def quote(short: str | None, best: Candidate, candidates: list[Candidate], relevance: Relevance) -> Answer:
    """`best` is the sentence that the model's reply came from, or else the first of the ranked `candidates`."""
    near = [c for c in candidates if c.sentence is not best.sentence and c.score >= best.score - QUOTE_WITHIN]
    elsewhere = (c.sentence for c in near if c.sentence.document != best.sentence.document and not c.via)
    confirming = [sentence for sentence in elsewhere if short and bears_out(sentence, short)]
    # One that differs by a single term is no repeat: that term may be the figure asked for.
    others = [c for c in candidates if c.sentence not in confirming and not c.sentence.terms <= best.sentence.terms]
    rivals = [c for c in others if c in near and not (short and _is_beside_the_point(c, best, relevance))]

    level = [c.sentence for c in rivals[:1] if c.score >= best.score - LEVEL]
    if short and level and rivals[0].score < best.score and not _fits_alike(rivals[0], best, relevance):
        level = []  # Ranking and model agree, so the question is settled.
    # In a question of two steps, the model may have stopped at the first.
    onward = [c.sentence for c in others if c.via and c.via.paragraph is best.sentence.paragraph and c in near]
    chain = [best.via, *(onward[:1] if relevance.question.is_nested else [])]
    context = best.sentence.previous if best.sentence.points_back else None
    wanted = [best.sentence, *_on_other_subject(best, others, relevance), *level, *chain, context]
    grounds = list(dict.fromkeys(filter(None, wanted)))
    quoted = grounds[:2]
    further = [sentence for sentence in [*grounds, *(c.sentence for c in rivals)] if sentence not in quoted]
    text = _compose(short, quoted[::-1] if quoted[-1] is context and not short else quoted, relevance)
    return Answer(text, short, quoted, further, confirming)


def _is_beside_the_point(other: Candidate, best: Candidate, relevance: Relevance) -> bool:
    """Whether it has less of the question than the sentence that answers, and ranks below it."""
    share, best_share = (coverage(relevance.weights, c.terms) for c in (other, best))
    return other.score < best.score and share < best_share


def _fits_alike(one: Candidate, other: Candidate, relevance: Relevance) -> bool:
    return relevance.question.terms.isdisjoint(one.sentence.terms ^ other.sentence.terms)


def _on_other_subject(best: Candidate, others: list[Candidate], relevance: Relevance) -> list[Sentence]:
    """For a question that compares two things, the best sentence of the page on the second."""
    if best.via or best.sentence.paragraph.subject_terms not in relevance.named_subjects:
        return []
    missing = {subject for subject in relevance.named_subjects if not subject & best.sentence.paragraph.terms}
    return [c.sentence for c in others if c.sentence.paragraph.subject_terms in missing][:1]


def _compose(short: str | None, grounds: list[Sentence], relevance: Relevance) -> str:
    """A quote is cut around the short answer to leave the second one room. Without one, any part may be the answer."""
    parts = [f"{short}."] if short else []
    for at, sentence in enumerate(grounds):
        subject = dict.fromkeys(sentence.paragraph.subject_terms, SUBJECT_WEIGHT)
        weights = subject | relevance.weights | dict.fromkeys(terms(short or ""), 1.0)
        room = ANSWER_WORDS - word_count(" ".join(parts)) - 2  # quotation marks beside Chinese count as words
        kept_free = min(room // 2, sum(word_count(later.text) for later in grounds[at + 1 :]))
        if room >= min(FEWEST_QUOTED_WORDS, word_count(sentence.text)):
            parts.append(f"“{excerpt(sentence.text, weights, room - kept_free if short else room)}”")
    return " ".join(parts)
