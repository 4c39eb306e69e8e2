"""A guided model's sentences are checked and corrected one at a time, against the few passages nearest to each."""

import math
from collections.abc import Sequence

from tools.evidence import claims
from tools.evidence.details import reworded_sentences, with_figures_of
from tools.evidence.language import is_english
from tools.evidence.passages import Passage, with_labels
from tools.evidence.ranking import closest_sentences
from tools.evidence.selection import read_closely
from tools.evidence.terms import terms
from tools.judge.verdicts import chance_of_yes
from tools.model.client import Model
from tools.model.prompts import prompt
from tools.model.tokens import estimate_tokens

# Chosen on the sentences of tuning reports and drafts. benchmarks.writing measures their effect.
LEAST_ENTAILMENT_LOG_ODDS, LEAST_ENTAILMENT_LOG_ODDS_IN_DOUBT = 2.5, -1.5
LEAST_ENTAILMENT_LOG_ODDS_OF_AN_ANSWER, LEAST_READER_LOG_ODDS = -4.0, 3.0  # where the reader finds the same answer
LEAST_CHANCE_OF_SUPPORT = 0.8  # where the entailment model is in doubt, or does not know the language
SURE_READER_LOG_ODDS, READER_SHARE, LEAST_LOG_ODDS_TO_THE_POINT = 8.0, 1 / 3, -1.5


def is_borne_out(model: Model, sentence: str, passages: Sequence[Passage], question: str) -> bool:
    """Whether the passages say what the sentence says. In doubt, and outside English, the chat model judges."""
    quotes = closest_sentences(sentence, passages, fewest_new=2)
    if not reworded_sentences(sentence, with_labels(quotes)):
        return True
    premises = list(dict.fromkeys(claims.asserted(with_labels(one)) for one in (quotes, _holding(quotes, passages))))
    asked = prompt(claims.__file__, "supported", premise=premises[-1], claim=sentence)
    if not (is_english(sentence) and is_english(premises[-1])):
        return model.chance_of_yes(asked) >= LEAST_CHANCE_OF_SUPPORT
    best = -math.inf
    for premise in premises:
        odds = claims.entailment([(premise, with_figures_of(premise, sentence))], model)
        if (best := max(best, odds[0][0] if odds else best)) >= LEAST_ENTAILMENT_LOG_ODDS:
            return True
    if not question:
        return best >= LEAST_ENTAILMENT_LOG_ODDS_IN_DOUBT and model.chance_of_yes(asked) >= LEAST_CHANCE_OF_SUPPORT
    if best < LEAST_ENTAILMENT_LOG_ODDS_OF_AN_ANSWER:
        return False
    [(words, reader_odds)] = read_closely(question, premises[-1:], model) or [("", -math.inf)]
    news = set(terms(words)) - set(terms(question))
    return reader_odds >= LEAST_READER_LOG_ODDS and bool(news) and news <= set(terms(sentence))


def corrected(model: Model, sentence: str, fault: str, passages: Sequence[Passage]) -> str:
    """The model's second try at a refused sentence."""
    text = with_labels(_holding(closest_sentences(sentence, passages, 1), passages))
    asked = prompt(__file__, "correct", text=text, sentence=sentence, fault=fault)
    return model.ask(asked, max_tokens=estimate_tokens(sentence), temperature=0)


def _holding(quotes: list[Passage], passages: Sequence[Passage]) -> list[Passage]:
    return [passage for passage in passages if any(quote.text in passage.text for quote in quotes)]


def is_to_the_point(model: Model, question: str, reply: str, quotes: list[Passage], shown: Sequence[Passage]) -> bool:
    """Whether a true reply answers this very question. The reader and the chat model are both asked."""
    texts = [with_labels(quotes), *(passage.titled for passage in _holding(quotes, shown))]
    spans = read_closely(question, texts, model) if is_english(" ".join(texts)) else []
    found = max((odds for _, odds in spans), default=0)
    if abs(found) >= SURE_READER_LOG_ODDS:
        return found > 0
    asked = (
        f"Question: {question}\nReply: {reply}\n\nDoes the reply give the specific thing that the question asks for?"
    )
    return READER_SHARE * found + claims.log_odds(chance_of_yes(model, asked)) >= LEAST_LOG_ODDS_TO_THE_POINT
