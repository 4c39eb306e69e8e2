"""What the tools that look something up share: which passages bear on a question, and an answer as a result."""

import re
from collections.abc import Sequence

from agents.ask.result import ToolResult
from agents.ask.spoken_sums import numbers_in, with_digits
from tools.evidence.answers import Answer
from tools.evidence.passages import ANSWER_WORDS, Passage, first_words, word_count
from tools.evidence.ranking import rank
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.small.catalog import RANKER
from tools.text import one_line

BEARS = -2.0  # in the ranker's log odds
BEST_MATCH = "Best match, which no model has read:"


def bearing_on(question: str, passages: Sequence[Passage], model: Model) -> list[Passage]:
    """Best first. Without the ranker, those that have half of the question's words, and two if it has two."""
    scores = rank(question, passages, model) if passages else {}
    if scores and model.small(RANKER):
        return [passage for passage, score in scores.items() if score >= BEARS]
    wanted = set(terms(question))
    enough = max(len(wanted) / 2, min(len(wanted), 2))
    return [passage for passage in scores if len(wanted.intersection(passage.terms)) >= enough]


def result_of(answer: Answer, question: str) -> ToolResult:
    text, quote = answer.text, answer.quotes[0].text
    if answer.standing == "best match":
        text = f"{BEST_MATCH} “{first_words(one_line(quote), ANSWER_WORDS - word_count(BEST_MATCH))}”"
    quotes = dict.fromkeys(answer.quotes, answer.short or "")
    return ToolResult(text, quotes, numbers=new_numbers(answer.short or quote, question))


def new_numbers(answer: str, question: str) -> list[str]:
    """The answer's numbers, without those that it repeats from the question."""
    found = numbers_in(answer) or numbers_in(with_digits(answer))
    scaled = numbers_in(with_digits(answer)) if re.search(r"\d (?:thousand|[mb]illion)", answer) else found
    return [number for number in scaled if number not in numbers_in(question)] or scaled
