"""From a question and documents to a short, checked answer with its quotes, or to no answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from tools.evidence.checking.reading import read_sentence
from tools.evidence.claims import is_supported
from tools.evidence.excerpts import ANSWER_WORDS, excerpt, word_count
from tools.evidence.meaning import closeness
from tools.evidence.passages import Document, Sentence, read_sentences
from tools.evidence.question import Question
from tools.evidence.relevance import Candidate, Relevance
from tools.evidence.sufficiency import is_enough
from tools.evidence.terms import coverage, terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.text import one_line, shorten

MOST_SHORT_WORDS = 14
FEWEST_QUOTED_WORDS = 8
SHORTLIST = 10
PROMPT_TOKENS = 320
TO_THE_POINT = 0.4  # the share of the question that the sentence behind a short answer must have
# In points of a candidate's score: how far behind the best a sentence is worth reading, worth listing, and its equal.
READ_WITHIN = 4.5
QUOTE_WITHIN = 2.5
LEVEL = 1.5


class Reply(BaseModel):
    answer: str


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


def answer_question(question: str, documents: Sequence[Document], model: Model) -> Answer | None:
    """None when the documents do not answer. Without a model, the answer is the best-matching quote."""
    return read_answer(Relevance(Question(question), read_sentences(documents)), model)


def read_answer(relevance: Relevance, model: Model) -> Answer | None:
    candidates = _with_meaning(relevance, model)
    if not is_enough(relevance, candidates):
        return None
    question, shown = relevance.question, _for_prompt(candidates)
    short, source = _checked_answer(relevance, shown, model)
    lacks_figure = not any(question.could_be_answered_by(candidate.sentence.text) for candidate in shown)
    if question.wanted in ("date", "number") and lacks_figure and source is None:
        return None
    best = source or candidates[0]
    elsewhere = [c for c in candidates if c.sentence.document != best.sentence.document]
    confirming = [
        c.sentence
        for c in elsewhere
        if short and c.score >= best.score - QUOTE_WITHIN and not c.via and _bears_out(c.sentence, short)
    ]
    candidates = [c for c in candidates if c.sentence not in confirming]
    rivals = [c.sentence for c in candidates if c is not best and c.score >= best.score - QUOTE_WITHIN]
    chain = [best.via, *(c.sentence for c in shown if c.via and c.via.paragraph is best.sentence.paragraph)]
    context = best.sentence.previous if best.sentence.points_back else None
    # Where ranking and model disagree, or two sentences are level, the reader gets both.
    close = [c.sentence for c in candidates[:2] if c is not best and c.score >= best.score - LEVEL]
    grounds = list(dict.fromkeys(sentence for sentence in [best.sentence, *close[:1], *chain, context] if sentence))
    quoted, further = grounds[:2], [sentence for sentence in [*grounds, *rivals] if sentence not in grounds[:2]]
    text = _compose(short, quoted[::-1] if quoted[-1] is context and not short else quoted, relevance)
    return Answer(text, short, quoted, further, confirming)


def _with_meaning(relevance: Relevance, model: Model) -> list[Candidate]:
    """The shortlist, ranked again with embeddings where there is a model for them."""
    shortlist = relevance.candidates[:SHORTLIST]
    texts = [shorten(f"{c.sentence.paragraph.subject}: {c.sentence.text}", 300) for c in shortlist]
    if meanings := closeness(relevance.question.text, texts, model):
        shortlist = [replace(c, features=c.features | {"meaning": m}) for c, m in zip(shortlist, meanings, strict=True)]
    return sorted(shortlist, key=lambda candidate: -candidate.score)


def _for_prompt(candidates: list[Candidate]) -> list[Candidate]:
    shown: list[Candidate] = []
    for candidate in candidates:
        size = sum(estimate_tokens(sentence.text) for sentence in _with_context([*shown, candidate]))
        if not shown or (size <= PROMPT_TOKENS and candidate.score >= shown[0].score - READ_WITHIN):
            shown.append(candidate)
    return shown


def _with_context(candidates: list[Candidate]) -> list[Sentence]:
    """Each sentence after those that it needs: the link of its chain, and the one that it points back to."""
    needed = ((c.via, c.sentence.previous if c.sentence.points_back else None, c.sentence) for c in candidates)
    return list(dict.fromkeys(sentence for group in needed for sentence in group if sentence))


def _checked_answer(relevance: Relevance, shown: list[Candidate], model: Model) -> tuple[str | None, Candidate | None]:
    """The model's answer and the sentence that supports it."""
    question = relevance.question
    if question.wanted == "verdict":  # No check can hold a bare yes or no against a quote.
        return None, None
    sentences = _with_context(shown)
    by_page: dict[int, list[Sentence]] = {sentence.document: [] for sentence in sentences}
    for sentence in sorted(sentences, key=lambda sentence: (sentence.paragraph.number, sentence.position)):
        by_page[sentence.document].append(sentence)
    pages = [(shorten(own[0].paragraph.subject, 80), " ".join(s.text for s in own)) for own in by_page.values()]
    try:
        reply = model.ask(prompt("answer", pages=pages, question=question.text), Reply, max_tokens=60)
    except ModelError:
        return None, None
    said = one_line(reply.answer).strip('"“”.。 ')
    source = None
    if not question.terms.issuperset(terms(said)) or (question.offers_choice and terms(said)):
        context = [Candidate(sentence, shown[-1].features, None) for sentence in sentences]
        source = next((candidate for candidate in [*shown, *context] if _bears_out(candidate.sentence, said)), None)
    kept = (
        source is not None
        and _is_to_the_point(source, relevance)
        and not _is_wrong_figure(said, source.sentence, question)
    )
    model.count(kept=kept)
    # A long reply repeats its sentence, which is quoted anyway.
    return (said if kept and word_count(said) <= MOST_SHORT_WORDS else None), source


