"""From a question and documents to a short, checked answer with its quotes, or to no answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pydantic import BaseModel

from tools.evidence.claims import is_supported
from tools.evidence.excerpts import excerpt, word_count
from tools.evidence.passages import Document, Sentence, read_sentences
from tools.evidence.question import Question
from tools.evidence.ranking import closeness
from tools.evidence.relevance import Candidate, Relevance
from tools.evidence.sufficiency import is_enough
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.text import one_line, shorten

MOST_WORDS = 60
MOST_SHORT_WORDS = 20
FEWEST_QUOTED_WORDS = 10
SHORTLIST = 6
PROMPT_TOKENS = 280
# In points of a candidate's score: how far behind the best a sentence is still worth reading, and worth quoting.
READ_WITHIN = 4.5
QUOTE_WITHIN = 2.0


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
    shown = _for_prompt(candidates)
    short, source = _checked_answer(relevance.question, shown, model)
    best = source or candidates[0]
    rivals = [c for c in candidates if c is not best and c.score >= best.score - QUOTE_WITHIN]
    grounds = [best.sentence, *(c.sentence for c in rivals[:1]), *([best.via] if best.via else [])]
    text, quoted = _compose(short, list(dict.fromkeys(grounds)), relevance)
    return Answer(text, short, quoted, [*grounds, *(c.sentence for c in rivals)])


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


def _checked_answer(question: Question, shown: list[Candidate], model: Model) -> tuple[str | None, Candidate | None]:
    """The model's answer and the sentence that supports it."""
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
    short = one_line(reply.answer).strip('"“”.。 ')
    says_something = not question.terms.issuperset(terms(short)) or (question.offers_choice and bool(terms(short)))
    if says_something and word_count(short) <= MOST_SHORT_WORDS:
        context = [Candidate(s, shown[-1].features, 0, None) for s in sentences]
        for candidate in [*shown, *context]:
            sentence = candidate.sentence
            if is_supported(short, sentence.text) or is_supported(
                short, f"{sentence.paragraph.subject}: {sentence.text}"
            ):
                model.count(kept=True)
                return short, candidate
    model.count(kept=False)
    return None, None


def _compose(short: str | None, grounds: list[Sentence], relevance: Relevance) -> tuple[str, list[Sentence]]:
    parts = [f"{short}."] if short else []
    weights = relevance.weights | dict.fromkeys(terms(short or ""), 1.0)
    quoted: list[Sentence] = []
    for sentence in grounds:
        room = MOST_WORDS - word_count(" ".join(parts))
        if room >= min(FEWEST_QUOTED_WORDS, word_count(sentence.text)):
            parts.append(f"“{excerpt(sentence.text, weights, room)}”")
            quoted.append(sentence)
    return " ".join(parts), quoted
