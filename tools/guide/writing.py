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
LEAST_CHANCE_OF_SUPPORT, LEAST_ENTAILMENT_LOG_ODDS = 0.8, 0.0
# An answer to a pointed question has further checks, so the entailment model alone may pass it, or with the reader.
SURE_ENTAILMENT_LOG_ODDS = 2.5
LEAST_ENTAILMENT_LOG_ODDS_OF_AN_ANSWER, LEAST_READER_LOG_ODDS = -4.0, 3.0
SURE_READER_LOG_ODDS, READER_SHARE, LEAST_LOG_ODDS_TO_THE_POINT = 8.0, 1 / 3, -1.5
GIVES_WHAT_IS_ASKED = "Does the reply give the specific thing that the question asks for?"


def is_borne_out(model: Model, sentence: str, passages: Sequence[Passage], question: str) -> bool:
    """Whether the passages say what the sentence says. The entailment model knows only English."""
    quotes = closest_sentences(sentence, passages, fewest_new=2)
    if not reworded_sentences(sentence, with_labels(quotes)):
        return True
    around = _passages_containing(quotes, passages)
    premises = list(dict.fromkeys(claims.asserted(with_labels(texts)) for texts in (quotes, around)))
    if not (is_english(sentence) and is_english(premises[-1])):
        return _chat_model_confirms(model, sentence, premises[-1])
    enough = SURE_ENTAILMENT_LOG_ODDS if question else LEAST_ENTAILMENT_LOG_ODDS
    best = -math.inf
    for premise in premises:
        odds = claims.entailment([(premise, with_figures_of(premise, sentence))], model)
        if (best := max(best, odds[0][0] if odds else best)) >= enough:
            # In a longer piece, what the entailment model alone passes is false one time in eight.
            return bool(question) or _chat_model_confirms(model, sentence, premises[0])
    if not question or best < LEAST_ENTAILMENT_LOG_ODDS_OF_AN_ANSWER:
        return False
    [(words, reader_odds)] = read_closely(question, premises[-1:], model) or [("", -math.inf)]
    news = set(terms(words)) - set(terms(question))
    return reader_odds >= LEAST_READER_LOG_ODDS and bool(news) and news <= set(terms(sentence))


def _chat_model_confirms(model: Model, sentence: str, premise: str) -> bool:
    asked = prompt(claims.__file__, "supported", premise=premise, claim=sentence)
    return model.chance_of_yes(asked) >= LEAST_CHANCE_OF_SUPPORT


def corrected(model: Model, sentence: str, fault: str, passages: Sequence[Passage], question: str) -> str:
    """The model's second try at a refused sentence."""
    text = with_labels(_passages_containing(closest_sentences(sentence, passages, 1), passages))
    asked = prompt(__file__, "correct", text=text, sentence=sentence, fault=fault, question=question)
    return model.ask(asked, max_tokens=estimate_tokens(sentence), temperature=0)


def _passages_containing(quotes: list[Passage], passages: Sequence[Passage]) -> list[Passage]:
    return [passage for passage in passages if any(quote.text in passage.text for quote in quotes)]


def is_to_the_point(model: Model, question: str, reply: str, quotes: list[Passage], shown: Sequence[Passage]) -> bool:
    """Whether a true reply answers this very question. The reader and the chat model are both asked."""
    texts = [with_labels(quotes), *(passage.titled for passage in _passages_containing(quotes, shown))]
    spans = read_closely(question, texts, model) if is_english(" ".join(texts)) else []
    found = max((odds for _, odds in spans), default=0)
    if abs(found) >= SURE_READER_LOG_ODDS:
        return found > 0
    asked = f"Question: {question}\nReply: {reply}\n\n{GIVES_WHAT_IS_ASKED}"
    return READER_SHARE * found + claims.log_odds(chance_of_yes(model, asked)) >= LEAST_LOG_ODDS_TO_THE_POINT
