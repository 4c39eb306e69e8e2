"""The check that every model-written sentence must pass: does the source say this? docs/checking.md explains it."""

import math
from collections.abc import Iterable
from contextlib import suppress

from tools.evidence.details import reworded_sentences, with_figures_of
from tools.evidence.details import unsupported_details as unsupported_details
from tools.evidence.language import is_english
from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import closest_sentences
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.current import current_model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import ENTAILMENT
from tools.model.tokens import estimate_tokens
from tools.text import sentences

LEAST_SUPPORT_SCORE = 0.5
# Chosen on the dev rows of `python -m benchmarks.claims`.
LEAST_TOTAL_LOG_ODDS = 3.75
LOG_ODDS_COST_OF_NEW_WORDS = 3.0
MOST_CHAT_LOG_ODDS = 3.0  # so that a chat model which agrees to anything can't pass a claim alone
SURE_ENTAILMENT_LOG_ODDS = 3.0  # of the entailment model alone
LEAST_SHARE_IN_COMMON = 0.6  # of their terms. That model takes any two different facts for a contradiction.
MOST_COMPARED, MOST_AGREEING = 4, 2
MOST_FOREIGN_LOG_ODDS = 1.5  # the most that the entailment model counts for in a language that it does not know
MOST_PREMISE_SENTENCES = 4  # More would distract the entailment model.
LONGEST_SENTENCE_TOKENS = 150  # a longer one passes only word for word


def is_supported(claim: str, source: str, model: Model | None = None) -> bool:
    """Whether `source` backs every sentence of `claim`. When in doubt it says no, and the caller quotes instead."""
    return support(claim, source, model) >= LEAST_SUPPORT_SCORE


def support(claim: str, source: str, model: Model | None = None) -> float:
    """How well the source backs the claim's weakest sentence, from 0 to 1.

    It is 0 for a wrong detail or with no model to judge, and 1 for the source's own words.
    """
    if not any(map(str.isalnum, claim)) or unsupported_details(claim, source):
        return 0.0
    weakest = 1.0
    for sentence in reworded_sentences(claim, source):
        if weakest >= LEAST_SUPPORT_SCORE:
            model = model or current_model()
            weakest = min(weakest, _sentence_support(sentence, _premise(sentence, source), model))
    return weakest


def agreement(
    claim: str, quote: Passage, others: Iterable[Passage], model: Model
) -> tuple[list[Passage], list[Passage]]:
    """The sentences of other sources that back the claim, one for each publisher, and at most one that denies it."""

    def shared(other: Passage, text: str) -> float:
        stems = set(terms(text))
        return len(stems.intersection(terms(other.text))) / max(len(stems), 1)

    every = [sentence for passage in others for sentence in passage.sentences() if sentence != quote]
    alike = [line for line in every if shared(line, claim) >= LEAST_SHARE_IN_COMMON and is_english(line.text)]
    nearest = sorted(alike, key=lambda sentence: -shared(sentence, claim))[:MOST_COMPARED]
    odds = nearest and entailment([(sentence.titled, claim) for sentence in nearest], model)
    agreeing, denying = {}, []
    for sentence, (follows, denied) in zip(nearest, odds or [], strict=False):
        in_common = min(shared(sentence, quote.text), shared(quote, sentence.text))
        if follows >= SURE_ENTAILMENT_LOG_ODDS and not unsupported_details(claim, sentence.titled):
            agreeing[sentence.document.site] = sentence
        elif denied >= SURE_ENTAILMENT_LOG_ODDS and in_common >= LEAST_SHARE_IN_COMMON:
            denying.append(sentence)
    return list(agreeing.values())[:MOST_AGREEING], denying[:1]


def entailment(pairs: list[tuple[str, str]], model: Model) -> list[tuple[float, float]] | None:
    """For each premise and claim, the log odds that the claim follows, and that it is contradicted."""
    if not (judge := model.small(ENTAILMENT)):
        return None

    def odds(logit: float, *others: float) -> float:
        return logit - math.log(sum(map(math.exp, others)))

    return [(odds(yes, no, maybe), odds(no, yes, maybe)) for no, maybe, yes in judge.logits(pairs).tolist()]


def contradicts(premise: str, claim: str, model: Model) -> bool:
    """Whether the entailment model is sure that the premise denies the claim."""
    odds = entailment([(premise, claim)], model) if premise and is_english(premise) and is_english(claim) else None
    return bool(odds and odds[0][1] >= SURE_ENTAILMENT_LOG_ODDS)


def log_odds(chance: float) -> float:
    return math.log((chance + 1e-5) / (1 - chance + 1e-5))


def _sentence_support(claim: str, premise: str, model: Model) -> float:
    premise = premise if "?" in claim else asserted(premise)
    if not premise or estimate_tokens(claim) > LONGEST_SENTENCE_TOKENS:
        return 0.0
    if not (judged := entailment([(premise, respelt := with_figures_of(premise, claim))], model)):
        return 0.0
    odds, said = judged[0][0] if is_english(premise) else min(judged[0][0], MOST_FOREIGN_LOG_ODDS), set(terms(respelt))
    cost_of_new_words = LOG_ODDS_COST_OF_NEW_WORDS * len(said - set(terms(premise))) / max(len(said), 1)
    total = odds - cost_of_new_words - LEAST_TOTAL_LOG_ODDS
    question = prompt(__file__, "supported", premise=premise, claim=claim)
    if odds > 0 and total + MOST_CHAT_LOG_ODDS >= 0:  # Else the slower model's opinion could change nothing.
        with suppress(ModelError):
            total += min(MOST_CHAT_LOG_ODDS, log_odds(model.chance_of_yes(question)))
    return 1 / (1 + math.exp(-total))


def asserted(premise: str) -> str:
    """The premise without lines that are left unticked and a question at its end. Models take both for statements."""
    lines = (line for line in premise.split("\n") if "☐" not in line or "☒" in line or "☑" in line)
    text = "\n".join(lines).rstrip()
    while text.endswith(("?", "？")):
        text = text.removesuffix(sentences(text)[-1]).rstrip()
    return text


def _premise(claim: str, source: str) -> str:
    """The part of the source to check the claim against: the few sentences with most of its words, in order."""
    if len(sentences(source)) <= MOST_PREMISE_SENTENCES and estimate_tokens(source) <= 2 * LONGEST_SENTENCE_TOKENS:
        return source
    closest = closest_sentences(claim, [Passage(source, Document("", source))])
    return " ".join(sorted((sentence.text for sentence in closest), key=source.find))
