"""A guided model answers from a few sentences, and must confirm that they are about the question."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from tools.evidence.claims import entailment, log_odds
from tools.evidence.language import is_english
from tools.evidence.passages import Passage, with_labels
from tools.evidence.ranking import closest_sentences, rank
from tools.evidence.selection import with_later_note
from tools.judge.verdicts import chance_of_yes
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens
from tools.text import one_line

# All were set with benchmarks.requests_of_a_person. Each further sentence is one that a small model may mix in.
MOST_SENTENCES = 3
SHOWN_GAP_LOG_ODDS = 3.0
LONGEST_UNSPLIT_TOKENS = 60
# The model's log odds that the source states what was asked, plus the entailment model's that the answer follows.
LEAST_CONFIRMING_LOG_ODDS = -2.3  # A small model is slow to say yes to a note's few words.
MOST_ENTAILMENT_LOG_ODDS = 1.0  # A sentence can follow from its source and still be no answer.


class Answer(BaseModel):
    answer: str


@dataclass(frozen=True)
class Reading:
    text: str
    sources: list[Passage]


def best_sentences(model: Model, question: str, passages: Sequence[Passage]) -> list[Passage]:
    """The few sentences that the ranker puts first, and any later note on them. A short passage stays whole."""
    pieces = [
        piece
        for passage in passages
        for piece in (
            passage.sentences()
            if estimate_tokens(passage.text) > LONGEST_UNSPLIT_TOKENS and passage.document.text
            else [passage]
        )
    ]
    scores = rank(question, pieces, model)
    best = [piece for piece, score in scores.items() if score >= max(scores.values()) - SHOWN_GAP_LOG_ODDS]
    return with_later_note(best[:MOST_SENTENCES], pieces)


def read(model: Model, question: str, shown: Sequence[Passage], refusal: str = "") -> Reading | None:
    """The model's answer, with those of the shown texts that have its words. None where it finds none."""
    asked = prompt(__file__, "read", texts=with_labels(shown), question=question, refusal=refusal, confirm=False)
    text = one_line(model.ask(asked, Answer, max_tokens=model.budget.reply, temperature=0).answer)
    # A small model cites the wrong number more often than not, so its words show where they come from.
    quotes = [] if "not found" in text.lower() else closest_sentences(text, shown, 2)
    sources = [passage for passage in shown if any(quote.text in passage.text for quote in quotes)]
    return Reading(text, sources) if sources else None


def is_confirmed(model: Model, question: str, reading: Reading, whole: Sequence[Passage]) -> bool:
    """Whether the answer's source is about the question. `whole` are the passages that the source is part of."""
    source = with_labels(reading.sources)
    pairs = [(text, reading.text) for text in dict.fromkeys([source, with_labels(whole)])]
    opinions = entailment(pairs, model) if is_english(source) and is_english(reading.text) else None
    follows = min(max(odds for odds, _ in opinions), MOST_ENTAILMENT_LOG_ODDS) if opinions else 0
    chance = chance_of_yes(model, prompt(__file__, "read", texts=source, question=question, confirm=True))
    return log_odds(chance) + follows >= LEAST_CONFIRMING_LOG_ODDS
