"""Find the few sentences of an article that tell its news."""

import re
from itertools import pairwise

from tools.evidence.passages import Document, Passage
from tools.evidence.ranking import rank
from tools.evidence.selection import ON_THE_SUBJECT
from tools.evidence.terms import terms
from tools.model.client import Model
from tools.model.small.catalog import RANKER
from tools.model.tokens import estimate_tokens
from tools.text import CJK_CHARACTER, sentences

SENTENCES_READ = 40
LEADS_COMPARED = 4  # further down, the ranker prefers teasers that repeat the headline
SHORTEST, LONGEST = 30, 420
BUDGET_SHARE = 1 / 6  # of the evidence for one answer, since a digest has many stories
ALREADY_TOLD = 0.7
_WHOLE = re.compile(r"(?<!\.\.)[.!。！؟۔।][\"'”’»)\]」]*$")
_NOT_PROSE = re.compile(r"https?://|[|©]")


def best_passage(text: str, title: str, about: str, model: Model, told: str = "") -> list[str]:
    """Sentences that follow each other in `text`, led by the best; none if it says nothing new on the subject.

    `about` is more text on the subject, and `told` is what the reader has had already.
    """
    lines = text[: SENTENCES_READ * LONGEST].splitlines()
    found = [(sentence, number) for number, line in enumerate(lines) for sentence in sentences(line)][:SENTENCES_READ]
    subject, known = set(terms(about)), set(terms(told))
    usable = [sentence for sentence, _ in found if _is_news(sentence, title, known)]
    lead = _lead(title, [sentence for sentence in usable if subject.intersection(terms(sentence))], model)
    if not lead:
        return []
    first = [sentence for sentence, _ in found].index(lead)
    passage, room = [lead], BUDGET_SHARE * model.budget.evidence
    for (_, line_before), (sentence, line) in pairwise(found[first:]):
        # A paragraph that has no word in common with the story is the site's own, such as a plea to subscribe.
        belongs = line == line_before or set(terms(sentence)).intersection(terms(" ".join([title, *passage])))
        if sentence not in usable or not belongs or estimate_tokens(" ".join([*passage, sentence])) > room:
            break
        passage.append(sentence)
    return passage


def _lead(title: str, candidates: list[str], model: Model) -> str:
    """The earliest of those that bear most on the headline, since an article tells its news first."""
    opening = candidates[:LEADS_COMPARED]
    if model.small(RANKER):
        scores = rank(title, [Passage(sentence, Document("", "")) for sentence in opening], model)
        best = [passage.text for passage, score in scores.items() if score >= max(scores.values()) - ON_THE_SUBJECT]
    else:  # One word in common may be chance.
        best = [sentence for sentence in opening if len(set(terms(title)).intersection(terms(sentence))) > 1]
    return min(best or opening, key=opening.index, default="")


def _is_news(sentence: str, title: str, known: set[str]) -> bool:
    """Whether it is a whole sentence that says more than the headline and than what is known."""
    said = set(terms(sentence))
    # A Chinese or Japanese character says about as much as three letters.
    is_sized = len(sentence) + 2 * len(CJK_CHARACTER.findall(sentence)) >= SHORTEST and len(sentence) <= LONGEST
    cites_headline = sentence.find(title) > 0  # as a feed's footer does
    is_prose = is_sized and _WHOLE.search(sentence) and not _NOT_PROSE.search(sentence) and not cites_headline
    return bool(is_prose and said.difference(terms(title))) and len(said & known) < ALREADY_TOLD * len(said)
