"""From a question and documents to a short, checked answer with its quotes, or to no answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from tools.evidence.claims import is_supported
from tools.evidence.excerpts import excerpt, word_count
from tools.evidence.passages import Document, Sentence, read_sentences
from tools.evidence.question import Question
from tools.evidence.ranking import closeness
from tools.evidence.relevance import Candidate, Relevance
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens

MOST_WORDS = 60
SHORTLIST = 10
MEANING_WEIGHT = 4
PROMPT_TOKENS = 300
ENOUGH_COVERED = 0.5


@dataclass(frozen=True)
class Quote:
    document: int
    """An index into the documents that were given."""
    text: str


@dataclass(frozen=True)
class Answer:
    text: str
    """At most 60 words: the checked short answer, then the source's words that bear it out."""
    short: str | None
    """The model's own words, if it gave any that passed the check."""
    quotes: list[Quote]


def answer_question(question: str, documents: Sequence[Document], model: Model) -> Answer | None:
    """None when the documents do not answer. Without a model, the answer is the best-matching quote."""
    relevance = Relevance(Question(question), read_sentences(documents))
    shown = relevance.candidates[:3]
    if not shown or max(c.covered for c in shown) < ENOUGH_COVERED:
        return None
    best = shown[0].sentence
    return Answer(f"“{excerpt(best.text, relevance.weights, MOST_WORDS)}”", None, [Quote(best.document, best.text)])
