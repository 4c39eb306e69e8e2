"""Find the few sentences of an article that tell its news."""

import re

from tools.evidence.terms import terms
from tools.text import CJK_CHARACTER, sentences

SENTENCES_READ = 40
SHORTEST, LONGEST = 30, 420
PASSAGE_CHARS = 520
ALREADY_TOLD = 0.7
_WHOLE = re.compile(r"(?<!\.\.)[.!。！؟۔।][\"'”’»)\]」]*$")
_FURNITURE = re.compile(
    r"\b(?:cookies?|subscribe|subscription|newsletters?|sign up|log in|click here|javascript|all rights reserved"
    r"|affiliate|commission on|earn a commission|read more|continue reading|getty images|photo by|image credits?"
    r"|appeared first on|follow us|this (?:article|story|post) (?:was|is|has|contains|originally))\b|https?://|\|",
    re.IGNORECASE,
)
_LEANS_BACK = re.compile(
    r"[\"“‘(]|(?:He|She|It|They|This|That|These|Those|His|Her|Their|Its|But|And|So|However|Instead|Also|Meanwhile"
    r"|Still|Then|Yet|Here|There|Now|The (?:company|move|pair|two))\b"
)
_CHATTY = re.compile(r"\b(?:I|[Ww]e|[Yy]ou|[Yy]our|[Oo]ur|[Mm]y|us)\b")


def best_passage(text: str, title: str, about: str, told: str = "") -> list[str]:
    """Sentences that follow each other in `text`, led by the best; none if it says nothing new on the subject.

    `about` is more text on the subject, and `told` is what the reader has had already.
    """
    headline, subject, known = set(terms(title)), set(terms(about)), set(terms(told))
    found = sentences(text[: SENTENCES_READ * LONGEST])[:SENTENCES_READ]
    scores: dict[int, float] = {}
    relevant = []
    for place, sentence in enumerate(found):
        said = set(terms(sentence))
        is_prose = (
            len(sentence) + 2 * _wide(sentence) >= SHORTEST and len(sentence) <= LONGEST and _WHOLE.search(sentence)
        )
        furniture = _FURNITURE.search(sentence)
        if not is_prose or not said - headline or (furniture and not headline.intersection(terms(furniture[0]))):
            continue
        if known and len(said & known) >= ALREADY_TOLD * len(said):
            continue
        scores[place] = (
            2 * min(0.7, len(said & headline) / max(1, len(headline)))
            + 1.2 / (1 + len(scores) / 3)
            + 0.7 * min(1, len(said - headline) / 8)
            + 0.1 * any(map(str.isdigit, sentence))
            - 0.5 * bool(_LEANS_BACK.match(sentence))
            - 0.4 * bool(_CHATTY.search(sentence))
            - 0.6 * (title in sentence)
        )
        if said & subject:
            relevant.append(place)
    if not relevant:
        return []
    first = max(relevant, key=lambda place: scores[place])
    last = first + 1
    while last in scores and len(" ".join(found[first : last + 1])) + 2 * _wide(found[first]) <= PASSAGE_CHARS:
        last += 1
    return found[first:last]


def _wide(text: str) -> int:
    """Chinese and Japanese characters, each of which says about as much as three letters."""
    return len(CJK_CHARACTER.findall(text))