def _is_to_the_point(source: Candidate, relevance: Relevance) -> bool:
    """Words that stand in a sentence are no answer if that sentence is about something else."""
    around = [sentence for sentence in (source.sentence, source.sentence.previous, source.via) if sentence]
    return coverage(relevance.weights, frozenset[str]().union(*(s.titled_terms for s in around))) >= TO_THE_POINT


def _is_wrong_figure(said: str, sentence: Sentence, question: Question) -> bool:
    """Any sentence that has a bare figure supports it. Of several, it must be about the nearest to what was asked."""
    given, asked = read_sentence(said).content, read_sentence(question.text).keys
    if not given or any(term.kind != "figure" for term in given):
        return False
    content = read_sentence(sentence.text).content
    marks = [at for at, term in enumerate(content) if term.key in asked]
    nearness = [
        (term.key, sum(1 / (at - mark) ** 2 for mark in marks))
        for at, term in enumerate(content)
        if term.kind == "figure" and term.key not in asked and (len(term.text) == 4) == (len(given[0].text) == 4)
    ]
    ours = max((near for key, near in nearness if key == given[0].key), default=0)
    return any(near > 1.5 * ours for _, near in nearness)


def _bears_out(sentence: Sentence, said: str) -> bool:
    return is_supported(said, f"{sentence.paragraph.subject}: {sentence.text}")


def _compose(short: str | None, grounds: list[Sentence], relevance: Relevance) -> str:
    """A quote is cut around the short answer to leave the second one room. Without one, any part may be the answer."""
    parts = [f"{short}."] if short else []
    weights = relevance.weights | dict.fromkeys(terms(short or ""), 1.0)
    for at, sentence in enumerate(grounds):
        room = ANSWER_WORDS - word_count(" ".join(parts)) - 2  # quotation marks beside Chinese count as words
        kept_free = min(room // 2, sum(word_count(later.text) for later in grounds[at + 1 :]))
        if room >= min(FEWEST_QUOTED_WORDS, word_count(sentence.text)):
            parts.append(f"“{excerpt(sentence.text, weights, room - kept_free if short else room)}”")
    return " ".join(parts)
