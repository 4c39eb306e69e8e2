"""The check that every model-written sentence must pass: does the source say this? docs/checking.md explains it."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress

from tools.evidence.details import reworded_sentences, with_figures_of
from tools.evidence.details import unsupported_details as unsupported_details
from tools.evidence.language import is_english
from tools.evidence.passages import Document, Passage, with_labels
from tools.evidence.ranking import closest_sentences
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.current import current_model
from tools.model.errors import ModelError
from tools.model.prompts import prompt
from tools.model.small.catalog import ENTAILMENT
from tools.model.tokens import TEMPLATE_TOKENS, estimate_tokens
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
            weakest = min(weakest, _follows(sentence, [_premise(sentence, source)], model))
    return weakest


def backing_quotes(
    claim: str, passages: Sequence[Passage], model: Model, spare_tokens: float = math.inf
) -> list[Passage]:
    """The sentences that bear a one-sentence claim out, alone or amid their passage. Empty if none do.

    Where the chat model's opinion would cost more than `spare_tokens`, the entailment model must be sure alone.
    """
    quotes = closest_sentences(claim, passages, fewest_new=2)
    if not quotes:
        return []
    home = next(passage for passage in passages if quotes[0].text in passage.text)
    amid = [home, *(quote for quote in quotes if quote.text not in home.text)]
    premises = [
        text for text in dict.fromkeys(map(with_labels, (quotes, amid))) if not unsupported_details(claim, text)
    ]
    if premises and not reworded_sentences(claim, premises[0]):
        return quotes
    return quotes if _follows(claim, premises, model, spare_tokens) >= ENOUGH_SUPPORT else []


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


def _follows(claim: str, premises: list[str], model: Model, spare_tokens: float = math.inf) -> float:
    """From the premise that suits it best."""
    premises = premises if "?" in claim else list(filter(None, map(asserted, premises)))
    if not premises or estimate_tokens(claim) > LONGEST_SENTENCE_TOKENS:
        return 0.0
    claims = {premise: with_figures_of(premise, claim) for premise in premises}
    if not (judged := entailment(list(claims.items()), model)):
        return 0.0
    (odds, _), premise = max(zip(judged, claims, strict=True))
    odds, said = odds if is_english(premise) else min(odds, FOREIGN_ODDS), set(terms(claims[premise]))
    total = odds - NEW_WORDS_COST * len(said - set(terms(premise))) / max(len(said), 1) - NEEDED
    question = prompt(__file__, "supported", premise=premise, claim=claim)
    is_affordable = estimate_tokens(question) + TEMPLATE_TOKENS / 2 <= spare_tokens  # Both figures err high.
    if is_affordable and odds > 0 and total + SUREST_YES >= 0:  # Else the slower model's opinion could change nothing.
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
