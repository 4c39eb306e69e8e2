"""The check that every model-written sentence must pass: does the source say this?"""

from tools.evidence.checking.conflicts import conflict
from tools.evidence.checking.details import missing_quotations, missing_terms
from tools.evidence.checking.grounding import grounding
from tools.evidence.checking.source import read_source, wording
from tools.evidence.checking.terms import read_sentence
from tools.text import sentences

ENOUGH_GROUNDING = 0.66


def is_supported(claim: str, source: str) -> bool:
    """Whether `source` backs every sentence of `claim`. When in doubt it says no, and the caller quotes instead."""
    evidence = read_source(source)
    parts = [part for text in sentences(claim) if (part := read_sentence(text)).terms]
    reworded = [part for part in parts if wording(part.terms) not in evidence.sentence_wordings]
    if not parts or missing_quotations(claim, evidence):
        return False
    return all(
        not missing_terms(part, evidence)
        and grounding(part, evidence) >= ENOUGH_GROUNDING
        and not conflict(part, evidence)
        for part in reworded
    )


def unsupported_details(claim: str, source: str) -> list[str]:
    """The figures, dates, names and quotations of `claim` that `source` does not have."""
    evidence = read_source(source)
    terms = [term for text in sentences(claim) for term in missing_terms(read_sentence(text), evidence)]
    return list(dict.fromkeys([*terms, *missing_quotations(claim, evidence)]))
