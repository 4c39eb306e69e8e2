"""From a question and documents to a short, checked answer with its quotes, or to no answer."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel

from tools.evidence.excerpts import word_count
from tools.evidence.meaning import closeness
from tools.evidence.passages import Document, Sentence, read_sentences
from tools.evidence.question import Question
from tools.evidence.quoting import Answer, quote
from tools.evidence.relevance import Candidate, Relevance, with_context
from tools.evidence.short_answers import check_reply
from tools.evidence.sufficiency import sufficiency
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.text import one_line, shorten

MOST_SHORT_WORDS = 14
SHORTLIST = 10
PROMPT_TOKENS = 320
READ_WITHIN = 4.5  # how far behind the best, in points of score, a sentence is still worth the model's reading
NARROW_MARGIN = 1.5  # pages that were only just enough are not, once the model finds no answer in them either


class Reply(BaseModel):
    answer: str


def answer_question(question: str, documents: Sequence[Document], model: Model) -> Answer | None:
    """None when the documents do not answer. Without a model, the answer is the best-matching quote."""
    return read_answer(Relevance(Question(question), read_sentences(documents)), model)


def read_answer(relevance: Relevance, model: Model) -> Answer | None:
    question, candidates = relevance.question, _with_meaning(relevance, model)
    if (margin := sufficiency(relevance, candidates)) <= 0:
        return None
    candidates = _on_the_subject(candidates, question)
    shown = _for_prompt(candidates)
    said = _ask(question, shown, model)
    short, source = None, None
    if said is not None:
        short, source = check_reply(said, shown, relevance)
        model.count(kept=short is not None)
    if source is None:
        lacks_figure = not any(question.could_be_answered_by(candidate.sentence.text) for candidate in shown)
        if (question.wanted in ("date", "number") and lacks_figure) or (said and margin < NARROW_MARGIN):
            return None
    # A long reply repeats its sentence, which is quoted anyway.
    short = short if short and word_count(short) <= MOST_SHORT_WORDS else None
    return quote(short, source or candidates[0], candidates, relevance)


def _with_meaning(relevance: Relevance, model: Model) -> list[Candidate]:
    """The shortlist, ranked again with embeddings where there is a model for them."""
    shortlist = relevance.candidates[:SHORTLIST]
    texts = [shorten(f"{c.sentence.paragraph.subject}: {c.sentence.text}", 300) for c in shortlist]
    if meanings := closeness(relevance.question.text, texts, model):
        shortlist = [replace(c, features=c.features | {"meaning": m}) for c, m in zip(shortlist, meanings, strict=True)]
    return sorted(shortlist, key=lambda candidate: -candidate.score)


def _on_the_subject(candidates: list[Candidate], question: Question) -> list[Candidate]:
    """Without those that only share ordinary words with a question that has names."""

    def has_name(candidate: Candidate) -> bool:
        link = candidate.via.paragraph.terms if candidate.via and question.is_nested else frozenset()
        around = candidate.sentence.paragraph.terms | link
        return any(name <= around for name in question.names.values())

    named = list(filter(has_name, candidates))
    # The last step of a chain may be far from every name in the question.
    return named if named and (named[0] is candidates[0] or not question.is_nested) else candidates


def _for_prompt(candidates: list[Candidate]) -> list[Candidate]:
    shown: list[Candidate] = []
    for candidate in candidates:
        size = sum(estimate_tokens(sentence.text) for sentence in with_context([*shown, candidate]))
        if not shown or (size <= PROMPT_TOKENS and candidate.score >= shown[0].score - READ_WITHIN):
            shown.append(candidate)
    return shown


def _ask(question: Question, shown: list[Candidate], model: Model) -> str | None:
    """The model's reply, unchecked."""
    if question.wanted == "verdict":  # No check can hold a bare yes or no against a quote.
        return None
    sentences = with_context(shown)
    by_page: dict[int, list[Sentence]] = {sentence.document: [] for sentence in sentences}
    for sentence in sorted(sentences, key=lambda sentence: (sentence.paragraph.number, sentence.position)):
        by_page[sentence.document].append(sentence)
    pages = [(shorten(own[0].paragraph.subject, 80), " ".join(s.text for s in own)) for own in by_page.values()]
    try:
        reply = model.ask(prompt(__file__, "answer", pages=pages, question=question.text), Reply, max_tokens=60)
    except ModelError:
        return None
    return one_line(reply.answer).strip('"“”.。 ')
