"""The check that every model-written sentence must pass: does the source say this? docs/checking.md explains it."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

from tools.evidence.details import reworded_sentences, with_figures_of
from tools.evidence.details import unsupported_details as unsupported_details
from tools.evidence.language import is_english
from tools.evidence.passages import Document, Passage, passages_containing, passages_of, with_labels
from tools.evidence.ranking import closest_sentences
from tools.evidence.terms import share_in
from tools.model.client import Model
from tools.model.current import current_model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import ENTAILMENT
from tools.model.tokens import estimate_tokens
from tools.text import sentences

EVEN_ODDS = 0.5
LEAST_TOTAL_LOG_ODDS = 4.25  # of the entailment model and the chat model
SURE_ENTAILMENT_LOG_ODDS = 3.0
LEAST_FOREIGN_SUPPORT = 0.91  # Above what a bare "Yes" gets, since no second model checks another language.
LEAST_SHARE_IN_COMMON = 0.6  # of two sentences' terms. That model takes any two different facts for a contradiction.
MOST_COMPARED, MOST_AGREEING = 4, 2
LONGEST_SENTENCE_TOKENS = 150  # a longer one passes only word for word


def is_supported(claim: str, source: str, model: Model | None = None) -> bool:
    """Whether `source` backs every sentence of `claim`. When in doubt it says no, and the caller quotes instead."""
    return support(claim, source, model) >= EVEN_ODDS


def support(claim: str, source: str, model: Model | None = None) -> float:
    """How well the source backs the claim's weakest sentence, from 0 to 1.

    It is 0 for a wrong detail or with no model to judge, and 1 for the source's own words.
    """
    if not any(map(str.isalnum, claim)) or unsupported_details(claim, source):
        return 0.0
    weakest = 1.0
    for sentence in reworded_sentences(claim, source):
        if weakest >= EVEN_ODDS:
            model, passages = model or current_model(), passages_of(Document("", source))
            weakest = min(weakest, sentence_support(sentence, closest_sentences(sentence, passages), passages, model))
    return weakest if weakest >= LEAST_FOREIGN_SUPPORT or (is_english(source) and is_english(claim)) else 0.0


def sentence_support(
    sentence: str, quotes: list[Passage], passages: Sequence[Passage], model: Model, prior_log_odds: float = 0
) -> float:
    """How well the quotes, or their passages, back the sentence's meaning: 0 to 1, by two models' summed log odds.

    The entailment model knows only English, so in other languages the chat model judges alone.
    """
    if not quotes or not reworded_sentences(sentence, with_labels(quotes)):
        return float(bool(quotes))
    # The closest sentences alone distract least, but may not say who "he" is.
    texts = map(with_labels, (quotes, passages_containing(quotes, passages)))
    premises = [premise for premise in dict.fromkeys(texts if "?" in sentence else map(_asserted, texts)) if premise]
    if not (premises and model.small(ENTAILMENT)) or estimate_tokens(sentence) > LONGEST_SENTENCE_TOKENS:
        return 0.0
    if not (is_english(sentence) and is_english(premises[-1])):
        return _chance_of_support(sentence, premises[-1], model) or 0.0
    odds: dict[str, float] = {}
    for premise in premises:
        if all(earlier < SURE_ENTAILMENT_LOG_ODDS for earlier in odds.values()):
            [(odds[premise], _)] = entailment([(premise, with_figures_of(premise, sentence))], model) or [(0, 0)]
    best = max(odds, key=odds.__getitem__)
    if (total := prior_log_odds + odds[best]) <= 0:  # A chat model that agrees to anything must not pass it alone.
        return 0.0
    if (chance := _chance_of_support(sentence, best, model)) is None:
        return 1 / (1 + math.exp(SURE_ENTAILMENT_LOG_ODDS - total))
    return chance / (chance + (1 - chance) * math.exp(LEAST_TOTAL_LOG_ODDS - total))


def _chance_of_support(claim: str, premise: str, model: Model) -> float | None:
    with suppress(ModelError):
        return model.chance_of_yes(prompt(__file__, "supported", premise=premise, claim=claim))
    return None


def agreement(
    claim: str, quote: Passage, others: Iterable[Passage], model: Model
) -> tuple[list[Passage], list[Passage]]:
    """The sentences of other sources that back the claim, one for each publisher, and at most one that denies it."""
    every = [sentence for passage in others for sentence in passage.sentences() if sentence != quote]
    alike = [line for line in every if share_in(claim, line.text) >= LEAST_SHARE_IN_COMMON and is_english(line.text)]
    nearest = sorted(alike, key=lambda sentence: -share_in(claim, sentence.text))[:MOST_COMPARED]
    odds = nearest and entailment([(sentence.titled, claim) for sentence in nearest], model)
    agreeing, denying = {}, []
    for sentence, (follows, denied) in zip(nearest, odds or [], strict=False):
        in_common = min(share_in(quote.text, sentence.text), share_in(sentence.text, quote.text))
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


def _asserted(premise: str) -> str:
    """The premise without lines that are left unticked and a question at its end. Models take both for statements."""
    lines = (line for line in premise.split("\n") if "☐" not in line or "☒" in line or "☑" in line)
    text = "\n".join(lines).rstrip()
    while text.endswith(("?", "？")):
        text = text.removesuffix(sentences(text)[-1]).rstrip()
    return text
