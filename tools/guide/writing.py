"""A guided model's sentences are checked and corrected one at a time, against the few passages nearest to each."""

from collections.abc import Sequence

from tools.evidence.claims import EVEN_ODDS, sentence_support
from tools.evidence.language import is_english
from tools.evidence.passages import Passage, passages_containing, with_labels
from tools.evidence.ranking import closest_sentences
from tools.evidence.selection import read_closely
from tools.evidence.terms import terms
from tools.judge.verdicts import says_yes
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens

SURE_READER_LOG_ODDS = 5.0  # that a text has an answer or, below zero, that it has none
GIVES_WHAT_IS_ASKED = "Does the reply give the specific thing that the question asks for?"


def is_borne_out(model: Model, sentence: str, passages: Sequence[Passage], question: str) -> bool:
    """Whether the passages back the sentence. Less will do for one that has the reader's own answer to `question`."""
    # An answer rests on few sentences, and further ones distract the entailment model. A summary draws on more.
    quotes = closest_sentences(sentence, passages, fewest_new=2 if question else 1)
    if (is_backed := sentence_support(sentence, quotes, passages, model) >= EVEN_ODDS) or not question:
        return is_backed
    words, odds = _readers_answer(model, question, quotes, passages)
    news = set(terms(words)) - set(terms(question))
    is_likely = odds >= SURE_READER_LOG_ODDS and bool(news) and news <= set(terms(sentence))
    return is_likely and sentence_support(sentence, quotes, passages, model, SURE_READER_LOG_ODDS) >= EVEN_ODDS


def corrected(model: Model, sentence: str, fault: str, passages: Sequence[Passage], question: str) -> str:
    """The model's second try at a refused sentence."""
    text = with_labels(passages_containing(closest_sentences(sentence, passages, 1), passages))
    asked = prompt(__file__, "correct", text=text, sentence=sentence, fault=fault, question=question)
    return model.ask(asked, max_tokens=estimate_tokens(sentence), temperature=0)


def is_to_the_point(model: Model, question: str, reply: str, quotes: list[Passage], shown: Sequence[Passage]) -> bool:
    """Whether a true reply answers this very question. Where the reader is not sure, the chat model decides."""
    _, odds = _readers_answer(model, question, quotes, shown)
    if abs(odds) >= SURE_READER_LOG_ODDS:
        return odds > 0
    return says_yes(model, f"Question: {question}\nReply: {reply}\n\n{GIVES_WHAT_IS_ASKED}")


def _readers_answer(model: Model, question: str, quotes: list[Passage], shown: Sequence[Passage]) -> tuple[str, float]:
    """The reader's answer from the passages around the quotes, and its log odds. Even odds where it can't read them."""
    text = with_labels(passages_containing(quotes, shown))
    return next(iter(read_closely(question, [text], model) if text and is_english(text) else []), ("", 0.0))
