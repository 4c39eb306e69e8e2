"""The check that every model-written sentence must pass: does the source say this? docs/checking.md explains it."""

from statistics import fmean

from tools.evidence.checking.conflicts import contradicts
from tools.evidence.checking.details import missing_quotations, missing_terms
from tools.evidence.checking.grounding import essentials, grounding
from tools.evidence.checking.reading import Passage, read_sentence
from tools.evidence.checking.source import Source, read_source, wording
from tools.text import sentences

ENOUGH_GROUNDING = 0.65  # chosen on the dev split: `python -m benchmarks.claims --split dev --sweep`
WEAKEST_SENTENCE_LEEWAY = 0.15
LONGEST_SENTENCE = 300  # terms; a longer one passes only word for word


def is_supported(claim: str, source: str) -> bool:
    """Whether `source` backs every sentence of `claim`. When in doubt it says no, and the caller quotes instead."""
    return support(claim, source) >= ENOUGH_GROUNDING


def support(claim: str, source: str) -> float:
    """From 0, for a claim with a wrong detail or a contradiction, to 1, for the source's own sentences."""
    evidence = read_source(source)
    if not any(map(str.isalnum, claim)):
        return 0.0
    reworded = _reworded(claim, evidence)
    if not reworded:
        return 1.0
    scores = [_sentence_support(sentence, evidence) for sentence in reworded]
    if not all(scores) or missing_quotations(claim, evidence):
        return 0.0
    # Without the leeway, a claim would fail just for having many sentences.
    return min(fmean(scores, [len(sentence.keys) for sentence in reworded]), min(scores) + WEAKEST_SENTENCE_LEEWAY)


def unsupported_details(claim: str, source: str) -> list[str]:
    """The figures, dates, names and quotations of `claim` that `source` does not have."""
    evidence = read_source(source)
    reworded = _reworded(claim, evidence)
    terms = [term for sentence in reworded for term in missing_terms(sentence, evidence)]
    return list(dict.fromkeys([*terms, *missing_quotations(claim, evidence)])) if reworded else []


def _reworded(claim: str, source: Source) -> list[Passage]:
    read = (read_sentence(text) for text in sentences(claim) if any(map(str.isalnum, text)))
    return [sentence for sentence in read if wording(sentence.terms) not in source.sentence_wordings]


def _sentence_support(sentence: Passage, source: Source) -> float:
    if len(sentence.terms) > LONGEST_SENTENCE or missing_terms(sentence, source):
        return 0.0
    sentence = essentials(sentence, source)
    score = grounding(sentence, source)
    return 0.0 if score and contradicts(sentence, source) else score
