"""Finds the figures, dates, names, outcomes and quotations of a claim that its source does not have."""

import re
from itertools import groupby

from tools.evidence.checking.reading import Passage, Term, read_sentence
from tools.evidence.checking.source import Source, wording
from tools.evidence.checking.vocabulary import ORDINARY_WORDS, OUTCOMES

_QUOTATION = re.compile(
    r"""["“„«「]([^"“”„«»「」]{2,600})["”“»」] | (?<!\w)['‘]((?:[^'‘’]|(?<=\w)['’](?=\w)){2,600})['’](?!\w)""",
    re.VERBOSE,
)
# A capital proves nothing at the start of a sentence; these endings mark an ordinary word there.
_ORDINARY_ENDING = re.compile(r"\w{3}(?:ly|ing|ed|tions?|sions?|ments?|ness|ists|ors|ers|als|ities|ous|ful|mente)$")
# What a name may gain or lose and stay the same name: Romania's, Romanian, Romanians.
_NAME_ENDINGS = ("s", "es", "n", "ns", "an", "ans", "ian", "ians", "ese", "i", "is", "e", "en", "er", "ity")


def missing_quotations(claim: str, source: Source) -> list[str]:
    quotations = (double or single for double, single in _QUOTATION.findall(claim))
    return [
        quotation
        for quotation in quotations
        if any(
            (terms := read_sentence(part).terms) and wording(terms) not in source.wording
            for part in re.split(r"\.\.\.|…", quotation)
        )
    ]


def missing_terms(sentence: Passage, source: Source) -> list[str]:
    missing = [term.text for term in sentence.content if _is_missing(term, term is sentence.terms[0], source)]
    # Chinese has no capitals: two characters in a row that the source never uses may well be a name.
    for unseen, run in groupby(
        sentence.terms, lambda term: term.is_han and term.kind == "word" and term.key not in source.keys
    ):
        if unseen and len(characters := "".join(term.text for term in run)) > 1:
            missing.append(characters)
    return missing


def _is_missing(term: Term, opens: bool, source: Source) -> bool:
    if term.kind == "figure":
        units = source.units.get(term.key, set())
        return not (units and (not term.unit or units & {term.unit, ""}))
    if term.word in OUTCOMES:
        return OUTCOMES[term.word].isdisjoint(source.words)
    if term.kind == "date":
        return term.key not in source.keys and term.word not in source.words
    if term.kind != "name" or len(term.word) == 1 or has_name(term, source):
        return False
    return not (opens and (term.word in ORDINARY_WORDS or _ORDINARY_ENDING.search(term.word)))


def has_name(term: Term, source: Source) -> bool:
    """Whether the source has the name in some form: inflected, as an adjective, or spelt out."""
    word = term.word
    forms = {word, *(word + end for end in _NAME_ENDINGS), *(word.removesuffix(end) for end in _NAME_ENDINGS)}
    forms |= {word.removesuffix("ese") + "a", word.removesuffix("a") + "ese"}
    if any(form in source.words and (form == word or min(len(form), len(word)) > 3) for form in forms):
        return True
    if term.text.isupper():
        return word in source.initials
    return term.key in source.ordinary_keys
