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

ENOUGH_SUPPORT = 0.5
# In log odds, chosen on the dev rows of `python -m benchmarks.claims`.
NEEDED = 3.75
NEW_WORDS_COST = 3.0
SUREST_YES = 3.0  # so that a chat model which agrees to anything can't pass a claim alone
SURE = 3.0  # of the entailment model alone
SAME_STATEMENT = 0.6  # of their words. That model takes any two different facts for a contradiction.
COMPARED, MOST_AGREEING = 4, 2
FOREIGN_ODDS = 1.5  # the most that the entailment model counts for in a language that it does not know
WHOLE_SOURCE = 4  # sentences; more would distract it
LONGEST_SENTENCE_TOKENS = 150  # a longer one passes only word for word


def is_supported(claim: str, source: str, model: Model | None = None) -> bool:
    """Whether `source` backs every sentence of `claim`. When in doubt it says no, and the caller quotes instead."""
    return support(claim, source, model) >= ENOUGH_SUPPORT


def support(claim: str, source: str, model: Model | None = None) -> float:
    """Of its weakest sentence: from 0, for a wrong detail or no model to judge it, to 1, for the source's own words."""
    if not any(map(str.isalnum, claim)) or unsupported_details(claim, source):
        return 0.0
    weakest = 1.0
    for sentence in reworded_sentences(claim, source):
        if weakest >= ENOUGH_SUPPORT:
            model = model or current_model()
            weakest = min(weakest, _follows(sentence, _premise(sentence, source), model))
    return weakest


def agreement(
    claim: str, quote: Passage, others: Iterable[Passage], model: Model
) -> tuple[list[Passage], list[Passage]]:
    """Sentences of the others that bear the claim out, one a publisher, and at most one that denies its quote."""

    def shared(other: Passage, text: str) -> float:
        stems = set(terms(text))
        return len(stems.intersection(terms(other.text))) / max(len(stems), 1)

    every = [one for passage in others for one in passage.sentences() if one != quote]
    alike = [one for one in every if shared(one, claim) >= SAME_STATEMENT and is_english(one.text)]
    nearest = sorted(alike, key=lambda one: -shared(one, claim))[:COMPARED]
    odds = nearest and entailment([(one.titled, claim) for one in nearest], model)
    agreeing, denying = {}, []
    for one, (follows, denied) in zip(nearest, odds or [], strict=False):
        if follows >= SURE and not unsupported_details(claim, one.titled):
            agreeing[one.document.site] = one
        elif denied >= SURE and min(shared(one, quote.text), shared(quote, one.text)) >= SAME_STATEMENT:
            denying.append(one)
    return list(agreeing.values())[:MOST_AGREEING], denying[:1]


def entailment(pairs: list[tuple[str, str]], model: Model) -> list[tuple[float, float]] | None:
    """For each premise and claim, the log odds that the claim follows, and that it is contradicted."""
    if not (judge := model.small(ENTAILMENT)):
        return None

    def odds(one: float, *others: float) -> float:
        return one - math.log(sum(map(math.exp, others)))

    return [(odds(yes, no, maybe), odds(no, yes, maybe)) for no, maybe, yes in judge.logits(pairs).tolist()]


def contradicts(premise: str, claim: str, model: Model) -> bool:
    """Whether the entailment model is sure that the premise denies the claim."""
    odds = entailment([(premise, claim)], model) if premise and is_english(premise) and is_english(claim) else None
    return bool(odds and odds[0][1] >= SURE)


def log_odds(chance: float) -> float:
    return math.log((chance + 1e-5) / (1 - chance + 1e-5))


def _follows(claim: str, premise: str, model: Model) -> float:
    """The score, from 0 to 1, that the claim follows from the premise."""
    premise = premise if "?" in claim else asserted(premise)
    if not premise or estimate_tokens(claim) > LONGEST_SENTENCE_TOKENS:
        return 0.0
    if not (judged := entailment([(premise, respelt := with_figures_of(premise, claim))], model)):
        return 0.0
    odds, said = judged[0][0] if is_english(premise) else min(judged[0][0], FOREIGN_ODDS), set(terms(respelt))
    total = odds - NEW_WORDS_COST * len(said - set(terms(premise))) / max(len(said), 1) - NEEDED
    question = prompt(__file__, "supported", premise=premise, claim=claim)
    if odds > 0 and total + SUREST_YES >= 0:  # Else the slower model's opinion could change nothing.
        with suppress(ModelError):
            total += min(SUREST_YES, log_odds(model.chance_of_yes(question)))
    return 1 / (1 + math.exp(-total))


def asserted(premise: str) -> str:
    """The premise without lines that are left unticked and a question at its end. Models take both for statements."""
    lines = (line for line in premise.split("\n") if "☐" not in line or "☒" in line or "☑" in line)
    text = "\n".join(lines).rstrip()
    while text.endswith(("?", "？")):
        text = text.removesuffix(sentences(text)[-1]).rstrip()
    return text


def _premise(claim: str, source: str) -> str:
    """The few sentences that between them have most of the claim's words, in their order."""
    if len(sentences(source)) <= WHOLE_SOURCE and estimate_tokens(source) <= 2 * LONGEST_SENTENCE_TOKENS:
        return source
    closest = closest_sentences(claim, [Passage(source, Document("", source))])
    return " ".join(sorted((sentence.text for sentence in closest), key=source.find))
